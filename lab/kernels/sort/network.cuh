// Sorting networks on the 32 words that each thread keeps in registers. Every index is a constant once unrolled.
#pragma once

#include "lab/kernels/sort/quads.cuh"

namespace bmplab::sort {

constexpr int kPerThread = 32;
using Words = std::uint32_t[kPerThread];

/// Ones that the compiler cannot see, passed as a kernel parameter: see `put_in_order`.
struct Ones {
  std::uint32_t plus = 1, minus = ~0U;
};

__device__ inline void put_in_order(std::uint32_t& a, std::uint32_t& b) {
  const std::uint32_t least = min(a, b);
  b = max(a, b), a = least;
}

/// Minimum and maximum share one pipe that takes a warp every other cycle, and the multiplier sits idle beside it.
/// So some comparators get their maximum there, as a + b - minimum.
__device__ inline void put_in_order(std::uint32_t& a, std::uint32_t& b, Ones ones) {
  const std::uint32_t sum = a * ones.plus + b;
  a = min(a, b), b = a * ones.minus + sum;
}

/// Batcher's odd-even merge sort, 191 comparators, from the stage that merges groups of `kHalf` at distance `kStep`.
template <int kHalf = 1, int kStep = 1>
__device__ void sort_words(Words& words, Ones ones) {
#pragma unroll
  for (int pair = 0; pair < kPerThread / 2; ++pair) {
    const int low = 2 * pair - pair % kStep + (kStep == kHalf ? 0 : kStep), high = low + kStep;
    if (low / (2 * kHalf) != high / (2 * kHalf)) continue;
    pair % 2 == 1 ? put_in_order(words[low], words[high], ones) : put_in_order(words[low], words[high]);
  }
  if constexpr (kStep > 1) {
    sort_words<kHalf, kStep / 2>(words, ones);
  } else if constexpr (2 * kHalf < kPerThread) {
    sort_words<2 * kHalf, 2 * kHalf>(words, ones);
  }
}

/// The last five stages of a bitonic merge, which stay inside a thread.
__device__ inline void merge_words(Words& words, Ones ones) {
#pragma unroll
  for (int stage = 4; stage >= 0; --stage) {
    const int step = 1 << stage;
#pragma unroll
    for (int pair = 0; pair < kPerThread / 2; ++pair) {
      const int low = 2 * pair - pair % step;
      pair % 2 == 1 ? put_in_order(words[low], words[low + step], ones) : put_in_order(words[low], words[low + step]);
    }
  }
}

/// The same stages, for words that came one from each lane. Those at a distance beyond every lane's `reach` are left
/// out. Each word must then stay in its register, which the multiplier's form does without a move.
__device__ inline void merge_words_at(Words& words, int reach, Ones ones) {
#pragma unroll
  for (int stage = 4; stage >= 0; --stage) {
    const int step = 1 << stage;
    if (!__any_sync(kFullWarp, reach >= step)) continue;
#pragma unroll
    for (int pair = 0; pair < kPerThread / 2; ++pair) {
      const int low = 2 * pair - pair % step;
      put_in_order(words[low], words[low + step], ones);
    }
  }
}

/// A stage that pairs each lane with a `partner`. The first one of a merge is mirrored in the seam, word by word.
template <bool kMirrored>
__device__ void meet_lane(Words& words, int partner) {
  const bool wants_larger = partner < lane_index();
#pragma unroll
  for (int i = 0; i < kPerThread / 2; ++i) {
    const int j = kPerThread - 1 - i;
    const std::uint32_t for_i = __shfl_sync(kFullWarp, words[kMirrored ? j : i], partner);
    const std::uint32_t for_j = __shfl_sync(kFullWarp, words[kMirrored ? i : j], partner);
    if ((for_i > words[i]) == wants_larger) words[i] = for_i;
    if ((for_j > words[j]) == wants_larger) words[j] = for_j;
  }
}

}  // namespace bmplab::sort
