// The CPU path's strips, digits and Fourier transforms, which small pictures and ordinary filters do not reach.
#include <boost/test/unit_test.hpp>
#include <numeric>
#include <random>

#include "lab/kernels/conv/simd_fft.hpp"
#include "tests/support/ladder.hpp"

using namespace bmplab;
using namespace bmplab::conv;
using namespace bmplab::test;

namespace {

Filter uneven_filter(int width, int height, double gain) {
  std::mt19937 random(width * 1000 + height);
  Filter filter{width, height, std::vector<double>(width * height)};
  for (double& weight : filter.weights)
    weight = gain * (static_cast<int>(random() % 1500) - 500) / (250.0 * width * height);
  return filter;
}

/// A plan that takes the transform whether or not it pays.
class ByFft final : public LabPlan {
 public:
  ByFft(Plan plan, FftSize size) : plan_(std::move(plan)), size_(size) {}
  Shape output(Shape in) const override { return in; }
  Reach reach() const override { return plan_.reach(); }
  Cost cost(Shape) const override { return {}; }
  void reference(const Band& band) const override { plan_.reference(band); }
  void simd(const Band& band) const override { filter_by_fft(plan_, size_, band); }

 private:
  Plan plan_;
  FftSize size_;
};

}  // namespace

BOOST_AUTO_TEST_SUITE(host)

BOOST_AUTO_TEST_CASE(simd_transforms_only_large_dense_filters) {
  const auto transforms = [](const Plan& plan) {
    return best_fft_size(plan, to_digits(plan.passes.back()), {3840, 1080}).has_value();
  };
  for (const Filter& filter : {disk(15), disk(60), unsharp(12)}) BOOST_TEST(transforms(Plan(filter)));
  for (const Filter& filter : {disk(3), motion(31, 0), box(101)}) BOOST_TEST(!transforms(Plan(filter)));
  check_simd(Plan(disk(20)), noise({190, 80}).view());
}

BOOST_AUTO_TEST_CASE(simd_transforms_give_the_exact_bytes) {
  const std::pair<Filter, FftSize> cases[] = {{uneven_filter(3, 4, 1), {32, 16}},
                                              {uneven_filter(17, 6, -1), {64, 32}},
                                              {uneven_filter(2, 35, 3), {128, 64}},
                                              {uneven_filter(35, 3, 90.7), {64, 128}},
                                              {unsharp(1.3), {256, 256}}};
  int turn = 0;
  for (const auto& [filter, size] : cases) {
    for (const Format format : kByteFormats) {
      const Plan plan(filter, static_cast<Border>(turn % 4), turn % 2 * 200.25);
      BOOST_TEST_REQUIRE((!plan.separable() && !plan.wide()));
      check_simd(ByFft(plan, size), noise({1 + 53 * turn % 140, 1 + 29 * turn % 60, format}).view().flipped());
      ++turn;
    }
  }
}

BOOST_AUTO_TEST_CASE(simd_transforms_settle_exact_ties) {
  // One sum in 16 comes to exactly a half, at a scale too fine for floats to say which side that falls on.
  Filter filter{6, 5, std::vector<double>(30)};
  std::mt19937 random(1);
  for (double& weight : filter.weights) weight = static_cast<double>(random() % 2) / 16;
  Plan plan(filter, Border::wrap);
  Pass& pass = plan.passes[0];
  for (std::int32_t& weight : pass.weights) weight <<= 22 - pass.shift;
  pass.sum_magnitude = std::ldexp(pass.sum_magnitude, 22 - pass.shift), pass.shift = 22, pass.offset = 1 << 21;
  check_simd(ByFft(plan, {128, 64}), noise({190, 90}).view());
}

BOOST_AUTO_TEST_CASE(simd_clamps_sums_past_16_bits) {
  Image ramp({256, 3});
  for (int y = 0; y < 3; ++y) std::iota(ramp.view().row(y), ramp.view().row(y) + 256, 0);
  for (const int gain : {129, 256, 257, 32768, 65536, -129, -257, -65536}) {
    BOOST_TEST_INFO_SCOPE("gain " << gain);
    const Plan plan(Filter{1, 1, {1.0 * gain}});
    const Image out = run_on_cpu(plan, CpuPath::simd, ramp.view());
    for (int x = 0; x < 256; ++x) BOOST_TEST(int{out.view().row(1)[x]} == std::clamp(gain * x, 0, 255));
    check_simd(plan, ramp.view());
    check_simd(ByFft(plan, {32, 16}), ramp.view());
  }
}

BOOST_AUTO_TEST_CASE(simd_matches_at_every_gain) {
  const Image in = noise({150, 21, Format::bgr8});
  for (int step = 0; step < 36; ++step) {
    const Plan plan(uneven_filter(2 + step % 5, 2 + step % 3, std::exp2(step / 2.0)), Border::mirror, step % 2 * 128);
    check_simd(plan, in.view());
    if (!plan.wide()) check_simd(ByFft(plan, {32, 16}), in.view());
  }
}

BOOST_AUTO_TEST_CASE(simd_strips_join) {
  for (const Plan& plan : {Plan(gaussian(12), Border::wrap), Plan(sharpen(), Border::zero)}) {
    check_simd(plan, noise({plan.separable() ? 1700 : 9001, 5, Format::bgra8}).view());
  }
}

BOOST_AUTO_TEST_CASE(simd_takes_weights_of_any_size) {
  for (const double gain : {97.3, 3001.7, 100003.3}) {
    const Plan plan(uneven_filter(5, 4, gain), Border::mirror, -gain);
    BOOST_TEST(to_digits(plan.passes[0]).taps.size() > 1U);
    check_simd(plan, noise({150, 21, Format::bgr8}).view());
  }
}

BOOST_AUTO_TEST_SUITE_END()
