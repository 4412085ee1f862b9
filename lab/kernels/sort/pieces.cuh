// A line too long for one block is sorted in pieces, and the spans that cross from one to the next are then merged.
#pragma once

#include "lab/kernels/sort/passes.cuh"
#include "lab/kernels/sort/shared_line.cuh"

namespace bmplab::sort {

/// A span up to this long is merged at once, in place. No piece is so short that it could cross two seams.
constexpr int kShortSpan = 2048;

struct Pieces {
  int length = 0, count = 1;  ///< A line's last piece may be shorter.
  int rounds = 0;             ///< Of merges. Long spans need an even number, to end where they began.
  int2* heads = nullptr;      ///< By line and piece: where its first and its last span start; -1 where none does.
  int* runs = nullptr;        ///< Likewise, where its last run starts.

  constexpr Pieces() = default;
  constexpr Pieces(int line_length, int longest, int max_span) {
    const bool all_short = max_span != 0 && max_span <= kShortSpan;
    while (!all_short && ceil_div(line_length, 1 << rounds) > longest) rounds += 2;
    length = round_up(ceil_div(line_length, all_short ? ceil_div(line_length, longest) : 1 << rounds), kPerWarp);
    if (all_short) rounds = 1;
    count = ceil_div(line_length, length);
  }

  /// Notes the heads of the block's piece. All of the block calls this, and `board` is free again afterwards.
  __device__ void record(int line, int piece, std::uint32_t thread_heads, int2* board) const {
    WarpHeads::publish(thread_heads, board);
    __syncthreads();
    const WarpHeads warps(board);
    const int first = warps.around(0).end, last = warps.around(WarpHeads::warp_count()).start, origin = piece * length;
    if (threadIdx.x == 0) heads[line * count + piece] = last < 0 ? int2{-1, -1} : int2{origin + first, origin + last};
    __syncthreads();
  }

  /// Where the last run before a piece starts.
  __device__ int run_before(int line, int piece) const {
    int start = -1;
    while (start < 0 && piece > 0) start = runs[line * count + --piece];
    return start;
  }

  /// The span that runs on into a piece from the one before; empty where there is none.
  __device__ Interval entering(int line, int piece, int line_length) const {
    const int2* const row = heads + line * count;
    if (piece == count || row[piece].x == piece * length) return {};
    Interval span{-1, -1};
    for (int i = piece - 1; span.start < 0; --i) span.start = row[i].y;
    for (int i = piece; span.end < 0; ++i) span.end = i < count ? row[i].x : line_length;
    return span;
  }
};

/// Fills `pieces.runs`. `max_span` needs them, as it counts from the start of a run.
void find_last_runs(const Views& rows, const Spans& spans, const Pieces& pieces, Queue queue);

/// Finishes the sort of `rows`, whose pieces are each in order. `spare` has their shape.
void merge_pieces(View rows, View spare, const Pieces& pieces, Order order, Queue queue);

}  // namespace bmplab::sort
