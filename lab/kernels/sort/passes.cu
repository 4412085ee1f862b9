// Idea: a transpose, generalised to slanted lines. A block takes a rectangle of the picture through shared memory, so
// that the picture is accessed along its rows and the straightened copy along its lines.
// Limit: memory speed.
#include "lab/kernels/ptx.cuh"
#include "lab/kernels/sort/passes.cuh"
#include "lab/kernels/sort/quads.cuh"

namespace bmplab::sort {
namespace {

/// All warps move pixels along the lines, and the first few move them along the picture's rows.
constexpr int kThreads = 512, kRowWarps = 8;
constexpr Block kTile{kWarpQuad, kRowWarps * kRounds};
constexpr int kTilePitch = kTile.x + 3;  // At no slope do more than four lanes meet in a bank.

/// Tiles go from the last lines to the first, so that the sort finds its first lines in L2, and leaves its last there.
__device__ Point tile_corner(const Lines& lines) {
  const int along = blockIdx.x, across = gridDim.y - 1 - blockIdx.y;
  return {(lines.steep ? across : along) * kTile.x, (lines.steep ? along : across) * kTile.y};
}

dim3 grid_for(Shape picture, const Lines& lines) {
  const int across = ceil_div(picture.width, kTile.x), down = ceil_div(picture.height, kTile.y);
  return lines.steep ? dim3(down, across) : dim3(across, down);
}

/// A warp moves every fourth row of the tile's upper or lower half.
__device__ int first_tile_row() { return warp_index() % 4 + warp_index() / 4 * 4 * kRounds; }
__device__ QuadWalk tile_quads(const Lines& lines) {
  return {{tile_corner(lines).x + kQuad * lane_index(), tile_corner(lines).y + first_tile_row()}, true, true};
}
__device__ Pixel* quad_slots(Pixel* tile) { return tile + first_tile_row() * kTilePitch + kQuad * lane_index(); }

/// Calls `move(slot in the tile, bytes in the rows)` for a thread's share of the tile. Neighbouring lanes take
/// neighbouring positions and drift with the line; where it leaves the tile they go on with the one that enters.
template <bool kSteep, class Move>
__device__ void along_lines(const Lines& lines, View rows, Pixel* tile, Move move) {
  constexpr int kAlong = kSteep ? kTile.y : kTile.x, kAcross = kSteep ? kTile.x : kTile.y, kStep = kThreads / kAlong;
  const int along = threadIdx.x % kAlong, position = (kSteep ? tile_corner(lines).y : tile_corner(lines).x) + along;
  const int corner = kSteep ? tile_corner(lines).x : tile_corner(lines).y, drift = lines.drift(position);
  if (position >= lines.length) return;
  const int first_line = lines.wrap(corner - drift);
  std::uint8_t* const column = rows.pixel(position, 0);
#pragma unroll 8
  for (int turn = 0; turn < kAcross; turn += kStep) {
    const int across = (turn + threadIdx.x / kAlong + drift) % kAcross;
    const int line = first_line + across - (first_line + across >= lines.count ? lines.count : 0);
    Pixel* const slot = tile + (kSteep ? along * kTilePitch + across : across * kTilePitch + along);
    if (corner + across < lines.count) move(slot, column + line * rows.stride);
  }
}

template <class Move>
__device__ void along_lines(const Lines& lines, View rows, Pixel* tile, Move move) {
  lines.steep ? along_lines<true>(lines, rows, tile, move) : along_lines<false>(lines, rows, tile, move);
}

__global__ void __launch_bounds__(kThreads) sort_straighten(ConstView picture, Lines lines, View rows) {
  __shared__ Pixel tile[kTile.y * kTilePitch];
  ptx::await_previous_kernel();
  if (warp_index() < kRowWarps) {
    for_format(picture.format, [&](auto bytes) {
      load_quads<bytes()>(picture, tile_quads(lines), quad_slots(tile), 4 * kTilePitch, 0);
    });
  }
  __syncthreads();
  if (rows.format == Format::gray8) {
    along_lines(lines, rows, tile, [](const Pixel* slot, std::uint8_t* bytes) { *bytes = *slot; });
  } else {
    along_lines(lines, rows, tile,
                [](const Pixel* slot, std::uint8_t* bytes) { *reinterpret_cast<Pixel*>(bytes) = *slot; });
  }
}

__global__ void __launch_bounds__(kThreads, 4) sort_unstraighten(View rows, Lines lines, View picture) {
  __shared__ Pixel tile[kTile.y * kTilePitch];
  const int skew = rows.format == Format::gray8 ? threadIdx.x % 4 : 0;
  ptx::await_previous_kernel();
  along_lines(lines, rows, tile,
              [skew](Pixel* slot, const std::uint8_t* bytes) { ptx::copy_async<4>(slot, bytes - skew); });
  ptx::commit_copies();
  ptx::wait_for_copies();
  __syncthreads();
  if (warp_index() >= kRowWarps) return;
  const Pixel* const slots = quad_slots(tile);
  for_format(picture.format, [&](auto bytes) {
    store_quads<bytes()>(picture, tile_quads(lines), slots, 4 * kTilePitch, [&](const Pixel& word) {
      // A gray pixel came in a word with three others of its line.
      return bytes() == 1 ? word >> 8 * ((lines.steep ? first_tile_row() : int(&word - slots)) & 3) : word;
    });
  });
}

}  // namespace

void straighten(ConstView picture, const Lines& lines, View rows, Queue queue) {
  if (lines.is_columns()) return straighten_columns(picture, rows, queue);
  launch(sort_straighten, {grid_for(picture, lines), {kThreads}, queue.stream, 0, queue.early}, picture, lines, rows);
}

void unstraighten(View rows, const Lines& lines, View picture, Queue queue) {
  if (lines.is_columns()) return unstraighten_columns(rows, picture, queue);
  launch(sort_unstraighten, {grid_for(picture, lines), {kThreads}, queue.stream, 0, queue.early}, rows, lines, picture);
}

}  // namespace bmplab::sort
