#include <cmath>
#include <map>

#include "bench/sort_peer.cuh"
#include "lab/drivers/cli/command_line.hpp"

namespace bmplab::bench {
namespace {

using sort::Key;
using sort::Mode;

constexpr Shape kUltraHd{3840, 2160, Format::bgr8};
constexpr Shape in_format(Shape shape, Format format) { return {shape.width, shape.height, format}; }

std::string name_of(Mode mode) { return split(sort::kModeNames, '|')[static_cast<int>(mode)]; }

std::string name_of(int angle) { return angle == 90 ? "columns" : "angle " + std::to_string(angle); }
double allowance(int angle) { return angle == 90 ? 2 : 3; }

double ours(const sort::Options& options, ConstView picture, Rows rows = Rows::pitched) {
  return time_ours(sort::Plan(options), rung<sort::optimized>, picture, rows);
}

void against_cub(const std::string& job, const sort::Options& options, ConstView picture, double target = 1) {
  const std::string name = job + ", " + describe(picture);
  if (!wanted(name)) return;
  report({name, ours(options, picture), "CUB", Segments(sort::Plan(options), picture).time_cub(),
          time_copy(picture, picture), target});
}

std::vector<std::string> photograph_titles() {
  std::vector<std::string> titles;
  for (const auto& photo : photographs({1, 1})) titles.push_back(photo.first);
  return titles;
}

/// These two make the picture only if the job is wanted, as it may be hundreds of megabytes.
void noise_against_cub(const std::string& job, const sort::Options& options, Shape shape) {
  if (wanted(job + ", " + describe(shape))) against_cub(job, options, noise(shape));
}

void first_photograph_against_cub(const std::string& job, const sort::Options& options, Shape shape) {
  if (!wanted(job + ", " + describe(shape))) return;
  const std::vector<std::string> titles = photograph_titles();
  if (!titles.empty()) against_cub(job, options, photographs(shape, titles.front()).front().second.view());
}

struct GeometricMean {
  double logs = 0;
  int count = 0;

  void add(double value) { logs += std::log(value), ++count; }
  double value() const { return std::exp(logs / count); }
};

/// Each photograph under `white` and `black`, where that selects 15% or more; then their geometric mean. Other
/// directions are held to that mean, as one picture's columns can have far longer spans than its rows.
void photograph_jobs(Shape shape) {
  const std::string name = "sort photographs, " + describe(shape);
  if (!wanted(name)) return;
  GeometricMean our_mean, peer_mean;
  std::map<int, GeometricMean> at_angle;
  for (const auto& [title, photo] : photographs(shape)) {
    for (const Mode mode : {Mode::white, Mode::black}) {
      const Segments segments(sort::Plan({.mode = mode}), photo.view());
      if (segments.share_covered() < 0.15) continue;
      const double our_us = ours({.mode = mode}, photo.view()), peer_us = segments.time_cub();
      our_mean.add(our_us), peer_mean.add(peer_us);
      if (shape.format != Format::bgr8) continue;
      for (const int angle : {45, 90}) at_angle[angle].add(ours({.mode = mode, .angle = 1.0 * angle}, photo.view()));
      report({"sort " + title + " " + name_of(mode) + ", " + describe(shape), our_us, "CUB", peer_us,
              time_copy(shape, shape)});
    }
  }
  if (our_mean.count == 0) return;
  report({name, our_mean.value(), "CUB", peer_mean.value(), time_copy(shape, shape), 8, shape.format == Format::bgr8});
  for (const auto& [angle, mean] : at_angle) {
    report({name + ", " + name_of(angle), mean.value(), "rows", our_mean.value(), time_copy(shape, shape),
            1 / allowance(angle)});
  }
}

/// Holds other keys, directions and sizes to the time a pixel of rows by colour, on one photograph.
void cliff_jobs(Mode mode, ConstView photo, ConstView long_rows) {
  double base_us = 0;
  const auto job = [&](const std::string& what, sort::Options options, ConstView picture, double within) {
    const std::string name = "sort " + name_of(mode) + ", " + what + ", " + describe(picture);
    if (!wanted(name)) return;
    if (base_us == 0) base_us = ours({.mode = mode}, photo);
    options.mode = mode;
    const double share = static_cast<double>(picture.pixels()) / static_cast<double>(photo.pixels());
    report({name, ours(options, picture), "rows by rgb", base_us * share, time_copy(picture, picture), 1 / within});
  };
  const std::vector<std::string> keys = split(sort::kKeyNames, '|');
  for (int key = 1; key < std::ssize(keys); ++key) job("key " + keys[key], {.key = static_cast<Key>(key)}, photo, 2);
  for (const int angle : {10, 45, 60, 90}) job(name_of(angle), {.angle = 1.0 * angle}, photo, allowance(angle));
  job("long rows", {}, long_rows, 2);
}

void sort_jobs() {
  for (const Format format : {Format::bgr8, Format::bgra8}) photograph_jobs(in_format(kUltraHd, format));
  against_cub("sort noise, white", {.mode = Mode::white}, noise(kUltraHd), 1.5);
  for (const Mode mode : {Mode::white, Mode::all}) {
    against_cub("sort noise with noisy alpha, " + name_of(mode), {.mode = mode},
                noise(in_format(kUltraHd, Format::bgra8)));
  }
  for (const Shape shape : {kUltraHd, in_format(kUltraHd, Format::bgra8), Shape{512, 512, Format::bgr8},
                            Shape{1280, 720, Format::bgr8}, Shape{6000, 4000, Format::bgr8}}) {
    const auto photos = photographs(shape);
    if (photos.empty()) break;
    const ConstView photo = photos.front().second.view();
    against_cub("sort all", {.mode = Mode::all}, photo, shape.width == kUltraHd.width ? 2.5 : 1);
    if (shape.width != kUltraHd.width) against_cub("sort white", {.mode = Mode::white}, photo);
    if (shape != kUltraHd) continue;
    const auto long_rows = photographs({30000, 1000, Format::bgr8});
    for (const Mode mode : {Mode::white, Mode::all}) cliff_jobs(mode, photo, long_rows.front().second.view());
  }
  for (const Shape shape : {kUltraHd, Shape{30000, 600, Format::bgr8}}) {
    first_photograph_against_cub("sort band, spans of up to 10", {.mode = Mode::band, .max_span = 10}, shape);
  }
  noise_against_cub("sort all, spans of up to 44", {.mode = Mode::all, .max_span = 44}, {60000, 600, Format::bgr8});
  // Where CUB comes nearest: short spans, in columns that it turns into rows for the price of a copy.
  first_photograph_against_cub("sort band, spans of up to 30, columns",
                               {.mode = Mode::band, .max_span = 30, .angle = 90}, {5000, 5000, Format::bgr8});
  for (const Shape shape : {Shape{5000, 5000, Format::bgr8}, Shape{600, 50000, Format::bgr8}}) {
    noise_against_cub("sort edges of noise, columns", {.mode = Mode::edges, .threshold = 300, .angle = 90}, shape);
  }
  for (const Shape shape : {Shape{40000, 512, Format::bgr8}, Shape{200000, 512, Format::bgr8}}) {
    noise_against_cub("sort long rows of noise, white", {.mode = Mode::white}, shape);
    for (const Mode mode : {Mode::white, Mode::all}) {
      first_photograph_against_cub("sort long rows, " + name_of(mode), {.mode = mode}, shape);
    }
  }
  for (const Format format : {Format::bgr8, Format::bgra8}) {
    odd_width_jobs("sort noise, white", sort::Plan(), rung<sort::optimized>, format);
  }
}

/// One job in eight has lines of over 10,000 pixels. Jobs that select under 15% are drawn again, as CUB is then timed
/// for little but its launch.
void untuned_job(Dice& dice) {
  std::vector<std::string> titles = photograph_titles();
  titles.insert(titles.begin(), "noise");
  for (;;) {
    Shape shape = dice.shape({Format::gray8, Format::bgr8, Format::bgr8, Format::bgra8});
    const int angle = dice.one_of<int>({0, 0, 0, 90, dice.below(180)});
    if (dice.below(8) == 0) {
      shape.width = dice.whole(10000, 100000), shape.height = dice.whole(512, 700);
      if (angle > 45 && angle < 135) std::swap(shape.width, shape.height);
    }
    const sort::Options options{.mode = static_cast<Mode>(dice.below(8)),
                                .key = dice.below(2) == 0 ? Key::rgb : static_cast<Key>(dice.below(9)),
                                .max_span = dice.below(6) == 0 ? dice.whole(8, 2000) : 0,
                                .angle = 1.0 * angle};
    const std::string title = dice.one_of(titles);
    const Image picture =
        title == "noise" ? Image::copy_of(noise(shape)) : std::move(photographs(shape, title).front().second);
    const Segments segments(sort::Plan(options), picture.view());
    if (segments.share_covered() < 0.15) continue;
    const std::string name = "sort " + title + " " + name_of(options.mode) + " by " +
                             split(sort::kKeyNames, '|')[static_cast<int>(options.key)] +
                             (options.max_span == 0 ? "" : " up to " + std::to_string(options.max_span)) +
                             (angle == 0 ? "" : ", " + name_of(angle)) + ", " + describe(shape);
    return report({name, ours(options, picture.view()), "CUB", segments.time_cub(), time_copy(shape, shape)});
  }
}

const Jobs kJobs("sort", sort_jobs);
const UntunedJob kUntuned("sort", untuned_job);

}  // namespace
}  // namespace bmplab::bench
