// Idea: gray columns are transposed in registers, with no shared tile. A thread has 16 rows of 4 columns, which are 16
// words of the picture and 4 vectors of the straightened copy. A warp's accesses fill whole sectors on both sides.
// Limit: memory speed.
#include "lab/kernels/ptx.cuh"
#include "lab/kernels/sort/passes.cuh"
#include "lab/kernels/sort/quads.cuh"

namespace bmplab::sort {
namespace {

constexpr int kThreads = 256, kRows = 16;
constexpr Block kTile{128, 128};

/// A warp is 8 lanes across and 4 down, and a block 4 warps across and 2 down.
__device__ Point corner() {
  return {int(blockIdx.x) * kTile.x + (warp_index() % 4 * 8 + lane_index() % 8) * kQuad,
          block_row() * kTile.y + (warp_index() / 4 * 4 + lane_index() / 8) * kRows};
}

/// In each vector, byte j of word i changes places with byte i of word j.
__device__ Vectors<4> swap_bytes(Vectors<4> vectors) {
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const uint4 v = vectors.get(i);
    const std::uint32_t low_xy = __byte_perm(v.x, v.y, 0x5140), high_xy = __byte_perm(v.x, v.y, 0x7362);
    const std::uint32_t low_zw = __byte_perm(v.z, v.w, 0x5140), high_zw = __byte_perm(v.z, v.w, 0x7362);
    vectors.set(i, {__byte_perm(low_xy, low_zw, 0x5410), __byte_perm(low_xy, low_zw, 0x7632),
                    __byte_perm(high_xy, high_zw, 0x5410), __byte_perm(high_xy, high_zw, 0x7632)});
  }
  return vectors;
}

/// Word j of vector i changes places with word i of vector j.
__device__ Vectors<4> swap_words(const Vectors<4>& vectors) {
  Vectors<4> swapped;
#pragma unroll
  for (int i = 0; i < 16; ++i) swapped.words[i] = vectors.words[i % 4 * 4 + i / 4];
  return swapped;
}

__global__ void __launch_bounds__(kThreads) sort_straighten_gray(ConstView picture, View rows) {
  const auto [x, y] = corner();
  if (x >= picture.width || y >= picture.height) return;
  const auto row = [&, y = y](int i) { return picture.row(min(y + i, picture.height - 1)); };
  ptx::await_previous_kernel();
  Vectors<4> words{};
  if (rows_start_on_words(picture) && x + kQuad <= picture.width) {
#pragma unroll
    for (int i = 0; i < kRows; ++i) words.words[i] = *reinterpret_cast<const std::uint32_t*>(row(i) + x);
  } else {
#pragma unroll
    for (int i = 0; i < kRows * kQuad; ++i) {
      words.words[i / kQuad] |= std::uint32_t{row(i / kQuad)[min(x + i % kQuad, picture.width - 1)]} << 8 * (i % kQuad);
    }
  }
  const Vectors<4> columns = swap_words(swap_bytes(words));
#pragma unroll
  for (int k = 0; k < kQuad; ++k) {
    if (x + k < picture.width) *reinterpret_cast<uint4*>(rows.row(x + k) + y) = columns.get(k);
  }
}

__global__ void __launch_bounds__(kThreads) sort_unstraighten_gray(ConstView rows, View picture) {
  const auto [x, y] = corner();
  if (x >= picture.width || y >= picture.height) return;
  ptx::await_previous_kernel();
  Vectors<4> columns;
#pragma unroll
  for (int k = 0; k < kQuad; ++k)
    columns.set(k, *reinterpret_cast<const uint4*>(rows.row(min(x + k, picture.width - 1)) + y));
  const Vectors<4> words = swap_bytes(swap_words(columns));
  if (rows_start_on_words(picture) && x + kQuad <= picture.width) {
#pragma unroll
    for (int i = 0; i < kRows; ++i) {
      if (y + i < picture.height) *reinterpret_cast<std::uint32_t*>(picture.row(y + i) + x) = words.words[i];
    }
    return;
  }
#pragma unroll
  for (int i = 0; i < kRows * kQuad; ++i) {
    const int down = i / kQuad, across = i % kQuad;
    if (y + down < picture.height && x + across < picture.width)
      picture.row(y + down)[x + across] = words.words[down] >> 8 * across;
  }
}

LaunchShape shape_for(Shape picture, Queue queue) {
  return {grid_over(picture.width, picture.height, kTile), {kThreads}, queue.stream, 0, queue.early};
}

}  // namespace

void straighten_gray_columns(ConstView picture, View rows, Queue queue) {
  launch(sort_straighten_gray, shape_for(picture, queue), picture, rows);
}

void unstraighten_gray_columns(ConstView rows, View picture, Queue queue) {
  launch(sort_unstraighten_gray, shape_for(picture, queue), rows, picture);
}

}  // namespace bmplab::sort
