// Fourier transforms of a few lines by one block, in doubles. A thread holds 16 points in registers, and a stage
// transforms those; between stages the points change hands through shared memory. The spectrum comes out scrambled,
// which a product of two spectra does not mind, and the inverse undoes the stages in reverse.
#pragma once

#include <numbers>

#include "lab/kernels/conv/fourier.hpp"
#include "lab/runtime/launch.cuh"

namespace bmplab::conv {

struct alignas(16) Complex {
  double re, im;

  constexpr Complex operator*(Complex b) const { return {re * b.re - im * b.im, re * b.im + im * b.re}; }
  constexpr Complex conjugate() const { return {re, -im}; }
};

constexpr int kPoints = 16;
static_assert(kShortestLine == kPoints * kPoints, "a line takes two whole stages, and perhaps a shorter third");
using Points = Complex[kPoints];

/// The first powers of the longest line's root of unity. Threads multiply out the others.
inline std::vector<Complex> first_roots() {
  std::vector<Complex> roots;
  for (int i = 0; i < kLongestLine / kPoints; ++i) {
    const double angle = -2 * std::numbers::pi * i / kLongestLine;
    roots.push_back({std::cos(angle), std::sin(angle)});
  }
  return roots;
}

enum class Way { forward, inverse };

/// `(a, b)` become `a + w b` and `a - w b`, where w turns by `sixteenths`, from 0 to 7. With the cosine taken out of w,
/// that is six fused operations.
template <Way kWay>
__device__ __forceinline__ void butterfly(Complex& a, Complex& b, int sixteenths) {
  constexpr double kSign = kWay == Way::forward ? -1 : 1;
  constexpr double kCosines[] = {1, 0.92387953251128675613, 0.70710678118654752440, 0.38268343236508977173};
  if (sixteenths >= 4) b = {-kSign * b.im, kSign * b.re};
  const int rest = sixteenths % 4;
  const double cosine = kCosines[rest], tangent = kSign * kCosines[(4 - rest) % 4] / cosine;
  const Complex turned = rest == 0 ? b : Complex{b.re - tangent * b.im, b.im + tangent * b.re};
  b = {a.re - cosine * turned.re, a.im - cosine * turned.im};
  a = {a.re + cosine * turned.re, a.im + cosine * turned.im};
}

/// Transforms `kCount` points that lie `kStep` apart into neighbours.
template <Way kWay, int kCount, int kStep = 1>
__device__ __forceinline__ void transform_into(const Complex* in, Complex* out) {
  if constexpr (kCount == 1) {
    *out = *in;
  } else {
    transform_into<kWay, kCount / 2, 2 * kStep>(in, out);
    transform_into<kWay, kCount / 2, 2 * kStep>(in + kStep, out + kCount / 2);
#pragma unroll
    for (int i = 0; i < kCount / 2; ++i) butterfly<kWay>(out[i], out[i + kCount / 2], i * kPoints / kCount);
  }
}

/// Transforms each run of `kRadix` points.
template <Way kWay, int kRadix = kPoints>
__device__ __forceinline__ void transform_runs(Points& points) {
  Points result;
#pragma unroll
  for (int i = 0; i < kPoints; i += kRadix) transform_into<kWay, kRadix>(points + i, result + i);
#pragma unroll
  for (int i = 0; i < kPoints; ++i) points[i] = result[i];
}

/// Multiplies point i by the i-th power of `root`.
__device__ __forceinline__ void twiddle(Points& points, Complex root) {
  const Complex square = root * root;
  Complex powers[2] = {square, root};
#pragma unroll
  for (int i = 1; i < kPoints; ++i) {
    if (i > 2) powers[i % 2] = powers[i % 2] * square;
    points[i] = points[i] * powers[i % 2];
  }
}

/// A thread's share of the block's lines: point i is number `first + i * kLength / kPoints` of its line.
struct Seat {
  int line, first;
};

/// Small blocks overlap their phases best, but two lines are needed to fill a sector.
constexpr int lines_a_block(int length) { return length <= 512 ? 4 : 2; }
constexpr int threads_a_block(int length) { return lines_a_block(length) * length / kPoints; }
/// The padding puts the 16-byte accesses of every stage on different banks.
constexpr int line_pitch(int length) { return length + length / kPoints + 8 / lines_a_block(length); }

template <int kLength>
class LineTransform {
 public:
  static constexpr int kLines = lines_a_block(kLength), kStep = kLength / kPoints;

  /// Neighbouring threads take neighbouring lines. The spectrum is always seated so.
  __device__ static Seat across() { return {int(threadIdx.x) % kLines, int(threadIdx.x) / kLines}; }
  /// Neighbouring threads take neighbouring points.
  __device__ static Seat along() { return {int(threadIdx.x) / kStep, int(threadIdx.x) % kStep}; }

  /// `seat` is that of the samples.
  __device__ LineTransform(Complex* shared, const Complex* roots, Seat seat)
      : outer_root_(roots[seat.first * (kLongestLine / kLength)]),
        middle_root_(roots[across().first % kLastRadix * (kLongestLine / kStep)]),
        outer_(slot(shared, seat.line, seat.first)),
        middle_(slot(shared, across().line, across().first / kLastRadix * kStep + across().first % kLastRadix)),
        inner_(slot(shared, across().line, across().first * kPoints)) {}

  __device__ void forward(Points& points) const {
    transform_runs<Way::forward>(points);
    twiddle(points, outer_root_);
    put<kStep>(points, outer_);
    __syncthreads();
    take<kLastRadix>(points, middle_);
    transform_runs<Way::forward>(points);
    if constexpr (kLastRadix > 1) {
      twiddle(points, middle_root_);
      put<kLastRadix>(points, middle_);
      __syncwarp();
      take<1>(points, inner_);
      transform_runs<Way::forward, kLastRadix>(points);
    }
  }

  /// Leaves the samples `kLength` times too large.
  __device__ void inverse(Points& points) const {
    if constexpr (kLastRadix > 1) {
      transform_runs<Way::inverse, kLastRadix>(points);
      put<1>(points, inner_);
      __syncwarp();
      take<kLastRadix>(points, middle_);
      twiddle(points, middle_root_.conjugate());
    }
    transform_runs<Way::inverse>(points);
    put<kLastRadix>(points, middle_);
    __syncthreads();
    take<kStep>(points, outer_);
    twiddle(points, outer_root_.conjugate());
    transform_runs<Way::inverse>(points);
  }

 private:
  static constexpr int kLastRadix = kLength / kShortestLine;
  static_assert(kLastRadix * kLines <= kWarpSize, "the last stage's points change hands inside a warp");

  static constexpr int padded(int index) { return index + index / kPoints; }
  __device__ static Complex* slot(Complex* shared, int line, int index) {
    return shared + line * line_pitch(kLength) + padded(index);
  }

  // A thread puts points back where it took them, so no barrier is needed between the two.
  template <int kApart>
  __device__ static void put(const Points& points, Complex* slots) {
#pragma unroll
    for (int i = 0; i < kPoints; ++i) slots[padded(i * kApart)] = points[i];
  }
  template <int kApart>
  __device__ static void take(Points& points, const Complex* slots) {
#pragma unroll
    for (int i = 0; i < kPoints; ++i) points[i] = slots[padded(i * kApart)];
  }

  Complex outer_root_, middle_root_;
  Complex *outer_, *middle_, *inner_;
};

}  // namespace bmplab::conv
