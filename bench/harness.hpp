// Between the harness and the program's main.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "bench/bench.cuh"

namespace bmplab::bench {

struct Session {
  std::map<std::string, std::vector<void (*)()>> labs;
  std::map<std::string, void (*)(Dice&)> untuned;
  std::map<std::tuple<int, int, Format>, Image> noise;
  std::vector<std::string> only;
  Block block;
  std::vector<Row> rows;
};

Session& session();

}  // namespace bmplab::bench
