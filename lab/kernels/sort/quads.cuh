// A warp moves 128 consecutive pixels of a row at a time, four to a lane, in whole words at any alignment.
#pragma once

#include "lab/kernels/sort/lines.hpp"
#include "lab/kernels/words.cuh"
#include "lab/runtime/launch.cuh"

namespace bmplab::sort {

constexpr int kQuad = 4, kWarpQuad = kQuad * kWarpSize;
constexpr int kRounds = 8;  ///< Quads that a lane moves in one call.

__device__ inline int lane_index() { return threadIdx.x % kWarpSize; }
__device__ inline int warp_index() { return threadIdx.x / kWarpSize; }

__device__ inline int lowest_bit(std::uint32_t bits) { return __ffs(bits) - 1; }
__device__ inline int highest_bit(std::uint32_t bits) { return 31 - __clz(bits); }
/// For any count, negative or over 32 too.
__device__ inline std::uint32_t low_bits(int count) { return __funnelshift_lc(~0U, 0, max(count, 0)); }

constexpr Format format_of(int bytes) { return bytes == 1 ? Format::gray8 : bytes == 3 ? Format::bgr8 : Format::bgra8; }

/// Calls `body(std::integral_constant<int, bytes a pixel>)`.
template <class Body>
__device__ void for_format(Format format, Body body) {
  if (format == Format::bgr8) {
    body(std::integral_constant<int, 3>{});
  } else if (format == Format::bgra8) {
    body(std::integral_constant<int, 4>{});
  } else {
    body(std::integral_constant<int, 1>{});
  }
}

/// With `once`, the word is not needed again, so it should be the first to leave the caches.
template <class Word>
__device__ Word load_word(const Word* from, bool once) {
  return once ? __ldcs(from) : *from;
}
template <class Word>
__device__ void store_word(Word* to, Word word, bool once) {
  once ? __stcs(to, word) : void(*to = word);
}

/// A lane's quads, from `first`: along its row, or down its column. Steps of four rows keep their alignment alike.
struct QuadWalk {
  Point first;
  bool down = false;
  bool once = false;

  constexpr int x(int round) const { return down ? first.x : first.x + round * kWarpQuad; }
  constexpr std::ptrdiff_t byte_step(std::ptrdiff_t stride, int bytes) const {
    return down ? 4 * stride : kWarpQuad * bytes;
  }
  /// A bit for each round whose first `pixels` pixels are all in the picture.
  __device__ unsigned inside(Shape picture, int pixels) const {
    const int spare = picture.width - first.x - pixels;
    const int rounds = spare < 0 ? 0 : down ? (picture.height - first.y + 3) / 4 : spare / kWarpQuad + 1;
    return low_bits(min(rounds, kRounds));
  }
};

/// Copies each quad to `slots + round * slot_step`, fetching `kInFlight` at once. Pixels outside the picture become
/// `padding`, an alpha. Without alpha, a pixel's top byte is stray.
template <int kBytes, int kInFlight = kRounds>
__device__ void load_quads(ConstView view, QuadWalk walk, Pixel* slots, int slot_step, Pixel padding) {
  const std::uint8_t* const bytes = view.row(walk.first.y) + walk.first.x * kBytes;
  const std::ptrdiff_t step = walk.byte_step(view.stride, kBytes);
  const int shift = misalignment(bytes) % 4;
  const bool vectors = kBytes == 4 && misalignment(bytes) == 0 && step % 16 == 0;
  // The words around a misaligned quad reach into its neighbours, so it needs both.
  unsigned by_words = walk.inside(view, shift == 0 ? kQuad : 2 * kQuad);
  if (shift != 0 && walk.first.x == 0) by_words &= walk.down ? 0 : ~1U;
  const auto fetch_all = [&](auto fetch) {
#pragma unroll 1
    for (int batch = 0; batch < kRounds; batch += kInFlight) {
      std::uint32_t words[kInFlight][kBytes + 1];
#pragma unroll
      for (int i = 0; i < kInFlight; ++i) {
        fetch(words[i], reinterpret_cast<const std::uint32_t*>(bytes - shift + (batch + i) * step),
              (by_words >> batch >> i & 1) != 0);
      }
#pragma unroll
      for (int i = 0; i < kInFlight; ++i) {
        Pixel pixels[kQuad];
        if (!vectors) {
#pragma unroll
          for (int k = 0; k < kBytes; ++k) words[i][k] = __funnelshift_r(words[i][k], words[i][k + 1], 8 * shift);
        }
        unpack_pixels<kBytes>(words[i], pixels);
#pragma unroll
        for (int k = 0; k < kQuad; ++k) slots[(batch + i) * slot_step + k] = pixels[k];
      }
    }
  };
  if (vectors) {
    fetch_all([&](std::uint32_t* words, const std::uint32_t* from, bool wanted) {
      const uint4 quad = wanted ? load_word(reinterpret_cast<const uint4*>(from), walk.once)
                                : uint4{padding, padding, padding, padding};
      words[0] = quad.x, words[1 % kBytes] = quad.y, words[2 % kBytes] = quad.z, words[3 % kBytes] = quad.w,
      words[kBytes] = 0;
    });
  } else {
    const std::uint32_t blank = kBytes == 4 ? __funnelshift_l(padding, padding, 8 * shift) : 0;
    fetch_all([&](std::uint32_t* words, const std::uint32_t* from, bool wanted) {
#pragma unroll
      for (int k = 0; k <= kBytes; ++k)
        words[k] = wanted && (k < kBytes || shift != 0) ? load_word(from + k, walk.once) : blank;
    });
  }
  for (unsigned left = walk.inside(view, 1) & ~by_words; left != 0; left &= left - 1) {
    const int round = lowest_bit(left);
#pragma unroll
    for (int k = 0; k < kQuad; ++k) {
      if (walk.x(round) + k >= view.width) continue;
      slots[round * slot_step + k] = load_pixel(format_of(kBytes), bytes + round * step + k * kBytes);
    }
  }
}

/// The reverse, writing `finish(slot)`. The whole warp must call it, with its quads side by side.
template <int kBytes, class Finish>
__device__ void store_quads(View view, QuadWalk walk, const Pixel* slots, int slot_step, Finish finish) {
  std::uint8_t* const first = view.row(walk.first.y) + walk.first.x * kBytes;
  const std::ptrdiff_t step = walk.byte_step(view.stride, kBytes);
  const int lead = bytes_to_alignment(first) % 4;  // The same in every lane.
  const unsigned whole = walk.inside(view, kQuad);
  std::uint32_t words[kBytes] = {};
  const auto pack = [&](int round) {
    Pixel pixels[kQuad];
#pragma unroll
    for (int k = 0; k < kQuad; ++k) pixels[k] = finish(slots[round * slot_step + k]);
    pack_pixels<kBytes>(pixels, words);
  };

  if (lead == 0) {
    const bool vectors = kBytes == 4 && misalignment(first) == 0 && step % 16 == 0;
#pragma unroll 4
    for (int round = 0; round < kRounds; ++round) {
      if ((whole >> round & 1) == 0) continue;
      pack(round);
      auto* const aligned = reinterpret_cast<std::uint32_t*>(first + round * step);
      if (vectors) {
        store_word(reinterpret_cast<uint4*>(aligned),
                   uint4{words[0], words[1 % kBytes], words[2 % kBytes], words[3 % kBytes]}, walk.once);
      }
#pragma unroll
      for (int k = 0; k < kBytes; ++k) {
        if (!vectors) store_word(aligned + k, words[k], walk.once);
      }
    }
  } else {  // A lane's last aligned word ends with the next lane's first bytes.
    const unsigned with_next = lane_index() < kWarpSize - 1 ? walk.inside(view, 2 * kQuad) : 0;
#pragma unroll 1
    for (int round = 0; round < kRounds; ++round) {
      const bool mine = (whole >> round & 1) != 0, has_next = (with_next >> round & 1) != 0;
      if (mine) pack(round);
      const std::uint32_t next = __shfl_down_sync(kFullWarp, mine ? words[0] : 0, 1);
      if (!mine) continue;
      std::uint8_t* const bytes = first + round * step;
      auto* const aligned = reinterpret_cast<std::uint32_t*>(bytes + lead);
#pragma unroll
      for (int k = 0; k + 1 < kBytes; ++k) aligned[k] = __funnelshift_r(words[k], words[k + 1], 8 * lead);
      if (has_next) aligned[kBytes - 1] = __funnelshift_r(words[kBytes - 1], next, 8 * lead);
#pragma unroll
      for (int k = 0; k < 3; ++k) {
        if (lane_index() == 0 && k < lead) bytes[k] = words[0] >> 8 * k;
        if (!has_next && k + 1 >= lead) bytes[4 * kBytes - 3 + k] = words[kBytes - 1] >> 8 * (k + 1);
      }
    }
  }
  for (unsigned left = walk.inside(view, 1) & ~whole; left != 0; left &= left - 1) {
    const int round = lowest_bit(left);
#pragma unroll 1
    for (int k = 0; walk.x(round) + k < view.width; ++k) {
      store_pixel(format_of(kBytes), first + round * step + k * kBytes, finish(slots[round * slot_step + k]));
    }
  }
}

}  // namespace bmplab::sort
