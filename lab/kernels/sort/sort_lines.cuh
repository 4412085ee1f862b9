// The optimized rung's main kernel. A block reads its share of the picture, finds the spans, sorts them and writes it.
// A share is a row, a piece of a long row, or a strip of columns. The sort itself is in line_sort.cuh.
#pragma once

#include "lab/kernels/ptx.cuh"
#include "lab/kernels/sort/heads.cuh"
#include "lab/kernels/sort/line_sort.cuh"
#include "lab/kernels/sort/pieces.cuh"

namespace bmplab::sort {

/// `out` may be `in`.
struct Views {
  ConstView in;
  View out;
  ConstView mask;
};

/// In a share that lies along a row, each warp moves the 1,024 pixels that it sorts. Another kind is in strip.cuh.
struct AlongRow {
  /// Where the thread's 32 pixels lie, as `Spans` counts.
  __device__ static int line() { return blockIdx.x; }
  __device__ static int position() { return first_position(); }
  __device__ static const std::uint8_t* first_pixel(ConstView view) { return view.row(blockIdx.x); }

  template <int kBytes, int kQuadsInFlight>
  __device__ static void load(ConstView view, Pixel* line, Pixel padding) {
    __syncwarp();
    load_quads<kBytes, kQuadsInFlight>(view, quads(), line + slot_of(quads().first.x), slot_of(kWarpQuad), padding);
  }

  template <int kBytes, class Finish>
  __device__ static void store(View view, Pixel* line, Finish finish) {
    __syncwarp();
    store_quads<kBytes>(view, quads(), line + slot_of(quads().first.x), slot_of(kWarpQuad), finish);
  }

  __device__ static QuadWalk quads() { return {{warp_index() * kPerWarp + kQuad * lane_index(), int(blockIdx.x)}}; }
};

/// The usual share: a whole row.
struct Row : AlongRow {
  int ahead = 0;  ///< Unless 0, the row that many further on is fetched into L2, for the block that follows on this SM.

  __device__ void fetch_ahead(ConstView view) const {
    const int next = line() + ahead;
    if (ahead != 0 && next < view.height && position() < view.width) ptx::prefetch(view.pixel(position(), next));
  }
};

/// A share that is one piece of a row.
struct RowPiece : AlongRow {
  Pieces pieces;

  __device__ int origin() const { return blockIdx.y * pieces.length; }
  __device__ int position() const { return origin() + first_position(); }

  template <class AnyView>
  __device__ void narrow(AnyView& view) const {
    view.data += origin() * view.pixel_bytes(), view.width = min(view.width - origin(), pieces.length);
  }
};

template <class Share, int kQuadsInFlight>
__device__ void load_line(ConstView view, Pixel* line, Pixel padding) {
  for_format(view.format, [&](auto bytes) { Share::template load<bytes(), kQuadsInFlight>(view, line, padding); });
}

__device__ inline bool any_other_alpha(const Pixel* mine, Pixel sample) {
  std::uint32_t differences = 0;
#pragma unroll 8
  for (int i = 0; i < kPerThread; ++i) differences |= mine[i] ^ sample;
  return differences > kColourBits;
}

/// Replaces each pixel by the bits of its key from `shift` up, above its position, which makes the sort stable.
__device__ inline void make_entries(Pixel* mine, Order order, int shift, int position_bits) {
  const std::uint32_t complement = order.complement();
  for_key(order.key, [&](auto key) {
#pragma unroll 4
    for (int i = 0; i < kPerThread; ++i) {
      mine[i] = ((key_of(key(), mine[i]) ^ complement) >> shift << position_bits) + first_position() + i;
    }
  });
}

/// Replaces sorted entries by the pixels that they name. The line is read again, from L2, into the same shared
/// memory: a second buffer would halve the longest line that fits.
template <class Share>
__device__ void fetch_pixels(ConstView view, Pixel* line, int position_bits) {
  Pixel* const mine = line + threadIdx.x * kPitch;
  Words words;
#pragma unroll
  for (int i = 0; i < kPerThread; ++i) words[i] = mine[i];
  load_line<Share, kRounds / 2>(view, line, 0);
  __syncthreads();
#pragma unroll
  for (int i = 0; i < kPerThread; ++i) words[i] = line[slot_of(words[i] & low_bits(position_bits))];
  __syncthreads();
#pragma unroll
  for (int i = 0; i < kPerThread; ++i) mine[i] = words[i];
}

template <int kThreads, class Share>
__global__ void __launch_bounds__(kThreads) sort_lines(Views views, Spans spans, Order order, Ones ones, Share share) {
  constexpr bool kIsPiece = std::is_same_v<Share, RowPiece>;
  extern __shared__ Pixel line[];
  __shared__ int2 board[kWarpSize];
  Pixel* const mine = line + threadIdx.x * kPitch;
  auto& [in, out, mask] = views;

  ptx::await_previous_kernel();
  std::uint32_t heads = spans.cuts_from(share.line(), share.position());
  if constexpr (kIsPiece) {
    share.narrow(in), share.narrow(out);
    if (!mask.empty()) share.narrow(mask);
  }
  MaskRow mask_row;
  const bool mask_is_aligned =
      std::is_base_of_v<AlongRow, Share> && !mask.empty() && misalignment(mask.row(share.line())) == 0;
  if (mask_is_aligned) {
    mask_row.fetch(mask.row(share.line()), mask.width);
  } else if (!mask.empty()) {
    Share::template load<1, kRounds>(mask, line, 0);
    __syncthreads();
    heads |= heads_by_range<Key::blue>(line, {Key::blue, kMaskLevel, 255});
    __syncthreads();
  }
  const bool has_alpha = spans.in.format == Format::bgra8;
  const Pixel alpha = has_alpha ? Pixel{Share::first_pixel(in)[3]} << 24 : 0;
  load_line<Share, kRounds>(in, line, alpha);
  if (mask_is_aligned) heads |= mask_row.heads(mask.width);
  if constexpr (kIsPiece) {
    if (threadIdx.x == 0 && share.origin() != 0 && !spans.selected(share.line(), share.origin() - 1)) heads |= 1;
  }
  __syncthreads();
  if constexpr (std::is_same_v<Share, Row>) share.fetch_ahead(in);
  heads |= heads_by_range(line, spans.selection.range);
  if (spans.selection.max_span != 0) {
    int first_run = 0;
    if constexpr (kIsPiece) first_run = share.pieces.run_before(share.line(), blockIdx.y) - share.origin();
    WarpHeads::publish(heads, board);
    __syncthreads();
    heads = cap_spans(heads, WarpHeads(board), spans.selection, first_run);
    __syncthreads();
  }
  // Past the end of the line, one span a thread is quicker than 32: it needs no fillers.
  heads &= low_bits(max(spans.lines.length - share.position(), 0) + 1);
  if constexpr (kIsPiece) share.pieces.record(share.line(), blockIdx.y, heads, board);
  WarpHeads::publish(heads, board);

  // Where equal keys mean equal pixels, the colours themselves are sorted. Otherwise the entries are keys with
  // positions, and a key too long for one takes several passes, low bits first.
  const bool by_position = __syncthreads_or(order.key != Key::rgb || (has_alpha && any_other_alpha(mine, alpha))) != 0;
  const int position_bits = highest_bit(blockDim.x * kPerThread - 1) + 1;
  const std::uint32_t complement = by_position ? 0 : order.complement();
  for (int shift = 0; shift < key_bits(order.key); shift += by_position ? kEntryBits - position_bits : kEntryBits) {
    if (shift != 0) __syncthreads();
    if (by_position) make_entries(mine, order, shift, position_bits);
    // Changes nothing, but stops the compiler from working out all 32 tags before the loop and spilling them.
    heads = __shfl_sync(kFullWarp, heads, lane_index());
    LineSort(line, heads, ones).run(by_position ? kEntryMask : kColourBits, complement, board);
    if (by_position) fetch_pixels<Share>(shift == 0 ? in : ConstView(out), line, position_bits);
    const std::uint32_t used = by_position ? ~0U : kColourBits, change = by_position ? 0 : complement | alpha;
    for_format(out.format, [&](auto bytes) {
      Share::template store<bytes()>(views.out, line, [&](std::uint32_t slot) { return (slot & used) ^ change; });
    });
  }
}

}  // namespace bmplab::sort
