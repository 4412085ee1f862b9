// A Fourier transform makes a filter's cost all but independent of its size. Two neighbouring tiles go through at once,
// as the real and the imaginary parts.
// Floats are inexact, but by no more than a known bound. The odd sum that lies that near to a rounding
// boundary is made again in integers, so the bytes are the reference's.
#include "lab/kernels/conv/simd_fft.hpp"

#include "lab/kernels/simd_rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lab/kernels/conv/simd_fft.cpp"
#include <hwy/foreach_target.h>

#include "lab/kernels/conv/simd_transform-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bmplab::conv::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR
void filter_tiles(const Plan& plan, FftSize, const Band& band) { plan.reference(band); }
#else
using simd::Prefetcher;
using simd::Ring;

constexpr int kByteLanes = 4 * kLanes;

class TileFilter {
 public:
  TileFilter(const Plan& plan, FftSize size, const Band& band)
      : plan_(plan),
        pass_(plan.passes[0]),
        band_(band),
        size_(size),
        channels_(band.in.pixel_bytes()),
        half_(size.useful_width(pass_)),
        staged_width_(round_up(half_ + size.width, kByteLanes)),
        line_(1, staged_width_ * channels_),
        planes_(size.height * channels_, staged_width_ + kByteLanes),
        results_(size.height * channels_, staged_width_),
        weights_(2 * pass_.height, pass_.width + 2 * kLanes),
        fft_(size),
        error_bound_(pass_),
        peak_(peak_of(pass_)) {
    std::fill_n(planes_[0], size.height * channels_ * planes_.pitch(), 0);
    std::fill_n(line_[0], staged_width_ * channels_, 0);
    prepare_weights();
  }

  void run() {
    for (int top = 0; top < band_.out.height; top += size_.useful_height(pass_)) {
      const int rows = std::min(size_.useful_height(pass_), band_.out.height - top);
      for (int left = 0; left < band_.in.width; left += 2 * half_) {
        const int width = std::min(2 * half_, band_.in.width - left);
        // The rest of a part-filled tile keeps older samples, which reach no sum that is used.
        for (int y = 0; y < rows + pass_.height - 1; ++y) split_row(left, top, y, width + pass_.width - 1);
        const bool last = left + 2 * half_ >= band_.in.width;
        const int next_top = band_.first_row - pass_.height / 2 + top + (last ? rows : 0);
        next_in_ = Prefetcher(band_.in, last ? 0 : left + 2 * half_, next_top, staged_width_, size_.height);
        next_out_ = Prefetcher(band_.out, left, top, width, rows);
        for (int channel = 0; channel < std::min(channels_, 3); ++channel) filter_plane(channel, width, rows);
        for (int y = 0; y < rows; ++y) join_row(y, width, band_.out.pixel(left, top + y));
      }
    }
  }

 private:
  void prepare_weights() {
    std::fill_n(fft_.tile(), 2 * size_.height * fft_.pitch(), 0);
    const auto scale = static_cast<float>(std::ldexp(1.0 / (size_.width * size_.height), -pass_.shift));
    for (int y = 0; y < pass_.height; ++y) {
      std::int16_t *const low = weights_[y], *const high = weights_[pass_.height + y];
      for (int x = 0; x < round_up(pass_.width, 2 * kLanes); ++x) {
        const int weight = x < pass_.width ? pass_.weights[y * pass_.width + x] : 0;
        low[x] = low_half(weight), high[x] = high_half(weight);
        if (high[x] != 0) weight_parts_ = 2;
        if (y * pass_.width + x == peak_) continue;
        fft_.tile()[2 * y * fft_.pitch() + x] = scale * static_cast<float>(weight);
        weight_sum_ += weight;
      }
    }
    for (int x = 0; x < pass_.width; x += kLanes) fft_.forward_columns(x);
    fft_.keep_as_filter();
  }

  std::uint8_t* plane(int channel, int y) const { return planes_[0] + (channel * size_.height + y) * planes_.pitch(); }
  std::uint8_t* result(int channel, int y) const {
    return results_[0] + (channel * size_.height + y) * results_.pitch();
  }

  void split_row(int left, int top, int y, int count) {
    std::uint8_t* const line = channels_ == 1 ? plane(0, y) : line_[0];
    simd::copy_with_border(band_.in, plan_.border, left - pass_.width / 2, band_.first_row + top + y - pass_.height / 2,
                           count, line);
    for (int x = 0; x < count && channels_ > 1; x += kByteLanes) {
      hn::Vec<hn::ScalableTag<std::uint8_t> > blue, green, red, alpha;
      if (channels_ == 3) {
        hn::LoadInterleaved3(kBytes, line + 3 * x, blue, green, red);
      } else {
        hn::LoadInterleaved4(kBytes, line + 4 * x, blue, green, red, alpha);
        hn::Store(alpha, kBytes, plane(3, y) + x);
      }
      hn::Store(blue, kBytes, plane(0, y) + x), hn::Store(green, kBytes, plane(1, y) + x),
          hn::Store(red, kBytes, plane(2, y) + x);
    }
  }

  void join_row(int y, int width, std::uint8_t* out) {
    std::uint8_t* const line = channels_ == 1 ? result(0, y) : line_[0];
    for (int x = 0; x < width && channels_ > 1; x += kByteLanes) {
      const auto colour = [&](int channel) BMPLAB_INLINE_LAMBDA { return hn::Load(kBytes, result(channel, y) + x); };
      if (channels_ == 3) {
        hn::StoreInterleaved3(colour(0), colour(1), colour(2), kBytes, line + 3 * x);
      } else {
        const auto alpha = hn::LoadU(kBytes, plane(3, y + pass_.height / 2) + pass_.width / 2 + x);
        hn::StoreInterleaved4(colour(0), colour(1), colour(2), alpha, kBytes, line + 4 * x);
      }
    }
    std::memcpy(out, line, width * channels_);
  }

  /// What turns a float sum into a level: a whole number, and a fraction less and plus the bound on the error.
  struct Offset {
    int whole;
    float least, most;
  };

  /// Errors grow with the samples, so those are measured from a rough mean.
  Offset transform_columns(int channel) {
    int centre = 0;
    for (int i = 0; i < 64; ++i) centre += plane(channel, i / 8 * size_.height / 8)[i % 8 * half_ / 4];
    centre /= 64;

    float* const tile = fft_.tile();
    const std::ptrdiff_t pitch = fft_.pitch(), plane_pitch = planes_.pitch();
    Floats total = hn::Zero(kFloats);
    Prefetcher ahead = next_in_;
    for (int x = 0, half = half_, height = size_.height; x < size_.width; x += kLanes) {
      const std::uint8_t* from = plane(channel, 0) + x;
      Floats squares[2] = {hn::Zero(kFloats), hn::Zero(kFloats)};
      for (int y = 0; y < height; ++y, from += plane_pitch) {
        ahead.step();
        unrolled<2>([&](int part) BMPLAB_INLINE_LAMBDA {
          const Floats samples =
              hn::ConvertTo(kFloats, hn::Sub(load_bytes(from + part * half), hn::Set(kWords, centre)));
          squares[part] = hn::MulAdd(samples, samples, squares[part]);
          hn::Store(samples, kFloats, tile + (2 * y + part) * pitch + x);
        });
      }
      total = hn::Add(total, hn::Add(squares[0], squares[1]));
      fft_.forward_columns(x);
    }
    next_in_ = ahead;

    // Half a unit more changes no level, and keeps whole-number sums off the boundaries.
    const std::int64_t offset = pass_.offset + centre * weight_sum_, whole = offset >> pass_.shift;
    const double fraction = std::ldexp(static_cast<double>(offset - (whole << pass_.shift)) + 0.5, -pass_.shift);
    const double bound = error_bound_(size_, hn::GetLane(hn::SumOfLanes(kFloats, total)));
    return {static_cast<int>(whole), static_cast<float>(fraction - bound), static_cast<float>(fraction + bound)};
  }

  void filter_plane(int channel, int width, int rows) {
    const Offset offset = transform_columns(channel);
    fft_.filter_rows(half_);
    for (int x = 0; x < std::min(half_, width); x += kLanes) {
      for (int i = 0; i < rows * kLanes / 24; ++i) next_out_.step();
      fft_.inverse_columns(x);
      round_columns(fft_.tile() + x, offset, channel, x, rows);
      if (half_ + x < width) round_columns(fft_.tile() + fft_.pitch() + x, offset, channel, half_ + x, rows);
    }
  }

  void round_columns(const float* sums, Offset offset, int channel, int x, int rows) const {
    const Floats least = hn::Set(kFloats, offset.least), most = hn::Set(kFloats, offset.most);
    const Words whole = hn::Set(kWords, offset.whole);
    const std::ptrdiff_t pitch = 2 * fft_.pitch(), in_pitch = planes_.pitch(), out_pitch = results_.pitch();
    const Floats peak =
        hn::Set(kFloats, static_cast<float>(pass_.weights[peak_]) / static_cast<float>(1 << pass_.shift));
    const std::uint8_t* at_peak = plane(channel, peak_ / pass_.width) + peak_ % pass_.width + x;
    std::uint8_t* out = result(channel, 0) + x;
    for (int y = 0; y < rows; ++y, sums += pitch, out += out_pitch, at_peak += in_pitch) {
      const Floats sum = hn::MulAdd(hn::ConvertTo(kFloats, load_bytes(at_peak)), peak, hn::Load(kFloats, sums));
      const Floats low = hn::Floor(hn::Add(sum, least));
      store_clamped(hn::Add(hn::ConvertTo(kWords, low), whole), out);
      std::uint8_t unsure[8] = {};
      hn::StoreMaskBits(kFloats, hn::Ne(low, hn::Floor(hn::Add(sum, most))), unsure);
      for (unsigned lanes = unsure[0] | unsure[1] << 8; lanes != 0; lanes &= lanes - 1) {
        const int lane = std::countr_zero(lanes);
        out[lane] = exact_level(plane(channel, y) + x + lane);
      }
    }
  }

  std::uint8_t exact_level(const std::uint8_t* corner) const {
    const hn::ScalableTag<std::int16_t> halves;
    const hn::Rebind<std::uint8_t, decltype(halves)> bytes;
    Words sum = hn::Zero(kWords);
    for (int part = weight_parts_ - 1; part >= 0; --part) {
      sum = hn::ShiftLeft<16>(sum);
      for (int x = 0; x < pass_.width; x += 2 * kLanes) {
        const std::uint8_t* samples = corner + x;
        const std::int16_t* weights = weights_[0] + part * pass_.height * weights_.pitch() + x;
        for (int y = 0; y < pass_.height; ++y, samples += planes_.pitch(), weights += weights_.pitch()) {
          sum = multiply_add(hn::BitCast(kWords, hn::PromoteTo(halves, hn::LoadU(bytes, samples))),
                             hn::BitCast(kWords, hn::Load(halves, weights)), sum);
        }
      }
    }
    return clamp_to_byte((hn::GetLane(hn::SumOfLanes(kWords, sum)) + pass_.offset) >> pass_.shift);
  }

  const Plan& plan_;
  const Pass& pass_;
  const Band& band_;
  FftSize size_;
  int channels_;
  int half_;  ///< The width of each of the two tiles.
  int staged_width_;
  Ring<std::uint8_t> line_;              ///< A row of interleaved pixels.
  Ring<std::uint8_t> planes_, results_;  ///< The tile's channels, one below the other.
  Ring<std::int16_t> weights_;           ///< The low halves, then the high ones, padded with zeros to whole vectors.
  TileFft fft_;
  FftErrorBound error_bound_;
  int peak_;
  std::int64_t weight_sum_ = 0;  ///< Without the peak.
  int weight_parts_ = 1;
  Prefetcher next_in_, next_out_;
};

void filter_tiles(const Plan& plan, FftSize size, const Band& band) { TileFilter(plan, size, band).run(); }
#endif

}  // namespace bmplab::conv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bmplab::conv {

HWY_EXPORT(filter_tiles);

void filter_by_fft(const Plan& plan, FftSize size, const Band& band) {
  HWY_DYNAMIC_DISPATCH(filter_tiles)(plan, size, band);
}

}  // namespace bmplab::conv
#endif
