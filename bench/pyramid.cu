#include <nppi_filtering_functions.h>

#include <cmath>
#include <iomanip>
#include <sstream>

#include "bench/bench.cuh"
#include "lab/kernels/pyramid/plan.hpp"

namespace bmplab::bench {
namespace {

using pyramid::geometric_sigmas;
using pyramid::Plan;

constexpr auto kOurs = rung<pyramid::optimized>;

/// Rows and then columns for each level. NPP's only border is replicate.
double time_npp(const std::vector<double>& sigmas, ConstView picture) {
  const Plan plan(sigmas, Border::replicate);
  const Ring in(picture), between(picture.shape()), out(plan.output(picture));
  std::vector<DeviceBuffer<float>> weights;
  for (const pyramid::Level& level : plan.levels) weights.emplace_back(level.weights);
  const NppStreamContext context = npp_context();
  const NppiSize size{picture.width, picture.height};
  const double us = time_us([&](int turn) {
    for (int index = 0; index < plan.plane_count(); ++index) {
      const auto filter = [&, radius = plan.levels[index].radius](auto function, View from, View to) {
        check_npp(function(from.floats(0), from.stride, size, {0, 0}, to.floats(0), to.stride, size,
                           weights[index].data(), 2 * radius + 1, radius, NPP_BORDER_REPLICATE, context));
      };
      filter(nppiFilterRowBorder_32f_C1R_Ctx, in[turn], between[0]);
      filter(nppiFilterColumnBorder_32f_C1R_Ctx, between[0], out[turn].plane(index));
    }
  });
  check_output("NPP", plan, picture, out, 1e-5);
  return us;
}

void beside_npp(const std::string& levels, const std::vector<double>& sigmas, int width, int height,
                double target = 1) {
  const Shape shape{width, height, Format::float32};
  const std::string job = "pyramid, " + levels + ", " + describe(shape);
  if (!wanted(job)) return;
  const Plan plan(sigmas);
  report({job, time_ours(plan, kOurs, noise(shape)), "NPP", time_npp(sigmas, noise(shape)),
          time_copy(shape, plan.output(shape)), target, target > 1});
}

/// Each other border beside mirror, and the differences beside the levels that they are made from.
void other_options(Shape shape) {
  const auto beside_default = [shape](const std::string& option, const Plan& plan, const char* peer, double target) {
    const std::string job = "pyramid, " + option + ", " + describe(shape);
    if (!wanted(job)) return;
    report({job, time_ours(plan, kOurs, noise(shape)), peer, time_ours(Plan(), kOurs, noise(shape)),
            time_copy(shape, plan.output(shape)), target});
  };
  const std::vector<double> sigmas = pyramid::default_sigmas();
  beside_default("replicate border", Plan(sigmas, Border::replicate), "mirror", 0.8);
  beside_default("zero border", Plan(sigmas, Border::zero), "mirror", 0.8);
  beside_default("wrap border", Plan(sigmas, Border::wrap), "mirror", 0.8);
  beside_default("differences", Plan(sigmas, Border::mirror, pyramid::Planes::differences), "levels", 0.5);
}

void run() {
  const std::vector<double> defaults = pyramid::default_sigmas();
  beside_npp("7 levels", defaults, 8192, 8192, 9);
  beside_npp("7 levels", defaults, 3840, 2160);
  beside_npp("7 levels", defaults, 1283, 719);
  beside_npp("7 levels", defaults, 512, 512);
  beside_npp("SIFT's 6 levels", geometric_sigmas(1.6, std::cbrt(2.0), {0, 1, 2, 3, 4, 5}), 4096, 3000);
  beside_npp("10 levels from 0.9 by 1.25", geometric_sigmas(0.9, 1.25, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}), 4096, 3000);
  beside_npp("sigma 2, 4, 8, 16", {2, 4, 8, 16}, 4096, 3000);
  for (const double sigma : {1, 3, 5, 10, 300}) {
    const std::string name = "sigma " + std::to_string(static_cast<int>(sigma));
    beside_npp(name, {sigma}, 4096, 3000);
    beside_npp(name, {sigma}, 512, 512);
  }
  other_options({4096, 3000, Format::float32});
  odd_width_jobs("pyramid, 7 levels", Plan(), kOurs, Format::float32);
}

void untuned_job(Dice& dice) {
  const Shape shape = dice.shape({Format::float32});
  const int levels = dice.whole(1, 12);
  const double first = dice.between(0.4, 12),
               ratio = dice.between(1.1, std::min(2.0, std::pow(100 / first, 1.0 / levels)));
  std::vector<double> sigmas{first};
  while (std::ssize(sigmas) < levels) sigmas.push_back(sigmas.back() * ratio);
  std::ostringstream name;
  name << std::setprecision(3) << levels << " levels from " << first << " by " << ratio;
  beside_npp(name.str(), sigmas, shape.width, shape.height);
}

const Jobs kJobs("pyramid", run);
const UntunedJob kUntuned("pyramid", untuned_job);

}  // namespace
}  // namespace bmplab::bench
