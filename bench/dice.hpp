// The random choices of the untuned jobs. Arithmetic of our own keeps a seed's jobs the same in every C++ library.
#pragma once

#include <cmath>
#include <random>
#include <vector>

#include "lab/bmp/view.hpp"

namespace bmplab::bench {

class Dice {
 public:
  explicit Dice(std::uint32_t seed) : random_(seed) {}

  int below(int count) { return static_cast<int>(random_() % count); }
  /// Evenly in the logarithm, so that small values come up as often as large ones.
  double between(double low, double high) {
    return low * std::pow(high / low, static_cast<double>(random_()) / 0x1p32);
  }
  int whole(int low, int high) { return static_cast<int>(between(low, high + 1)); }

  template <class T>
  T one_of(const std::vector<T>& choices) {
    return choices[below(static_cast<int>(choices.size()))];
  }

  Shape shape(const std::vector<Format>& formats) { return {whole(512, 6000), whole(512, 6000), one_of(formats)}; }

 private:
  std::mt19937 random_;
};

}  // namespace bmplab::bench
