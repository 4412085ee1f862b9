// The filters of the conv benchmarks.
#pragma once

#include <random>
#include <string>

#include "lab/kernels/conv/filter.hpp"

namespace bmplab::bench {

/// Not separable, of both signs and with two digits a weight, so that no short cut applies.
inline conv::Filter random_filter(int width, int height) {
  std::mt19937 random(width * 1000 + height);
  std::uniform_real_distribution<double> weight(-1, 3);
  conv::Filter filter{width, height};
  for (int i = 0; i < width * height; ++i) filter.weights.push_back(weight(random));
  return conv::normalized(filter);
}

/// Makes noise about `gain` times as strong. From a gain near 1, its weights take three digits or four.
inline conv::Filter high_gain_filter(int width, int height, double gain) {
  conv::Filter filter = random_filter(width, height);
  const double count = width * height;
  for (double& weight : filter.weights) weight += (weight - 1 / count) * gain * std::sqrt(count);
  return filter;
}

/// The filter less itself turned by 180 degrees. Its weights cancel, so a flat area gives exactly the bias.
inline conv::Filter odd_part(const conv::Filter& filter) {
  conv::Filter odd = filter;
  for (std::size_t i = 0; i < odd.weights.size(); ++i) odd.weights[i] -= filter.weights[odd.weights.size() - 1 - i];
  return odd;
}

inline std::string size_of(int width, int height) { return std::to_string(width) + "x" + std::to_string(height); }

}  // namespace bmplab::bench
