// The discrete lines along which pixels move. Every pixel lies on exactly one, at any angle.
#pragma once

#include "lab/kernels/sort/keys.hpp"

namespace bmplab::sort {

struct Point {
  int x = 0, y = 0;
};

/// A line takes one step along x (along y, if it is steep), and drifts by `slope` 65,536ths of a pixel across.
struct Direction {
  bool steep = false;
  int slope = 0;  ///< From -65,536 to 65,536.

  constexpr bool is_rows() const { return !steep && slope == 0; }
  constexpr bool is_columns() const { return steep && slope == 0; }
  constexpr std::int64_t fine_drift(int position) const { return std::int64_t{position} * slope + 32768; }
  constexpr int drift(int position) const { return static_cast<int>(fine_drift(position) >> 16); }
};

/// A line that leaves the picture at one side comes back at the other, so all `count` lines have the same `length`.
/// Nothing is sorted across that jump.
struct Lines : Direction {
  int length = 0, count = 0;

  constexpr Lines(Direction direction, Shape shape)
      : Direction(direction), length(steep ? shape.height : shape.width), count(steep ? shape.width : shape.height) {}

  /// Brings any number into [0, count).
  constexpr int wrap(int index) const {
    if (index >= 0 && index < count) return index;
    return index % count + (index % count < 0 ? count : 0);
  }
  constexpr int across(int line, int position) const { return wrap(line + drift(position)); }
  constexpr Point point(int line, int position) const {
    return steep ? Point{across(line, position), position} : Point{position, across(line, position)};
  }
  /// Whether the line enters the picture here.
  constexpr bool enters(int line, int position) const {
    const int before = across(line, position) - drift(position) + drift(position - 1);
    return position == 0 || before < 0 || before >= count;
  }
};

constexpr Pixel load_pixel(ConstView view, Point at) { return load_pixel(view.format, view.pixel(at.x, at.y)); }
constexpr void store_pixel(View view, Point at, Pixel pixel) {
  store_pixel(view.format, view.pixel(at.x, at.y), pixel);
}

}  // namespace bmplab::sort
