// Runs of bytes in registers: 16-byte loads at any alignment, and pixels in and out of the words.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#include "lab/bmp/view.hpp"

namespace bmplab {

/// How far past a 16-byte boundary an address lies, and how far short of the next.
__device__ inline int misalignment(const void* address) { return reinterpret_cast<std::uintptr_t>(address) & 15; }
__device__ inline int bytes_to_alignment(const void* address) { return -misalignment(address) & 15; }

/// Whether every row starts on a four-byte word.
__host__ __device__ inline bool rows_start_on_words(ConstView view) {
  return (reinterpret_cast<std::uintptr_t>(view.data) | view.stride) % 4 == 0;
}

/// `kCount` 16-byte vectors' worth of consecutive bytes. Index it with constants only, and it stays in registers.
template <int kCount>
struct Vectors {
  std::uint32_t words[4 * kCount];

  __device__ uint4 get(int i) const { return {words[4 * i], words[4 * i + 1], words[4 * i + 2], words[4 * i + 3]}; }
  __device__ void set(int i, uint4 v) {
    words[4 * i] = v.x, words[4 * i + 1] = v.y, words[4 * i + 2] = v.z, words[4 * i + 3] = v.w;
  }
};

/// The aligned vectors that cover `16 kCount` bytes at any address, so up to 15 more on either side.
/// Fetching and unpacking are apart so that a thread can have several fetches in flight.
template <int kCount, bool kKnownAligned = false>
struct Fetch {
  Vectors<kCount + 1> raw;
  int skip;

  __device__ void start(const std::uint8_t* address) {
    skip = kKnownAligned ? 0 : misalignment(address);
    const auto* const aligned = reinterpret_cast<const uint4*>(address - skip);
#pragma unroll
    for (int i = 0; i < kCount; ++i) raw.set(i, aligned[i]);
    raw.set(kCount, skip != 0 ? aligned[kCount] : uint4{});
  }

  __device__ Vectors<kCount> bytes() {
    constexpr int kWords = 4 * kCount;
    std::uint32_t* const w = raw.words;
    if (!kKnownAligned && skip != 0) {  // Slide down by two words, by one word, and by what remains.
#pragma unroll
      for (int i = 0; i < kWords + 2; ++i) w[i] = (skip & 8) != 0 ? w[i + 2] : w[i];
#pragma unroll
      for (int i = 0; i < kWords + 1; ++i) w[i] = (skip & 4) != 0 ? w[i + 1] : w[i];
#pragma unroll
      for (int i = 0; i < kWords; ++i) w[i] = __funnelshift_r(w[i], w[i + 1], skip * 8);
    }
    Vectors<kCount> result;
#pragma unroll
    for (int i = 0; i < kWords; ++i) result.words[i] = w[i];
    return result;
  }
};

template <int kCount>
__device__ Vectors<kCount> load_unaligned(const std::uint8_t* address) {
  Fetch<kCount> fetch;
  fetch.start(address);
  return fetch.bytes();
}

/// Four pixels of `kBytes` bytes become a word each: blue, green, red, and alpha or a stray byte.
template <int kBytes>
__device__ void unpack_pixels(const std::uint32_t* words, std::uint32_t (&pixels)[4]) {
  if constexpr (kBytes == 3) {
    pixels[0] = words[0];
    pixels[1] = __byte_perm(words[0], words[1], 0x6543);
    pixels[2] = __byte_perm(words[1], words[2], 0x5432);
    pixels[3] = words[2] >> 8;
  } else {
#pragma unroll
    for (int i = 0; i < 4; ++i) pixels[i] = kBytes == 4 ? words[i % kBytes] : __byte_perm(words[0], 0, 0x1111 * i);
  }
}

/// The first `kBytes` bytes of each of four words, packed tight.
template <int kBytes>
__device__ void pack_pixels(const std::uint32_t (&pixels)[4], std::uint32_t* words) {
  if constexpr (kBytes == 1) {
    words[0] = __byte_perm(__byte_perm(pixels[0], pixels[1], 0x40), __byte_perm(pixels[2], pixels[3], 0x40), 0x5410);
  } else if constexpr (kBytes == 3) {
    words[0] = __byte_perm(pixels[0], pixels[1], 0x4210);
    words[1] = __byte_perm(pixels[1], pixels[2], 0x5421);
    words[2] = __byte_perm(pixels[2], pixels[3], 0x6542);
  } else {
#pragma unroll
    for (int i = 0; i < 4; ++i) words[i] = pixels[i];
  }
}

/// Four pixels of BGR are three words, and word `n` starts `n` bytes into pixel `n`.
__device__ inline std::uint32_t bgr_word(int n, std::uint32_t pixel, std::uint32_t next_pixel) {
  return __funnelshift_r(pixel << 8, next_pixel, 8 * n + 8);
}
__device__ inline std::uint32_t bgr_pixel(int n, std::uint32_t previous_word, std::uint32_t word) {
  return __funnelshift_l(previous_word, word, 8 * n);
}

}  // namespace bmplab
