// Which pixels are sorted together. A run is a stretch of selected pixels along a line with no cut inside it, and a
// span is a run, or a piece of one that is longer than `max_span`.
#pragma once

#include "lab/kernels/border.hpp"
#include "lab/kernels/sort/lines.hpp"
#include "lab/runtime/variant.hpp"

namespace bmplab::sort {

constexpr int kMaskLevel = 128;  ///< A mask selects where it is this or more.

/// The modes that look at one pixel all come down to `low <= key_of(measure, pixel) <= high`.
struct Range {
  Key measure = Key::rgb;  ///< rgb, value or lightness.
  int low = 0, high = kColourBits;

  constexpr bool holds(int measured) const { return low <= measured && measured <= high; }
  constexpr bool selects(Pixel pixel) const { return holds(static_cast<int>(key_of(measure, pixel))); }
};

/// The square of the Sobel magnitude, from `luma(dx, dy)` of the eight neighbours.
template <class Neighbour>
constexpr int sobel_squared(Neighbour luma) {
  const auto change = [&](int dy) { return luma(1, dy) - luma(-1, dy); };
  const auto total = [&](int dy) { return luma(-1, dy) + 2 * luma(0, dy) + luma(1, dy); };
  const int gx = change(-1) + 2 * change(0) + change(1), gy = total(1) - total(-1);
  return gx * gx + gy * gy;
}

/// Stirs a word: the finaliser of MurmurHash3.
constexpr std::uint32_t stir(std::uint32_t word) {
  word = (word ^ word >> 16) * 0x85EBCA6BU;
  word = (word ^ word >> 13) * 0xC2B2AE35U;
  return word ^ word >> 16;
}

struct Selection {
  Range range;
  int edge_limit = -1;           ///< Unless negative, only pixels whose `sobel_squared` is under this.
  std::uint32_t cut_chance = 0;  ///< Of a random cut before each pixel, in 2^31sts.
  std::uint32_t seed = 0;
  int max_span = 0;  ///< 0 for no limit.

  constexpr bool finds_edges() const { return edge_limit >= 0; }
  /// Depends on the place in the full picture alone, so chunks, threads and devices all agree.
  constexpr bool cuts_at(Point at) const {
    return cut_chance != 0 && stir(stir(stir(seed) + at.y) ^ at.x * 0x9E3779B9U) >> 1 < cut_chance;
  }
  /// Where the span of `position` starts, given where its run does.
  constexpr int span_start(int run_start, int position) const {
    return max_span == 0 ? run_start : position - (position - run_start) % max_span;
  }
};

/// The positions from `start` to before `end`.
struct Interval {
  int start = 0, end = 0;
};

/// A selection applied to one picture.
struct Spans {
  Selection selection;
  Lines lines;
  ConstView in, mask;
  int first_row = 0;

  constexpr Spans(const Selection& rule, Direction direction, const Frame& frame)
      : selection(rule), lines(direction, frame.in), in(frame.in), mask(frame.mask), first_row(frame.first_row) {}

  constexpr Pixel pixel(int line, int position) const { return load_pixel(in, lines.point(line, position)); }

  constexpr bool unmasked(Point at) const { return mask.empty() || mask.row(at.y)[at.x] >= kMaskLevel; }

  /// Past the picture's edge, that of the nearest pixel.
  constexpr int luma(Point at) const {
    const Point near{border_index(at.x, in.width, Border::replicate), border_index(at.y, in.height, Border::replicate)};
    return static_cast<int>(key_of(Key::luma, load_pixel(in, near)));
  }

  constexpr bool on_edge(Point at) const {
    const auto neighbour = [&](int dx, int dy) { return luma({at.x + dx, at.y + dy}); };
    return selection.finds_edges() && sobel_squared(neighbour) >= selection.edge_limit;
  }

  constexpr bool selected(int line, int position) const {
    const Point at = lines.point(line, position);
    return unmasked(at) && selection.range.selects(load_pixel(in, at)) && !on_edge(at);
  }

  /// Whether no run may continue from the position before into this one.
  constexpr bool cut(int line, int position) const {
    const Point at = lines.point(line, position);
    return lines.enters(line, position) || selection.cuts_at({at.x, first_row + at.y});
  }

  /// `cut` for 32 positions, as bits. Those past the end of the line are set.
  constexpr std::uint32_t cuts_from(int line, int first) const {
    const int left = lines.length - first;
    std::uint32_t cuts = (left >= 32 ? 0 : left <= 0 ? ~0U : ~0U << left) | (first == 0 ? 1 : 0);
    if (selection.cut_chance == 0 && lines.slope == 0) return cuts;
    int across = lines.across(line, first - 1);
    const int arrival = across + lines.drift(first + 31) - lines.drift(first - 1);
    if (selection.cut_chance == 0 && arrival >= 0 && arrival < lines.count) return cuts;
    if (lines.is_rows()) {
      for (int i = 0; i < 32 && i < left; ++i)
        cuts |= std::uint32_t{selection.cuts_at({first + i, first_row + line})} << i;
      return cuts;
    }
    // Walks along the line, which needs no division.
    for (int i = 0, fraction = lines.fine_drift(first - 1) & 0xFFFF; i < 32 && i < left; ++i) {
      fraction += lines.slope, across += fraction >> 16, fraction &= 0xFFFF;
      const bool enters = across < 0 || across == lines.count;
      if (enters) across = across < 0 ? lines.count - 1 : 0;
      const Point at = lines.steep ? Point{across, first + i} : Point{first + i, across};
      cuts |= std::uint32_t{enters || selection.cuts_at({at.x, first_row + at.y})} << i;
    }
    return cuts;
  }

  /// The first span of two or more pixels from `start` on, where one begins. With none left, both ends are `length`.
  constexpr Interval next(int line, int start) const {
    bool before = start < lines.length && selected(line, start);
    int end = start + 1;
    for (; end < lines.length; ++end) {
      const bool here = selected(line, end);
      if (!before || !here || cut(line, end) || end - start == selection.max_span) {
        if (end - start > 1) break;
        start = end;
      }
      before = here;
    }
    return end - start > 1 ? Interval{start, end} : Interval{lines.length, lines.length};
  }

  /// Calls `visit(start, end)` for each span of two or more pixels, in order.
  template <class Visit>
  constexpr void for_each(int line, Visit visit) const {
    for (Interval span = next(line, 0); span.start < span.end; span = next(line, span.end)) visit(span.start, span.end);
  }
};

}  // namespace bmplab::sort
