// A pixel as one word, and the keys that put pixels in order.
#pragma once

#include "lab/bmp/view.hpp"
#include "lab/kernels/luma.hpp"

namespace bmplab::sort {

/// Alpha, red, green and blue, from the top byte down. A format without alpha has 0 there.
using Pixel = std::uint32_t;

constexpr Pixel kColourBits = 0xFFFFFF;

constexpr Pixel load_pixel(Format format, const std::uint8_t* bytes) {
  if (format == Format::gray8) return bytes[0] * 0x010101U;
  return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (format == Format::bgra8 ? Pixel{bytes[3]} << 24 : 0);
}

constexpr void store_pixel(Format format, std::uint8_t* bytes, Pixel pixel) {
  bytes[0] = pixel;
  if (format != Format::gray8) bytes[1] = pixel >> 8, bytes[2] = pixel >> 16;
  if (format == Format::bgra8) bytes[3] = pixel >> 24;
}

enum class Key : int { rgb, luma, lightness, value, hue, saturation, red, green, blue };

/// The names of the keys, in order.
constexpr const char* kKeyNames = "rgb|luma|lightness|value|hue|saturation|red|green|blue";

constexpr int kHueSteps = 255;          ///< In each sixth of the colour circle.
constexpr int kSaturationSteps = 1023;  ///< From gray to pure colour.

constexpr int key_bits(Key key) {
  return key == Key::rgb ? 24 : key == Key::hue ? 11 : key == Key::saturation ? 10 : key == Key::lightness ? 9 : 8;
}

/// `a / b` rounded down, for `b` up to 255 and a result under 2,048. Floats are quicker than integers at this, and
/// the added half keeps the true quotient further from a whole number than they can err.
constexpr std::uint32_t small_quotient(int a, int b) {
#ifdef __CUDA_ARCH__
  return static_cast<int>(__fdividef(a + 0.5F, b));
#else
  return static_cast<int>((static_cast<float>(a) + 0.5F) / static_cast<float>(b));
#endif
}

/// Hue, lightness and saturation are those of HSL, rounded down. Grays have hue 0 and saturation 0.
constexpr std::uint32_t key_of(Key key, Pixel pixel) {
  const auto larger = [](std::uint32_t a, std::uint32_t b) { return a > b ? a : b; };
  const auto smaller = [](std::uint32_t a, std::uint32_t b) { return a < b ? a : b; };
  const std::uint32_t r = pixel >> 16 & 255, g = pixel >> 8 & 255, b = pixel & 255;
  // Channels compare just as well at the top of a word, with others below them, and that takes no masks.
  const auto extreme = [=](auto pick) { return pick(pick(pixel << 8, pixel << 16), pixel << 24) >> 24; };
  const std::uint32_t most = key == Key::hue ? larger(larger(r, g), b) : extreme(larger),
                      least = key == Key::hue ? smaller(smaller(r, g), b) : extreme(smaller), chroma = most - least;
  switch (key) {
    case Key::luma: return Luma{}(r, g, b);
    case Key::lightness: return most + least;
    case Key::value: return most;
    case Key::hue: {
      const std::uint32_t from_red = g - b + (g < b ? 6 * chroma : 0);
      const std::uint32_t sixths = most == r ? from_red : most == g ? 2 * chroma + b - r : 4 * chroma + r - g;
      return small_quotient(kHueSteps * sixths, larger(chroma, 1));
    }
    case Key::saturation:
      return small_quotient(kSaturationSteps * chroma, larger(smaller(most + least, 510 - most - least), 1));
    case Key::red: return r;
    case Key::green: return g;
    case Key::blue: return b;
    default: return pixel & kColourBits;
  }
}

/// Calls `body` with the key as a constant, which leaves each copy of a loop its own arithmetic alone.
template <int kFrom = 0, class Body>
constexpr void for_key(Key key, Body body) {
  if (key == Key{kFrom}) return body(std::integral_constant<Key, Key{kFrom}>{});
  if constexpr (Key{kFrom} != Key::blue) for_key<kFrom + 1>(key, body);
}

/// Every sort is ascending in `order(pixel)`. A descending one complements the key, so it is just as stable.
struct Order {
  Key key = Key::rgb;
  bool descending = false;

  constexpr std::uint32_t complement() const { return descending ? (1U << key_bits(key)) - 1 : 0; }
  constexpr std::uint32_t operator()(Pixel pixel) const { return key_of(key, pixel) ^ complement(); }

  /// The same order, by the quickest key for this format. In gray, most keys rise with the pixel itself.
  constexpr Order simplest_for(Format format) const {
    const bool as_pixels = format == Format::gray8 && key != Key::hue && key != Key::saturation;
    return {as_pixels ? Key::rgb : key, descending};
  }
};

}  // namespace bmplab::sort
