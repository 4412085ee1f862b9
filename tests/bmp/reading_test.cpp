#include <boost/test/unit_test.hpp>
#include <map>
#include <sstream>

#include "lab/bmp/bmp_image.hpp"
#include "lab/bmp/describe.hpp"
#include "lab/bmp/error.hpp"
#include "tests/bmp/samples.hpp"
#include "tests/support/pictures.hpp"

namespace bmplab::test {
namespace {

std::vector<std::uint32_t> pixels_of(const BmpImage& image) {
  std::vector<std::uint32_t> pixels;
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) {
      const Pixel pixel = image.pixel(x, y);
      pixels.push_back(pixel.packed() | (image.shape().format == Format::bgra8 ? std::uint32_t{pixel.alpha} << 24 : 0));
    }
  }
  return pixels;
}

std::string refusal(const Blob& file, Limits limits = {}) {
  try {
    BmpImage::from_bytes(file, limits);
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

void expect_phrase(const std::string& text, const std::string& phrase) {
  BOOST_CHECK_MESSAGE(text.contains(phrase), "no '" << phrase << "' in: " << text);
}

/// Each shorter file gives the whole picture, or says that it is cut short.
void check_truncations(const Blob& file) {
  const std::vector<std::uint32_t> whole = pixels_of(BmpImage::from_bytes(file));
  for (std::size_t length = 4; length < file.size(); ++length) {
    BOOST_TEST_INFO_SCOPE("cut to " << length);
    const Blob cut(file.begin(), file.begin() + length);
    if (const std::string message = refusal(cut); message != "accepted") {
      expect_phrase(message, "cut short");
    } else {
      BOOST_CHECK(pixels_of(BmpImage::from_bytes(cut)) == whole);
    }
  }
}

BOOST_AUTO_TEST_SUITE(reading)

BOOST_AUTO_TEST_CASE(every_form_gives_its_pixels) {
  for (const Sample& sample : bmp_samples()) {
    BOOST_TEST_INFO_SCOPE(sample.name);
    const BmpImage image = BmpImage::from_bytes(sample.parts.bytes());
    BOOST_CHECK(image.shape() == (Shape{sample.parts.width, std::abs(sample.parts.height), sample.format}));
    BOOST_TEST(pixels_of(image) == sample.pixels, boost::test_tools::per_element());
    BOOST_TEST(image.metadata.x_pixels_per_metre ==
               (sample.parts.resolution > 0 && sample.parts.header >= 40 ? 2835 : 3780));
  }
}

BOOST_AUTO_TEST_CASE(embedded_png_and_jpeg) {
  const BmpImage source(noise({9, 5, Format::bgr8}));
  for (const auto& [format, compression, bits] :
       {std::tuple{FileFormat::png, 5, 0}, {FileFormat::jpeg, 4, 0}, {FileFormat::jpeg, 4, 24}}) {
    const Blob stream = source.to_bytes(format);
    const Blob file =
        BmpParts{.width = 9, .height = 5, .bits = bits, .compression = compression, .pixels = stream}.bytes();
    BOOST_CHECK(pixels_of(BmpImage::from_bytes(file)) == pixels_of(BmpImage::from_bytes(stream)));
  }
}

BOOST_AUTO_TEST_CASE(every_truncation_is_read_whole_or_refused) {
  for (const Sample& sample : bmp_samples()) {
    BOOST_TEST_CONTEXT(sample.name) { check_truncations(sample.parts.bytes()); }
  }
  for (const Format format : kByteFormats) {
    for (const FileFormat kind : {FileFormat::bmp, FileFormat::png, FileFormat::jpeg}) {
      BOOST_TEST_INFO_SCOPE("file format " << static_cast<int>(kind));
      check_truncations(BmpImage(noise({11, 9, format})).to_bytes(kind));
    }
  }
}

BOOST_AUTO_TEST_CASE(impossible_headers_are_refused_by_name) {
  const Blob some(64);
  const std::pair<BmpParts, const char*> cases[] = {
      {{.width = 0, .pixels = some}, "holds no pixels"},
      {{.width = -2, .pixels = some}, "holds no pixels"},
      {{.height = INT32_MIN, .pixels = some}, "limit of 1000000 a side"},
      {{.width = INT32_MAX, .height = INT32_MAX, .bits = 64, .pixels = some}, "limit of 1000000 a side"},
      {{.width = 65536, .height = 65536, .pixels = some}, "--max-pixels"},
      {{.width = 32768, .height = 32768, .bits = 32, .pixels = some}, "64 bytes cannot hold 32768x32768"},
      {{.width = 30000, .height = 30000, .bits = 8, .compression = 1, .palette = {1}, .pixels = {0, 1}}, "cannot hold"},
      {{.pixels = some, .offset = ~0U}, "0 bytes cannot hold"},
      {{.bits = 7, .pixels = some}, "7 bits"},
      {{.compression = 1, .pixels = some}, "24 bits"},
      {{.compression = 11, .pixels = some}, "unknown BMP compression 11"},
      {{.bits = 1, .compression = 3, .header = 64, .pixels = some}, "Huffman"},
      {{.bits = 0, .compression = 5, .pixels = some}, "none follows"},
      {{.header = 41, .pixels = some}, "header of 41 bytes"},
      {{.bits = 32, .compression = 3, .masks = {0x505, 0x10, 0x20}, .pixels = some}, "mask has a gap"}};
  for (const auto& [parts, phrase] : cases) expect_phrase(refusal(parts.bytes()), phrase);
  expect_phrase(refusal(BmpParts{.pixels = some}.bytes(), {3}), "limit of 3 pixels");
  BOOST_TEST(refusal(BmpParts{.pixels = some}.bytes(), {4}) == "accepted");
  expect_phrase(refusal({}), "empty");
  expect_phrase(refusal({'B'}), "not a BMP, PNG or JPEG");
  expect_phrase(refusal({'G', 'I', 'F', '8', '9', 'a'}), "a GIF");
}

BOOST_AUTO_TEST_CASE(info_says_what_is_odd) {
  const std::map<std::string, std::string> oddities{{"header of 124", "Nothing is odd"},
                                                    {"header of 12", "    20  height        2"},
                                                    {"top-down", "the top row comes first"},
                                                    {"wrong sizes", "the image size field is 3, but the rows take 16"},
                                                    {"zero sizes", "the file size field is 0, but the file has 70"},
                                                    {"reserved fields", "the reserved field is not 0"},
                                                    {"trailing bytes", "9 unused bytes follow"},
                                                    {"gap", "7 unused bytes lie before"},
                                                    {"offset 54 with masks", "the pixels start at 66"},
                                                    {"last padding missing", "padding is missing"},
                                                    {"palette shorter than its count", "room for only 2"},
                                                    {"oversized palette", "more entries than 8 bits"},
                                                    {"palette on true colour", "not used"},
                                                    {"declared alpha 0", "read as opaque"},
                                                    {"V4 with stray masks", "colour masks are ignored"},
                                                    {"5-6-5", "green mask    0x000007e0  6 bits"}};
  std::size_t seen = 0;
  for (const Sample& sample : bmp_samples()) {
    std::ostringstream text;
    describe_bytes(sample.parts.bytes(), {}, text);
    if (oddities.contains(sample.name)) expect_phrase(text.str(), oddities.at(sample.name)), ++seen;
  }
  BOOST_TEST(seen == oddities.size());
}

BOOST_AUTO_TEST_CASE(pixel_access) {
  BmpImage image(row_of(Format::bgr8, {1, 2, 3, 4, 5, 6}));
  image.set_pixel(1, 0, {.red = 9, .green = 8, .blue = 7});
  BOOST_TEST(image.pixel(0, 0).packed() == 3U * 65536 + 2 * 256 + 1);
  BOOST_CHECK(bytes_of(image.view()) == (Blob{1, 2, 3, 7, 8, 9}));
  BOOST_CHECK_THROW(image.pixel(2, 0), UsageError);
  BOOST_CHECK_THROW(image.set_pixel(0, -1, {}), UsageError);
  BOOST_CHECK_THROW(BmpImage(row_of(Format::gray8, {1})).set_pixel(0, 0, {1, 2, 3}), UsageError);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace bmplab::test
