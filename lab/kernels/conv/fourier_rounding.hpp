// How the GPU's Fourier transforms, which are a little off, still give the reference's bytes.
#pragma once

#include <bit>
#include <optional>

#include "lab/kernels/conv/plan.hpp"

namespace bmplab::conv {

/// Samples are measured from here, which halves the error.
constexpr int kMidGray = 128;
/// Add this to a double, and its lower word is its fraction. Its upper word counts whole levels, from `kLevelZero`.
constexpr double kSplitter = 0x1.8p20;
constexpr int kFractionBits = 32, kLevelZero = std::bit_cast<std::int64_t>(kSplitter) >> kFractionBits;

/// A transformed sum plus `offset`, which splits it, gives the right level unless its fraction is under `doubt`.
struct Rounding {
  double offset;
  std::uint32_t doubt;  ///< 0 for all but filters of high gain.

  double share_in_doubt() const { return std::ldexp(doubt, -kFractionBits); }
};

/// Where there is no Rounding, a weight's two halves become its real and its imaginary part, and tiles go through
/// singly. Halves are so small that both sums still round to the right whole numbers.
constexpr int kHalfBits = 16;
constexpr int high_half(int weight) { return weight >> kHalfBits; }
constexpr int low_half(int weight) { return weight & ((1 << kHalfBits) - 1); }

/// What to add to those two sums, once joined, in place of the pass's offset.
std::int64_t offset_for_halves(const Pass& pass);

class FourierError {
 public:
  explicit FourierError(const Pass& pass);

  /// None where many sums would be in doubt: with huge weights, or in a flat area whose sum is a tie.
  std::optional<Rounding> rounding(Block tile) const;

 private:
  double bound(Block tile) const;

  int shift_;
  std::int64_t weight_sum_ = 0;
  double weight_length_, largest_sum_;
  double grain_;   ///< Every sum is a multiple of this.
  double offset_;  ///< Gives the pass's levels, and puts each sum midway between two grains.
};

}  // namespace bmplab::conv
