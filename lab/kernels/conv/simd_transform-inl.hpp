// Fourier transforms with a column of the picture in each lane, so that a butterfly needs no shuffles.
// Highway includes this file once for each instruction set, hence the unusual guard.
#if defined(BMPLAB_SIMD_TRANSFORM_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BMPLAB_SIMD_TRANSFORM_INL
#undef BMPLAB_SIMD_TRANSFORM_INL
#else
#define BMPLAB_SIMD_TRANSFORM_INL
#endif

#include <bit>
#include <complex>
#include <numbers>

#include "lab/kernels/conv/simd_fft.hpp"
#include "lab/kernels/simd_rows.hpp"
#include "lab/kernels/simd_terms-inl.hpp"

#if HWY_TARGET != HWY_SCALAR
HWY_BEFORE_NAMESPACE();
namespace bmplab::conv::HWY_NAMESPACE {

using namespace simd::HWY_NAMESPACE;

struct Point {
  Floats re, im;
};

HWY_INLINE Point load(const float* at, std::ptrdiff_t pitch) {
  return {hn::Load(kFloats, at), hn::Load(kFloats, at + pitch)};
}
HWY_INLINE void store(Point point, float* at, std::ptrdiff_t pitch) {
  hn::Store(point.re, kFloats, at), hn::Store(point.im, kFloats, at + pitch);
}
HWY_INLINE Point add(Point a, Point b) { return {hn::Add(a.re, b.re), hn::Add(a.im, b.im)}; }
HWY_INLINE Point subtract(Point a, Point b) { return {hn::Sub(a.re, b.re), hn::Sub(a.im, b.im)}; }
HWY_INLINE Point add_times_i(Point a, Point b) { return {hn::Sub(a.re, b.im), hn::Add(a.im, b.re)}; }
HWY_INLINE Point subtract_times_i(Point a, Point b) { return {hn::Add(a.re, b.im), hn::Sub(a.im, b.re)}; }
HWY_INLINE Point multiply(Point a, Point b) {
  return {hn::NegMulAdd(a.im, b.im, hn::Mul(a.re, b.re)), hn::MulAdd(a.im, b.re, hn::Mul(a.re, b.im))};
}

/// Point `k` of a column has its real part in row `2 k`, and its imaginary part in the row below. The spectrum is in
/// bit-reversed order, which a product does not mind. There and back multiplies by the size.
class ColumnFft {
 public:
  ColumnFft(int size, std::ptrdiff_t pitch)
      : size_(size), last_span_(std::countr_zero(unsigned(size)) % 2 == 0 ? 4 : 8), pitch_(pitch), roots_(size) {
    for (int i = 0; i < size; ++i) roots_[i] = std::polar(1.0, -2 * std::numbers::pi * i / size);
  }

  void forward(float* columns) const {
    for (int span = size_; span > last_span_; span /= 4) pass<true>(columns, span);
    last_span_ == 8 ? last_pass<true, 8>(columns) : last_pass<true, 4>(columns);
  }

  void inverse(float* columns) const {
    last_span_ == 8 ? last_pass<false, 8>(columns) : last_pass<false, 4>(columns);
    for (int span = 4 * last_span_; span <= size_; span *= 4) pass<false>(columns, span);
  }

 private:
  using Twiddles = std::array<Point, 3>;

  template <bool kForward>
  HWY_INLINE Twiddles twiddles(int step) const {
    const auto power = [&](int exponent) BMPLAB_INLINE_LAMBDA {
      const std::complex<float> w = roots_[exponent * step];
      return Point{hn::Set(kFloats, w.real()), hn::Set(kFloats, kForward ? w.imag() : -w.imag())};
    };
    return {power(1), power(2), power(3)};
  }

  /// Two halvings at once; `w` is null where the twiddle factors are all 1. The inverse undoes it step by step.
  template <bool kForward>
  static HWY_INLINE void butterfly(Point& a, Point& b, Point& c, Point& d, const Twiddles* w) {
    const auto twiddle = [&]() BMPLAB_INLINE_LAMBDA {
      if (w != nullptr) b = multiply(b, (*w)[1]), c = multiply(c, (*w)[0]), d = multiply(d, (*w)[2]);
    };
    if constexpr (kForward) {
      const Point even = add(a, c), odd = add(b, d), ac = subtract(a, c), bd = subtract(b, d);
      a = add(even, odd), b = subtract(even, odd), c = subtract_times_i(ac, bd), d = add_times_i(ac, bd);
      twiddle();
    } else {
      twiddle();
      const Point even = add(a, b), odd = subtract(a, b), sum = add(c, d), cd = subtract(c, d);
      a = add(even, sum), c = subtract(even, sum), b = add_times_i(odd, cd), d = subtract_times_i(odd, cd);
    }
  }

  /// Butterflies across the quarters of each run of `span` points.
  template <bool kForward>
  void pass(float* columns, int span) const {
    const int size = size_, runs = size / span;
    const std::ptrdiff_t pitch = pitch_, quarter = span / 2 * pitch;
    for (int j = 0; j < span / 4; ++j) {
      const Twiddles w = twiddles<kForward>(j * runs);
      for (int first = j; first < size; first += span) {
        float* const at = columns + 2 * first * pitch;
        Point p[4] = {load(at, pitch), load(at + quarter, pitch), load(at + 2 * quarter, pitch),
                      load(at + 3 * quarter, pitch)};
        butterfly<kForward>(p[0], p[1], p[2], p[3], &w);
        unrolled<4>([&](int i) BMPLAB_INLINE_LAMBDA { store(p[i], at + i * quarter, pitch); });
      }
    }
  }

  /// Whole transforms of each 4 or 8 points in turn.
  template <bool kForward, int kSpan>
  void last_pass(float* columns) const {
    const std::ptrdiff_t pitch = pitch_;
    const Twiddles w = twiddles<kForward>(size_ / 8);
    for (float *at = columns, *end = columns + 2 * size_ * pitch; at != end; at += 2 * kSpan * pitch) {
      const auto point = [&](int i) BMPLAB_INLINE_LAMBDA { return load(at + 2 * (i % kSpan) * pitch, pitch); };
      Point p[8] = {point(0), point(1), point(2), point(3), point(4), point(5), point(6), point(7)};
      const auto two_points = [&](int i) BMPLAB_INLINE_LAMBDA {
        const Point sum = add(p[2 * i], p[2 * i + 1]);
        p[2 * i + 1] = subtract(p[2 * i], p[2 * i + 1]), p[2 * i] = sum;
      };
      if constexpr (kSpan == 4) {
        butterfly<kForward>(p[0], p[1], p[2], p[3], nullptr);
      } else {
        if (!kForward) unrolled<4>(two_points);
        butterfly<kForward>(p[0], p[2], p[4], p[6], nullptr);
        butterfly<kForward>(p[1], p[3], p[5], p[7], &w);
        if (kForward) unrolled<4>(two_points);
      }
      unrolled<kSpan>([&](int i) BMPLAB_INLINE_LAMBDA { store(p[i], at + 2 * i * pitch, pitch); });
    }
  }

  int size_, last_span_;
  std::ptrdiff_t pitch_;
  std::vector<std::complex<float>> roots_;
};

/// Copies a square of `kLanes` vectors, transposed.
HWY_INLINE void transpose(const float* from, std::ptrdiff_t from_pitch, float* to, std::ptrdiff_t to_pitch) {
  Floats rows[kLanes], dealt[kLanes];
  const auto one_round = [&](auto deal) BMPLAB_INLINE_LAMBDA {
    unrolled<kLanes / 2>(deal);
    unrolled<kLanes>([&](int i) BMPLAB_INLINE_LAMBDA { rows[i] = dealt[i]; });
  };
  unrolled<kLanes>([&](int i) BMPLAB_INLINE_LAMBDA { rows[i] = hn::Load(kFloats, from + i * from_pitch); });
#if HWY_TARGET == HWY_AVX2
  // Shuffles across a vector's halves are slow, so two rounds turn each square of four, and one swaps the squares.
  unrolled<2>([&](int) BMPLAB_INLINE_LAMBDA {
    one_round([&](int i) BMPLAB_INLINE_LAMBDA {
      const int row = i / 2 * 4 + i % 2;
      dealt[2 * i] = hn::InterleaveLower(kFloats, rows[row], rows[row + 2]);
      dealt[2 * i + 1] = hn::InterleaveUpper(kFloats, rows[row], rows[row + 2]);
    });
  });
  one_round([&](int i) BMPLAB_INLINE_LAMBDA {
    dealt[i] = hn::ConcatLowerLower(kFloats, rows[i + 4], rows[i]);
    dealt[i + 4] = hn::ConcatUpperUpper(kFloats, rows[i + 4], rows[i]);
  });
#else
  // Each round deals the even lanes to one half of the rows, and the odd to the other.
  unrolled<std::countr_zero(unsigned{kLanes})>([&](int) BMPLAB_INLINE_LAMBDA {
    one_round([&](int i) BMPLAB_INLINE_LAMBDA {
      dealt[i] = hn::ConcatEven(kFloats, rows[2 * i + 1], rows[2 * i]);
      dealt[kLanes / 2 + i] = hn::ConcatOdd(kFloats, rows[2 * i + 1], rows[2 * i]);
    });
  });
#endif
  unrolled<kLanes>([&](int i) BMPLAB_INLINE_LAMBDA { hn::Store(rows[i], kFloats, to + i * to_pitch); });
}

/// Correlates a tile of complex samples with a filter, wrapping around. Callers transform the columns themselves, a
/// vector at a time, while they have them in the cache.
class TileFft {
 public:
  explicit TileFft(FftSize size)
      : size_(size),
        tile_(2 * size.height, size.width),
        turned_(1, 2 * size.width * kLanes),
        filter_(size.height / kLanes, 2 * size.width * kLanes),
        down_(size.height, tile_.pitch()),
        across_(size.width, kLanes) {}

  /// Real parts are in the even rows, and imaginary parts in the odd ones.
  float* tile() const { return tile_[0]; }
  std::ptrdiff_t pitch() const { return tile_.pitch(); }
  void forward_columns(int x) const { down_.forward(tile() + x); }
  void inverse_columns(int x) const { down_.inverse(tile() + x); }

  /// Takes the tile, its columns transformed, as the filter. That should be divided by the number of points.
  void keep_as_filter() const {
    for (int group = 0; group < size_.height / kLanes; ++group) forward_rows(group, filter_[group]);
  }

  /// Everything between the columns' two transforms.
  void filter_rows(int useful_width) const {
    float* const turned = turned_[0];
    for (int group = 0; group < size_.height / kLanes; ++group) {
      forward_rows(group, turned);
      const float* const filter = filter_[group];
      for (int i = 0, end = 2 * size_.width * kLanes; i < end; i += 2 * kLanes) {
        const Point weight = load(filter + i, kLanes);
        store(multiply(load(turned + i, kLanes), {weight.re, hn::Neg(weight.im)}), turned + i, kLanes);
      }
      across_.inverse(turned);
      for (int part = 0; part < 2; ++part) {
        float* const rows = tile_[2 * kLanes * group + part];
        for (int x = 0; x < useful_width; x += kLanes)
          transpose(turned + (2 * x + part) * kLanes, 2 * kLanes, rows + x, 2 * pitch());
      }
    }
  }

 private:
  /// Turns `kLanes` rows into columns, and transforms those.
  void forward_rows(int group, float* turned) const {
    for (int part = 0; part < 2; ++part) {
      const float* const rows = tile_[2 * kLanes * group + part];
      for (int x = 0; x < size_.width; x += kLanes)
        transpose(rows + x, 2 * pitch(), turned + (2 * x + part) * kLanes, 2 * kLanes);
    }
    across_.forward(turned);
  }

  FftSize size_;
  simd::Ring<float> tile_, turned_, filter_;
  ColumnFft down_, across_;
};

}  // namespace bmplab::conv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
