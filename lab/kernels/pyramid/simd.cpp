// The pyramid on the CPU: along each row into a ring of rows for each level, then down the rings for several rows of
// output at once. The levels share the sums of mirrored samples, so the slow, unaligned loads are made only once.
#include "lab/kernels/pyramid/plan.hpp"
#include "lab/kernels/simd_rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lab/kernels/pyramid/simd.cpp"
#include <hwy/foreach_target.h>

#include "lab/kernels/simd_terms-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bmplab::pyramid::HWY_NAMESPACE {

using namespace simd::HWY_NAMESPACE;
using simd::Ring;

/// The vectors and the rows of output that are summed together.
constexpr int kVectors = 4, kRows = kSums / kVectors;
constexpr int kBlock = kVectors * kLanes;

/// A result too large for the cache is best written straight to memory, which takes rows of whole cache lines.
bool worth_streaming(const Band& band) {
  const auto first = reinterpret_cast<std::uintptr_t>(band.out.data);
  return (first | band.out.stride | band.out.plane_stride) % simd::kCacheLine == 0 &&
         band.in.bytes() * band.out.planes > 16 << 20;
}

/// Blurs a band for a few levels, in strips narrow enough that the rings stay in the cache.
class StripBlur {
 public:
  StripBlur(const Plan& plan, int first_level, int count, const Band& band)
      : plan_(plan),
        band_(band),
        reach_(std::ranges::max(std::span(plan.levels).subspan(first_level, count), {}, &Level::radius).radius),
        strip_width_(simd::strip_width(band.in.width, count * (3 * reach_ / 2 + kRows) * sizeof(float))),
        streams_(worth_streaming(band)),
        padded_(1, strip_width_ + 2 * reach_),
        folded_(reach_ + 1, kBlock),
        spare_(kRows, strip_width_) {
    std::fill_n(padded_[0], strip_width_ + 2 * reach_, 0);
    for (int index = first_level; index < first_level + count; ++index) {
      const auto& [sigma, radius, weights] = plan.levels[index];
      Blur& blur = blurs_.emplace_back(Blur{index, radius, {reach_ + radius + kRows, strip_width_}});
      for (int i = radius; i >= 0; --i) blur.across.push_back({folded_[i], {weights[radius + i]}});
      blur.down.resize(2 * radius + kRows);
      for (int i = 0; i <= 2 * radius; ++i) {
        for (int row = 0; row < kRows; ++row) blur.down[i + row].weights[row] = weights[i];
      }
    }
  }

  void run() {
    for (left_ = 0; left_ < band_.in.width; left_ += strip_width_) {
      width_ = std::min(strip_width_, band_.in.width - left_);
      for (int y = 0, row = -reach_; y < band_.out.height; y += kRows) {
        for (; row < y + kRows + reach_; ++row) blur_across(row);
        for (Blur& blur : blurs_) blur_down(blur, y);
      }
    }
  }

 private:
  struct Blur {
    int level, radius;
    Ring<float> ring;  ///< Row `y` of the band is at `y + radius`.
    std::vector<Term<float, 1>> across;
    std::vector<Term<float, kRows>> down;
    float* newest = nullptr;
  };

  /// Copies the sums of a row that the border has shown before, if every ring that needs them still has them.
  bool copy_repeated(int y) {
    const int period = border_period(band_.in.height, plan_.border);
    const auto lacks_it = [&](const Blur& blur) { return y >= -blur.radius && y - period < -blur.radius; };
    if (period > reach_ || !repeats(band_.first_row + y, period, band_.in.height, plan_.border) ||
        std::ranges::any_of(blurs_, lacks_it)) {
      return false;
    }
    for (const Blur& blur : blurs_) {
      const int row = y + blur.radius;
      if (row >= 0) std::copy_n(blur.ring[row - period], round_up(width_, kBlock), blur.ring[row]);
    }
    return true;
  }

  void blur_across(int y) {
    if (copy_repeated(y)) return;
    const int source = band_.first_row + y, reach = reach_;
    simd::copy_with_border(band_.in, plan_.border, left_ - reach, source, width_ + 2 * reach, padded_[0]);
    const std::uint8_t* const next = simd::near(band_.in, left_, source + 2);
    for (Blur& blur : blurs_) blur.newest = y >= -blur.radius ? blur.ring[y + blur.radius] : nullptr;
    float* const folded = folded_[0];
    const std::ptrdiff_t pitch = folded_.pitch();
    for (int place = 0; place < width_; place += kBlock) {
      const float* const centre = padded_[0] + reach + place;
      unrolled<kVectors>([&](int i) BMPLAB_INLINE_LAMBDA {
        hwy::Prefetch(next + (place + i * kLanes) * sizeof(float));
        hn::Store(hn::LoadU(kFloats, centre + i * kLanes), kFloats, folded + i * kLanes);
      });
      for (int tap = 1; tap <= reach; ++tap) {
        unrolled<kVectors>([&](int i) BMPLAB_INLINE_LAMBDA {
          const float* const at = centre + i * kLanes;
          hn::Store(hn::Add(hn::LoadU(kFloats, at - tap), hn::LoadU(kFloats, at + tap)), kFloats,
                    folded + tap * pitch + i * kLanes);
        });
      }
      for (const Blur& blur : blurs_) {
        if (blur.newest == nullptr) continue;
        sum_terms<kVectors>(blur.across, 0, 0.F,
                            [to = blur.newest + place](int, int i, Floats sum)
                                BMPLAB_INLINE_LAMBDA { hn::Store(sum, kFloats, to + i * kLanes); });
      }
    }
  }

  /// Whole blocks of a level go straight to their place, and the rest by way of the spare rows.
  void blur_down(Blur& blur, int y) {
    for (int i = 0; i < std::ssize(blur.down); ++i) blur.down[i].samples = blur.ring[y + i];
    const int rows = std::min(kRows, band_.out.height - y);
    const int direct = plan_.planes == Planes::levels && rows == kRows ? width_ / kBlock * kBlock : 0;
    const View plane = band_.out.plane(std::min(blur.level, band_.out.planes - 1));
    std::array<float*, kRows> out{}, spare{};
    std::array<const std::uint8_t*, kRows> next{};
    for (int row = 0; row < kRows; ++row) {
      if (row < rows) out[row] = output(blur.level, y + row);
      spare[row] = spare_[row], next[row] = simd::near(plane, left_, y + kRows + row);
    }
    int place = 0;
    for (; streams_ && place < direct; place += kBlock) {
      sum_terms<kVectors>(blur.down, place, 0.F, [&](int row, int i, Floats sum) BMPLAB_INLINE_LAMBDA {
        hn::Stream(sum, kFloats, out[row] + place + i * kLanes);
      });
    }
    for (; place < width_; place += kBlock) {
      const std::array<float*, kRows>& to = place < direct ? out : spare;
      sum_terms<kVectors>(blur.down, place, 0.F, [&](int row, int i, Floats sum) BMPLAB_INLINE_LAMBDA {
        hwy::Prefetch(next[row] + (place + i * kLanes) * sizeof(float));
        hn::StoreU(sum, kFloats, to[row] + place + i * kLanes);
      });
    }
    for (int row = 0; row < rows; ++row) {
      if (out[row] != nullptr) std::copy(spare[row] + direct, spare[row] + width_, out[row] + direct);
      if (plan_.planes == Planes::differences && blur.level > 0)
        subtract_from(spare[row], output(blur.level - 1, y + row));
    }
  }

  /// A plane of differences holds its earlier level until the later one comes.
  void subtract_from(const float* later, float* earlier) const {
    int x = 0;
    for (; x + kLanes <= width_; x += kLanes) {
      hn::StoreU(hn::Sub(hn::Load(kFloats, later + x), hn::LoadU(kFloats, earlier + x)), kFloats, earlier + x);
    }
    for (; x < width_; ++x) earlier[x] = later[x] - earlier[x];
  }

  float* output(int plane, int y) const {
    return plane < band_.out.planes ? band_.out.plane(plane).floats(y) + left_ : nullptr;
  }

  const Plan& plan_;
  const Band& band_;
  int reach_, strip_width_;
  bool streams_;
  Ring<float> padded_;  ///< A row of input, with its borders.
  Ring<float> folded_;  ///< For one block, row `i` has the sums of the samples `i` to the left and to the right.
  Ring<float> spare_;
  std::vector<Blur> blurs_;
  int left_ = 0, width_ = 0;  ///< The strip in hand.
};

void blur_band(const Plan& plan, const Band& band) {
  constexpr int kLevelsAtOnce = 8;
  const int levels = static_cast<int>(plan.levels.size());
  for (int first = 0; first < levels; first += kLevelsAtOnce) {
    StripBlur(plan, first, std::min(kLevelsAtOnce, levels - first), band).run();
  }
  hwy::FlushStream();
}

}  // namespace bmplab::pyramid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bmplab::pyramid {

HWY_EXPORT(blur_band);

void Plan::simd(const Band& band) const { HWY_DYNAMIC_DISPATCH(blur_band)(*this, band); }

}  // namespace bmplab::pyramid
#endif
