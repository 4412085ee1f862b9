// A line in shared memory, 32 words a thread, and the steps of its sort that involve more than one warp.
#pragma once

#include "lab/kernels/sort/network.cuh"
#include "lab/kernels/sort/spans.hpp"

namespace bmplab::sort {

constexpr int kPerWarp = kPerThread * kWarpSize;

/// A word is a 6-bit tag above an entry, which is what gets sorted.
constexpr int kEntryBits = 26;
constexpr std::uint32_t kTagUnit = 1U << kEntryBits, kEntryMask = kTagUnit - 1;

/// A spare word after each thread's 32 puts the lanes of a warp in different banks.
constexpr int kPitch = kPerThread + 1;
constexpr int slot_of(int position) { return position + (position >> 5); }

__device__ inline int first_position() { return threadIdx.x * kPerThread; }

/// Bit i of a thread's `heads` says that a span starts at its word i. This is what the warps know of one another's:
/// lane w keeps the first and the last head of warp w.
class WarpHeads {
 public:
  /// A barrier must come between `publish` and the constructor.
  __device__ static void publish(std::uint32_t heads, int2* board) {
    const unsigned lanes = __ballot_sync(kFullWarp, heads != 0);
    int2& ends = board[warp_index()];
    if (lanes == 0 && lane_index() == 0) ends = {-1, -1};
    if (lane_index() == lowest_bit(lanes)) ends.x = first_position() + lowest_bit(heads);
    if (lane_index() == highest_bit(lanes)) ends.y = first_position() + highest_bit(heads);
  }

  __device__ explicit WarpHeads(const int2* board)
      : ends_(lane_index() < warp_count() ? board[lane_index()] : int2{-1, -1}),
        warps_(__ballot_sync(kFullWarp, ends_.x >= 0)) {}

  __device__ static int warp_count() { return blockDim.x / kWarpSize; }

  static constexpr int kShortReach = 256;

  /// Bit w: a span runs on from warp w - 1 into warp w. A short one has at most `kShortReach` words on either side.
  __device__ unsigned crossings(bool short_ones) const {
    const int seam = lane_index() * kPerWarp, start = __shfl_up_sync(kFullWarp, ends_.y, 1);
    const bool is_short = start >= seam - kShortReach && ends_.x > seam && ends_.x <= seam + kShortReach;
    const bool crosses = lane_index() > 0 && lane_index() < warp_count() && ends_.x != seam;
    return __ballot_sync(kFullWarp, crosses && is_short == short_ones);
  }
  __device__ bool any_before(int warp) const { return (warps_ & low_bits(warp)) != 0; }
  /// From the last head before this warp to the first one in or after it.
  __device__ Interval around(int warp) const {
    const unsigned later = warps_ & ~low_bits(warp);
    const int start = __shfl_sync(kFullWarp, ends_.y, highest_bit((warps_ & low_bits(warp)) | 1));
    const int end = __shfl_sync(kFullWarp, ends_.x, lowest_bit(later | 1U << 31));
    return {start, later != 0 ? end : warp_count() * kPerWarp};
  }

 private:
  int2 ends_;
  unsigned warps_;
};

/// One stage between this warp and another, each ordering half of their pairs. Entries change places, and tags stay.
__device__ inline void meet_warp(std::uint32_t* line, int other, bool mirrored, Interval span) {
  constexpr int kBatch = 4;
  const int offset = (other < warp_index() ? kPerWarp / 2 : 0) + lane_index(), sign = mirrored ? -1 : 1;
  const int low = min(other, warp_index()) * kPerWarp + offset;
  const int high = max(other, warp_index()) * kPerWarp + (mirrored ? kPerWarp - 1 - offset : offset);
  // Pair i lies at low + 32 i and high + 32 i sign, and counts if both are in the span.
  const unsigned before_end = low_bits(mirrored ? (high - span.end + 32) >> 5 : (span.end - high + 31) >> 5);
  unsigned pairs = ~low_bits((span.start - low + 31) >> 5) & (mirrored ? ~before_end : before_end);
#pragma unroll 1
  for (int first = 0; first < kPerThread / 2; first += kBatch, pairs >>= kBatch) {
    if (!__any_sync(kFullWarp, (pairs & low_bits(kBatch)) != 0)) continue;
    std::uint32_t* const lows = line + slot_of(low) + first * kPitch;
    std::uint32_t* const highs = line + slot_of(high) + first * kPitch * sign;
    std::uint32_t a[kBatch] = {}, b[kBatch] = {};
#pragma unroll
    for (int i = 0; i < kBatch; ++i) {
      if ((pairs >> i & 1) != 0) a[i] = lows[i * kPitch], b[i] = highs[i * kPitch * sign];
    }
#pragma unroll
    for (int i = 0; i < kBatch; ++i) {
      const std::uint32_t change = (a[i] ^ b[i]) & kEntryMask;
      if ((a[i] ^ change) < a[i]) lows[i * kPitch] = a[i] ^ change, highs[i * kPitch * sign] = b[i] ^ change;
    }
  }
}

/// The merge rounds that have one of these seams between their two groups: a bit for each size of group, in threads.
__device__ inline unsigned rounds_between_warps(unsigned seams) {
  constexpr unsigned kSeamsOfRound[] = {0xAAAAAAAA, 0x44444444, 0x10101010, 0x01000100, 0x00010000};
  unsigned rounds = 0;
#pragma unroll
  for (int i = 0; i < 5; ++i) rounds |= (seams & kSeamsOfRound[i]) != 0 ? kWarpSize << i : 0;
  return rounds;
}

/// The stages that pair warps, in shared memory, for the one long span that may cross the seam between two groups of
/// `half` threads. Returns whether this thread has words of it.
__device__ inline bool meet_warps(std::uint32_t* line, int half, const WarpHeads& warps) {
  const unsigned crossings = warps.crossings(false);
  const int seam = ((threadIdx.x & -2 * half) + half) / kWarpSize;
  const Interval around = warps.around(seam), span = (crossings >> seam & 1) != 0 ? around : Interval{};
  const bool in_span = span.start < first_position() + kPerThread && first_position() < span.end;
  const bool takes_part = __any_sync(kFullWarp, in_span);
  __syncthreads();
#pragma unroll 1
  for (int step = half / kWarpSize; step > 0; step /= 2) {
    const bool mirrored = step * kWarpSize == half;
    if (takes_part) meet_warp(line, warp_index() ^ (mirrored ? 2 * step - 1 : step), mirrored, span);
    __syncthreads();
  }
  return in_span;
}

}  // namespace bmplab::sort
