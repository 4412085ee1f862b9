// Idea: each round merges a span's two runs on either side of a seam, and runs double in length. A search along the
// merge path tells which pixels make a tile of the result, first for the block and then for each thread. Spans inside
// one piece are never touched.
// Limit: memory speed, where whole lines are spans.
#include "lab/kernels/sort/pieces.cuh"

#include "lab/kernels/ptx.cuh"

namespace bmplab::sort {
namespace {

constexpr int kThreads = 256, kEach = 15, kTile = kThreads * kEach;  // An odd share spreads threads over the banks.

/// Two sorted runs that meet at `seam`. Of equal keys, those before it come first.
struct Runs {
  int start, seam, end;

  /// Where the earlier run has got to when the result has got to `position`. `probes` places are tried at a time,
  /// and `count_true` says how many of them held.
  template <class KeyAt, class CountTrue>
  __device__ int earlier_at(int position, KeyAt key_at, int probe, int probes, CountTrue count_true) const {
    int low = max(start, position - (end - seam)), high = min(seam, position);
    while (low < high) {
      const int step = ceil_div(high - low + 1, probes + 1), at = low + (probe + 1) * step - 1;
      low += step * count_true(at < high && key_at(at) <= key_at(seam + position - at - 1));
      high = min(high, low + step - 1);
    }
    return low;
  }
};

/// Writes the result from `first` to before `last`.
template <int kBytes>
__device__ void merge(const std::uint8_t* from, std::uint8_t* to, Runs runs, int first, int last, Order order,
                      std::uint32_t* keys, Pixel* pixels) {
  const auto pixel_at = [&](int position) { return load_pixel(format_of(kBytes), from + position * kBytes); };
  const auto search_by_warp = [&](int position) {
    return runs.earlier_at(
        position, [&](int at) { return order(pixel_at(at)); }, lane_index(), kWarpSize,
        [](bool holds) { return __popc(__ballot_sync(kFullWarp, holds)); });
  };
  for (int earlier = search_by_warp(first); first < last; first += kTile) {
    const int count = min(kTile, last - first), next = search_by_warp(first + count);
    const Runs tile{0, next - earlier, count};
    Pixel mine[kEach];
#pragma unroll
    for (int k = 0; k < kEach; ++k) {
      const int i = threadIdx.x + k * kThreads;
      mine[k] = i < count ? pixel_at(i < tile.seam ? earlier + i : runs.seam + first - next + i) : 0;
    }
    __syncthreads();
    for_key(order.key, [&](auto key) {
#pragma unroll
      for (int k = 0; k < kEach; ++k) keys[threadIdx.x + k * kThreads] = key_of(key(), mine[k]) ^ order.complement();
    });
#pragma unroll
    for (int k = 0; k < kEach; ++k) pixels[threadIdx.x + k * kThreads] = mine[k];
    __syncthreads();

    const int position = min(int(threadIdx.x) * kEach, count);
    int a = tile.earlier_at(position, [&](int at) { return keys[at]; }, 0, 1, [](bool holds) { return int{holds}; });
    int b = tile.seam + position - a;
    const auto key_before = [&](int at, int end) { return at < end ? keys[at] : ~0U; };
    std::uint32_t key_a = key_before(a, tile.seam), key_b = key_before(b, count);
#pragma unroll
    for (int k = 0; k < kEach; ++k) {
      const bool takes_a = key_a <= key_b;
      const int taken = takes_a ? a++ : b++;
      mine[k] = pixels[min(taken, kTile - 1)];
      const std::uint32_t key = key_before(taken + 1, takes_a ? tile.seam : count);
      key_a = takes_a ? key : key_a, key_b = takes_a ? key_b : key;
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < kEach; ++k) pixels[threadIdx.x * kEach + k] = mine[k];
    __syncthreads();
#pragma unroll 5
    for (int i = threadIdx.x; i < count; i += kThreads) {
      store_pixel(format_of(kBytes), to + (first + i) * kBytes, pixels[i]);
    }
    earlier = next;
  }
}

/// A block writes what one piece has of the spans that enter and leave it. Runs are `half` pieces long, at most.
template <int kBytes>
__global__ void __launch_bounds__(kThreads, 4)
    sort_merge_pieces(ConstView from, View to, Pieces pieces, int half, Order order) {
  __shared__ std::uint32_t keys[kTile];
  __shared__ Pixel pixels[kTile];
  const int piece = blockIdx.x, line = block_row(), origin = piece * pieces.length;
  if (line >= from.height) return;
  ptx::await_previous_kernel();
  const int seam = ((piece & -2 * half) + half) * pieces.length, reach = half * pieces.length;
#pragma unroll 1
  for (int side = 0, done = origin; side < 2; ++side) {
    const Interval span = pieces.entering(line, piece + side, from.width);
    const int first = max(span.start, done), last = min(span.end, origin + pieces.length);
    if (first >= last) continue;
    const int start = max(span.start, seam - reach), end = min(span.end, seam + reach);
    merge<kBytes>(from.row(line), to.row(line), {start, min(max(seam, start), end), end}, first, last, order, keys,
                  pixels);
    done = last;
  }
}

}  // namespace

void merge_pieces(View rows, View spare, const Pieces& pieces, Order order, Queue queue) {
  const int bytes = rows.pixel_bytes();
  const auto kernel = bytes == 1 ? sort_merge_pieces<1> : bytes == 3 ? sort_merge_pieces<3> : sort_merge_pieces<4>;
  for (int round = 0; round < pieces.rounds; ++round) {
    launch(kernel, {grid_over(pieces.count, rows.height, {1, 1}), {kThreads}, queue.stream, 0, queue.early}, rows,
           spare, pieces, 1 << round, order);
    std::swap(rows, spare);
  }
}

}  // namespace bmplab::sort
