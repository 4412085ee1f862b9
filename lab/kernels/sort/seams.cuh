// Finishes each short span across a seam between warps, by a bitonic merge of its own size. The first stage pairs its
// words across the seam, and then each side is put in order.
#pragma once

#include "lab/kernels/sort/shared_line.cuh"

namespace bmplab::sort {

/// A span's words on one side of the seam where this warp starts, counted away from it. A lane has every 32nd.
class SeamSide {
 public:
  __device__ SeamSide(std::uint32_t* line, Interval span, bool before)
      : count_(before ? seam() - span.start : span.end - seam()),
        first_(line + slot_of(before ? seam() - 1 - lane_index() : seam() + lane_index())),
        step_(before ? -kPitch : kPitch),
        flip_(before ? kEntryMask : 0) {}

  __device__ bool has(int i) const { return i * kWarpSize < count_ - lane_index(); }
  __device__ std::uint32_t& operator[](int i) const { return first_[i * step_]; }

  /// The stages after the first, with as few words a lane as will do.
  template <int kEach = 1>
  __device__ void merge() const {
    if constexpr (kEach * kWarpSize < WarpHeads::kShortReach) {
      if (count_ > kEach * kWarpSize) return merge<kEach == 1 ? 4 : 2 * kEach>();
    }
    std::uint32_t words[kEach];
#pragma unroll
    for (int i = 0; i < kEach; ++i) words[i] = has(i) ? ((*this)[i] & kEntryMask) ^ flip_ : kEntryMask;
#pragma unroll
    for (int step = kEach / 2; step > 0; step /= 2) {
#pragma unroll
      for (int i = 0; i < kEach; ++i) {
        if ((i & step) == 0) put_in_order(words[i], words[i | step]);
      }
    }
#pragma unroll
    for (int step = kWarpSize / 2; step > 0; step /= 2) {
#pragma unroll
      for (std::uint32_t& word : words) {
        const std::uint32_t other = __shfl_xor_sync(kFullWarp, word, step);
        word = (lane_index() & step) != 0 ? max(word, other) : min(word, other);
      }
    }
#pragma unroll
    for (int i = 0; i < kEach; ++i) {
      if (has(i)) (*this)[i] = words[i] ^ flip_;
    }
  }

 private:
  __device__ static int seam() { return warp_index() * kPerWarp; }

  int count_;
  std::uint32_t* first_;
  int step_;
  std::uint32_t flip_;  ///< Makes the words rise away from the seam, on either side.
};

/// Each warp merges the short span that enters it, if there is one. All of the block calls this.
__device__ inline void close_short_seams(std::uint32_t* line, const WarpHeads& warps) {
  const unsigned crossings = warps.crossings(true);
  if (crossings == 0) return;
  __syncthreads();
  if ((crossings >> warp_index() & 1) != 0) {
    const Interval span = warps.around(warp_index());
    const SeamSide lows(line, span, true), highs(line, span, false);
#pragma unroll 1
    for (int i = 0; lows.has(i) && highs.has(i); ++i) {
      const std::uint32_t low = lows[i] & kEntryMask, high = highs[i] & kEntryMask;
      lows[i] = min(low, high), highs[i] = max(low, high);
    }
#pragma unroll 1
    for (int side = 0; side < 2; ++side) SeamSide(line, span, side == 0).merge();
  }
  __syncthreads();
}

}  // namespace bmplab::sort
