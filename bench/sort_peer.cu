#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

#include <cub/device/device_segmented_sort.cuh>

#include "bench/sort_peer.cuh"
#include "lab/bmp/compare.hpp"
#include "lab/runtime/cpu.hpp"

namespace bmplab::bench {

using sort::Pixel;

namespace {

/// Moves one pixel between a picture and its lines. Neighbouring threads are neighbours in one or the other.
struct MovePixel {
  View picture;
  Pixel* words;
  sort::Lines lines;
  bool gathers, by_lines;

  __device__ void operator()(int index) const {
    const int run = by_lines ? lines.length : picture.width, along = index % run, other = index / run;
    const sort::Point at = by_lines ? lines.point(other, along) : sort::Point{along, other};
    if (!by_lines) {
      const int position = lines.steep ? at.y : at.x;
      index = lines.wrap((lines.steep ? at.x : at.y) - lines.drift(position)) * lines.length + position;
    }
    gathers ? void(words[index] = sort::load_pixel(picture, at)) : sort::store_pixel(picture, at, words[index]);
  }
};

/// Thrust's gather into `straight` and scatter back, each in the quicker of the two orders.
double time_straightening(ConstView picture, const sort::Lines& lines, ConstView straight) {
  double total = 0;
  for (const bool gathers : {true, false}) {
    const Ring slanted = gathers ? Ring(picture) : Ring(picture.shape());
    const Ring words = gathers ? Ring(straight.shape(), Rows::tight) : Ring(straight, Rows::tight);
    PeerTime best;
    for (const bool by_lines : {true, false}) {
      best.offer("Thrust", time_us([&](int turn) {
                   thrust::for_each_n(
                       thrust::cuda::par_nosync.on(stream()), thrust::counting_iterator<int>(0), int(picture.pixels()),
                       MovePixel{slanted[turn], reinterpret_cast<Pixel*>(words[turn].data), lines, gathers, by_lines});
                 }));
    }
    if (compare(gathers ? straight : picture, (gathers ? words : slanted).download().view(), 0).count != 0) {
      throw Error("Thrust is wrong on " + describe(picture));
    }
    total += best.us;
  }
  return total;
}

}  // namespace

Segments::Segments(const sort::Plan& plan, ConstView picture)
    : plan_(plan), picture_(picture), lines_(plan.direction, picture) {
  plan_.order = plan.order.simplest_for(picture.format);
  const sort::Spans spans(plan.selection, plan.direction, {picture});
  std::vector<std::vector<sort::Interval>> found(lines_.count);
#pragma omp parallel for
  for (int line = 0; line < lines_.count; ++line) {
    spans.for_each(line, [&](int start, int end) { found[line].push_back({start, end}); });
  }
  for (int line = 0; line < lines_.count; ++line) {
    for (const sort::Interval span : found[line]) {
      starts_.push_back(line * lines_.length + span.start), ends_.push_back(line * lines_.length + span.end);
      covered_ += span.end - span.start;
    }
  }
}

template <class Word>
Image Segments::packed(ConstView picture, Word word) const {
  Image image({lines_.length, lines_.count, Format::bgra8});
#pragma omp parallel for
  for (int line = 0; line < lines_.count; ++line) {
    for (int i = 0; i < lines_.length; ++i) {
      sort::store_pixel(image.view(), {i, line}, word(sort::load_pixel(picture, lines_.point(line, i))));
    }
  }
  return image;
}

double Segments::time_cub() const {
  const auto itself = [](Pixel pixel) { return pixel; };
  const Image keys = packed(picture_, plan_.order), pixels = packed(picture_, itself);
  const auto* const words = reinterpret_cast<const Pixel*>(pixels.view().data);
  const bool pairs =
      plan_.order.key != sort::Key::rgb ||
      std::any_of(words, words + picture_.pixels(), [&](Pixel pixel) { return (pixel ^ *words) > sort::kColourBits; });

  // The outputs start as copies, since CUB leaves the pixels between spans unwritten.
  const Ring in(keys.view(), Rows::tight), out(keys.view(), Rows::tight);
  const Ring values_in(pixels.view(), Rows::tight), values_out(pixels.view(), Rows::tight);
  const DeviceBuffer<int> starts(starts_), ends(ends_);
  std::size_t bytes = 0;
  const auto call = [&](void* room, int turn) {
    using Sort = cub::DeviceSegmentedSort;
    const auto at = [turn](const Ring& ring) { return reinterpret_cast<Pixel*>(ring[turn].data); };
    const int count = static_cast<int>(picture_.pixels()), spans = static_cast<int>(starts.size());
    BMPLAB_CUDA(pairs
                    ? Sort::StableSortPairs(room, bytes, at(in), at(out), at(values_in), at(values_out), count, spans,
                                            starts.data(), ends.data(), stream())
                    : Sort::SortKeys(room, bytes, at(in), at(out), count, spans, starts.data(), ends.data(), stream()));
  };
  call(nullptr, 0);
  const DeviceBuffer<std::uint8_t> room(bytes);
  call(room.data(), 0);

  const Image sorted = run_on_cpu(plan_, CpuPath::simd, picture_);
  const Image expected = pairs ? packed(sorted.view(), itself) : packed(sorted.view(), plan_.order);
  const Difference found = compare(expected.view(), (pairs ? values_out : out).download().view(), 0);
  if (found.count != 0) throw Error("CUB is wrong on " + describe(picture_) + ": " + found.describe());
  const double for_keys = plan_.order.key == sort::Key::rgb ? 0 : time_copy(keys.shape(), keys.shape());
  const double for_lines = lines_.slope != 0 ? time_straightening(picture_, lines_, pixels.view())
                           : lines_.steep    ? 2 * time_copy(picture_, picture_)
                                             : 0;
  return time_us([&](int turn) { call(room.data(), turn); }) + for_keys + for_lines;
}

}  // namespace bmplab::bench
