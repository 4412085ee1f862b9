#include <boost/test/unit_test.hpp>

#include "lab/bmp/compare.hpp"
#include "lab/kernels/conv/fourier.hpp"
#include "tests/conv/filters.hpp"
#include "tests/support/ladder.hpp"

using namespace bmplab;
using namespace bmplab::conv;
using namespace bmplab::test;

namespace {

/// `optimized` gives the small pictures here its small tiles.
const std::vector<std::string_view> kTiles{"optimized", "tensor"};

/// Direct, then separable.
std::vector<Plan> both_forms(int width, int height, Border border) {
  return {Plan(random_filter(width, height), border), Plan(random_factors(width, height), border, 3.5)};
}

/// How an H100's FFT rounds this job; none where it takes the weights in halves.
std::optional<Rounding> rounding_of(const Plan& plan, Shape shape) {
  const std::optional<FourierChoice> choice = choose_fourier_tile(plan, shape, {132, 2, kLongestLine});
  BOOST_TEST(choice.has_value());
  return choice ? choice->rounding : std::nullopt;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(device)

BOOST_AUTO_TEST_CASE(awkward_sizes) {
  int turn = 0;
  for (const Format format : kByteFormats) {
    for (const Shape shape : awkward_shapes(format)) {
      const Walk walk{.every_block = on_gpu() || (shape.width == 33 && format == Format::gray8),
                      .layouts = {static_cast<Layout>(turn / 3 % 4)},
                      .chunk_rows = {shape.height / 3 + 1}};
      const Border border = kBorders[++turn % 5 % 4];
      for (const Plan& plan : both_forms(4, 3, border)) {
        check_ladder("conv", plan, noise(shape).view(), walk);
        check_ladder("conv", plan, noise(shape).view(), {.layouts = walk.layouts, .only = {"tensor"}});
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(chunks_in_every_border) {
  for (const Border border : kBorders) {
    for (const Plan& plan : both_forms(3, 6, border)) {
      check_ladder("conv", plan, noise({9, 14}).view(), {.layouts = {}, .chunk_rows = {0, 1, 5, 9}});
    }
  }
}

BOOST_AUTO_TEST_CASE(halos_wider_than_the_block_and_the_picture) {
  int turn = 0;
  for (const auto& [width, height] : {std::pair{1, 1}, {11, 11}, {33, 2}, {2, 63}, {127, 1}, {32, 32}}) {
    for (const Plan& plan : both_forms(width, height, kBorders[++turn % 4])) {
      check_ladder("conv", plan, noise({19, 10}).view(), {.every_block = on_gpu(), .layouts = {Layout::tight}});
    }
  }
  check_ladder("conv", Plan(gaussian(on_gpu() ? 300 : 25)), noise({9, 5, Format::bgra8}).view(),
               {.layouts = {Layout::tight}});
}

BOOST_AUTO_TEST_CASE(the_flattest_and_the_tallest_block) {
  Backend& device = backend("conv");
  const Image in = noise({5, 2});
  for (const Plan& plan : both_forms(on_gpu() ? 31 : 2, 31, Border::mirror)) {
    for (const Block block : {Block{1024, 1}, Block{1, 1024}}) {
      Image out = noise(in.shape(), 2);
      device.run({&plan, &find_variant(device.variants(), "tiled", block), block}, {in.view(), out.view()});
      BOOST_TEST(bytes_of(out.view()) == bytes_of(run_on_cpu(plan, CpuPath::reference, in.view()).view()));
    }
  }
}

BOOST_AUTO_TEST_CASE(every_kernel) {
  const Filter whole_numbers{3, 1, {-900, 1, 900}};
  for (const Filter& filter :
       {sharpen(), unsharp(1), motion(20, 60), random_filter(5, 5, 9000), whole_numbers, box(5), random_filter(9, 7),
        random_filter(3, 17), random_filter(21, 5), Filter{1, 9, std::vector<double>(9)}}) {
    const Image in = noise({21, 9, Format::bgr8});
    check_ladder("conv", Plan(filter), in.view(), {.layouts = {Layout::offset}});
    check_ladder("conv", Plan(filter), in.view(), {.layouts = {Layout::offset}, .only = {"tensor"}});
  }
  for (const Format format : kByteFormats) {
    for (const Plan& plan : both_forms(5, 5, Border::mirror)) {
      check_ladder("conv", plan, noise({format == Format::gray8 ? 563 : 291, 70, format}).view(),
                   {.layouts = {Layout::aligned, Layout::offset}, .only = kTiles});
    }
    check_ladder("conv", Plan(random_filter(40, 9)), noise({130, 5, format}).view(),
                 {.layouts = {Layout::offset}, .only = {"fft"}});
    check_ladder("conv", Plan(random_filter(2, 2)), noise({70, 9, format}).view(),
                 {.layouts = {Layout::tight}, .only = kTiles});
    for (const int side : {18, 26, 50, 82, 114}) {
      check_ladder("conv", Plan(random_factors(side, side)), noise({40, 20, format}).view(),
                   {.layouts = {Layout::tight}, .only = kTiles});
    }
  }
  check_ladder("conv", Plan(random_filter(127, 2), Border::wrap), noise({512, 100, Format::bgr8}).view(),
               {.layouts = {Layout::tight}, .only = {"fft"}});
  Plan doubtful(random_filter(37, 6, 3000), Border::zero);
  const Image dot = row_of(Format::gray8, {201});
  Pass& pass = doubtful.passes.front();
  pass.offset = (std::int64_t{100} << pass.shift) - std::int64_t{201} * pass.weights[3 * 37 + 18] - 1;
  BOOST_TEST(rounding_of(doubtful, dot.shape()).value_or(Rounding{}).doubt > 0U);
  check_ladder("conv", doubtful, dot.view(), {.layouts = {Layout::tight}, .only = {"fft"}});
  check_ladder("conv", Plan(cancelling_filter(1e9 + 1)), noise({9, 2, Format::bgra8}).view(),
               {.layouts = {Layout::tight}, .only = {"fft"}});
}

BOOST_AUTO_TEST_CASE(optimized_at_random_filter_sizes) {
  std::mt19937 random(5);
  const auto up_to = [&](int most) { return static_cast<int>(random() % most) + 1; };
  for (int round = 0; round < (on_gpu() ? 2 * 127 : 10); ++round) {
    // On a GPU, every width and every height.
    const int side = on_gpu() ? round / 2 + 1 : up_to(127), other = up_to(on_gpu() ? 127 : 9);
    const Shape shape{up_to(on_gpu() ? 600 : 150), up_to(on_gpu() ? 80 : 12), kByteFormats[random() % 3]};
    const Walk walk{.every_block = round % 5 == 0, .layouts = {static_cast<Layout>(random() % 4)}, .only = kTiles};
    for (const Plan& plan :
         both_forms(round % 2 != 0 ? side : other, round % 2 != 0 ? other : side, kBorders[random() % 4])) {
      BOOST_TEST_CONTEXT("round " << round) { check_ladder("conv", plan, noise(shape, round).view(), walk); }
    }
  }
}

BOOST_AUTO_TEST_CASE(biases_at_the_finest_scale) {
  // The tensor cores take up to 384 levels at this scale. The weights bring the sums back between 0 and 255.
  const Image in = noise(on_gpu() ? Shape{300, 70, Format::bgr8} : Shape{9, 5});
  for (const int side : {23, on_gpu() ? 127 : 41}) {
    for (const double bias : {-385.0, -383.99, 127.3, 383.0, 385.0}) {
      Filter filter = random_filter(side, side, 0.01);
      for (double& weight : filter.weights) weight -= bias / 128 / (side * side);
      Plan plan(filter, Border::mirror, bias);
      plan.passes = {{FixedPoint(filter.weights, bias, 30), side, side}};
      check_ladder("conv", plan, in.view(), {.layouts = {Layout::tight}, .only = kTiles});
    }
  }
}

BOOST_AUTO_TEST_CASE(sums_past_16_bits_are_clamped) {
  const Image in = noise(on_gpu() ? Shape{300, 70, Format::bgra8} : Shape{40, 9});
  for (const int side : {1, 3, 9}) {
    for (const double gain : {256.0, -256.0, 65536.0}) {
      Filter filter{side, side, std::vector<double>(side * side)};
      filter.weights.back() = 1, filter.weights.front() = gain;
      check_ladder("conv", Plan(filter), in.view(), {.layouts = {Layout::tight}});
    }
  }
}

BOOST_AUTO_TEST_CASE(last_rows_in_flat_patches) {
  // Widths on either side of each count of flat patches, with weights of two digits and of more.
  int turn = 0;
  for (const int height : {1, 2, 5, 6, 9, 18, on_gpu() ? 126 : 13}) {
    for (const int width : {2, 18, 19, 50, 51, 127}) {
      if (++turn % 5 % 2 == 0 && !on_gpu()) continue;
      const Plan plan(random_filter(width, height, turn % 4 == 0 ? 9000 : 0.5), kBorders[turn / 4 % 4]);
      const Shape shape{on_gpu() ? 563 : 140, on_gpu() ? 130 : 3, kByteFormats[turn / 3 % 3]};
      check_ladder("conv", plan, noise(shape).view(), {.layouts = {Layout::offset}, .only = kTiles});
    }
  }
}

BOOST_AUTO_TEST_CASE(a_few_taps_on_bgra) {
  int turn = 0;
  for (const Filter& filter : {Filter{3, 1, {-1, 0, 2}}, random_filter(2, 2), random_filter(4, 1), random_filter(1, 4),
                               random_filter(1, 3, 40)}) {
    for (const Shape shape : {Shape{1, 1, Format::bgra8}, Shape{3, 2, Format::bgra8}, Shape{131, 21, Format::bgra8}}) {
      check_ladder("conv", Plan(filter, kBorders[++turn % 4], 7.25), noise(shape).view(), {.only = {"optimized"}});
    }
  }
}

BOOST_AUTO_TEST_CASE(separable_filters_of_up_to_25_taps) {
  int turn = 0;
  for (const auto& [width, height] : {std::pair{25, 25}, {24, 2}, {1, 25}, {18, 19}, {25, 1}, {9, 24}}) {
    const Shape shape{281 + turn, 67 + 13 * turn, kByteFormats[turn % 3]};
    check_ladder("conv", Plan(random_factors(width, height), kBorders[turn++ % 4], -2.5), noise(shape).view(),
                 {.every_block = true, .layouts = {Layout::offset}, .only = {"optimized"}});
  }
}

BOOST_AUTO_TEST_CASE(the_largest_filters) {
  const Image in = noise(on_gpu() ? Shape{300, 70, Format::bgra8} : Shape{3, 2});
  for (const double spread : {0.05, 20.0}) {
    Walk walk{.layouts = {Layout::tight}, .only = {"naive", "optimized", "tensor", "fft"}};
    if (on_gpu()) walk.only.insert(walk.only.end(), {"tiled", "registers"});
    check_ladder("conv", Plan(random_filter(127, 127, spread)), in.view(), walk);
  }
}

BOOST_AUTO_TEST_CASE(fft_at_random_sizes) {
  std::mt19937 random(6);
  const auto up_to = [&](int most) { return static_cast<int>(random() % most) + 1; };
  for (int round = 0; round < (on_gpu() ? 60 : 12); ++round) {
    BOOST_TEST_INFO_SCOPE("round " << round);
    Shape shape{up_to(on_gpu() ? 2500 : 700), up_to(on_gpu() ? 200 : 20), kByteFormats[round % 3]};
    Block size{up_to(127), up_to(on_gpu() ? 60 : 12)};
    if (round % 5 < 2) std::swap(shape.width, shape.height), std::swap(size.x, size.y);
    check_ladder("conv", Plan(random_filter(size.x, size.y), kBorders[round % 4], round - 5.5),
                 noise(shape, round).view(),
                 {.layouts = {static_cast<Layout>(random() % 4)},
                  .chunk_rows = std::vector<int>(round % 6 == 0, shape.height / 2 + 1),
                  .only = {"fft"}});
  }
}

BOOST_AUTO_TEST_CASE(fft_of_every_length) {
  // With the wrap border, a side that is one transform long needs no halo, so that length is the one chosen.
  for (int length = kShortestLine; length <= kLongestLine; length *= 2) {
    const Walk walk{.layouts = {Layout::tight}, .only = {"fft"}};
    check_ladder("conv", Plan(random_filter(127, 2), Border::wrap), noise({length, 100, Format::bgr8}).view(), walk);
    check_ladder("conv", Plan(random_filter(2, 127), Border::wrap), noise({300, length}).view(), walk);
  }
}

BOOST_AUTO_TEST_CASE(fft_rounds_ties_as_the_reference_does) {
  // On a chessboard of 0 and 255, these weights sum to just half a level at every pixel, from terms in the millions.
  Image board({150, 40});
  for (int i = 0; i < 150 * 40; ++i) board.view().data[i] = (i / 150 + i) % 2 * 255;
  const Filter filter{4, 2, {-9000, 0.5, 9000.5, 0, 1234, -77, -1234, 77}};
  const Plan plan(filter, Border::wrap);
  BOOST_TEST(bytes_of(run_on_cpu(plan, CpuPath::reference, board.view()).view()) ==
             std::vector<std::uint8_t>(150 * 40, 128));
  BOOST_TEST(rounding_of(plan, board.shape()).has_value());
  check_ladder("conv", plan, board.view(), {.layouts = {Layout::tight}, .only = {"fft"}});
  check_ladder("conv", Plan(cancelling_filter(8e6), Border::wrap, 77), board.view(),
               {.layouts = {Layout::tight}, .only = {"fft"}});
}

BOOST_AUTO_TEST_CASE(fft_settles_the_sums_in_doubt) {
  // The picture repeats, and the bias puts one place of its pattern on a tie, or one unit short of it.
  constexpr Block kPattern{7, 5};
  int turn = 0;
  for (const Format format : kByteFormats) {
    for (const Border border : kBorders) {
      const Block size = ++turn % 2 == 0 ? Block{37, on_gpu() ? 127 : 6} : Block{on_gpu() ? 127 : 5, 34};
      const Image pattern = noise({kPattern.x, kPattern.y, format}, turn);
      Image picture({on_gpu() ? 1300 : turn % 4 == 1 ? 530 : 60, on_gpu() ? 300 : 45, format});
      const View view = picture.view();
      for (int i = 0; i < view.width * view.height; ++i) {
        const int x = i % view.width, y = i / view.width;
        std::copy_n(pattern.view().pixel(x % kPattern.x, y % kPattern.y), view.pixel_bytes(), view.pixel(x, y));
      }
      Plan plan(random_filter(size.x, size.y, 3000), border);
      Pass& pass = plan.passes.front();
      const Block at = turn % 3 == 0 ? Block{0, view.height - 1} : Block{25, 20};
      std::int64_t sum = 0;
      for (int i = 0; i < size.threads(); ++i) {
        const int x = border_index(at.x + i % size.x - size.x / 2, view.width, border);
        const int y = border_index(at.y + i / size.x - size.y / 2, view.height, border);
        if (x >= 0 && y >= 0)
          sum += std::int64_t{pass.weights[i]} * view.pixel(x, y)[format == Format::gray8 ? 0 : turn % 3];
      }
      pass.offset = (std::int64_t{100} << pass.shift) - sum - (turn % 5 == 0 ? 0 : 1);
      BOOST_TEST(rounding_of(plan, view).value_or(Rounding{}).doubt > 0U);
      check_ladder("conv", plan, view, {.layouts = {static_cast<Layout>(turn % 4)}, .only = {"fft"}});
    }
  }
}

BOOST_AUTO_TEST_CASE(fft_takes_the_weights_in_halves_where_flat_areas_are_ties) {
  // The weights cancel, and the offset puts a flat area on a tie, or one unit short of it.
  int turn = 0;
  for (const Format format : kByteFormats) {
    for (const Border border : kBorders) {
      const Block size = ++turn % 2 == 0 ? Block{127, on_gpu() ? 127 : 3} : Block{on_gpu() ? 60 : 5, 34};
      Plan plan(random_filter(size.x, size.y, 3000), border);
      Pass& pass = plan.passes.front();
      std::mt19937 random(turn);
      for (int i = 0; i < size.threads() / 2; ++i) {
        pass.weights[i] = static_cast<int>(random() >> 2) - (1 << 29);
        pass.weights[size.threads() - 1 - i] = -pass.weights[i];
      }
      if (size.threads() % 2 == 1) pass.weights[size.threads() / 2] = 0;
      pass.shift = 30, pass.offset = (std::int64_t{100} << pass.shift) - turn / 2 % 2;
      Image picture = noise({on_gpu() ? 256 << turn % 4 : 150 * (1 + turn % 3), on_gpu() ? 300 : 50, format}, turn);
      std::fill_n(picture.view().data, picture.shape().bytes() * 3 / 4, 20 * turn);
      BOOST_TEST(!rounding_of(plan, picture.shape()));
      check_ladder(
          "conv", plan, picture.view(),
          {.layouts = {static_cast<Layout>(turn % 4)}, .chunk_rows = std::vector<int>(turn == 5, 30), .only = {"fft"}});
    }
  }
}

BOOST_AUTO_TEST_CASE(long_separable_filters) {
  int turn = 0;
  for (const Format format : kByteFormats) {
    for (const auto& [width, height] :
         {std::pair{147, 150}, {200, 3}, {2, 190}, {on_gpu() ? 1801 : 5, on_gpu() ? 1801 : 146}}) {
      const Border border = kBorders[++turn % 5 % 4];
      const Shape shape =
          on_gpu() ? Shape{301 + 97 * turn, 700 - 51 * turn, format} : Shape{30 + 11 * turn, 80 - 6 * turn, format};
      check_ladder("conv", Plan(random_factors(width, height), border), noise(shape).view(),
                   {.every_block = turn == 1,
                    .layouts = {static_cast<Layout>(turn % 4)},
                    .chunk_rows = std::vector<int>(height == 3, 40),
                    .only = kTiles});
    }
  }
}

BOOST_AUTO_TEST_CASE(two_filters_on_two_streams) {
  Backend& device = backend("conv");
  const Image in = noise(on_gpu() ? Shape{700, 300} : Shape{20, 10});
  const Plan plans[] = {Plan(random_filter(9, 9, 1, 1)), Plan(random_filter(9, 9, 1, 2))};
  const std::array streams{device.create_stream(), device.create_stream()};
  for (const Variant& variant : device.variants()) {
    const DevicePicture source(device, in.shape(), Layout::aligned, in.view());
    const DevicePicture results[] = {{device, in.shape(), Layout::aligned}, {device, in.shape(), Layout::aligned}};
    const Kernel kernels[] = {variant.prepare(plans[0], {in.shape()}), variant.prepare(plans[1], {in.shape()})};
    for (int turn = 0; turn < (on_gpu() ? 200 : 2); ++turn) {
      kernels[turn % 2].launch({source.view(), results[turn % 2].view()}, streams[turn % 2].get());
    }
    for (int i = 0; i < 2; ++i) {
      const Image expected = run_on_cpu(plans[i], CpuPath::reference, in.view());
      BOOST_TEST(compare(expected.view(), results[i].download().view()).count == 0, variant.name << ", stream " << i);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(photos)

BOOST_AUTO_TEST_CASE(photographs_match) {
  backend("conv");
  int turn = 0;
  for (const Image& photo : photographs()) {
    for (const Plan& plan : both_forms(11, 11, kBorders[++turn % 4])) {
      check_ladder("conv", plan, photo.view(), {.every_block = true, .chunk_rows = {7, 100, 300}});
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(large)

BOOST_AUTO_TEST_CASE(full_size) {
  backend("conv");
  const Walk walk{.layouts = {Layout::tight}, .chunk_rows = {3000}};
  check_ladder("conv", Plan(random_filter(5, 5)), noise({8192, 8192}).view(), walk);
  check_ladder("conv", Plan(gaussian(1)), noise({8192, 8192, Format::bgr8}).view(), walk);
  check_ladder("conv", Plan(random_filter(9, 8)), noise({7001, 5003, Format::bgra8}).view(),
               {.layouts = {Layout::tight}, .chunk_rows = {3000}, .only = {"fft"}});
}

BOOST_AUTO_TEST_SUITE_END()
