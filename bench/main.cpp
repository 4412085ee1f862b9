#include <fstream>
#include <nlohmann/json.hpp>

#include "bench/harness.hpp"
#include "lab/drivers/cli/command_line.hpp"

namespace {

using namespace bmplab;
using namespace bmplab::bench;

double rounded(double value) { return std::round(value * 100) / 100; }

void write_json(const std::string& path, const Arguments& arguments) {
  cudaDeviceProp device{};
  int runtime = 0;
  BMPLAB_CUDA(cudaGetDeviceProperties(&device, 0));
  BMPLAB_CUDA(cudaRuntimeGetVersion(&runtime));
  nlohmann::ordered_json result{{"gpu", device.name},
                                {"cuda", std::to_string(runtime / 1000) + "." + std::to_string(runtime % 1000 / 10)},
                                {"architectures", BMPLAB_ARCHITECTURES},
                                {"rows", nlohmann::ordered_json::array()}};
  if (arguments.has("untuned")) result["seed"] = arguments.integer("untuned", 0, UINT32_MAX);
  for (const Row& row : session().rows) {
    result["rows"].push_back({{"job", row.job},
                              {"ours_us", rounded(row.ours_us)},
                              {"peer", row.peer},
                              {"peer_us", rounded(row.peer_us)},
                              {"copy_us", rounded(row.copy_us)},
                              {"ratio", std::round(row.peer_us / row.ours_us * 1000) / 1000},
                              {"target", std::round(row.target * 1000) / 1000},
                              {"headline", row.headline}});
  }
  std::ofstream file(path);
  if (!(file << result.dump(1) << '\n' << std::flush)) throw Error(path + ": cannot write");
}

int run(const Arguments& arguments) {
  if (arguments.has("only")) session().only = split(arguments.text("only"), '|');
  if (arguments.has("block")) session().block = {static_cast<int>(arguments.integer("block", 1, 1024))};
  std::vector<std::string> labs = arguments.operands();
  for (const auto& [lab, jobs] : session().labs) {
    if (arguments.operands().empty()) labs.push_back(lab);
  }
  for (const std::string& lab : labs) {
    if (!session().labs.contains(lab)) throw UsageError("there are no benchmarks for '" + lab + "'");
  }
  for (const std::string& lab : labs) {
    if (!arguments.has("untuned")) {
      for (const auto jobs : session().labs[lab]) jobs();
    } else if (session().untuned.contains(lab)) {
      Dice dice(static_cast<std::uint32_t>(arguments.integer("untuned", 0, UINT32_MAX)));
      for (auto left = arguments.integer("jobs", 1, 100000); left > 0; --left) {
        session().untuned[lab](dice);
        session().noise.clear();
      }
    }
  }
  if (arguments.has("output")) write_json(arguments.text("output"), arguments);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  const Program program{"bmplab-bench",
                        "[LAB...] [options]",
                        "Times each lab's optimized kernel beside NVIDIA's libraries and a device copy.",
                        {{"Options",
                          {{"output,o", "FILE", "", "write the rows as JSON"},
                           {"only", "TEXT", "", "run the jobs whose name contains this; several between | signs"},
                           {"untuned", "SEED", "", "run random jobs in place of the usual ones"},
                           {"jobs", "N", "50", "how many of those for each lab"},
                           {"block", "N", "", "threads a block for our kernels, in place of their default"}}}},
                        {"bmplab-bench -o reports/benchmarks-gpu.json", "bmplab-bench conv --only '7x7|15x15'"}};
  return run_program(program, argc, argv, run);
}
