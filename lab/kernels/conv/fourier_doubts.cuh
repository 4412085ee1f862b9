// With a filter of high gain, a few transformed sums lie too near a tie to trust. The block does each again in
// integers.
#pragma once

#include "lab/kernels/conv/fourier_batch.cuh"

namespace bmplab::conv {

struct IntegerFilter {
  const int* weights;
  std::int64_t offset;
  int shift;

  __device__ int level(std::int64_t sum) const { return clamp_to_byte((sum + offset) >> shift); }

  /// This warp's share of one output's sum: some squares of 32 by 32 weights.
  __device__ long long share_of_sum(const TileBatch& batch, int x, int y, int channel) const {
    const ConstView& in = batch.in;
    const Block filter = batch.ribbon.filter;
    const int lane = threadIdx.x % kWarpSize, across = ceil_div(filter.x, kWarpSize);
    const auto place = [&](int centre, int tap, int taps, int size) {
      return tap < taps ? border_index(centre + tap - taps / 2, size, batch.border) : -1;
    };
    long long sum = 0;
    for (int square = threadIdx.x / kWarpSize; square / across * kWarpSize < filter.y;
         square += blockDim.x / kWarpSize) {
      // With the border settled first, all the loads are in flight together.
      const int top = square / across * kWarpSize, i = square % across * kWarpSize + lane;
      const int column = place(x, i, filter.x, in.width), rows = place(y, top + lane, filter.y, in.height);
      int taps[kWarpSize], samples[kWarpSize];
#pragma unroll
      for (int j = 0; j < kWarpSize; ++j) {
        const int row = __shfl_sync(kFullWarp, rows, j);
        taps[j] = (row | column) < 0 ? 0 : weights[(top + j) * filter.x + i];
        samples[j] = in.pixel(max(column, 0), max(row, 0))[channel];
      }
#pragma unroll
      for (int j = 0; j < kWarpSize; ++j) sum += std::int64_t{taps[j]} * samples[j];
    }
    for (int step = kWarpSize / 2; step > 0; step /= 2) sum += __shfl_xor_sync(kFullWarp, sum, step);
    return sum;
  }
};

/// Writes again the outputs that each thread's `doubts` name, with a bit for each of its points in one tile and then in
/// the other. All of the block calls this, seated along its lines from row `top`.
template <int kStep>
__device__ void settle_doubts(const TileBatch& batch, const IntegerFilter& filter, int pair, int top, unsigned doubts) {
  constexpr int kBits = 2 * kPoints;
  __shared__ unsigned long long sum;
  __shared__ int chosen;
  while (__syncthreads_or(doubts != 0) != 0) {
    if (threadIdx.x == 0) sum = 0, chosen = 0;
    __syncthreads();
    if (doubts != 0) atomicMax(&chosen, int(threadIdx.x) * kBits + __ffs(doubts) - 1);
    __syncthreads();
    const int owner = chosen / kBits, bit = chosen % kBits;
    const bool mine = int(threadIdx.x) == owner;
    batch.for_each_panel(pair, bit / kPoints, batch.ribbon.step, [&](int left, int band_top, int channel) {
      const int x = left + owner % kStep + bit % kPoints * kStep, y = band_top + top + owner / kStep;
      if (unsigned(x) >= batch.end_of_outputs(left) || y >= batch.out.height) return;
      const unsigned long long share = filter.share_of_sum(batch, x, y, channel);
      if (threadIdx.x % kWarpSize == 0) atomicAdd(&sum, share);
      __syncthreads();
      if (mine) batch.out.pixel(x, y)[channel] = filter.level(std::int64_t(sum));
    });
    if (mine) doubts &= doubts - 1;
  }
}

}  // namespace bmplab::conv
