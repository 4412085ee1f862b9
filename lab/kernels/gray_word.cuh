// Luma, on a pixel packed in a word.
#pragma once

#include <cuda_runtime.h>

#include "lab/kernels/luma.hpp"

namespace bmplab {

/// All three colours become the gray value. Alpha stays.
struct GrayWord {
  Luma luma;

  __device__ std::uint32_t operator()(std::uint32_t bgra) const {
    // Two 16-bit weights a dp2a. A weight of 65,536 does not fit, and 65,535 in its place rounds to the same level.
    const std::uint32_t blue_green = min(luma.blue, 0xFFFFU) | min(luma.green, 0xFFFFU) << 16;
    const std::uint32_t sum = __dp2a_hi(min(luma.red, 0xFFFFU), bgra, __dp2a_lo(blue_green, bgra, 32768U));
    return __byte_perm(sum, bgra, 0x7222);
  }
};

}  // namespace bmplab
