// All the inline PTX of the project: small named functions, each beside the plain C++ that the emulator runs.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define BMPLAB_HAS_SM80
#endif

namespace bmplab::ptx {

/// Two unsigned pixels, from the low or the high half of `pixels`, times two signed 16-bit weights, plus `sum`.
template <bool kHighHalf>
__device__ inline int dot2(std::uint32_t pixels, std::uint32_t weights, int sum) {
#ifdef __CUDA_ARCH__
  if constexpr (kHighHalf) {
    asm("dp2a.hi.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(weights), "r"(pixels));
  } else {
    asm("dp2a.lo.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(weights), "r"(pixels));
  }
#else
  if (kHighHalf) pixels >>= 16;
  sum += std::uint8_t(pixels) * std::int16_t(weights) + std::uint8_t(pixels >> 8) * std::int16_t(weights >> 16);
#endif
  return sum;
}

/// Clamps two values to 0..255 and shifts them into `packed` from below: bytes `low`, `high`, then its old low half.
__device__ inline std::uint32_t pack_clamped(int low, int high, std::uint32_t packed) {
#ifdef __CUDA_ARCH__
  asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;" : "+r"(packed) : "r"(high), "r"(low));
  return packed;
#else
  return packed << 16 | std::clamp(high, 0, 255) << 8 | std::clamp(low, 0, 255);
#endif
}

/// Waits until the kernel before this one in the stream has finished, and lets the next one start as far as this call.
/// A kernel launched with `LaunchShape::early` calls it before it touches a picture.
__device__ inline void await_previous_kernel() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/// Asks for the 128 bytes around an address to be brought into L2.
__device__ inline void prefetch([[maybe_unused]] const void* global) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(global));
#endif
}

/// Starts copying 4, 8 or 16 aligned bytes from global to shared memory. Before sm_80 the copy is made at once.
template <int kBytes>
__device__ inline void copy_async(void* shared, const void* global) {
#if defined(BMPLAB_EMULATED)
  emulator::copy_async(shared, global, kBytes);
#elif defined(BMPLAB_HAS_SM80)
  const auto to = static_cast<unsigned>(__cvta_generic_to_shared(shared));
  if constexpr (kBytes == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(global) : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(to), "l"(global), "n"(kBytes) : "memory");
  }
#else
  using Word = std::conditional_t<kBytes == 16, uint4, std::conditional_t<kBytes == 8, uint2, unsigned> >;
  *static_cast<Word*>(shared) = *static_cast<const Word*>(global);
#endif
}

/// Closes the group of this thread's copies since the last commit.
__device__ inline void commit_copies() {
#if defined(BMPLAB_EMULATED)
  emulator::commit_copies();
#elif defined(BMPLAB_HAS_SM80)
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/// Waits until all but this thread's newest `kPending` groups have landed. Other threads see them after a barrier.
template <int kPending = 0>
__device__ inline void wait_for_copies() {
#if defined(BMPLAB_EMULATED)
  emulator::wait_for_copies(kPending);
#elif defined(BMPLAB_HAS_SM80)
  asm volatile("cp.async.wait_group %0;" ::"n"(kPending) : "memory");
#endif
}

/// ldmatrix: the warp loads 1, 2 or 4 matrices of 8 rows by 16 bytes from shared memory. Lane `8 m + r` names row `r`
/// of matrix `m`, and lane `4 r + c` receives that row's word `c` in `words[m]`.
template <int kMatrices>
__device__ inline void load_matrices(std::uint32_t* words, const void* row) {
#if defined(BMPLAB_EMULATED)
  emulator::load_matrices(words, row, kMatrices);
#elif defined(__CUDA_ARCH__)
  const auto at = static_cast<unsigned>(__cvta_generic_to_shared(row));
  if constexpr (kMatrices == 1) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(words[0]) : "r"(at) : "memory");
  } else if constexpr (kMatrices == 2) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%2];"
                 : "=r"(words[0]), "=r"(words[1])
                 : "r"(at)
                 : "memory");
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "r"(at)
                 : "memory");
  }
#endif
}

/// mma.m16n8k32: the warp adds A (16x32, signed bytes) times B (32x8, unsigned bytes) to C (16x8, int32).
/// Lane `4 g + t` holds A[g + 8 (i % 2)][16 (i / 2) + 4 t ...] in word i of `a`, B[16 i + 4 t ...][g] in `b<i>`,
/// and C[g + 8 (i / 2)][2 t + i % 2] in `c[i]`. Before sm_80 it is four m8n8k16 products.
__device__ inline void multiply_add(int (&c)[4], uint4 a, std::uint32_t b0, std::uint32_t b1) {
#if defined(BMPLAB_EMULATED)
  emulator::multiply_add(c, a, b0, b1);
#elif defined(BMPLAB_HAS_SM80)
  asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.u8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3])
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
#elif defined(__CUDA_ARCH__)
  const auto quarter = [](int& c0, int& c1, std::uint32_t a_word, std::uint32_t b_word) {
    asm("mma.sync.aligned.m8n8k16.row.col.s32.s8.u8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+r"(c0), "+r"(c1)
        : "r"(a_word), "r"(b_word));
  };
  quarter(c[0], c[1], a.x, b0), quarter(c[2], c[3], a.y, b0);
  quarter(c[0], c[1], a.z, b1), quarter(c[2], c[3], a.w, b1);
#endif
}

}  // namespace bmplab::ptx
