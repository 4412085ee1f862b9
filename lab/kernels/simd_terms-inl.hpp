// The inner loop of every CPU filter: a weighted sum of shifted rows.
// Highway includes this file once for each instruction set, hence the unusual guard.
#if defined(BMPLAB_SIMD_TERMS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BMPLAB_SIMD_TERMS_INL
#undef BMPLAB_SIMD_TERMS_INL
#else
#define BMPLAB_SIMD_TERMS_INL
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <array>
#include <cstdint>
#include <vector>

HWY_BEFORE_NAMESPACE();
namespace bmplab::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> kFloats;
constexpr hn::ScalableTag<std::int32_t> kWords;
constexpr hn::ScalableTag<std::uint8_t> kBytes;
using Floats = hn::Vec<hn::ScalableTag<float>>;
using Words = hn::Vec<hn::ScalableTag<std::int32_t>>;

/// The lanes of a vector of floats or int32s.
constexpr int kLanes = HWY_LANES(float);
/// The sums that a loop can keep in registers: half of them.
constexpr int kSums = HWY_TARGET <= HWY_AVX3 || HWY_ARCH_ARM_A64 ? 16 : 8;

/// A row of samples, and its weight in each row of output. An int32 stands for two int16s, in samples
/// and weights alike, because one instruction multiplies both halves and adds the products.
template <class T, int kRows>
struct Term {
  const T* samples;
  std::array<T, kRows> weights;
};

/// A weight is `low_half + 65536 * high_half`.
constexpr std::int16_t low_half(int weight) { return static_cast<std::int16_t>(weight); }
constexpr std::int16_t high_half(int weight) { return static_cast<std::int16_t>((weight - low_half(weight)) >> 16); }

constexpr std::int32_t pair_of(int low, int high) { return high * 0x10000 + (low & 0xFFFF); }

/// A byte for each lane.
HWY_INLINE Words load_bytes(const std::uint8_t* from) {
  return hn::PromoteTo(kWords, hn::LoadU(hn::Rebind<std::uint8_t, hn::DFromV<Words>>(), from));
}

/// By way of int16, because Highway 1.0 wraps 32,768 to 0 when it narrows an int32 straight to a byte.
HWY_INLINE void store_clamped(Words levels, std::uint8_t* to) {
  const hn::Rebind<std::int16_t, hn::DFromV<Words>> halves;
  const hn::Rebind<std::uint8_t, hn::DFromV<Words>> bytes;
  hn::StoreU(hn::DemoteTo(bytes, hn::DemoteTo(halves, levels)), bytes, to);
}

/// Four vectors in a row. AVX2 narrows them together in a quarter of the instructions that it takes singly.
HWY_INLINE void store_clamped(Words a, Words b, Words c, Words d, std::uint8_t* to) {
#if HWY_TARGET == HWY_AVX2
  const Words bytes{_mm256_packus_epi16(_mm256_packs_epi32(a.raw, b.raw), _mm256_packs_epi32(c.raw, d.raw))};
  constexpr std::int32_t kOrder[] = {0, 4, 1, 5, 2, 6, 3, 7};  // Packing works within each half of a vector.
  hn::StoreU(hn::BitCast(kBytes, hn::TableLookupLanes(bytes, hn::SetTableIndices(kWords, kOrder))), kBytes, to);
#else
  store_clamped(a, to), store_clamped(b, to + kLanes);
  store_clamped(c, to + 2 * kLanes), store_clamped(d, to + 3 * kLanes);
#endif
}

/// Marks a lambda in an inner loop.
#ifndef BMPLAB_INLINE_LAMBDA
#define BMPLAB_INLINE_LAMBDA HWY_ATTR __attribute__((always_inline))
#endif

/// Calls `body(0)` to `body(kCount - 1)`. Unlike a loop that is unrolled late, this lets arrays live in registers.
template <int kCount, class Body>
HWY_INLINE void unrolled(const Body& body) {
  if constexpr (kCount > 1) unrolled<kCount - 1>(body);
  body(kCount - 1);
}

/// Without this, GCC loads a vector again for each use, and copies every sum at each turn of a loop.
template <class V>
HWY_INLINE void hold_in_register([[maybe_unused]] V& vector) {
#if HWY_ARCH_X86 && HWY_COMPILER_GCC_ACTUAL && HWY_TARGET <= HWY_SSSE3
  asm("" : "+v"(vector.raw));
#endif
}

template <class V>
HWY_INLINE V multiply_add(V samples, V weights, V sum) {
  if constexpr (hwy::IsFloat<hn::TFromV<V>>()) {
    return hn::MulAdd(samples, weights, sum);
  } else {
    const hn::DFromV<V> words;
    const hn::Repartition<std::int16_t, decltype(words)> halves;
    V odd = hn::Zero(words);
    const V even = hn::ReorderWidenMulAccumulate(words, hn::BitCast(halves, samples), hn::BitCast(halves, weights),
                                                 hn::Zero(words), odd);
    return hn::Add(sum, hn::RearrangeToOddPlusEven(even, odd));
  }
}

/// Sums `start` and the terms for `kVectors` vectors from `place` on, and calls `use(row, i, sums)` with each
/// row's `i`th vector. Each load serves all the rows.
template <int kVectors, class T, int kRows, class Use>
HWY_INLINE void sum_terms(const std::vector<Term<T, kRows>>& terms, int place, T start, const Use& use) {
  const hn::ScalableTag<T> tag;
  hn::Vec<decltype(tag)> sums[kVectors * kRows];
  unrolled<kVectors * kRows>([&](int i) BMPLAB_INLINE_LAMBDA { sums[i] = hn::Set(tag, start); });
  for (const Term<T, kRows>& term : terms) {
    unrolled<kVectors>([&](int i) BMPLAB_INLINE_LAMBDA {
      auto samples = hn::LoadU(tag, term.samples + place + i * kLanes);
      hold_in_register(samples);
      unrolled<kRows>([&](int row) BMPLAB_INLINE_LAMBDA {
        sums[row * kVectors + i] = multiply_add(samples, hn::Set(tag, term.weights[row]), sums[row * kVectors + i]);
      });
    });
  }
  unrolled<kVectors * kRows>([&](int i) BMPLAB_INLINE_LAMBDA {
    hold_in_register(sums[i]);
    use(i / kVectors, i % kVectors, sums[i]);
  });
}

}  // namespace bmplab::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
