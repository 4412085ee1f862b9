// Finishes a warp's spans where all are of a few threads' words, for which merging whole groups of threads would be
// mostly waste.
#pragma once

#include "lab/kernels/sort/shared_line.cuh"

namespace bmplab::sort {

constexpr int kHalfWords = kPerThread / 2;

/// Whether no span of this warp covers so many whole lanes that merging groups of them is quicker than taking turns.
__device__ inline bool suits_turns(std::uint32_t heads) {
  constexpr int kTooManyLanes = 5;
  const unsigned covered = __ballot_sync(kFullWarp, heads == 0);
  unsigned runs = covered;
#pragma unroll
  for (int i = 1; i < kTooManyLanes; ++i) runs &= covered >> i;
  return runs == 0;
}

/// Sorts a warp's spans, given each lane's words in order under tags from 0. Each half of a lane's words is merged with
/// the half on its one side and on its other by turns, once for each seam between halves that any one span crosses.
/// Returns whether a lane ends up with its upper half and the next one's lower half, which `whole_lanes` forbids.
/// Lane 31 has lane 0 for its next, and as they share no span, their merge changes nothing.
__device__ inline bool merge_by_turns(Words& words, std::uint32_t heads, bool whole_lanes, Ones ones) {
  const auto lanes_without = [heads](std::uint32_t bits) { return __ballot_sync(kFullWarp, (heads & bits) == 0); };
  // The halves that a span enters, with one more seam still ahead of it for each turn so far.
  unsigned lower = lanes_without(1) & ~1U, upper = lanes_without(1 << kHalfWords);
  if (lower == 0) return false;
  const unsigned covered_lower = lanes_without(0xFFFF) & ~1U, covered_upper = lanes_without(0xFFFF0000);
  const auto needs_another = [&] {
    const unsigned next_lower = lower >> 1;
    lower = covered_lower & upper, upper = covered_upper & next_lower;
    return (lower | upper) != 0;
  };
  const int next = (lane_index() + 1) % kWarpSize, previous = (lane_index() + kWarpSize - 1) % kWarpSize;
  const std::uint32_t next_tag = (__popc(heads & ~1U) + (~lower >> next & 1)) * kTagUnit;
  const std::uint32_t lent_tag = __shfl_sync(kFullWarp, next_tag, previous);
#pragma unroll 1
  do {
#pragma unroll
    for (int i = 0; i < kHalfWords; ++i) words[i] = __shfl_sync(kFullWarp, words[i], next) + next_tag;
    sort_words<kHalfWords, kHalfWords>(words, ones);
    if (!needs_another() && !whole_lanes) return true;
#pragma unroll
    for (int i = kHalfWords; i < kPerThread; ++i) words[i] = __shfl_sync(kFullWarp, words[i], previous) - lent_tag;
    sort_words<kHalfWords, kHalfWords>(words, ones);
  } while (needs_another());
  return false;
}

/// Writes what `merge_by_turns` left. `mine` is the lane's place in shared memory.
__device__ inline void store_halves(const Words& words, std::uint32_t* mine, bool shifted) {
  std::uint32_t* const next = mine + (lane_index() == kWarpSize - 1 ? 1 - kWarpSize : 1) * kPitch;
  std::uint32_t *const first = shifted ? mine + kHalfWords : mine, *const second = shifted ? next : mine + kHalfWords;
  __syncwarp();
#pragma unroll
  for (int i = 0; i < kHalfWords; ++i) first[i] = words[i], second[i] = words[kHalfWords + i];
  __syncwarp();
}

}  // namespace bmplab::sort
