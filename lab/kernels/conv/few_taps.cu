// Idea: on a small picture, loading a tile and splitting it into planes takes longer than a filter of up to four taps.
// So there is no tile. A BGRA pixel is one word: a thread loads the word under each tap, and `dp2a` multiplies one of
// its bytes by the weight with no unpacking.
// Limit: the launch, and one trip to memory.
#include "lab/kernels/conv/plan.hpp"
#include "lab/kernels/ptx.cuh"
#include "lab/kernels/words.cuh"
#include "lab/runtime/launch.cuh"

namespace bmplab::conv {
namespace {

constexpr int kMostTaps = 4, kRows = 2;
constexpr Block kBlock{64, 2};

struct Taps {
  int count, offset, shift;
  Block filter;
  Border border;
  struct {
    int x, y;
    std::uint32_t first, second;  ///< The weight in the lower half, and in the upper.
  } at[kMostTaps];
};

__global__ void __launch_bounds__(kBlock.threads())
    conv_few_taps(ConstView in, View out, const __grid_constant__ Taps taps) {
  const int x = thread_x(), top = thread_y() * kRows;
  const bool inside =
      __all_sync(kFullWarp, x >= taps.filter.x / 2 && x + taps.filter.x / 2 < in.width && top >= taps.filter.y / 2 &&
                                top + kRows + taps.filter.y / 2 <= in.height);
  ptx::await_previous_kernel();
  if (x >= in.width || top >= in.height) return;
  const auto word = [&](int column, int row) { return reinterpret_cast<const std::uint32_t*>(in.row(row))[column]; };
  std::uint32_t pixels[kMostTaps][kRows] = {}, own[kRows];
  const auto load_all = [&](auto load) {
#pragma unroll
    for (int i = 0; i < kMostTaps; ++i) {
      if (i >= taps.count) break;
#pragma unroll
      for (int r = 0; r < kRows; ++r) pixels[i][r] = load(x + taps.at[i].x, top + r + taps.at[i].y);
    }
  };
#pragma unroll
  for (int r = 0; r < kRows; ++r) own[r] = word(x, min(top + r, in.height - 1));
  if (inside) {
    load_all(word);
  } else {
    load_all([&](int column, int row) {
      column = border_index(column, in.width, taps.border), row = border_index(row, in.height, taps.border);
      return column < 0 || row < 0 ? 0 : word(column, row);
    });
  }
  int sums[kRows][3];
#pragma unroll
  for (int i = 0; i < 3 * kRows; ++i) sums[i / 3][i % 3] = taps.offset;
#pragma unroll
  for (int i = 0; i < kMostTaps; ++i) {
    if (i >= taps.count) break;
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      sums[r][0] = ptx::dot2<false>(pixels[i][r], taps.at[i].first, sums[r][0]);
      sums[r][1] = ptx::dot2<false>(pixels[i][r], taps.at[i].second, sums[r][1]);
      sums[r][2] = ptx::dot2<true>(pixels[i][r], taps.at[i].first, sums[r][2]);
    }
  }
#pragma unroll
  for (int r = 0; r < kRows; ++r) {
    const auto level = [&](int colour) { return sums[r][colour] >> taps.shift; };
    const std::uint32_t pixel = ptx::pack_clamped(level(0), level(1), ptx::pack_clamped(level(2), own[r] >> 24, 0));
    if (top + r < in.height) reinterpret_cast<std::uint32_t*>(out.row(top + r))[x] = pixel;
  }
}

}  // namespace

/// `otherwise` serves for other plans and formats, and for frames whose pixels are not aligned words.
Kernel few_taps_or(const Kernel& otherwise, const Plan& plan, Shape picture) {
  const Pass& pass = plan.passes.front();
  if (picture.format != Format::bgra8 || plan.separable() || plan.wide() || pass.weights.size() > kMostTaps ||
      digits_for(pass.largest) > 2) {
    return otherwise;
  }
  Taps taps{0, static_cast<int>(pass.offset), pass.shift, {pass.width, pass.height}, plan.border};
  for (int i = 0; i < std::ssize(pass.weights); ++i) {
    const std::uint32_t weight = pass.weights[i] & 0xFFFF;
    if (weight != 0)
      taps.at[taps.count++] = {i % pass.width - pass.width / 2, i / pass.width - pass.height / 2, weight, weight << 16};
  }
  return {kBlock, [=, early = can_start_early(conv_few_taps)](const Frame& frame, cudaStream_t stream) {
            if (!rows_start_on_words(frame.in) || !rows_start_on_words(frame.out))
              return otherwise.launch(frame, stream);
            const dim3 grid = grid_over(frame.in.width, frame.in.height, {kBlock.x, kBlock.y * kRows});
            launch(conv_few_taps, {grid, kBlock, stream, 0, early}, frame.in, frame.out, taps);
          }};
}

}  // namespace bmplab::conv
