#include "lab/kernels/conv/fourier_rounding.hpp"

namespace bmplab::conv {

std::int64_t offset_for_halves(const Pass& pass) {
  // A single tile's imaginary part is black, which adds its product with each half to the other half's sum.
  std::int64_t sum = 0;
  for (const int weight : pass.weights)
    sum += std::int64_t{weight} + high_half(weight) - (std::int64_t{low_half(weight)} << kHalfBits);
  return pass.offset + kMidGray * sum;
}

FourierError::FourierError(const Pass& pass)
    : shift_(pass.shift), largest_sum_(255 * pass.sum_magnitude + std::abs(static_cast<double>(pass.offset))) {
  double squares = 0;
  std::uint32_t bits = 1U << pass.shift;
  for (const int weight : pass.weights) weight_sum_ += weight, squares += 1.0 * weight * weight, bits |= weight;
  weight_length_ = std::sqrt(squares);
  grain_ = std::ldexp(1.0, std::countr_zero(bits));
  offset_ = (std::floor(static_cast<double>(pass.offset) / grain_) + 0.5) * grain_;
}

/// In units of the integer sums. Along each side, a transform has up to 11 halvings at under 4 roundings each, and two
/// twiddle factors that are multiplied out at under 50; there are three transforms. By Cauchy and Schwarz, a rounding
/// costs at most the Euclidean length of the samples times that of the weights. The last term is for the offset.
double FourierError::bound(Block tile) const {
  constexpr double kRoundings = 3 * 2 * (11 * 4 + 2 * 50) + 4;
  const double sample_length = kMidGray * std::sqrt(2.0 * tile.threads());
  return 0x1p-53 * (kRoundings * sample_length * weight_length_ + 4 * (largest_sum_ + std::ldexp(kSplitter, shift_)));
}

std::optional<Rounding> FourierError::rounding(Block tile) const {
  constexpr double kMostInDoubt = 0x1p-12;
  // Raised by the margin, a sum is never too low, and at most two margins too high.
  const double margin = bound(tile) < grain_ / 2 ? 0 : bound(tile), level = std::ldexp(1.0, shift_);
  if (2 * margin > kMostInDoubt * level) return std::nullopt;
  for (int flat = 0; flat <= 255 && margin != 0; ++flat) {
    if (std::abs(std::remainder(static_cast<double>(flat * weight_sum_) + offset_, level)) < margin)
      return std::nullopt;
  }
  return Rounding{(static_cast<double>(kMidGray * weight_sum_) + offset_ + margin) / level + kSplitter,
                  static_cast<std::uint32_t>(std::ceil(std::ldexp(2 * margin / level, kFractionBits)))};
}

}  // namespace bmplab::conv
