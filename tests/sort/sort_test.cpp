#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <cmath>

#include "lab/bmp/error.hpp"
#include "tests/sort/scenes.hpp"

using namespace bmplab;
using namespace bmplab::test;
using sort::Key;
using sort::Mode;
using sort::Plan;
using Bytes = std::vector<std::uint8_t>;

namespace {

/// The bubble sort is left out where spans are long.
const std::vector<std::string_view> kFastRungs{"block", "cub", "optimized"}, kTopRung{"optimized"};

Bytes sorted(const sort::Options& options, Format format, const Bytes& row, const Bytes& mask = {}) {
  const Image gate = mask.empty() ? Image() : row_of(Format::gray8, mask);
  return bytes_of(run_on_cpu(Plan(options), CpuPath::reference, row_of(format, row).view(), gate.view()).view());
}

Bytes sorted_grays(const sort::Options& options, const Bytes& row, const Bytes& mask = {}) {
  return sorted(options, Format::gray8, row, mask);
}

/// One line of `length` pixels a row, under both the default mode and `all`.
void check_long_rows(int length, int rows, Format format, Key key, const std::vector<std::string_view>& rungs) {
  const Image picture = streaks({length, rows, format}, 2 * length, length);
  for (const Mode mode : {Mode::white, Mode::all}) {
    BOOST_TEST_INFO_SCOPE("mode " << int(mode) << ", key " << int(key));
    check_ladder("sort", Plan({.mode = mode, .key = key, .reverse = length % 2 == 1}), picture.view(),
                 {.layouts = {mode == Mode::all ? Layout::tight : Layout::offset}, .only = rungs});
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(host)

BOOST_AUTO_TEST_CASE(worked_examples) {
  const Bytes row{90, 20, 50, 200, 130, 250, 127, 30, 10};
  BOOST_TEST(sorted_grays({}, row) == (Bytes{20, 50, 90, 200, 130, 250, 127, 10, 30}));
  BOOST_TEST(sorted_grays({.reverse = true}, row) == (Bytes{90, 50, 20, 200, 130, 250, 127, 30, 10}));
  BOOST_TEST(sorted_grays({.mode = Mode::black, .threshold = 0x7F7F7E}, row) ==
             (Bytes{90, 20, 50, 127, 130, 200, 250, 30, 10}));
  BOOST_TEST(sorted_grays({.mode = Mode::bright}, row) == (Bytes{90, 20, 50, 130, 200, 250, 127, 30, 10}));
  BOOST_TEST(sorted_grays({.mode = Mode::dark}, row) == (Bytes{20, 50, 90, 200, 130, 250, 127, 10, 30}));
  BOOST_TEST(sorted_grays({.mode = Mode::band}, row) == (Bytes{90, 20, 50, 130, 200, 250, 127, 30, 10}));
  BOOST_TEST(sorted_grays({.mode = Mode::all, .max_span = 4}, row) == (Bytes{20, 50, 90, 200, 30, 127, 130, 250, 10}));
  BOOST_TEST(sorted_grays({.mode = Mode::all}, row, {255, 128, 127, 255, 255, 255, 255, 0, 255}) ==
             (Bytes{20, 90, 50, 127, 130, 200, 250, 30, 10}));
}

BOOST_AUTO_TEST_CASE(ties_keep_their_order_in_both_directions) {
  const Bytes row{5, 5, 5, 9, 1, 1, 1, 8, 5, 5, 5, 7, 1, 1, 1, 6};
  BOOST_TEST(sorted({}, Format::bgra8, row) == (Bytes{1, 1, 1, 8, 1, 1, 1, 6, 5, 5, 5, 9, 5, 5, 5, 7}));
  BOOST_TEST(sorted({.reverse = true}, Format::bgra8, row) == (Bytes{5, 5, 5, 9, 5, 5, 5, 7, 1, 1, 1, 8, 1, 1, 1, 6}));
}

BOOST_AUTO_TEST_CASE(keys_of_known_colours) {
  int sixth = 0;
  for (const sort::Pixel colour : {0xFF0000, 0xFFFF00, 0x00FF00, 0x00FFFF, 0x0000FF, 0xFF00FF}) {
    BOOST_TEST(sort::key_of(Key::hue, colour) == 255U * sixth++);
    BOOST_TEST(sort::key_of(Key::saturation, colour) == 1023U);
  }
  for (const sort::Pixel gray : {0x000000, 0x808080, 0xFFFFFF}) {
    BOOST_TEST(sort::key_of(Key::hue, gray) + sort::key_of(Key::saturation, gray) == 0U);
  }
}

BOOST_AUTO_TEST_CASE(random_runs_have_the_mean_length_asked_for) {
  const Image picture = noise({20000, 10, Format::gray8});
  for (const double length : {1.0, 2.5, 50.0}) {
    const Plan plan({.mode = Mode::random, .length = length});
    const sort::Spans spans(plan.selection, plan.direction, {picture.view()});
    int runs = 200000;
    for (int line = 0; line < 10; ++line) spans.for_each(line, [&](int start, int end) { runs -= end - start - 1; });
    BOOST_TEST(std::abs(200000.0 / runs / length - 1) < 0.05);
  }
}

BOOST_AUTO_TEST_CASE(refuses_options_that_mean_nothing) {
  const std::vector<sort::Options> wrong{{.threshold = -1},
                                         {.mode = Mode::bright, .threshold = 256},
                                         {.mode = Mode::band, .lower = 0.9},
                                         {.mode = Mode::band, .upper = NAN},
                                         {.mode = Mode::random, .length = 0.5},
                                         {.max_span = -1},
                                         {.angle = INFINITY}};
  for (const sort::Options& options : wrong) BOOST_CHECK_THROW(Plan{options}, UsageError);
  BOOST_CHECK_THROW(Plan().output({1, 1, Format::float32}), UsageError);
  BOOST_CHECK_THROW(Plan().output({sort::kMaxLineLength + 1, 1}), UsageError);
}

BOOST_AUTO_TEST_CASE(simd_matches) {
  for (int index = 0; index < 144; ++index) {
    BOOST_TEST_INFO_SCOPE("case " << index);
    const Case test(index, 400);
    check_simd(Plan(test.options), test.picture.view(), test.mask.view());
  }
  for (const Key key : {Key::rgb, Key::hue}) {
    check_simd(Plan({.key = key}), streaks({70001, 2, Format::bgra8}, 200000).view());
    check_simd(Plan({.mode = Mode::all, .key = key}), noise({70001, 1, Format::bgr8}).view());
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(device)

// Small enough for compute-sanitizer.
BOOST_AUTO_TEST_CASE(every_kernel) {
  const Walk tight{.layouts = {Layout::tight}};
  for (const Format format : kByteFormats) {
    const Image picture = streaks({71, 67, format}, 100), mask = mask_for(picture.shape());
    check_ladder("sort", Plan({.key = Key::hue, .angle = 90}), picture.view(), tight);
    check_ladder("sort", Plan({.mode = Mode::edges, .threshold = 500, .max_span = 9, .angle = -30}), picture.view(),
                 {.layouts = {Layout::offset}, .mask = mask.view()});
    for (const int height : {130, 1537}) {
      check_ladder("sort", Plan({.angle = 90}), streaks({12, height, format}, 9).view(),
                   {.layouts = {Layout::tight}, .only = kTopRung});
    }
    check_ladder("sort", Plan({.mode = Mode::edges, .threshold = 500, .angle = 90}), noise({13, 1537, format}).view(),
                 {.layouts = {Layout::tight}, .only = kTopRung});
    check_long_rows(3301, 2, format, Key::rgb, kTopRung);
  }
  for (const int cap : {30, 100, 400}) {
    const Image mask = mask_for({2080, 2});
    check_ladder("sort", Plan({.mode = Mode::all, .max_span = cap}), noise({2080, 2, Format::bgr8}).view(),
                 {.layouts = {Layout::aligned}, .only = kTopRung, .mask = cap == 30 ? mask.view() : ConstView{}});
  }
  for (const int length : {25001, 33001}) {
    check_ladder("sort", Plan({.mode = Mode::all, .max_span = 20000}), noise({length, 1, Format::bgr8}).view(),
                 {.layouts = {Layout::tight}, .only = kTopRung});
  }
}

BOOST_AUTO_TEST_CASE(columns_in_strips_and_straightened) {
  int turn = 0;
  // Columns go in strips up to 1,536 pixels.
  for (const auto& [width, height] :
       {std::pair{8, 128}, {19, 129}, {16, 1536}, {9, 3073}, {on_gpu() ? 1100 : 17, 1537}}) {
    for (const Format format : kByteFormats) {
      const Image picture = streaks({width, height, format}, 40, ++turn), mask = mask_for(picture.shape());
      const sort::Options options{.mode = turn % 4 == 0   ? Mode::random
                                          : turn % 4 == 1 ? Mode::all
                                                          : Mode::white,
                                  .key = turn % 5 == 0 ? Key::hue : Key::rgb,
                                  .max_span = turn % 7 == 0 ? 50 : 0,
                                  .angle = turn % 2 == 0 ? 90.0 : 270.0};
      check_ladder("sort", Plan(options), picture.view(),
                   {.layouts = {Layout::bottom_up, Layout::offset},
                    .only = kTopRung,
                    .mask = turn % 4 == 2 ? mask.view() : ConstView{}});
    }
  }
}

BOOST_AUTO_TEST_CASE(transposes_of_ragged_tiles_at_every_alignment) {
  // A tile is 128x64.
  int turn = 0;
  for (const int width : {1, 3, 4, 7, 8, 128, 131, 132}) {
    for (const Format format : kByteFormats) {
      const Shape shape{width, 1536 + std::array{1, 5, 16, 47, 64}[turn++ % 5], format};
      Walk walk{.only = kTopRung};
      if (width > 8 && !on_gpu()) walk.layouts = {static_cast<Layout>(turn % 4)};
      check_ladder("sort", Plan({.max_span = 9, .angle = 90}), noise(shape, turn).view(), walk);
    }
  }
}

BOOST_AUTO_TEST_CASE(edges_at_every_alignment) {
  for (const Format format : kByteFormats) {
    for (const Shape shape : {Shape{1, 1, format}, Shape{120, 40, format}, Shape{243, 43, format}}) {
      const Image mask = mask_for(shape);
      check_ladder("sort", Plan({.mode = Mode::edges, .threshold = 300}), noise(shape).view(),
                   {.only = kTopRung, .mask = shape.width > 120 ? mask.view() : ConstView{}});
    }
  }
}

BOOST_AUTO_TEST_CASE(edges_on_straightened_columns) {
  for (const Shape shape : {Shape{131, 1539}, Shape{120, 1600, Format::bgr8}, Shape{7, 1537, Format::bgr8},
                            Shape{1, 1544}, Shape{12, 1564, Format::bgra8}, Shape{3, 33001, Format::bgra8}}) {
    const Image picture = noise(shape), mask = mask_for(shape);
    for (const bool masked : {false, true}) {
      check_ladder("sort", Plan({.mode = Mode::edges, .threshold = 400, .angle = 90}), picture.view(),
                   {.layouts = {masked ? Layout::offset : Layout::aligned},
                    .only = kTopRung,
                    .mask = masked ? mask.view() : ConstView{}});
    }
  }
}

BOOST_AUTO_TEST_CASE(lines_in_pieces) {
  for (int index = 0; index < (on_gpu() ? 72 : 16); ++index) {
    BOOST_TEST_INFO_SCOPE("case " << index);
    sort::Options options = Case(index, 1).options;
    options.length *= 400, options.threshold.reset();
    // 9,216 is the length of a piece, so that spans also end just at the seams.
    options.max_span = std::array{0, 0, 37, 9216, 20000}[index % 5];
    Shape shape{index % 7 == 0 ? 100003 : 32769 + 50 * index, 2, kByteFormats[index % 3]};
    if (Plan(options).direction.steep) {
      std::swap(shape.width, shape.height);
      options.angle = 90;
    } else {
      options.angle = index % 2 * 0.002;
    }
    Image mask = mask_for(shape, index);
    std::fill_n(mask.view().data + shape.pixels() / 5, shape.pixels() * 3 / 5, 255);
    check_ladder("sort", Plan(options), streaks(shape, 1 << 22, index).view(),
                 {.layouts = {static_cast<Layout>(index % 4)},
                  .only = kTopRung,
                  .mask = index % 4 == 3 ? mask.view() : ConstView{}});
  }
  for (const Format format : kByteFormats)
    check_long_rows(36864, 2, format, format == Format::bgr8 ? Key::luma : Key::rgb, kTopRung);
}

BOOST_AUTO_TEST_CASE(awkward_sizes) {
  for (const Format format : kByteFormats) {
    for (const Shape shape : awkward_shapes(format)) {
      if (shape.width > 1025 && format != Format::bgr8) continue;
      check_ladder(
          "sort", Plan(), streaks(shape, shape.width > 259 ? 24 : shape.width).view(),
          {.every_block = format == Format::bgr8 && shape.pixels() < 10000, .chunk_rows = {shape.height / 3 + 1}});
    }
  }
}

BOOST_AUTO_TEST_CASE(every_option) {
  for (int index = 0; index < (on_gpu() ? 108 : 72); ++index) {
    BOOST_TEST_INFO_SCOPE("case " << index);
    const Case test(index, index >= 72 ? 2500 : 130);
    Walk walk{.layouts = {static_cast<Layout>(index / 2 % 4)}, .mask = test.mask.view()};
    if (index < 72) walk.chunk_rows = {3};
    if (index >= 72) walk.only = kFastRungs;
    check_ladder("sort", Plan(test.options), test.picture.view(), walk);
  }
}

BOOST_AUTO_TEST_CASE(masks_of_short_spans_beside_long_ones) {
  // The longest span in a warp sets its number of turns, and a long one at a warp's end is merged after them.
  constexpr int kLongest[] = {15, 17, 21, 33, 49, 65, 81, 97, 113, 129, 192, 600};
  std::mt19937 random(4);
  int turn = 0;
  for (const int width : {31, 32, 1025, 1056, 2047, 5003, 33001}) {
    const Shape shape{width, width > 30000 ? 2 : on_gpu() ? 200 : 12, kByteFormats[++turn % 3]};
    Image mask({shape.width, shape.height});
    for (int y = 0; y < shape.height; ++y) {
      for (int x = 0, left = 0; x < width; ++x, --left) {
        mask.view().row(y)[x] = left == 0 ? 127 - random() % 2 * 127 : 128 + random() % 128;
        if (left == 0) left = 1 + static_cast<int>(random() % (random() % 150 == 0 ? 1500 : kLongest[y % 12]));
      }
    }
    check_ladder("sort", Plan({.mode = Mode::all, .key = turn % 2 == 0 ? Key::value : Key::rgb, .reverse = turn > 4}),
                 noise(shape, turn).view(),
                 {.layouts = {Layout::aligned, Layout::offset}, .only = kTopRung, .mask = mask.view()});
  }
}

BOOST_AUTO_TEST_CASE(one_span_in_reverse_order_at_each_reach_from_a_seam) {
  // Reversed, a span needs every one of its turns. Position 512 lies between two lanes, and 1,024 between two warps.
  constexpr int kReaches[] = {1, 16, 17, 32, 33, 65, 97, 129, 256, 257, 512, 513, 1024}, kCount = std::size(kReaches);
  Image picture({2050, kCount * kCount, Format::bgr8}), mask({2050, kCount * kCount});
  for (const int seam : {512, 1024}) {
    for (int y = 0; y < mask.view().height; ++y) {
      for (int x = 0; x < mask.view().width; ++x) {
        sort::store_pixel(picture.view(), {x, y}, sort::kColourBits - 8001 * x);
        mask.view().row(y)[x] = seam - kReaches[y / kCount] <= x && x < seam + kReaches[y % kCount] ? 255 : 0;
      }
    }
    check_ladder("sort", Plan({.mode = Mode::all}), picture.view(),
                 {.layouts = {Layout::aligned}, .only = kTopRung, .mask = mask.view()});
  }
}

BOOST_AUTO_TEST_CASE(spans_have_no_cap) {
  check_long_rows(1025, 3, Format::bgr8, Key::rgb, kFastRungs);
  for (const int length : {1024, 2048, 2050, 5555, 9000}) {
    const int rows = on_gpu() ? 60 : 4;
    check_long_rows(length, rows, Format::bgr8, length == 2050 ? Key::luma : Key::rgb, kTopRung);
    check_long_rows(length, rows, Format::bgra8, length == 2048 ? Key::hue : Key::rgb, kTopRung);
  }
  const Image picture = streaks({4500, 4, Format::bgr8}, 9000);
  for (const int cap : {1, 18, 31, 32, 33, 64, 66, 97, 127, 130, 1000, 1024, 3000}) {
    check_ladder("sort", Plan({.max_span = cap}), picture.view(), {.layouts = {Layout::aligned}, .only = kTopRung});
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(photos)

BOOST_AUTO_TEST_CASE(photographs_match) {
  backend("sort");
  int index = 0;
  for (const Image& photo : photographs()) {
    const Mode mode = index % 2 == 0 ? Mode::white : Mode::black;
    check_ladder("sort", Plan({.mode = mode}), photo.view(),
                 {.every_block = true, .layouts = {Layout::bottom_up}, .chunk_rows = {300}});
    for (int i = 0; i < 4; ++i, ++index) {
      BOOST_TEST_INFO_SCOPE("options " << index);
      check_ladder("sort", Plan(Case(index, 1).options), photo.view(),
                   {.layouts = {Layout::tight}, .chunk_rows = {37}, .only = kFastRungs});
    }
    ++index;
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(large)

BOOST_AUTO_TEST_CASE(full_size) {
  backend("sort");
  check_ladder("sort", Plan(), streaks({8192, 8192, Format::bgr8}, 16384).view(),
               {.layouts = {Layout::tight}, .only = kFastRungs});
  check_ladder("sort", Plan({.mode = Mode::all, .key = Key::hue, .angle = 70}),
               noise({3001, 2001, Format::bgra8}).view(), {.layouts = {Layout::tight}, .only = kFastRungs});
}

BOOST_AUTO_TEST_CASE(longest_lines) {
  backend("sort");
  for (const int length : {16384, 16385, 30000, 32768, 32769}) {
    check_long_rows(length, 12, Format::bgra8, Key::rgb, kFastRungs);
    check_long_rows(length, 12, Format::bgr8, Key::hue, kTopRung);
  }
  check_long_rows(1000000, 2, Format::bgra8, Key::rgb, kFastRungs);
  check_ladder("sort", Plan({.mode = Mode::random, .length = 90000, .max_span = 70000, .angle = 90}),
               noise({2, 1000000, Format::bgr8}).view(), {.layouts = {Layout::tight}, .only = kTopRung});
}

BOOST_AUTO_TEST_SUITE_END()
