// Filters on the CPU. Each 32-bit lane holds a sample and the one below it, so an instruction does two taps, and a load
// serves two rows of output. Channels stay interleaved: a tap's neighbour is simply a pixel's bytes further on.
// A separable filter is a row pass as the lanes are filled, and then a filter one column wide.
#include "lab/kernels/conv/simd_fft.hpp"
#include "lab/kernels/simd_rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lab/kernels/conv/simd.cpp"
#include <hwy/foreach_target.h>

#include "lab/kernels/simd_terms-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bmplab::conv::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR
void filter_band(const Plan& plan, const Band& band) { plan.reference(band); }
#else
using namespace simd::HWY_NAMESPACE;
using simd::Ring;

/// The vectors that are summed together, in each of two rows.
constexpr int kVectors = kSums / 2;
constexpr int kBlock = kVectors * kLanes;

void pair_bytes(const std::uint8_t* low, const std::uint8_t* high, int count, std::int32_t* pairs) {
  for (int i = 0; i < count; i += kLanes) {
    hn::Store(hn::Or(load_bytes(low + i), hn::ShiftLeft<16>(load_bytes(high + i))), kWords, pairs + i);
  }
}

/// Filters a band in strips, narrow enough that the rows in use stay in the cache.
class StripFilter {
 public:
  StripFilter(const Plan& plan, const Digits& digits, const Band& band)
      : plan_(plan),
        band_(band),
        last_(plan.passes.back()),
        digits_(digits),
        channels_(band.in.pixel_bytes()),
        taps_across_(plan.passes[0].width),
        pairs_in_use_(last_.height / 2 + 1),
        strip_width_(simd::strip_width(band.in.width, 4 * channels_ * (pairs_in_use_ + 3))),
        row_length_((strip_width_ + taps_across_) * channels_ + 2 * kBlock),
        bytes_(2, row_length_),
        neighbours_(2, row_length_),
        pairs_(pairs_in_use_, plan.separable() ? round_up(strip_width_ * channels_, kBlock) : row_length_) {
    std::memset(bytes_[0], 0, row_length_);
    std::memset(bytes_[1], 0, row_length_);
    for (const std::vector<PairTap>& taps : digits_.taps) {
      std::vector<Term<std::int32_t, 2> >& terms = down_.emplace_back();
      for (const auto& [pair, column, w] : taps)
        terms.push_back({nullptr, {pair_of(w[0][0], w[0][1]), pair_of(w[1][0], w[1][1])}});
    }
    const std::vector<std::int32_t>& row = plan.passes[0].weights;
    for (int x = 0; plan.separable() && x < taps_across_; x += 2) {
      across_.push_back({neighbours_[0] + x * channels_, {pair_of(row[x], x + 1 < taps_across_ ? row[x + 1] : 0)}});
    }
  }

  void run() {
    for (left_ = 0; left_ < band_.in.width; left_ += strip_width_) {
      width_ = std::min(strip_width_, band_.in.width - left_);
      for (int pair = 0; pair < pairs_in_use_ - 1; ++pair) fill_pair(pair);
      for (int y = 0; y < band_.out.height; y += 2) {
        fill_pair(y / 2 + pairs_in_use_ - 1);
        write_two_rows(y);
      }
    }
  }

 private:
  /// Pairs each sample of the strip's row `y` with the one below or, for a row pass, the one to its right.
  void pair_row(int y, std::int32_t* pairs) const {
    const bool across = plan_.separable();
    const int left = left_ - taps_across_ / 2, count = width_ + taps_across_ - 1;
    const auto pair_copies = [&](int first, int end) {
      simd::copy_with_border(band_.in, plan_.border, left + first, y, end - first + 1, bytes_[0]);
      if (!across) simd::copy_with_border(band_.in, plan_.border, left + first, y + 1, end - first, bytes_[1]);
      pair_bytes(bytes_[0], across ? bytes_[0] + channels_ : bytes_[1], (end - first) * channels_,
                 pairs + first * channels_);
    };
    std::fill_n(pairs + count * channels_, kBlock, 0);  // The last block's sums read this far.

    // Whole vectors inside the picture are read where they lie.
    const int first = round_up(std::max(-left, 0), kLanes);
    const int end = std::min(count, band_.in.width - 1 - left) / kLanes * kLanes;
    if (first >= end || y < 0 || y + 1 >= band_.in.height) return pair_copies(0, count);
    const std::uint8_t* const low = band_.in.pixel(left + first, y);
    pair_copies(0, first);
    pair_bytes(low, low + (across ? channels_ : band_.in.stride), (end - first) * channels_, pairs + first * channels_);
    pair_copies(end, count);
  }

  /// Brings two more rows of input into the ring.
  void fill_pair(int pair) {
    const int y = band_.first_row - last_.height / 2 + 2 * pair, samples = width_ * channels_;
    std::int32_t* const pairs = pairs_[pair];
    if (!plan_.separable()) return pair_row(y, pairs);

    const int period = border_period(band_.in.height, plan_.border);
    const auto is_known = [&](int row) { return repeats(row, 2 * period, band_.in.height, plan_.border); };
    if (period <= pair && period < pairs_in_use_ && is_known(y) && is_known(y + 1)) {
      std::copy_n(pairs_[pair - period], round_up(samples, kBlock), pairs);
      return;
    }
    for (int row = 0; row < 2; ++row) pair_row(y + row, neighbours_[row]);
    const auto offset = static_cast<std::int32_t>(plan_.passes[0].offset);
    const int shift = plan_.passes[0].shift;
    const int below = static_cast<int>(neighbours_.pitch());
    for (int place = 0; place < samples; place += kBlock) {
      Words upper[kVectors];
      sum_terms<kVectors>(across_, place, offset, [&](int, int i, Words sum) BMPLAB_INLINE_LAMBDA {
        upper[i] = hn::ShiftRightSame(sum, shift);
      });
      sum_terms<kVectors>(across_, place + below, offset, [&](int, int i, Words sum) BMPLAB_INLINE_LAMBDA {
        hn::Store(hn::Or(upper[i], hn::ShiftLeft<16>(hn::ShiftRightSame(sum, shift))), kWords,
                  pairs + place + i * kLanes);
      });
    }
  }

  void write_two_rows(int y) {
    for (std::size_t digit = 0; digit < down_.size(); ++digit) {
      const std::int32_t* row = nullptr;
      int pair = -1;
      auto term = down_[digit].begin();
      for (const PairTap& tap : digits_.taps[digit]) {
        if (tap.pair != pair) pair = tap.pair, row = pairs_[y / 2 + pair];
        (term++)->samples = row + tap.column * channels_;
      }
    }

    // What would fall outside the picture, in a row's last block or below an odd band, goes to scratch instead.
    const int samples = width_ * channels_, whole = samples / kBlock * kBlock, rows = std::min(2, band_.out.height - y);
    const std::array<std::uint8_t*, 2> out{band_.out.pixel(left_, y),
                                           rows == 2 ? band_.out.pixel(left_, y + 1) : bytes_[0]};
    std::uint8_t ends[2][kBlock];
    const int next = band_.first_row - last_.height / 2 + 2 * pairs_in_use_ + y;
    ahead_ = {simd::near(band_.in, left_, next), simd::near(band_.in, left_, next + 1),
              simd::near(band_.out, left_, y + 2), simd::near(band_.out, left_, y + 3)};
    const auto sum = down_.size() == 1 && !plan_.wide() ? &StripFilter::sum_in_32_bits : &StripFilter::sum_in_64_bits;
    (this->*sum)(0, whole, out);
    (this->*sum)(whole, samples, {ends[0], ends[1]});
    for (int row = 0; row < rows; ++row) {
      std::memcpy(out[row] + whole, ends[row], samples - whole);
      if (channels_ == 4) copy_alpha(band_.in.pixel(left_, band_.first_row + y + row), out[row]);
    }
  }

  void sum_in_32_bits(int first, int end, std::array<std::uint8_t*, 2> out) const {
    const auto offset = static_cast<std::int32_t>(last_.offset);
    const int shift = last_.shift;
    const auto ahead = ahead_;
    for (int place = first; place < end; place += kBlock) {
      unrolled<kVectors>([&](int i) BMPLAB_INLINE_LAMBDA { hwy::Prefetch(ahead[i % 4] + place + i / 4 * 4 * kLanes); });
      Words levels[4];
      sum_terms<kVectors>(down_[0], place, offset, [&](int row, int i, Words sum) BMPLAB_INLINE_LAMBDA {
        levels[i % 4] = hn::ShiftRightSame(sum, shift);
        if (i % 4 != 3) return;
        store_clamped(levels[0], levels[1], levels[2], levels[3], out[row] + (place - first) + (i - 3) * kLanes);
      });
    }
  }

  void sum_in_64_bits(int first, int end, std::array<std::uint8_t*, 2> out) const {
    for (int place = first; place < end; place += kBlock) {
      std::int64_t totals[2 * kBlock];
      std::fill_n(totals, 2 * kBlock, last_.offset);
      for (std::size_t digit = 0; digit < down_.size(); ++digit) {
        std::int32_t parts[2 * kBlock];
        sum_terms<kVectors>(down_[digit], place, 0, [&](int row, int i, Words sum) BMPLAB_INLINE_LAMBDA {
          hn::StoreU(sum, kWords, parts + row * kBlock + i * kLanes);
        });
        const int shift = static_cast<int>(digit) * digits_.bits;
        for (int i = 0; i < 2 * kBlock; ++i) totals[i] += std::int64_t{parts[i]} << shift;
      }
      std::uint8_t levels[2 * kBlock];
      for (int i = 0; i < 2 * kBlock; ++i) levels[i] = std::clamp<std::int64_t>(totals[i] >> last_.shift, 0, 255);
      for (int row = 0; row < 2; ++row) std::memcpy(out[row] + (place - first), levels + row * kBlock, kBlock);
    }
  }

  void copy_alpha(const std::uint8_t* in, std::uint8_t* out) const {
    const auto alpha = hn::BitCast(kBytes, hn::Set(kWords, ~0xFFFFFF));
    int i = 0;
    for (; i + 4 * kLanes <= 4 * width_; i += 4 * kLanes) {
      hn::StoreU(hn::IfVecThenElse(alpha, hn::LoadU(kBytes, in + i), hn::LoadU(kBytes, out + i)), kBytes, out + i);
    }
    for (i += 3; i < 4 * width_; i += 4) out[i] = in[i];
  }

  const Plan& plan_;
  const Band& band_;
  const Pass& last_;
  const Digits& digits_;
  int channels_, taps_across_, pairs_in_use_, strip_width_, row_length_;
  Ring<std::uint8_t> bytes_;       ///< Two rows of input, with their borders.
  Ring<std::int32_t> neighbours_;  ///< For the row pass: each sample paired with the next pixel's.
  Ring<std::int32_t> pairs_;
  std::vector<Term<std::int32_t, 1> > across_;
  std::vector<std::vector<Term<std::int32_t, 2> > > down_;  ///< For each digit.
  std::array<const std::uint8_t*, 4> ahead_{};  ///< The next rows in and out, to fetch while these are summed.
  int left_ = 0, width_ = 0;                    ///< The strip in hand.
};

void filter_band(const Plan& plan, const Band& band) {
  const Digits digits = to_digits(plan.passes.back());
  if (const std::optional<FftSize> size = best_fft_size(plan, digits, band.out)) {
    filter_by_fft(plan, *size, band);
  } else {
    StripFilter(plan, digits, band).run();
  }
}
#endif

}  // namespace bmplab::conv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bmplab::conv {

HWY_EXPORT(filter_band);

void Plan::simd(const Band& band) const { HWY_DYNAMIC_DISPATCH(filter_band)(*this, band); }

}  // namespace bmplab::conv
#endif
