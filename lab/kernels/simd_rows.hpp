// Scratch rows for the CPU's filters.
#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <new>

#include "lab/bmp/view.hpp"
#include "lab/kernels/border.hpp"
#include "lab/runtime/launch_math.hpp"

namespace bmplab::simd {

constexpr int kCacheLine = 64;

/// Uninitialised rows that start on cache lines. Row numbers go round, so a filter can keep its last few rows here.
template <class T>
class Ring {
 public:
  /// Rows lie an odd number of cache lines apart, which spreads a column over all of the cache's sets.
  Ring(int rows, int length)
      : rows_(rows),
        pitch_(round_up(length * int{sizeof(T)}, kCacheLine) | kCacheLine),
        bytes_(::operator new(rows * pitch_, std::align_val_t{kCacheLine})) {}

  T* operator[](int row) const { return static_cast<T*>(bytes_.get()) + row % rows_ * pitch(); }
  /// Elements from one row to the next.
  std::ptrdiff_t pitch() const { return pitch_ / sizeof(T); }

 private:
  struct Free {
    void operator()(void* bytes) const { ::operator delete(bytes, std::align_val_t{kCacheLine}); }
  };

  int rows_;
  std::size_t pitch_;
  std::unique_ptr<void, Free> bytes_;
};

/// Copies `count` pixels of row `y` from column `left` on. Any of them may lie outside the picture.
inline void copy_with_border(ConstView in, Border border, int left, int y, int count, void* to) {
  const int row = border_index(y, in.height, border), bytes = in.pixel_bytes();
  auto* const out = static_cast<std::uint8_t*>(to);
  const int first = row < 0 ? count : std::clamp(-left, 0, count), end = std::clamp(in.width - left, first, count);
  if (first < end) std::memcpy(out + first * bytes, in.pixel(left + first, row), (end - first) * bytes);
  const auto fill = [&](int from, int until) {
    if (border == Border::zero) {
      std::memset(out + from * bytes, 0, (until - from) * bytes);
      return;
    }
    for (int i = from; i < until; ++i) {
      const std::uint8_t* const pixel = in.pixel(border_index(left + i, in.width, border), row);
      std::uint8_t* const place = out + i * bytes;
      place[0] = pixel[0];  // A loop would become a call to memcpy.
      if (bytes >= 3) place[1] = pixel[1], place[2] = pixel[2];
      if (bytes == 4) place[3] = pixel[3];
    }
  };
  fill(0, first);
  fill(end, count);
}

/// Where row `y` will be read from, or the nearest place in the picture: good enough to prefetch.
inline const std::uint8_t* near(ConstView in, int x, int y) { return in.pixel(x, std::clamp(y, 0, in.height - 1)); }

/// Asks for a rectangle of a picture a cache line at a time. The processor's own prefetcher misses such short rows.
class Prefetcher {
 public:
  Prefetcher() = default;
  Prefetcher(ConstView view, int left, int top, int width, int height)
      : row_(near(view, left, top)),
        stride_(view.stride),
        bytes_(width * view.pixel_bytes()),
        rows_(std::min(height, view.height - top)) {}

  void step() {
    if (rows_ <= 0) return;
    __builtin_prefetch(row_ + done_);
    done_ += kCacheLine;
    if (done_ >= bytes_ + kCacheLine) done_ = 0, row_ += stride_, --rows_;
  }

 private:
  const std::uint8_t* row_ = nullptr;
  std::ptrdiff_t stride_ = 0;
  int bytes_ = 0, rows_ = 0, done_ = 0;
};

/// The width of the strips that a picture is filtered in: all about equal, in multiples of 64 pixels, and narrow enough
/// that rings with `column_bytes` for each column stay in the second-level cache.
inline int strip_width(int width, std::int64_t column_bytes) {
  const int widest = static_cast<int>(std::max<std::int64_t>((512 << 10) / column_bytes, 128));
  const int strips = ceil_div(width, widest);
  return round_up(ceil_div(width, strips), 64);
}

}  // namespace bmplab::simd
