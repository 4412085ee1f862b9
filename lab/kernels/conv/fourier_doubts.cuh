// With a filter of high gain, a few transformed sums lie too near a tie to trust. A warp does each again in integers.
#pragma once

#include "lab/kernels/conv/fourier_batch.cuh"

namespace bmplab::conv {

struct IntegerFilter {
  const int* weights;
  std::int64_t offset;
  int shift;

  /// The whole warp calls this, and all of it gets the answer.
  __device__ int level(const TileBatch& batch, int x, int y, int channel) const {
    const ConstView& in = batch.in;
    const Block filter = batch.ribbon.filter;
    const int lane = threadIdx.x % kWarpSize;
    const auto place = [&](int centre, int tap, int taps, int size) {
      return tap < taps ? border_index(centre + tap - taps / 2, size, batch.border) : -1;
    };
    long long sum = 0;
    for (int top = 0; top < filter.y; top += kWarpSize) {
      for (int i = lane; i - lane < filter.x; i += kWarpSize) {
        // With the border settled first, many loads are in flight together.
        const int column = place(x, i, filter.x, in.width), rows = place(y, top + lane, filter.y, in.height);
#pragma unroll 16
        for (int j = 0; j < kWarpSize; ++j) {
          const int row = __shfl_sync(kFullWarp, rows, j);
          const bool counts = (row | column) >= 0;
          const int weight = weights[counts ? (top + j) * filter.x + i : 0];
          const int sample = *(counts ? in.pixel(column, row) + channel : in.data);
          sum += std::int64_t{counts ? weight : 0} * sample;
        }
      }
    }
    for (int step = kWarpSize / 2; step > 0; step /= 2) sum += __shfl_xor_sync(kFullWarp, sum, step);
    return clamp_to_byte((sum + offset) >> shift);
  }
};

/// Writes again the outputs that each lane's `doubts` name, with a bit for each of its points in one tile and then in
/// the other. The whole warp calls this.
template <int kStep>
__device__ void settle_doubts(const TileBatch& batch, const IntegerFilter& exact, int pair, int first, int row,
                              unsigned doubts) {
  while (const unsigned lanes = __ballot_sync(kFullWarp, doubts != 0)) {
    const int owner = __ffs(lanes) - 1, bit = __shfl_sync(kFullWarp, __ffs(doubts) - 1, owner);
    const int column = __shfl_sync(kFullWarp, first, owner) + bit % kPoints * kStep;
    const int its_row = __shfl_sync(kFullWarp, row, owner);
    const bool mine = int(threadIdx.x) % kWarpSize == owner;
    batch.for_each_panel(pair, bit / kPoints, batch.ribbon.step, [&](int left, int top, int channel) {
      const int x = left + column, y = top + its_row;
      if (unsigned(x) >= batch.end_of_outputs(left) || y >= batch.out.height) return;
      const int level = exact.level(batch, x, y, channel);
      if (mine) batch.out.pixel(x, y)[channel] = level;
    });
    if (mine) doubts &= doubts - 1;
  }
}

}  // namespace bmplab::conv
