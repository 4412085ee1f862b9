#include "lab/grader/judge/picture.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace bmplab::grader {
namespace {

using Colour = std::array<std::uint8_t, 3>;
constexpr Colour kRed = {0, 0, 255}, kMagenta = {255, 0, 255};

Colour colour_at(ConstView picture, int x, int y) {
  const std::uint8_t* const pixel = picture.pixel(x, y);
  if (picture.format == Format::gray8) return {pixel[0], pixel[0], pixel[0]};
  if (picture.format != Format::float32) return {pixel[0], pixel[1], pixel[2]};
  const float value = picture.floats(y)[x];
  if (std::isnan(value)) return kMagenta;
  const auto level = static_cast<std::uint8_t>(std::clamp(value, 0.F, 1.F) * 255);
  return {level, level, level};
}

}  // namespace

Image difference_picture(const Evidence& evidence, const Faults& faults) {
  constexpr int kGap = 8;
  const int plane = std::countr_zero(faults.planes);
  const ConstView expected = evidence.job.expected.view().plane(plane), actual = evidence.actual.plane(plane);
  const int zoom = std::clamp(400 / std::max(actual.width, actual.height), 1, 32), step = actual.width * zoom + kGap;
  Image sheet({3 * step - kGap, actual.height * zoom, Format::bgr8});
  const View view = sheet.view();
  std::fill_n(view.data, view.bytes(), 255);
  const auto paint = [&](int panel, Point at, Colour colour) {
    for (int i = 0; i < zoom * zoom; ++i) {
      std::ranges::copy(colour, view.pixel(panel * step + at.x * zoom + i % zoom, at.y * zoom + i / zoom));
    }
  };
  for (int y = 0; y < actual.height; ++y) {
    for (int x = 0; x < actual.width; ++x) {
      paint(0, {x, y}, colour_at(expected, x, y));
      paint(1, {x, y}, colour_at(actual, x, y));
      paint(2, {x, y}, {});
    }
  }
  for (const Point point : faults.pixels) paint(2, point, kRed);
  return sheet;
}

std::string difference_map(Shape shape, const Faults& faults) {
  constexpr int kColumns = 80, kRows = 20;
  const int across = (shape.width + kColumns - 1) / kColumns, down = (shape.height + kRows - 1) / kRows;
  const int line = (shape.width + across - 1) / across + 1, rows = (shape.height + down - 1) / down;
  std::string map;
  for (int row = 0; row < rows; ++row) map.append(line - 1, '.').append("\n");
  for (const Point point : faults.pixels) map[point.y / down * line + point.x / across] = '#';
  const bool scattered = 4 * std::ssize(faults.pixels) > 3 * shape.pixels();
  return scattered || !map.contains('.') ? "" : map;
}

}  // namespace bmplab::grader
