// Idea: columns become rows, and rows columns, in registers (turned_tile.cuh).
// Limit: the speed of L2, or of memory where the picture outgrows it.
#include "lab/kernels/ptx.cuh"
#include "lab/kernels/sort/passes.cuh"
#include "lab/kernels/sort/turned_tile.cuh"

namespace bmplab::sort {
namespace {

/// More blocks would leave a patch too few registers.
constexpr int blocks_an_sm(int bytes) { return bytes == 1 ? 8 : bytes == 3 ? 5 : 4; }

/// Tiles follow the picture's rows in both directions, from the bottom up. The straightened copy should stay in L2.
template <int kBytes, bool kToPicture>
__global__ void __launch_bounds__(kTurnThreads, blocks_an_sm(kBytes)) sort_transpose(ConstView from, View to) {
  __shared__ TurnedTile<kBytes> tile;
  const int across = blockIdx.x, down = gridDim.y * gridDim.z - 1 - block_row();
  const Point corner{(kToPicture ? down : across) * kTurnTile.x, (kToPicture ? across : down) * kTurnTile.y};
  ptx::await_previous_kernel();
  if (corner.x >= from.width || corner.y >= from.height) return;
  Patch<kBytes, kTurnRows> patch;
  patch.load(from, {corner.x + kQuad * lane_index(), corner.y + kTurnRows * warp_index()}, !kToPicture);
  tile.put(patch);
  __syncthreads();
  tile.store(to, corner, 0, kToPicture);
}

template <bool kToPicture>
void transpose(ConstView from, View to, dim3 grid, Queue queue) {
  const int bytes = from.pixel_bytes();
  const auto kernel = bytes == 1   ? sort_transpose<1, kToPicture>
                      : bytes == 3 ? sort_transpose<3, kToPicture>
                                   : sort_transpose<4, kToPicture>;
  launch(kernel, {grid, {kTurnThreads}, queue.stream, 0, queue.early}, from, to);
}

}  // namespace

void straighten_columns(ConstView picture, View rows, Queue queue) {
  transpose<false>(picture, rows, grid_over(picture.width, picture.height, kTurnTile), queue);
}

void unstraighten_columns(ConstView rows, View picture, Queue queue) {
  transpose<true>(rows, picture, grid_over(picture.width, picture.height, {kTurnTile.y, kTurnTile.x}), queue);
}

}  // namespace bmplab::sort
