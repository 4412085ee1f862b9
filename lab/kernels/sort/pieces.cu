// Idea: a merge sort finishes the spans that cross between a long line's sorted pieces. Each round joins the two sorted
// runs on either side of a seam, so runs double in length. A search finds how many of the first n results come from
// each run, which lets every block, and then every thread, merge its own stretch. Other spans are never touched.
// Limit: a pass over memory in each round, where whole lines are spans.
#include "lab/kernels/sort/pieces.cuh"

#include "lab/kernels/sort/shares.cuh"

namespace bmplab::sort {
namespace {

/// A warp moves 1,024 pixels of one run, so a tile is a warp's worth short of the block's. An odd share for each thread
/// spreads them over the banks.
constexpr int kThreads = 256, kSlots = kThreads * kPerThread, kEach = 27, kTile = kThreads * kEach;
static_assert(kTile + kPerWarp <= kSlots && kShortSpan <= kTile);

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
      low += step * count_true(at < high && key_at(at, false) <= key_at(seam + position - at - 1, true));
      high = min(high, low + step - 1);
    }
    return low;
  }
};

template <class AnyView>
__device__ AnyView part_of_row(AnyView rows, int line, int first, int count) {
  rows.data = rows.pixel(first, line), rows.width = count, rows.height = 1;
  return rows;
}

/// Merges a tile in place. Its later run lies `gap` slots further on than `tile` says.
__device__ __forceinline__ void merge_tile(Pixel* slots, Runs tile, int gap, Order key) {
  const int position = threadIdx.x * kEach;
  Pixel mine[kEach];
  if (position < tile.end) {
    const auto key_at = [&](int at, bool later) { return key(slots[later ? at + gap : at]); };
    int a = tile.earlier_at(position, key_at, 0, 1, [](bool holds) { return int{holds}; });
    int b = tile.seam + gap + position - a;
    const auto head = [&](int at, int end) { return at < end ? uint2{key(slots[at]), slots[at]} : uint2{~0U, 0}; };
    uint2 earlier = head(a, tile.seam), later = head(b, tile.end + gap);
#pragma unroll
    for (Pixel& pixel : mine) {
      const bool takes_earlier = earlier.x <= later.x;
      pixel = takes_earlier ? earlier.y : later.y;
      const uint2 next = head(takes_earlier ? ++a : ++b, takes_earlier ? tile.seam : tile.end + gap);
      earlier = takes_earlier ? next : earlier, later = takes_earlier ? later : next;
    }
  }
  __syncthreads();
#pragma unroll
  for (int k = 0; k < kEach; ++k) {
    if (position < tile.end) slots[position + k] = mine[k];
  }
}

/// Writes a part of the result of merging two runs of a line.
template <int kBytes>
__device__ void merge(ConstView from, View to, int line, Runs runs, Interval part, Order key, Pixel* slots) {
  const auto search_by_warp = [&](int position) {
    const auto key_at = [&](int at, bool) { return key(load_pixel(format_of(kBytes), from.row(line) + at * kBytes)); };
    return runs.earlier_at(position, key_at, lane_index(), kWarpSize,
                           [](bool holds) { return __popc(__ballot_sync(kFullWarp, holds)); });
  };
  const int warp_start = warp_index() * kPerWarp, quad = warp_start + kQuad * lane_index();
  for (int first = part.start, earlier = search_by_warp(first); first < part.end; first += kTile) {
    const int count = min(kTile, part.end - first), next = search_by_warp(first + count);
    const Runs tile{0, next - earlier, count};
    const int later_slot = round_up(tile.seam, kPerWarp);
    const bool later = warp_start >= later_slot;
    if (warp_start < later_slot + count - tile.seam) {
      const ConstView run =
          part_of_row(from, line, later ? runs.seam + first - earlier : earlier, later ? count - tile.seam : tile.seam);
      load_quads<kBytes, kRounds / 2>(run, {{later ? quad - later_slot : quad, 0}}, slots + quad, kWarpQuad, 0);
    }
    __syncthreads();
    merge_tile(slots, tile, later_slot - tile.seam, key);
    __syncthreads();
    if (warp_start < count) {
      store_quads<kBytes>(part_of_row(to, line, first, count), {{quad, 0}}, slots + quad, kWarpQuad,
                          [](Pixel pixel) { return pixel; });
    }
    earlier = next;
  }
}

/// A block writes what one piece has of the spans that enter and leave it. Runs are `half` pieces long, at most.
/// A short span is finished in the first round, in place, by the piece that it enters.
template <int kBytes, bool kByColour>
__global__ void __launch_bounds__(kThreads, 3)
    sort_merge_pieces(View from, View to, Pieces pieces, int half, Order order) {
  __shared__ __align__(16) Pixel slots[kSlots];
  const int piece = blockIdx.x, line = block_row(), origin = piece * pieces.length;
  if (line >= from.height) return;
  if (kByColour) order.key = Key::rgb;
  ptx::await_previous_kernel();
  const int seam = ((piece & -2 * half) + half) * pieces.length, reach = half * pieces.length;
  const Interval entering = pieces.entering(line, piece, from.width),
                 leaving = pieces.entering(line, piece + 1, from.width);
#pragma unroll 1
  for (int side = 0; side < (leaving.start == entering.start && leaving.end == entering.end ? 1 : 2); ++side) {
    const Interval span = side == 0 ? entering : leaving;
    const bool is_short = span.end - span.start <= kShortSpan;
    if (is_short && (side == 1 || half > 1 || span.end == 0)) continue;
    const int start = max(span.start, seam - reach), end = min(span.end, seam + reach);
    const Runs runs = is_short ? Runs{span.start, origin, span.end} : Runs{start, min(max(seam, start), end), end};
    const Interval part = is_short ? span : Interval{max(start, origin), min(end, origin + pieces.length)};
    merge<kBytes>(from, is_short ? from : to, line, runs, part, order, slots);
  }
}

/// A block is one warp, which looks back from the end of a piece.
__global__ void __launch_bounds__(kWarpSize) sort_find_last_runs(Views rows, Spans spans, RowPiece piece) {
  __shared__ Pixel line[kWarpSize * kPitch];
  int found = -1;
  ptx::await_previous_kernel();
  for (piece.skipped = piece.pieces.length - kPerWarp; found < 0 && piece.skipped >= 0; piece.skipped -= kPerWarp) {
    Views views = rows;
    Pixel alpha = 0;
    const std::uint32_t heads = load_runs(views, spans, piece, line, alpha);
    const unsigned lanes = __ballot_sync(kFullWarp, heads != 0);
    if (lanes != 0) found = __shfl_sync(kFullWarp, piece.position() + highest_bit(heads), highest_bit(lanes));
  }
  if (threadIdx.x == 0) piece.pieces.runs[piece.line() * piece.pieces.count + blockIdx.y] = found;
}

template <int kBytes>
auto kernel_for(Order order) {
  return order.key == Key::rgb ? sort_merge_pieces<kBytes, true> : sort_merge_pieces<kBytes, false>;
}

}  // namespace

void find_last_runs(const Views& rows, const Spans& spans, const Pieces& pieces, Queue queue) {
  launch(sort_find_last_runs, {dim3(spans.lines.count, pieces.count - 1), {kWarpSize}, queue.stream, 0, queue.early},
         rows, spans, RowPiece{{}, pieces});
}

void merge_pieces(View rows, View spare, const Pieces& pieces, Order order, Queue queue) {
  const int bytes = rows.pixel_bytes();
  const auto kernel = bytes == 1 ? kernel_for<1>(order) : bytes == 3 ? kernel_for<3>(order) : kernel_for<4>(order);
  for (int round = 0; round < pieces.rounds; ++round) {
    launch(kernel, {grid_over(pieces.count, rows.height, {1, 1}), {kThreads}, queue.stream, 0, queue.early}, rows,
           spare, pieces, 1 << round, order);
    std::swap(rows, spare);
  }
}

}  // namespace bmplab::sort
