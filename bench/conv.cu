#include "bench/conv_filters.hpp"
#include "bench/conv_peers.cuh"

namespace bmplab::bench {
namespace {

using conv::Plan;

constexpr auto kOurs = rung<conv::optimized>;

double time_npp(const conv::Factors& gaussian, ConstView picture) {
  return std::min(time_npp_gaussian(gaussian, picture), time_npp_in_two_passes(gaussian, picture));
}

using bench::time_npp;

template <class AnyFilter>
void beside_npp(const std::string& name, const AnyFilter& filter, Shape shape, double target = 1) {
  const std::string job = "conv " + name + ", " + describe(shape);
  if (!wanted(job)) return;
  const double ours = time_ours(Plan(filter), kOurs, noise(shape));
  report({job, ours, "NPP", time_npp(filter, noise(shape)), time_copy(shape, shape), target, target > 1});
}

void targets() {
  const Shape gray{8192, 8192}, colour{8192, 8192, Format::bgr8};
  const struct {
    int side;
    double gray, colour;
  } kDirect[] = {{3, 1.6, 2}, {5, 2.2, 2.4}, {7, 16, 7}, {15, 30, 18}, {31, 45, 28}};
  for (const auto& row : kDirect)
    beside_npp(size_of(row.side, row.side), random_filter(row.side, row.side), gray, row.gray);
  for (const auto& row : kDirect)
    beside_npp(size_of(row.side, row.side), random_filter(row.side, row.side), colour, row.colour);
  for (const auto& [sigma, target] : std::vector<std::pair<int, int>>{{1, 6}, {2, 8}, {4, 10}}) {
    beside_npp("Gaussian " + std::to_string(sigma), conv::gaussian(sigma), colour, target);
  }
}

void other_sizes() {
  // Where NPP comes nearest: its row filter, on the smallest picture.
  beside_npp("3x1", random_filter(3, 1), {512, 512, Format::bgra8});
  for (const Shape shape :
       std::vector<Shape>{{512, 512}, {512, 512, Format::bgr8}, {1283, 719}, {2731, 1537, Format::bgr8}}) {
    for (const int side : {3, 5, 12}) beside_npp(size_of(side, side), random_filter(side, side), shape);
    for (const int sigma : {1, 30}) beside_npp("Gaussian " + std::to_string(sigma), conv::gaussian(sigma), shape);
  }
}

/// With the wrap border and sides that are powers of two, cuFFT needs no padding.
void large_filters() {
  const auto any_job = [](const std::string& what, const conv::Filter& filter, Shape shape, Border border,
                          double bias = 0) {
    const std::string name = "conv " + what + ", " + describe(shape) + ", against an FFT" +
                             (border == Border::wrap ? " without padding" : "");
    if (!wanted(name)) return;
    report({name, time_ours(Plan(filter, border, bias), kOurs, noise(shape)), "cuFFT",
            time_cufft(filter, border, noise(shape)), time_copy(shape, shape)});
  };
  const auto job = [&](int side, Shape shape, Border border) {
    any_job(size_of(side, side), random_filter(side, side), shape, border);
  };
  for (const int side : {15, 31, 63, 127}) job(side, {8192, 8192}, Border::wrap);
  for (const int side : {512, 1024, 2048, 4096}) job(127, {side, side}, Border::wrap);
  for (const Shape shape : std::vector<Shape>{{512, 512}, {1920, 1080, Format::bgr8}, {8192, 8192}}) {
    job(127, shape, Border::mirror);
  }
  for (const int side : {1024, 8192}) {
    any_job("127x127 of gain 2", high_gain_filter(127, 127, 2), {side, side}, Border::wrap);
  }
  any_job("unsharp 21", conv::unsharp(21), {1920, 1080, Format::bgr8}, Border::mirror);
  any_job("127x127 with ties", odd_part(high_gain_filter(127, 127, 2)), {2048, 2048}, Border::wrap, 127.5);
}

void odd_widths_and_borders() {
  for (const Format format : {Format::gray8, Format::bgr8}) {
    for (const int side : {3, 15})
      odd_width_jobs("conv " + size_of(side, side), Plan(random_filter(side, side)), kOurs, format);
  }
  odd_width_jobs("conv Gaussian 2", Plan(conv::gaussian(2)), kOurs, Format::bgr8);

  const Shape shape{4096, 3000, Format::bgr8};
  for (const auto& [name, border] : std::vector<std::pair<const char*, Border>>{
           {"mirror", Border::mirror}, {"replicate", Border::replicate}, {"wrap", Border::wrap}}) {
    const std::string job = "conv 15x15, " + describe(shape) + ", " + name + " border";
    if (!wanted(job)) continue;
    const auto time_with = [&](Border edge) {
      return time_ours(Plan(random_filter(15, 15), edge), kOurs, noise(shape));
    };
    report({job, time_with(border), "zero border", time_with(Border::zero), time_copy(shape, shape), 0.8});
  }
}

/// Walks a filter through every size, and reports the steepest step: none may cost 1.5 times the one before.
template <class FilterOfSize>
void every_size(const std::string& name, FilterOfSize filter_of) {
  const Shape shape{4096, 3000};
  const std::string job = "conv steepest step from 1 to 127, " + name;
  if (!wanted(job)) return;
  const Ring in(noise(shape)), out(shape);
  Row steepest{job, 1, "one size less", 2, time_copy(shape, shape), 1 / 1.5};
  double before = INFINITY;
  for (int size = 1; size <= conv::kMaxFilterSide; ++size) {
    const Plan plan(filter_of(size));
    const Kernel kernel = conv::optimized(plan, {shape});
    const double us = time_us([&](int turn) { kernel.launch({in[turn], out[turn]}, stream()); });
    if (us / before > steepest.ours_us / steepest.peer_us) {
      check_output("bmplab", plan, noise(shape), out, 0);
      steepest.job = job + " (at " + std::to_string(size) + ")", steepest.ours_us = us, steepest.peer_us = before;
    }
    before = us;
  }
  report(steepest);
}

const Jobs kJobs("conv", [] {
  targets();
  other_sizes();
  large_filters();
  odd_widths_and_borders();
  every_size("NxN", [](int size) { return random_filter(size, size); });
  every_size("Nx5", [](int size) { return random_filter(size, 5); });
  every_size("5xN", [](int size) { return random_filter(5, size); });
  every_size("box", conv::box);
});

}  // namespace
}  // namespace bmplab::bench
