#include "lab/kernels/pyramid/plan.hpp"

#include <algorithm>
#include <format>
#include <numbers>

#include "lab/bmp/error.hpp"
#include "lab/kernels/gaussian.hpp"

namespace bmplab::pyramid {

std::vector<double> geometric_sigmas(double sigma0, double k, const std::vector<double>& levels) {
  std::vector<double> sigmas(levels.size());
  std::ranges::transform(levels, sigmas.begin(), [=](double level) { return sigma0 * std::pow(k, level); });
  return sigmas;
}

std::vector<double> default_sigmas() { return geometric_sigmas(1, std::numbers::sqrt2, {-1, 0, 1, 2, 3, 4, 5}); }

Plan::Plan(const std::vector<double>& sigmas, Border outside, Planes result) : border(outside), planes(result) {
  if (sigmas.empty() || sigmas.size() > kMaxLevels) {
    throw UsageError("--levels: give from 1 to " + std::to_string(kMaxLevels) + " levels");
  }
  if (planes == Planes::differences && sigmas.size() < 2) throw UsageError("--dog: give two or more --levels");
  for (const double sigma : sigmas) {
    // The slack admits 150 * sqrt(2)^2, which rounds to just over 300.
    if (!(sigma > 0 && sigma <= kMaxSigma * (1 + 1e-12))) {
      throw UsageError(
          std::format("--levels: a level's sigma comes to {:g}, but must be above 0 and at most {}; "
                      "change --sigma0, --k or --levels",
                      sigma, kMaxSigma));
    }
    const std::vector<double> weights = gaussian_weights(sigma);
    levels.push_back({sigma, gaussian_radius(sigma), {weights.begin(), weights.end()}});
  }
}

Shape Plan::output(Shape in) const {
  if (in.format != Format::float32 || in.planes != 1) throw UsageError("pyramid takes one plane of floats");
  return {in.width, in.height, Format::float32, plane_count()};
}

Reach Plan::reach() const { return {std::ranges::max(levels, {}, &Level::radius).radius, border == Border::wrap}; }

Cost Plan::cost(Shape) const {
  double taps = 0;
  for (const Level& level : levels) taps += 2 * level.radius + 1;
  return {0.15 * plane_count() + 0.018 * taps, std::max(0.0016 * (plane_count() + 1), 0.0001 * taps)};
}

}  // namespace bmplab::pyramid
