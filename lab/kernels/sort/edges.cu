// Idea: `--mode edges` becomes a mask, which is set where the Sobel gradient is weak. A lane works out the gray values
// of four columns, gets one more on either side from its neighbours, and writes four pixels of the mask as one word.
// Limit: memory speed and instruction issue.
#include "lab/kernels/gray_word.cuh"
#include "lab/kernels/ptx.cuh"
#include "lab/kernels/sort/passes.cuh"
#include "lab/kernels/sort/quads.cuh"

namespace bmplab::sort {
namespace {

/// A warp's first and last lane only supply neighbours.
constexpr int kWarps = 4, kColumns = kWarpQuad - 2 * kQuad, kRows = 10;

/// A quad of each row from the one above `top`, with the nearest pixels for those outside the picture.
template <int kBytes>
__device__ void load_rows(ConstView in, int x, int top, Pixel (&pixels)[kRows + 2][kQuad]) {
  const auto row = [&](int i) { return in.row(min(max(top + i - 1, 0), in.height - 1)); };
  if (rows_start_on_words(in) && x >= 0 && x + kQuad <= in.width) {
#pragma unroll
    for (int i = 0; i < kRows + 2; ++i) {
      std::uint32_t words[kBytes];
#pragma unroll
      for (int k = 0; k < kBytes; ++k) words[k] = reinterpret_cast<const std::uint32_t*>(row(i) + x * kBytes)[k];
      unpack_pixels<kBytes>(words, pixels[i]);
    }
    return;
  }
#pragma unroll
  for (int i = 0; i < (kRows + 2) * kQuad; ++i) {
    const int column = min(max(x + i % kQuad, 0), in.width - 1);
    pixels[i / kQuad][i % kQuad] = load_pixel(format_of(kBytes), row(i / kQuad) + column * kBytes);
  }
}

template <int kBytes>
__global__ void __launch_bounds__(kWarps* kWarpSize, 6) sort_mask_edges(Spans spans, View mask) {
  const int x = blockIdx.x * kColumns + kQuad * (lane_index() - 1), top = (block_row() * kWarps + warp_index()) * kRows;
  const bool writes = lane_index() > 0 && lane_index() < kWarpSize - 1 && x < mask.width;
  ptx::await_previous_kernel();
  Pixel pixels[kRows + 2][kQuad];
  load_rows<kBytes>(spans.in, x, top, pixels);
  int grays[kRows + 2][kQuad + 2];
#pragma unroll
  for (int i = 0; i < kRows + 2; ++i) {
#pragma unroll
    for (int k = 0; k < kQuad; ++k)
      grays[i][k + 1] = key_of(Key::blue, kBytes == 1 ? pixels[i][k] : GrayWord{}(pixels[i][k]));
    grays[i][0] = __shfl_up_sync(kFullWarp, grays[i][kQuad], 1);
    grays[i][kQuad + 1] = __shfl_down_sync(kFullWarp, grays[i][1], 1);
    const int y = top + i - 2;
    if (i < 2 || !writes || y >= mask.height) continue;
    std::uint32_t word = 0;
#pragma unroll
    for (int k = 0; k < kQuad; ++k) {
      const int strength = sobel_squared([&](int dx, int dy) { return grays[i - 1 + dy][k + 1 + dx]; });
      if (strength < spans.selection.edge_limit) word |= 0xFFU << 8 * k;
    }
#pragma unroll 1
    for (int k = 0; !spans.mask.empty() && k < min(kQuad, mask.width - x); ++k) {
      if (!spans.unmasked({x + k, y})) word &= ~(0xFFU << 8 * k);
    }
    *reinterpret_cast<std::uint32_t*>(mask.row(y) + x) = word;
  }
}

}  // namespace

void mask_edges(const Spans& spans, View mask, Queue queue) {
  const int bytes = spans.in.pixel_bytes();
  const auto kernel = bytes == 1 ? sort_mask_edges<1> : bytes == 3 ? sort_mask_edges<3> : sort_mask_edges<4>;
  const dim3 grid = grid_over(mask.width, mask.height, {kColumns, kWarps * kRows});
  launch(kernel, {grid, {kWarps * kWarpSize}, queue.stream, 0, queue.early}, spans, mask);
}

}  // namespace bmplab::sort
