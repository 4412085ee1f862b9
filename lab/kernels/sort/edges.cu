// Idea: `--mode edges` becomes a mask, which is set where the Sobel gradient is weak. A lane works out the gray values
// of four columns, gets one more on either side from its neighbours, and makes four pixels of the mask as one word.
// Columns that have to be transposed get their mask in that same pass.
// Limit: memory speed and instruction issue.
#include "lab/kernels/gray_word.cuh"
#include "lab/kernels/ptx.cuh"
#include "lab/kernels/sort/passes.cuh"
#include "lab/kernels/sort/turned_tile.cuh"

namespace bmplab::sort {
namespace {

/// A warp's first and last lane only supply neighbours.
constexpr int kColumns = kWarpQuad - 2 * kQuad, kWarps = 4, kRows = 10;

__device__ int first_column() { return blockIdx.x * kColumns + kQuad * (lane_index() - 1); }

/// The mask from `first` down, given the pixels from one row above it. The whole warp calls this.
template <int kBytes, int kWithHalo>
__device__ Patch<1, kWithHalo - 2> mask_of(const Spans& spans, Point first, const Patch<kBytes, kWithHalo>& pixels) {
  Patch<1, kWithHalo - 2> mask;
  int grays[kWithHalo][kQuad + 2];
#pragma unroll
  for (int i = 0; i < kWithHalo; ++i) {
#pragma unroll
    for (int k = 0; k < kQuad; ++k) {
      grays[i][k + 1] = key_of(Key::blue, kBytes == 1 ? pixels.pixel(k, i) : GrayWord{}(pixels.pixel(k, i)));
    }
    const int left = __shfl_up_sync(kFullWarp, grays[i][kQuad], 1), right = __shfl_down_sync(kFullWarp, grays[i][1], 1);
    grays[i][0] = first.x > 0 ? left : grays[i][1];
    grays[i][kQuad + 1] = first.x + kQuad < spans.in.width ? right : grays[i][kQuad];
    if (i < 2) continue;
#pragma unroll
    for (int k = 0; k < kQuad; ++k) {
      const int strength = sobel_squared([&](int dx, int dy) { return grays[i - 1 + dy][k + 1 + dx]; });
      if (strength < spans.selection.edge_limit) mask.words[i - 2][0] |= 0xFFU << 8 * k;
    }
  }
  if (spans.mask.empty()) return mask;
  Patch<1, kWithHalo - 2> painted;
  painted.load(spans.mask, first);
#pragma unroll
  for (int i = 0; i < kWithHalo - 2; ++i) mask.words[i][0] &= painted.words[i][0];
  return mask;
}

template <int kBytes>
__global__ void __launch_bounds__(kWarps* kWarpSize, 6) sort_mask_edges(Spans spans, View out) {
  const Point first{first_column(), (block_row() * kWarps + warp_index()) * kRows};
  ptx::await_previous_kernel();
  Patch<kBytes, kRows + 2> pixels;
  pixels.load(spans.in, {first.x, first.y - 1});
  const Patch<1, kRows> mask = mask_of(spans, first, pixels);
  if (lane_index() == 0 || lane_index() == kWarpSize - 1 || first.x >= out.width) return;
#pragma unroll
  for (int i = 0; i < kRows; ++i) {
    if (first.y + i < out.height) *reinterpret_cast<std::uint32_t*>(out.row(first.y + i) + first.x) = mask.words[i][0];
  }
}

template <int kBytes>
__global__ void __launch_bounds__(kTurnThreads, kBytes == 1 ? 5 : 4)
    sort_transpose_with_edges(Spans spans, View rows, View mask_rows) {
  __shared__ TurnedTile<kBytes> tile;
  __shared__ TurnedTile<1> mask_tile;
  const Point corner{int(blockIdx.x) * kColumns, block_row() * kTurnTile.y};
  const Point first{first_column(), corner.y + kTurnRows * warp_index()};
  ptx::await_previous_kernel();
  Patch<kBytes, kTurnRows + 2> pixels;
  pixels.load(spans.in, {first.x, first.y - 1});
  tile.template put<1>(pixels);
  mask_tile.put(mask_of(spans, first, pixels));
  __syncthreads();
  tile.store(rows, corner, kQuad);
  mask_tile.store(mask_rows, corner, kQuad);
}

}  // namespace

void mask_edges(const Spans& spans, View mask, Queue queue) {
  const int bytes = spans.in.pixel_bytes();
  const auto kernel = bytes == 1 ? sort_mask_edges<1> : bytes == 3 ? sort_mask_edges<3> : sort_mask_edges<4>;
  const dim3 grid = grid_over(mask.width, mask.height, {kColumns, kWarps * kRows});
  launch(kernel, {grid, {kWarps * kWarpSize}, queue.stream, 0, queue.early}, spans, mask);
}

void straighten_columns_with_edges(const Spans& spans, View rows, View mask_rows, Queue queue) {
  const int bytes = spans.in.pixel_bytes();
  const auto kernel = bytes == 1   ? sort_transpose_with_edges<1>
                      : bytes == 3 ? sort_transpose_with_edges<3>
                                   : sort_transpose_with_edges<4>;
  const dim3 grid = grid_over(spans.in.width, spans.in.height, {kColumns, kTurnTile.y});
  launch(kernel, {grid, {kTurnThreads}, queue.stream, 0, queue.early}, spans, rows, mask_rows);
}

}  // namespace bmplab::sort
