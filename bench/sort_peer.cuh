// Sort's peer is CUB's segmented sort, on packed pixels and with its spans given to it free.
#pragma once

#include "bench/bench.cuh"
#include "lab/kernels/sort/plan.hpp"

namespace bmplab::bench {

/// A job, laid out for CUB: line after line, a word a pixel.
class Segments {
 public:
  Segments(const sort::Plan& plan, ConstView picture);

  double share_covered() const { return static_cast<double>(covered_) / static_cast<double>(picture_.pixels()); }

  /// Sorts keys alone where they tell the pixels, and else pairs. Working out keys costs it a device copy, and columns
  /// cost it two: no kernels for those could be faster. Slanted lines cost it Thrust's gather and scatter.
  double time_cub() const;

 private:
  /// A picture's pixels as `word(pixel)`, in CUB's layout.
  template <class Word>
  Image packed(ConstView picture, Word word) const;

  sort::Plan plan_;
  ConstView picture_;
  sort::Lines lines_;
  std::vector<int> starts_, ends_;
  std::int64_t covered_ = 0;
};

}  // namespace bmplab::bench
