// Where spans start among a thread's 32 positions, as one word of bits.
#pragma once

#include "lab/kernels/sort/shared_line.cuh"

namespace bmplab::sort {

/// A pixel starts a span unless it and the one before are both in range. The block's first is judged by itself alone.
template <Key kMeasure>
__device__ std::uint32_t heads_by_range(const Pixel* line, Range range) {
  // Shifting the measure up drops the alpha, and one unsigned comparison then tests both ends of the range.
  const std::uint32_t low = range.low << 8, count = (range.high + 1 - range.low) << 8;
  const auto outside = [&](Pixel pixel) { return (key_of(kMeasure, pixel) << 8) - low >= count; };
  const Pixel* const mine = line + threadIdx.x * kPitch;
  std::uint32_t unselected = 0;
#pragma unroll
  for (int i = 0; i < kPerThread; ++i) {
    if (outside(mine[i])) unselected |= 1U << i;
  }
  const bool before = threadIdx.x != 0 && outside(line[slot_of(first_position() - 1)]);
  return unselected | unselected << 1 | (before ? 1 : 0);
}

__device__ inline std::uint32_t heads_by_range(const Pixel* line, Range range) {
  if (range.measure == Key::value) return heads_by_range<Key::value>(line, range);
  if (range.measure == Key::lightness) return heads_by_range<Key::lightness>(line, range);
  return range.low == 0 && range.high == kColourBits ? 0 : heads_by_range<Key::rgb>(line, range);
}

/// The same for a mask whose row is aligned to 16 bytes, which each thread can read for itself. Fetching and judging
/// are apart so that the pixels can be loaded in between.
class MaskRow {
 public:
  __device__ void fetch(const std::uint8_t* row, int width) {
    const int ragged = width / kPerThread * kPerThread + lane_index();
    if (first_position() + kPerThread <= width) whole_.start(row + first_position());
    if (ragged < width && ragged / kPerWarp == warp_index()) ragged_ = row[ragged];
    if (lane_index() == 0 && threadIdx.x != 0 && first_position() < width) before_ = row[first_position() - 1];
  }

  __device__ std::uint32_t heads(int width) {
    static_assert(kMaskLevel == 0x80);
    const Vectors<2> bytes = whole_.bytes();
    std::uint32_t selected = 0;
#pragma unroll
    for (int i = 7; i >= 0; --i) {  // The product gathers four top bits at its own top.
      selected = __funnelshift_l((bytes.words[i] & 0x80808080) * 0x00204081, selected, 4);
    }
    const std::uint32_t ragged = __ballot_sync(kFullWarp, ragged_ >= kMaskLevel);
    if (first_position() + kPerThread > width) selected = ragged;
    const std::uint32_t earlier = __shfl_up_sync(kFullWarp, selected, 1);
    return ~(selected & __funnelshift_l(lane_index() == 0 ? before_ << 24 : earlier, selected, 1));
  }

 private:
  Fetch<2, true> whole_{};
  std::uint32_t ragged_ = 0, before_ = 255;
};

/// Adds the heads that keep spans within `max_span`, counting from the start of each run. The one before
/// the block's first head starts at `first_run`.
__device__ inline std::uint32_t cap_spans(std::uint32_t heads, const WarpHeads& warps, const Selection& selection,
                                          int first_run) {
  const unsigned earlier = __ballot_sync(kFullWarp, heads != 0) & low_bits(lane_index());
  const int in_warp = __shfl_sync(kFullWarp, first_position() + highest_bit(heads), highest_bit(earlier | 1));
  const int before_warp = warps.any_before(warp_index()) ? warps.around(warp_index()).start : first_run;
  const int start = selection.span_start(earlier != 0 ? in_warp : before_warp, first_position() - 1);
#pragma unroll 1
  for (int last = (heads & 1) != 0 ? 0 : start - first_position(); selection.max_span < kPerThread - last;) {
    const int due = last + selection.max_span;
    const std::uint32_t sooner = heads & low_bits(due) & ~low_bits(last + 1);
    last = sooner != 0 ? highest_bit(sooner) : due;
    heads |= 1U << last;
  }
  return heads;
}

}  // namespace bmplab::sort
