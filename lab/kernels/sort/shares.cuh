// A block's share of the picture is a row, a piece of a long row, or a strip of columns. This is how it is read.
#pragma once

#include "lab/kernels/ptx.cuh"
#include "lab/kernels/sort/heads.cuh"
#include "lab/kernels/sort/pieces.cuh"

namespace bmplab::sort {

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
  int skipped = 0;  ///< Pixels at the piece's start that the block leaves out.

  __device__ int origin() const { return blockIdx.y * pieces.length + skipped; }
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

/// Narrows the views to the share, loads it into `line`, and returns where runs start among the thread's positions.
/// `alpha` becomes that of its first pixel. All of the block calls this.
template <class Share>
__device__ __forceinline__ std::uint32_t load_runs(Views& views, const Spans& spans, const Share& share, Pixel* line,
                                                   Pixel& alpha) {
  constexpr bool kIsPiece = std::is_same_v<Share, RowPiece>;
  auto& [in, out, mask] = views;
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
  alpha = spans.in.format == Format::bgra8 ? Pixel{Share::first_pixel(in)[3]} << 24 : 0;
  load_line<Share, kRounds>(in, line, alpha);
  if (mask_is_aligned) heads |= mask_row.heads(mask.width);
  if constexpr (kIsPiece) {
    if (threadIdx.x == 0 && share.origin() != 0 && !spans.selected(share.line(), share.origin() - 1)) heads |= 1;
  }
  __syncthreads();
  if constexpr (std::is_same_v<Share, Row>) share.fetch_ahead(in);
  return heads | heads_by_range(line, spans.selection.range);
}

}  // namespace bmplab::sort
