#include <boost/test/unit_test.hpp>

#include "lab/bmp/error.hpp"
#include "lab/kernels/conv/fourier.hpp"
#include "tests/conv/filters.hpp"
#include "tests/support/ladder.hpp"

using namespace bmplab;
using namespace bmplab::conv;
using namespace bmplab::test;
using Bytes = std::vector<std::uint8_t>;

namespace {

Bytes on_row(const Plan& plan, const Bytes& samples, Format format = Format::gray8) {
  return bytes_of(run_on_cpu(plan, CpuPath::reference, row_of(format, samples).view()).view());
}

/// Walks back inside a step at a time, which shares nothing with border_index.
int walk_inside(int i, int size, Border border) {
  while (i < 0 || i >= size) {
    if (border == Border::zero) return -1;
    if (border == Border::wrap) i += i < 0 ? size : -size;
    if (border == Border::replicate || size == 1) i = std::clamp(i, 0, size - 1);
    if (border == Border::mirror && size > 1) i = i < 0 ? -i : 2 * (size - 1) - i;
  }
  return i;
}

/// The largest distance from the reference to the float64 result.
double error_of(const Plan& plan, const Filter& filter, double bias, ConstView in) {
  const Image out = run_on_cpu(plan, CpuPath::reference, in);
  double worst = 0;
  for (int y = 0; y < in.height; ++y) {
    for (int i = 0; i < in.row_bytes(); ++i) {
      const int x = i / in.pixel_bytes(), channel = i % in.pixel_bytes();
      double sum = bias;
      for (int tap = 0; tap < filter.width * filter.height; ++tap) {
        const int from_x = walk_inside(x + tap % filter.width - filter.width / 2, in.width, plan.border);
        const int from_y = walk_inside(y + tap / filter.width - filter.height / 2, in.height, plan.border);
        if (from_x >= 0 && from_y >= 0) sum += filter.weights[tap] * in.pixel(from_x, from_y)[channel];
      }
      const double exact = channel == 3 ? in.row(y)[i] : std::clamp(sum, 0.0, 255.0);
      const double error = std::abs(out.view().row(y)[i] - exact);
      if (!(error <= worst)) worst = std::isnan(error) ? 255 : error;
    }
  }
  return worst;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(host)

BOOST_AUTO_TEST_CASE(borders_by_example) {
  const Filter two_left{5, 1, {1, 0, 0, 0, 0}};
  const Bytes row{1, 2, 3, 4};
  BOOST_TEST(on_row(Plan(two_left, Border::mirror), row) == (Bytes{3, 2, 1, 2}));
  BOOST_TEST(on_row(Plan(two_left, Border::replicate), row) == (Bytes{1, 1, 1, 2}));
  BOOST_TEST(on_row(Plan(two_left, Border::zero), row) == (Bytes{0, 0, 1, 2}));
  BOOST_TEST(on_row(Plan(two_left, Border::wrap), row) == (Bytes{3, 4, 1, 2}));
}

BOOST_AUTO_TEST_CASE(worked_examples) {
  BOOST_TEST(on_row(Plan(Filter{2, 1, {1, 0}}, Border::zero), {7, 8, 9}) == (Bytes{0, 7, 8}));
  BOOST_TEST(on_row(Plan(sharpen()), {0, 0, 200, 0, 0}) == (Bytes{0, 0, 255, 0, 0}));
  BOOST_TEST(on_row(Plan(sobel_x(), Border::replicate, 128), {10, 20, 30, 0}) == (Bytes{168, 208, 48, 8}));
  BOOST_TEST(on_row(Plan(gaussian(1)), {0, 0, 0, 0, 255, 0, 0, 0, 0}) == (Bytes{0, 1, 14, 62, 102, 62, 14, 1, 0}));
  BOOST_TEST(on_row(Plan(Filter{1, 1, {2}}), {1, 2, 200, 4}, Format::bgra8) == (Bytes{2, 4, 255, 4}));
}

BOOST_AUTO_TEST_CASE(built_in_filters) {
  BOOST_TEST(gaussian(0.8).row.size() == 5U);
  BOOST_TEST(gaussian(300).row.size() == 1801U);
  BOOST_TEST(motion(5, 0).weights == std::vector<double>(5, 0.2), boost::test_tools::per_element());
  BOOST_TEST((motion(127, 90).width == 1 && motion(127, 90).height == 127));
  const Filter rising = motion(9, 45);
  BOOST_TEST(rising.weights[2 * rising.width - 2] > 0);
  BOOST_TEST(rising.weights[rising.width + 1] == 0);
  BOOST_TEST((disk(63).width == 127 && unsharp(21).width == 127 && disk(0.3).width == 1));
  const Bytes flat(9, 255);
  for (const Filter& filter : {box(3), box(4), box(127), disk(2.5), disk(63), motion(30, 20), unsharp(3), sharpen()}) {
    BOOST_TEST(on_row(Plan(filter), flat) == flat);
    BOOST_TEST(on_row(Plan(filter), Bytes(9, 77)) == Bytes(9, 77));
  }
  for (const double sigma : {0.01, 0.3, 0.5, 1.0, 7.7, 50.0, 300.0})
    BOOST_TEST(on_row(Plan(gaussian(sigma)), flat) == flat);
}

BOOST_AUTO_TEST_CASE(reference_is_within_one_level_of_float64) {
  std::mt19937 random(3);
  for (int round = 0; round < 240; ++round) {
    const auto up_to = [&](int most) { return static_cast<int>(random() % most) + 1; };
    const int side = round % 20 == 0 ? 127 : 12, width = up_to(side), height = up_to(side);
    const double bias = round % 5 == 0 ? up_to(2000) / 7.0 - 100 : 0;
    const Filter filter = round % 3 == 0 ? outer_product(random_factors(width, height))
                                         : random_filter(width, height, std::pow(10.0, up_to(4) - 2), round);
    const Plan plan(filter, kBorders[random() % 4], bias);
    const Image in = noise({up_to(14), up_to(14), kByteFormats[random() % 3]}, round);
    BOOST_TEST(error_of(plan, filter, bias, in.view()) < 1, "round " << round);
  }
  for (const double sigma : {0.4, 1.0, 2.0, 9.0, 40.0}) {
    BOOST_TEST(error_of(Plan(gaussian(sigma)), outer_product(gaussian(sigma)), 0, noise({9, 7}).view()) < 0.7);
  }
}

BOOST_AUTO_TEST_CASE(the_worst_picture_for_the_rounded_weights_is_within_one_level) {
  for (const int side : {3, 15, 63}) {
    const Filter filter = random_filter(side, side, 0.01);
    const Plan plan(filter, Border::zero, 0.4);
    Image in({side, side});
    for (int i = 0; i < side * side; ++i) {
      in.view().data[i] = std::ldexp(plan.passes[0].weights[i], -plan.passes[0].shift) > filter.weights[i] ? 255 : 0;
    }
    BOOST_TEST(error_of(plan, filter, 0.4, in.view()) < 1);
  }
}

BOOST_AUTO_TEST_CASE(the_plan_picks_the_form) {
  BOOST_TEST(Plan(box(9)).separable());
  BOOST_TEST(Plan(outer_product(gaussian(2))).separable());
  BOOST_TEST(!Plan(disk(4)).separable());
  BOOST_TEST(digits_for(Plan(sharpen()).passes[0].largest) == 1);
  BOOST_TEST(digits_for(Plan(random_filter(7, 7)).passes[0].largest) == 2);
  BOOST_TEST(Plan(random_filter(63, 63, 10)).wide());
}

BOOST_AUTO_TEST_CASE(refusals) {
  BOOST_CHECK_THROW(Plan(Filter{1, 1, {NAN}}), UsageError);
  BOOST_CHECK_THROW(Plan(Filter{2, 1, {1e300, 0.1}}), UsageError);
  BOOST_CHECK_THROW(Plan(Filter{128, 1, std::vector<double>(128)}), UsageError);
  BOOST_CHECK_THROW(Plan(Filter{2, 2, {1}}), UsageError);
  BOOST_CHECK_THROW(gaussian(301), UsageError);
  BOOST_CHECK_THROW(normalized(laplacian()), UsageError);
}

BOOST_AUTO_TEST_CASE(simd_matches) {
  int turn = 0;
  for (const Filter& filter : {sharpen(), random_filter(3, 3), random_filter(8, 5), random_filter(15, 15), unsharp(2),
                               random_filter(9, 9, 3000), outer_product(random_factors(6, 11)), box(31)}) {
    for (const Format format : kByteFormats) {
      for (const Shape shape : awkward_shapes(format)) {
        ++turn;
        check_simd(Plan(filter, kBorders[turn % 7 % 4], turn % 3 * 10.5), noise(shape).view());
      }
    }
  }
  check_simd(Plan(gaussian(300)), noise({70, 9, Format::bgr8}).view());
  for (const Border border : kBorders) {
    for (const int height : {1, 2, 3, 8}) check_simd(Plan(random_factors(5, 41), border), noise({70, height}).view());
  }
}

BOOST_AUTO_TEST_CASE(the_gpu_fft_takes_whole_weights_only_where_that_is_exact) {
  const FourierDevice h100{132, 2, kLongestLine};
  const Shape picture{8192, 8192};
  const auto points = [&](const Plan& plan) {  // 0 for weights in halves.
    const std::optional<FourierChoice> choice = choose_fourier_tile(plan, picture, h100);
    return choice && choice->rounding ? choice->tile.threads() : 0;
  };
  for (const double gain : {0.01, 0.5, 1.0, 5.0}) BOOST_TEST(points(Plan(random_filter(127, 127, gain))) >= 512 * 1024);
  BOOST_TEST(points(Plan(unsharp(21))) >= 512 * 1024);
  BOOST_TEST(!choose_fourier_tile(Plan(gaussian(20)), picture, h100));  // It rounds between its passes.
  const FourierError at_the_limit(Plan(cancelling_filter(8e6)).passes[0]);
  BOOST_TEST(at_the_limit.rounding({kShortestLine, kShortestLine}).has_value());
  BOOST_TEST(!at_the_limit.rounding({2 * kShortestLine, kShortestLine}));
  BOOST_TEST(points(Plan(cancelling_filter(1e9 + 1))) == 0);

  // Weights that cancel make every flat area a tie, with the right bias.
  Filter odd = random_filter(127, 127, 5);
  for (int i = 0; i <= 127 * 127 / 2; ++i)
    odd.weights[i] -= odd.weights[127 * 127 - 1 - i], odd.weights[127 * 127 - 1 - i] = -odd.weights[i];
  BOOST_TEST(points(Plan(odd, Border::mirror, 128)) > 0);
  BOOST_TEST(points(Plan(odd, Border::mirror, 127.5)) == 0);
}

BOOST_AUTO_TEST_CASE(halves_of_any_weights_are_exact_on_the_largest_tile) {
  // These weights are as long, as a vector, as the largest two halves together.
  Pass pass = Plan(random_filter(127, 127)).passes[0];
  std::ranges::fill(pass.weights, static_cast<int>(std::hypot(high_half(INT_MIN), low_half(-1))) | 1);
  pass.shift = 0, pass.offset = 0, pass.sum_magnitude = 127.0 * 127 * pass.weights[0];
  const std::optional<Rounding> rounding = FourierError(pass).rounding({kLongestLine, kLongestLine});
  BOOST_TEST((rounding && rounding->doubt == 0));
}

BOOST_AUTO_TEST_SUITE_END()
