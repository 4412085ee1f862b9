// Idea: one kernel reads a line, finds its spans, sorts them in registers and writes it, and skips every merge that
// no span needs (line_sort.cuh). Lines that are not rows are straightened first (passes.cu), and lines too long
// for a block are sorted in pieces (pieces.cuh).
// Limit: instruction issue, most of it for the networks' minima and maxima.
#include "lab/kernels/ptx.cuh"
#include "lab/kernels/sort/heads.cuh"
#include "lab/kernels/sort/line_sort.cuh"
#include "lab/kernels/sort/pieces.cuh"
#include "lab/kernels/sort/plan.hpp"

namespace bmplab::sort {

namespace {

/// The kernel is quicker with 80 registers a thread, which only blocks of up to 768 can have.
constexpr int kMaxThreads = 1024, kQuickThreads = 768;

/// The lines of a picture, as rows. `out` may be `in`.
struct Rows {
  ConstView in;
  View out;
  ConstView mask;

  __device__ void keep_columns(int first, int most) {
    const auto narrow = [&](auto& view) {
      view.data += first * view.pixel_bytes(), view.width = min(view.width - first, most);
    };
    narrow(in), narrow(out);
    if (!mask.empty()) narrow(mask);
  }
};

/// `max_span` counts from the start of a run, which may lie in an earlier piece. So a survey goes first, and only finds
/// the `runs`.
struct Tables {
  Pieces runs, spans;
  bool survey = false;
};

/// A warp's 1,024 pixels of the block's row, and their place in shared memory.
__device__ QuadWalk warp_quads() { return {{warp_index() * kPerWarp + kQuad * lane_index(), int(blockIdx.x)}}; }

__device__ Pixel* quad_slots(Pixel* line) { return line + slot_of(warp_quads().first.x); }

template <int kInFlight>
__device__ void load_line(ConstView rows, Pixel* line, Pixel padding) {
  for_format(rows.format, [&](auto bytes) {
    load_quads<bytes(), kInFlight>(rows, warp_quads(), quad_slots(line), slot_of(kWarpQuad), padding);
  });
}

/// Writes `(slot & used) ^ change`.
__device__ void store_line(View rows, Pixel* line, std::uint32_t used, std::uint32_t change) {
  __syncwarp();
  for_format(rows.format, [&](auto bytes) {
    store_quads<bytes()>(rows, warp_quads(), quad_slots(line), slot_of(kWarpQuad),
                         [&](std::uint32_t slot) { return (slot & used) ^ change; });
  });
}

__device__ bool any_other_alpha(const Pixel* mine, Pixel sample) {
  std::uint32_t differences = 0;
#pragma unroll 8
  for (int i = 0; i < kPerThread; ++i) differences |= mine[i] ^ sample;
  return differences > kColourBits;
}

/// Replaces each pixel by the bits of its key from `shift` up, above its position, which makes the sort stable.
__device__ void make_entries(Pixel* mine, Order order, int shift, int position_bits) {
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
__device__ void fetch_pixels(ConstView rows, Pixel* line, int position_bits) {
  Pixel* const mine = line + threadIdx.x * kPitch;
  Words words;
#pragma unroll
  for (int i = 0; i < kPerThread; ++i) words[i] = mine[i];
  __syncwarp();
  load_line<kRounds / 2>(rows, line, 0);
  __syncthreads();
#pragma unroll
  for (int i = 0; i < kPerThread; ++i) words[i] = line[slot_of(words[i] & low_bits(position_bits))];
  __syncthreads();
#pragma unroll
  for (int i = 0; i < kPerThread; ++i) mine[i] = words[i];
}

template <int kThreads, bool kInPieces>
__global__ void __launch_bounds__(kThreads) sort_lines(Rows rows, Spans spans, Order order, Ones ones, Tables tables) {
  extern __shared__ Pixel line[];
  __shared__ int2 board[kWarpSize];
  Pixel* const mine = line + threadIdx.x * kPitch;

  ptx::await_previous_kernel();
  const int origin = kInPieces ? blockIdx.y * tables.spans.length : 0;
  std::uint32_t heads = spans.cuts_from(blockIdx.x, origin + first_position());
  // A piece is sorted as if a span started with it. This bit of its first thread says that none does.
  std::uint32_t false_head = 0;
  if constexpr (kInPieces) {
    rows.keep_columns(origin, tables.spans.length);
    if (threadIdx.x == 0) false_head = spans.continues(blockIdx.x, origin), heads |= 1;
  }
  if (!rows.mask.empty()) {
    load_quads<1>(rows.mask, warp_quads(), quad_slots(line), slot_of(kWarpQuad), 0);
    __syncthreads();
    heads |= heads_by_range<Key::blue>(line, {Key::blue, kMaskLevel, 255});
    __syncthreads();
  }
  const bool has_alpha = spans.in.format == Format::bgra8;
  const Pixel alpha = has_alpha ? Pixel{rows.in.row(blockIdx.x)[3]} << 24 : 0;
  load_line<kRounds>(rows.in, line, alpha);
  __syncthreads();
  heads |= heads_by_range(line, spans.selection.range);
  if (spans.selection.max_span != 0) {
    if constexpr (kInPieces) {
      if (tables.survey) return tables.runs.record(blockIdx.x, blockIdx.y, heads & ~false_head, board);
      const Interval run = tables.runs.entering(blockIdx.x, blockIdx.y, spans.lines.length);
      const int most = spans.selection.max_span, next = most - 1 - (origin - 1 - run.start) % most;
      if (next < run.end - origin && next / kPerThread == int(threadIdx.x)) heads |= 1U << next % kPerThread;
      if (next == 0) false_head = 0;
    }
    WarpHeads::publish(heads, board);
    __syncthreads();
    heads = cap_spans(heads, WarpHeads(board), spans.selection);
    __syncthreads();
  }
  // Past the end of the line, one span a thread is quicker than 32: it needs no fillers.
  heads &= low_bits(max(spans.lines.length - origin - first_position(), 0) + 1);
  if constexpr (kInPieces) tables.spans.record(blockIdx.x, blockIdx.y, heads & ~false_head, board);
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
    if (by_position) fetch_pixels(shift == 0 ? rows.in : ConstView(rows.out), line, position_bits);
    store_line(rows.out, line, by_position ? ~0U : kColourBits, by_position ? 0 : complement | alpha);
  }
}

/// A line stays whole if a block can hold it on this device. Pieces are at most half that, so that blocks overlap.
Pieces pieces_for(int length) {
  const int warps = allow_all_shared_memory(sort_lines<kMaxThreads, false>) / (kWarpSize * kPitch * sizeof(Pixel));
  const int longest = std::min(warps * kPerWarp, kMaxThreads * kPerThread);
  return {length, length <= longest ? longest : longest / 2};
}

auto kernel_for(const Pieces& pieces) {
  if (pieces.count > 1) return sort_lines<kMaxThreads, true>;
#ifndef BMPLAB_EMULATED
  if (pieces.length <= kQuickThreads * kPerThread) return sort_lines<kQuickThreads, false>;
#endif
  return sort_lines<kMaxThreads, false>;
}

struct Workspace {
  Workspace(const Plan& plan, Shape picture, const Lines& lines)
      : pieces(pieces_for(lines.length)), kernel(kernel_for(pieces)), early(can_start_early(kernel)) {
    allow_all_shared_memory(kernel);
    if (plan.selection.finds_edges()) edges = DeviceImage({picture.width, picture.height, Format::gray8});
    if (pieces.count > 1) {
      heads = DeviceBuffer<int2>(std::size_t{2} * lines.count * pieces.count);
      spare = DeviceImage({lines.length, lines.count, lines.is_rows() ? picture.format : Format::bgra8});
    }
    if (lines.is_rows()) return;
    const int width = round_up(lines.length, kWarpSize);  // A warp's words then lie in one cache line.
    rows = DeviceImage({width, lines.count, Format::bgra8});
    mask_rows = DeviceImage({width, lines.count, Format::gray8});
  }

  Pieces pieces;
  decltype(kernel_for({})) kernel;
  bool early;
  DeviceImage edges, rows, mask_rows, spare;
  DeviceBuffer<int2> heads;
};

void sort_rows(const Rows& rows, const Spans& spans, Order order, const Workspace& space, Queue queue) {
  const Lines& lines = spans.lines;
  Pieces pieces = space.pieces;
  pieces.length = std::min(pieces.length, round_up(lines.length, kPerWarp));
  pieces.count = ceil_div(lines.length, pieces.length);
  Tables tables{pieces, pieces};
  tables.runs.heads = space.heads.data(), tables.spans.heads = space.heads.data() + space.heads.size() / 2;
  const int threads = pieces.length / kPerThread;
  const LaunchShape shape{
      dim3(lines.count, pieces.count), {threads}, queue.stream, threads * kPitch * sizeof(Pixel), queue.early};
  for (const bool survey : {true, false}) {
    if (survey && (pieces.rounds == 0 || spans.selection.max_span == 0)) continue;
    tables.survey = survey;
    launch(space.kernel, shape, rows, spans, order, Ones{}, tables);
  }
  if (pieces.count == 1) return;
  View spare = space.spare.view();
  spare.width = lines.length, spare.height = lines.count;
  merge_pieces(rows.out, spare, tables.spans, order, queue);
}

void run(const Plan& plan, const Workspace& space, const Frame& frame, cudaStream_t stream) {
  const Queue queue{stream, space.early};
  const Spans spans(plan.selection, plan.direction, frame);
  const Lines& lines = spans.lines;
  Rows rows{frame.in, frame.out, frame.mask};
  if (plan.selection.finds_edges()) {
    const View edges = space.edges.view().rows(0, frame.in.height);
    mask_edges(spans, edges, stream);
    rows.mask = edges;
  }
  if (!lines.is_rows()) {
    const auto straightened = [&](ConstView picture, View room) {
      room.width = lines.length, room.height = lines.count;
      straighten(picture, lines, room, queue);
      return room;
    };
    rows.in = rows.out = straightened(frame.in, space.rows.view());
    if (!rows.mask.empty()) rows.mask = straightened(rows.mask, space.mask_rows.view());
  }
  sort_rows(rows, spans, plan.order, space, queue);
  if (!lines.is_rows()) unstraighten(rows.out, lines, frame.out, queue);
}

}  // namespace

Kernel optimized(const Plan& plan, const Setup& setup) {
  const auto space = std::make_shared<const Workspace>(plan, setup.shape, Lines(plan.direction, setup.shape));
  return {{space->pieces.length / kPerThread},
          [plan, space](const Frame& frame, cudaStream_t stream) { run(plan, *space, frame, stream); }};
}

}  // namespace bmplab::sort
