// Filters for the conv tests.
#pragma once

#include <random>

#include "lab/kernels/conv/plan.hpp"

namespace bmplab::test {

inline constexpr Border kBorders[] = {Border::mirror, Border::replicate, Border::zero, Border::wrap};

/// Not symmetric and not separable. It sums to about 1, and `spread` sets how far results stray past 0 and 255.
inline conv::Filter random_filter(int width, int height, double spread = 1, unsigned seed = 1) {
  std::mt19937 random(seed + 131 * width + height);
  std::normal_distribution<double> weight(1.0 / (width * height), spread / std::sqrt(width * height));
  conv::Filter filter{width, height};
  double sum = 0;
  for (int i = 0; i < width * height; ++i) sum += filter.weights.emplace_back(weight(random));
  for (double& value : filter.weights) value += (0.97 - sum) / (width * height);
  return filter;
}

/// A row of whole weights that cancel on a chessboard. At 8,000,000 each, they are about the most that the GPU's FFT
/// takes whole: its bound is under half a unit on the smallest tile alone.
inline conv::Filter cancelling_filter(double weight) {
  conv::Filter filter{124, 1};
  for (int x = 0; x < filter.width; ++x) filter.weights.push_back(x % 4 < 2 ? weight : -weight);
  return filter;
}

/// Separable and not symmetric, with some negative weights in its column.
inline conv::Factors random_factors(int width, int height) {
  conv::Filter row = random_filter(width, 1);
  for (double& weight : row.weights) weight = std::abs(weight);
  return {conv::normalized(row).weights, random_filter(1, height, 1.5 / std::sqrt(height)).weights};
}

}  // namespace bmplab::test
