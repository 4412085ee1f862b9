// The optimized rung's main kernel. A block reads its share of the picture, finds the spans, sorts them and writes it.
// The shares are in shares.cuh, and the sort itself is in line_sort.cuh.
#pragma once

#include "lab/kernels/sort/line_sort.cuh"
#include "lab/kernels/sort/shares.cuh"

namespace bmplab::sort {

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

  ptx::await_previous_kernel();
  Pixel alpha = 0;
  std::uint32_t heads = load_runs(views, spans, share, line, alpha);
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
  const bool by_position = __syncthreads_or(order.key != Key::rgb ||
                                            (spans.in.format == Format::bgra8 && any_other_alpha(mine, alpha))) != 0;
  const int position_bits = highest_bit(blockDim.x * kPerThread - 1) + 1;
  const std::uint32_t complement = by_position ? 0 : order.complement();
  for (int shift = 0; shift < key_bits(order.key); shift += by_position ? kEntryBits - position_bits : kEntryBits) {
    if (shift != 0) __syncthreads();
    if (by_position) make_entries(mine, order, shift, position_bits);
    // Changes nothing, but stops the compiler from working out all 32 tags before the loop and spilling them.
    heads = __shfl_sync(kFullWarp, heads, lane_index());
    LineSort(line, heads, ones).run(by_position ? kEntryMask : kColourBits, complement, board);
    if (by_position) fetch_pixels<Share>(shift == 0 ? views.in : ConstView(views.out), line, position_bits);
    const std::uint32_t used = by_position ? ~0U : kColourBits, change = by_position ? 0 : complement | alpha;
    for_format(views.out.format, [&](auto bytes) {
      Share::template store<bytes()>(views.out, line, [&](std::uint32_t slot) { return (slot & used) ^ change; });
    });
  }
}

}  // namespace bmplab::sort
