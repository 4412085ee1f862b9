// Where a filter finds the pixels that lie outside the picture.
#pragma once

namespace bmplab {

enum class Border : int {
  mirror,     ///< dcb|abcd|cba
  replicate,  ///< aaa|abcd|ddd
  zero,       ///< 000|abcd|000
  wrap        ///< bcd|abcd|abc
};

/// The names of the borders, in order.
constexpr const char* kBorderNames = "mirror|replicate|zero|wrap";

/// After how many places the border repeats itself.
constexpr int border_period(int size, Border border) {
  if (size == 1 || border == Border::replicate || border == Border::zero) return 1;
  return border == Border::wrap ? size : 2 * size - 2;
}

/// The index inside [0, size) that stands for `index`, however far outside that lies; -1 for a zero border.
constexpr int border_index(int index, int size, Border border) {
  if (index >= 0 && index < size) return index;
  if (border == Border::zero) return -1;
  if (border == Border::replicate || size == 1) return index < 0 ? 0 : size - 1;
  const int period = border_period(size, border);
  int place = index < 0 ? index + period : index >= period ? index - period : index;
  if (place < 0 || place >= period) {  // Only a filter larger than the picture pays for a division.
    place %= period;
    if (place < 0) place += period;
  }
  return place < size ? place : period - place;
}

/// Whether `index` stands for the same place as the one `distance` before it. Where a filter is much taller than the
/// picture, most rows do, and their work can be copied.
constexpr bool repeats(int index, int distance, int size, Border border) {
  return border_index(index, size, border) == border_index(index - distance, size, border);
}

}  // namespace bmplab
