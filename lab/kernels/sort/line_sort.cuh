// Sorts every span of a line that a block holds in shared memory, 32 entries a thread.
//
// One network sorts many spans at once if each word carries its span's number, the tag, above the entry. A line has
// too many spans to number in six bits, but after each thread has sorted its own words, only the spans at its two
// ends are unfinished. Those are numbered afresh, and bitonic merges join groups of 1, 2, 4... threads, wherever a
// span crosses the seam between two. Short spans have quicker ways (short_spans.cuh, seams.cuh).
#pragma once

#include "lab/kernels/sort/seams.cuh"
#include "lab/kernels/sort/short_spans.cuh"

namespace bmplab::sort {

class LineSort {
 public:
  __device__ LineSort(std::uint32_t* line, std::uint32_t heads, Ones ones)
      : line_(line), mine_(line + threadIdx.x * kPitch), heads_(heads), ones_(ones) {}

  /// The entries are `(slot & used) ^ complement`, and end up in the slots' low 26 bits. All of the block calls this.
  __device__ void run(std::uint32_t used, std::uint32_t complement, const int2* board) {
    sort_in_thread(used, complement);
    const unsigned long_crossings = WarpHeads(board).crossings(false);
    unsigned rounds = rounds_between_warps(long_crossings);  // Each bit is the size of the groups that a round joins.
    const bool by_turns = suits_turns(heads_);
    // Whether the registers are ahead of shared memory.
    bool moved = !by_turns || __any_sync(kFullWarp, (long_crossings >> warp_index() & 3) != 0);
    const bool shifted = by_turns && merge_by_turns(words_, heads_, moved, ones_);
    if (moved) {
      keep_ends();
      if (!by_turns) rounds |= kWarpSize - 1;
    } else {
      store_halves(words_, mine_, shifted);
    }
#pragma unroll 1
    for (; rounds != 0; rounds &= rounds - 1) {
      const int half = rounds & -rounds;
      bool in_span = false;
      if (half >= kWarpSize) {
        if (moved) write_back();
        moved = false;
        in_span = meet_warps(line_, half, WarpHeads(board));
        if (!__any_sync(kFullWarp, in_span)) continue;
      } else {
        in_span = crosses_lane_seam(half);
        if (!__any_sync(kFullWarp, in_span)) continue;
        meet_lane<true>(words_, lane_index() ^ (2 * half - 1));
      }
      const int reach = in_span ? lanes_to_seam(half) : 0;  // Stages that pair lanes further apart move nothing.
      const bool far = __any_sync(kFullWarp, reach >= 2);
      if (far && half < kWarpSize) write_back();
      if (far) merge_across_lanes(reach);
      if (far || half >= kWarpSize) read_back();
      if (!far && __any_sync(kFullWarp, reach == 1)) meet_lane<false>(words_, lane_index() ^ 1);
      merge_words(words_, ones_);
      moved = true;
    }
    if (moved) write_back();
    close_short_seams(line_, WarpHeads(board));
  }

 private:
  __device__ void sort_in_thread(std::uint32_t used, std::uint32_t complement) {
    std::uint32_t tag = complement;
#pragma unroll
    for (int i = 0; i < kPerThread; ++i) {
      if (i > 0 && (heads_ >> i & 1) != 0) tag += kTagUnit;
      words_[i] = (mine_[i] & used) ^ tag;
    }
    if (__any_sync(kFullWarp, heads_ != ~0U)) sort_words(words_, ones_);
  }

  /// Tags the thread's first and last span by their order in the warp. The finished words between them go to shared
  /// memory, under a tag that no other thread has, so that none changes places with them. In the registers they give
  /// way to fillers, which are in order already.
  __device__ void keep_ends() {
    const std::uint32_t inner = heads_ & ~1U;
    const bool front = (heads_ & 1) != 0 && lane_index() > 0, back = inner != 0;
    const bool middle = (heads_ & 1) == 0 && lane_index() > 0 && __popc(inner) > 1;  // Else the first tag serves.
    const unsigned earlier = low_bits(lane_index());
    const int tags =
        __popc(__ballot_sync(kFullWarp, front || middle) & earlier) + __popc(__ballot_sync(kFullWarp, back) & earlier);
    first_tag_ = (tags + front) * kTagUnit;
    const std::uint32_t middle_tag = first_tag_ + middle * kTagUnit;
    last_tag_ = middle_tag + back * kTagUnit;
    open_ = back ? low_bits(lowest_bit(inner)) | ~low_bits(highest_bit(inner)) : ~0U;
    const int lowering = (middle + back - __popc(inner)) * int{kTagUnit};
    if (__any_sync(kFullWarp, open_ != ~0U)) {
#pragma unroll
      for (int i = 0; i < kPerThread; ++i) mine_[i] = (words_[i] & kEntryMask) | middle_tag;
    }
#pragma unroll
    for (int i = 0; i < kPerThread; ++i) {
      const int word = words_[i];
      words_[i] = max(min(word, int{kEntryMask}), word + lowering) * ones_.plus + first_tag_;
    }
  }

  /// How many lanes of this warp lie between this one and the seam.
  __device__ static int lanes_to_seam(int half) {
    return ((threadIdx.x & half) != 0 ? threadIdx.x : ~threadIdx.x) & (min(half, kWarpSize) - 1);
  }

  /// Whether this lane has words of a span that crosses the seam between two groups of `half` lanes.
  __device__ bool crosses_lane_seam(int half) const {
    const int seam = (lane_index() & -2 * half) + half;
    const std::uint32_t before = __shfl_sync(kFullWarp, last_tag_, seam - 1);
    const std::uint32_t after = __shfl_sync(kFullWarp, first_tag_, seam);
    return lane_index() < seam ? last_tag_ == after : first_tag_ == before;
  }

  /// Reads the warp's words from shared memory transposed, so that the stages that pair lanes run inside threads too,
  /// and transposes back.
  __device__ void merge_across_lanes(int reach) {
    std::uint32_t* const column = mine_ - lane_index() * (kPitch - 1);
    __syncwarp();
#pragma unroll
    for (int i = 0; i < kPerThread; ++i) words_[i] = column[i * kPitch];
    merge_words_at(words_, reach, ones_);
#pragma unroll
    for (int i = 0; i < kPerThread; ++i) column[i * kPitch] = words_[i];
    __syncwarp();
  }

  __device__ void read_back() {
#pragma unroll
    for (int i = 0; i < kPerThread; ++i) words_[i] = mine_[i];
    const std::uint32_t fillers = ~open_ * ones_.plus;  // Or the compiler would keep 32 predicates from above.
    if (!__any_sync(kFullWarp, fillers != 0)) return;
#pragma unroll
    for (int i = 0; i < kPerThread; ++i) {
      if ((fillers >> i & 1) != 0) words_[i] = first_tag_ | kEntryMask;
    }
  }

  __device__ void write_back() {
#pragma unroll
    for (int i = 0; i < kPerThread; ++i) {
      if ((open_ >> i & 1) != 0) mine_[i] = words_[i];
    }
  }

  std::uint32_t *line_, *mine_;
  std::uint32_t heads_;
  Ones ones_;
  std::uint32_t first_tag_ = 0, last_tag_ = 0;
  std::uint32_t open_ = 0;  ///< The words that are no fillers.
  Words words_;
};

}  // namespace bmplab::sort
