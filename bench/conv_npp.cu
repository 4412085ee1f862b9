#include <nppi_filtering_functions.h>

#include "bench/conv_peers.cuh"

/// An NPP function for a picture's format.
#define BMPLAB_NPP(name, picture)                         \
  ((picture).format == Format::gray8  ? name##_8u_C1R_Ctx \
   : (picture).format == Format::bgr8 ? name##_8u_C3R_Ctx \
                                      : name##_8u_C4R_Ctx)

namespace bmplab::bench {
namespace {

using conv::Plan;

/// NPP convolves, so it gets its weights turned round.
template <class T>
DeviceBuffer<T> reversed(const std::vector<double>& weights, double scale = 1) {
  std::vector<T> result;
  for (auto w = weights.rbegin(); w != weights.rend(); ++w) {
    result.push_back(static_cast<T>(std::is_integral_v<T> ? std::round(*w * scale) : *w));
  }
  return DeviceBuffer<T>(result);
}

class NppJob {
 public:
  explicit NppJob(ConstView picture) : in(picture), out(picture.shape()), picture_(picture) {}

  /// Every filter with a border starts with the same arguments, and ends with the context.
  template <class Function, class... Rest>
  void call(Function function, View from, View to, Rest... rest) const {
    const NppiSize size{from.width, from.height};
    check_npp(function(from.data, from.stride, size, {0, 0}, to.data, to.stride, size, rest..., context_));
  }

  template <class Function, class... Rest>
  double time(Function function, Rest... rest) const {
    return time_us([&](int turn) { call(function, in[turn], out[turn], rest...); });
  }

  /// NPP filters alpha too, and anchors an even filter elsewhere.
  void check(const Plan& plan, double tolerance) const {
    const bool odd = plan.passes.front().width % 2 == 1 && plan.passes.back().height % 2 == 1;
    if (odd && picture_.format != Format::bgra8) check_output("NPP", plan, picture_, out, tolerance);
  }

  const Ring in, out;

 private:
  ConstView picture_;
  NppStreamContext context_ = npp_context();
};

}  // namespace

double time_npp(const conv::Filter& filter, ConstView picture) {
  constexpr int kDivisor = 1 << 20;
  const NppJob job(picture);
  const Plan plan(filter, Border::replicate);
  const auto real = reversed<float>(filter.weights);
  const auto whole = reversed<int>(filter.weights, kDivisor);
  const NppiSize taps{filter.width, filter.height};
  const NppiPoint anchor{filter.width / 2, filter.height / 2};
  double us = job.time(BMPLAB_NPP(nppiFilterBorder32f, picture), real.data(), taps, anchor, NPP_BORDER_REPLICATE);
  job.check(plan, 1);
  us = std::min(
      us, job.time(BMPLAB_NPP(nppiFilterBorder, picture), whole.data(), taps, anchor, kDivisor, NPP_BORDER_REPLICATE));
  if (std::min(filter.width, filter.height) > 1) return us;

  const int count = filter.width * filter.height;
  const auto line =
      filter.height == 1 ? BMPLAB_NPP(nppiFilterRowBorder32f, picture) : BMPLAB_NPP(nppiFilterColumnBorder32f, picture);
  us = std::min(us, job.time(line, real.data(), count, count / 2, NPP_BORDER_REPLICATE));
  job.check(plan, 1);
  return us;
}

double time_npp_in_two_passes(const conv::Factors& factors, ConstView picture) {
  const NppJob job(picture);
  const Ring between(picture.shape());
  const auto row = reversed<float>(factors.row), column = reversed<float>(factors.column);
  const double us = time_us([&](int turn) {
    const auto pass = [&](auto function, View from, View to, const DeviceBuffer<float>& taps) {
      job.call(function, from, to, taps.data(), int(taps.size()), int(taps.size()) / 2, NPP_BORDER_REPLICATE);
    };
    pass(BMPLAB_NPP(nppiFilterRowBorder32f, picture), job.in[turn], between[0], row);
    pass(BMPLAB_NPP(nppiFilterColumnBorder32f, picture), between[0], job.out[turn], column);
  });
  job.check(Plan(factors, Border::replicate), 2);  // It rounds to bytes between its passes.
  return us;
}

double time_npp_gaussian(const conv::Factors& gaussian, ConstView picture) {
  const NppJob job(picture);
  const auto taps = reversed<float>(gaussian.row);
  const double us =
      job.time(BMPLAB_NPP(nppiFilterGaussAdvancedBorder, picture), int(taps.size()), taps.data(), NPP_BORDER_REPLICATE);
  // With five taps on gray, NPP 13.0 gets many pixels wrong. Its time counts all the same.
  if (taps.size() != 5 || picture.format != Format::gray8) job.check(Plan(gaussian, Border::replicate), 2);
  return us;
}

double time_npp_box(int side, ConstView picture) {
  const NppJob job(picture);
  const double us = job.time(BMPLAB_NPP(nppiFilterBoxBorder, picture), NppiSize{side, side},
                             NppiPoint{side / 2, side / 2}, NPP_BORDER_REPLICATE);
  job.check(Plan(conv::box(side), Border::replicate), 1);
  return us;
}

double time_npp_sobel(ConstView picture) {
  const NppJob job(picture);
  const double us = job.time(BMPLAB_NPP(nppiFilterSobelHorizBorder, picture), NPP_BORDER_REPLICATE);
  job.check(Plan(conv::sobel_y(), Border::replicate), 0);
  return us;
}

}  // namespace bmplab::bench
