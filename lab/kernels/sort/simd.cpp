// Vectors find a line's spans, as bits, and its keys. Short spans are then sorted by rank, which has no branch to
// mispredict, and long ones by counting. Lines that are not rows are gathered several at a time.
#include <bit>
#include <cstring>

#include "lab/bmp/image.hpp"
#include "lab/kernels/sort/plan.hpp"
#include "lab/kernels/sort/radix_sort.hpp"
#include "lab/kernels/sort/simd_steps.hpp"
#include "lab/runtime/launch_math.hpp"

namespace bmplab::sort {
namespace {

using Words = std::vector<std::uint32_t>;

/// One thread's room for sorting lines.
class LineSorter {
 public:
  LineSorter(const SimdSteps& steps, const Spans& spans, Order order)
      : steps_(steps),
        spans_(spans),
        order_(order),
        length_(spans.lines.length),
        longest_ranked_(steps.lanes * (order.key == Key::rgb || order.key == Key::hue ? 7 : 4)),
        keys_(length_ + kSlack),
        heads_(length_ / 32 + 1) {}

  /// `mask` is null, or has a byte for each pixel.
  void sort(int line, const Pixel* pixels, const std::uint8_t* mask, Pixel* sorted) {
    find_heads(line, pixels, mask);
    steps_.make_keys(order_, pixels, keys_.data(), length_);
    std::memcpy(sorted, pixels, length_ * sizeof(Pixel));
    // A run of two or more begins where a head is followed by none, and ends at the next head.
    const int cap = spans_.selection.max_span == 0 ? length_ : spans_.selection.max_span;
    std::uint32_t before = 1;
    int start = 0;
    for (int word = 0; word < std::ssize(heads_); ++word) {
      const std::uint32_t heads = heads_[word];
      for (std::uint32_t changes = heads ^ (heads << 1 | before); changes != 0; changes &= changes - 1) {
        const int bit = std::countr_zero(changes), position = 32 * word + bit;
        if ((heads >> bit & 1) == 0) {
          start = position - 1;
          continue;
        }
        for (int count = 0; start < position; start += count) {
          count = std::min(cap, position - start);
          sort_span(keys_.data() + start, pixels + start, sorted + start, count);
        }
      }
      before = heads >> 31;
    }
  }

 private:
  /// Sets the bit of each position that starts a run or is not selected.
  void find_heads(int line, const Pixel* pixels, const std::uint8_t* mask) {
    std::ranges::fill(heads_, 0);
    steps_.make_keys({spans_.selection.range.measure}, pixels, keys_.data(), length_);
    steps_.mark_outside(spans_.selection.range, keys_.data(), heads_.data(), length_);
    if (mask != nullptr) {
      steps_.unpack(Format::gray8, mask, keys_.data(), length_);
      steps_.mark_outside({.low = kMaskLevel << 16}, keys_.data(), heads_.data(), length_);
    }
    std::uint32_t before = 0;
    for (int word = 0; word < std::ssize(heads_); ++word) {
      const std::uint32_t unselected = heads_[word];
      heads_[word] |= unselected << 1 | before | spans_.cuts_from(line, 32 * word);
      before = unselected >> 31;
    }
  }

  void sort_span(std::uint32_t* keys, const Pixel* pixels, Pixel* sorted, int count) const {
    if (count <= longest_ranked_) {
      steps_.rank_sort(keys, pixels, sorted, count);
    } else if (order_.key == Key::rgb) {
      radix_sort(pixels, keys, sorted, count, order_.descending);
    } else {
      counting_sort(keys, pixels, sorted, count, key_bits(order_.key));
    }
  }

  const SimdSteps& steps_;
  const Spans& spans_;
  Order order_;
  int length_, longest_ranked_;
  Words keys_, heads_;
};

/// Rows of the mask from `first_row` on, with the picture's edges taken out.
void mask_edges(const SimdSteps& steps, const Spans& spans, int first_row, View mask) {
  const int width = mask.width;
  Words pixels(width + kSlack), grays[3];
  for (int y = -2; y < mask.height; ++y) {
    std::rotate(grays, grays + 1, grays + 3);
    Words& newest = grays[2];
    newest.resize(width + kSlack);
    const int source = border_index(first_row + y + 1, spans.in.height, Border::replicate);
    steps.unpack(spans.in.format, spans.in.row(source), pixels.data(), width);
    steps.make_keys({Key::luma}, pixels.data(), newest.data() + 1, width);
    newest[0] = newest[1], newest[width + 1] = newest[width];
    if (y < 0) continue;
    if (spans.mask.empty()) {
      std::memset(mask.row(y), 255, width);
    } else {
      std::memcpy(mask.row(y), spans.mask.row(first_row + y), width);
    }
    const std::uint32_t* const rows[] = {grays[0].data(), grays[1].data(), newest.data()};
    steps.mask_edges(rows, spans.selection.edge_limit, mask.row(y), width);
  }
}

/// `mask` and `out` start at `first_row`.
void sort_rows(const SimdSteps& steps, const Spans& spans, Order order, int first_row, ConstView mask, View out) {
  LineSorter sorter(steps, spans, order);
  Words pixels(out.width + kSlack), sorted(out.width + kSlack);
  for (int y = 0; y < out.height; ++y) {
    steps.unpack(out.format, spans.in.row(first_row + y), pixels.data(), out.width);
    sorter.sort(first_row + y, pixels.data(), mask.empty() ? nullptr : mask.row(y), sorted.data());
    steps.pack(out.format, sorted.data(), out.row(y), out.width);
  }
}

/// Calls `visit(index of the line in its group, position, bytes of the pixel)`, across the group's lines first, where
/// pixels share cache lines.
template <class Byte, class Visit>
void walk_group(const Lines& lines, int first, int count, BasicView<Byte> picture, Visit visit) {
  const std::ptrdiff_t along = lines.steep ? picture.stride : picture.pixel_bytes();
  const std::ptrdiff_t across = lines.steep ? picture.pixel_bytes() : picture.stride;
  const int length = lines.length, wrap = lines.count;
  for (int position = 0; position < length; ++position) {
    Byte* const bytes = picture.data + position * along;
    for (int i = 0, place = lines.across(first, position); i < count; ++i, place = place + 1 == wrap ? 0 : place + 1) {
      visit(i, position, bytes + place * across);
    }
  }
}

template <Format kFormat>
void sort_lines(const SimdSteps& steps, const Spans& spans, Order order, ConstView mask, View out) {
  const Lines& lines = spans.lines;
  const int group = std::clamp((1 << 18) / lines.length, 1, 32);
  const int pitch = round_up(lines.length + kSlack, 32) + 16;  // An odd number of cache lines.
#pragma omp parallel
  {
    LineSorter sorter(steps, spans, order);
    Words room((group + 1) * pitch);
    std::vector<std::uint8_t> masks(mask.empty() ? 0 : group * pitch);
    Pixel *const sorted = room.data(), *const pixels = sorted + pitch;  // Each line moves to the place before it.
#pragma omp for schedule(dynamic)
    for (int first = 0; first < lines.count; first += group) {
      const int count = std::min(group, lines.count - first);
      walk_group(lines, first, count, spans.in,
                 [=](int i, int position, auto* bytes) { pixels[i * pitch + position] = load_pixel(kFormat, bytes); });
      if (!mask.empty()) {
        walk_group(lines, first, count, mask,
                   [&](int i, int position, auto* byte) { masks[i * pitch + position] = *byte; });
      }
      for (int i = 0; i < count; ++i) {
        sorter.sort(first + i, pixels + i * pitch, mask.empty() ? nullptr : &masks[i * pitch], sorted + i * pitch);
      }
      walk_group(lines, first, count, out,
                 [=](int i, int position, auto* bytes) { store_pixel(kFormat, bytes, sorted[i * pitch + position]); });
    }
  }
}

}  // namespace

void Plan::simd(const Band& band) const {
  const SimdSteps steps = best_simd_steps();
  const Spans spans(selection, direction, {band.in, {}, band.mask});
  const int height = band.out.height;
  ConstView mask = band.mask.empty() ? band.mask : band.mask.rows(band.first_row, height);
  Image edges;
  if (selection.finds_edges()) {
    constexpr int kRows = 64;
    edges = Image({band.out.width, height, Format::gray8});
#pragma omp parallel for if (reach().whole)
    for (int y = 0; y < height; y += kRows) {
      mask_edges(steps, spans, band.first_row + y, edges.view().rows(y, std::min(kRows, height - y)));
    }
    mask = edges.view();
  }
  if (direction.is_rows()) return sort_rows(steps, spans, order, band.first_row, mask, band.out);
  const auto run = band.in.format == Format::gray8  ? sort_lines<Format::gray8>
                   : band.in.format == Format::bgr8 ? sort_lines<Format::bgr8>
                                                    : sort_lines<Format::bgra8>;
  run(steps, spans, order, mask, band.out);
}

}  // namespace bmplab::sort
