// A thread's patch of a picture, in registers: one quad of each of several rows.
#pragma once

#include "lab/kernels/sort/quads.cuh"

namespace bmplab::sort {

template <int kBytes, int kRows>
struct Patch {
  std::uint32_t words[kRows][kBytes] = {};

  /// From `first`, whose x is a multiple of four. The nearest pixels stand in for those outside the picture, except
  /// that a patch wholly to one side of it stays blank.
  __device__ void load(ConstView view, Point first, bool once = false) {
    const auto row = [&](int i) { return view.row(min(max(first.y + i, 0), view.height - 1)); };
    const auto by_words = [&](auto aligned) {
#pragma unroll
      for (int i = 0; i < kRows; ++i) {
        const std::uint8_t* const bytes = row(i) + first.x * kBytes;
        const int shift = aligned() ? 0 : misalignment(bytes) % 4;
        const auto* const from = reinterpret_cast<const std::uint32_t*>(bytes - shift);
        std::uint32_t raw[kBytes + 1] = {};
#pragma unroll
        for (int k = 0; k < (aligned() ? kBytes : kBytes + 1); ++k) raw[k] = load_word(from + k, once);
#pragma unroll
        for (int k = 0; k < kBytes; ++k)
          words[i][k] = aligned() ? raw[k] : __funnelshift_r(raw[k], raw[k + 1], 8 * shift);
      }
    };
    if (first.x < 0 || first.x >= view.width) return;
    if (rows_start_on_words(view) && first.x + kQuad <= view.width) return by_words(std::true_type{});
    // The words around a misaligned quad reach into its neighbours, so it needs both.
    if (first.x > 0 && first.x + 2 * kQuad <= view.width) return by_words(std::false_type{});
#pragma unroll
    for (int i = 0; i < kRows; ++i) {
      Pixel pixels[kQuad];
#pragma unroll
      for (int k = 0; k < kQuad; ++k) {
        pixels[k] = load_pixel(format_of(kBytes), row(i) + min(first.x + k, view.width - 1) * kBytes);
      }
      pack_pixels<kBytes>(pixels, words[i]);
    }
  }

  __device__ Pixel pixel(int column, int row) const {
    Pixel pixels[kQuad];
    unpack_pixels<kBytes>(words[row], pixels);
    return pixels[column];
  }
};

}  // namespace bmplab::sort
