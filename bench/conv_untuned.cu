// Random filters of every kind on random sizes, each beside the fastest of the libraries' ways to apply it.
#include "bench/conv_filters.hpp"
#include "bench/conv_peers.cuh"
#include "lab/drivers/cli/command_line.hpp"

namespace bmplab::bench {
namespace {

/// The smallest filter that cuFFT might win, and the largest that NPP might: each is several times off there.
constexpr std::size_t kFewestForCufft = 49, kMostForNpp = 400;

void untuned_job(Dice& dice) {
  const Shape shape = dice.shape({Format::gray8, Format::bgr8, Format::bgra8});
  const int edge = dice.below(4), kind = dice.below(12), size = dice.whole(2, conv::kMaxFilterSide);
  const Border border = static_cast<Border>(edge);
  const ConstView picture = noise(shape);
  PeerTime peer;
  std::string name;
  conv::Filter filter;
  const auto dense = [&](int width, int height) {
    name = size_of(width, height), filter = random_filter(width, height);
  };
  const auto sized = [&](const std::string& what) { name = what + " " + std::to_string(size) + " wide"; };
  const double sigma = size / 6.1;
  const auto blur = [&](double more_us) {
    const conv::Factors gaussian = conv::gaussian(sigma);
    peer.offer("NPP", time_npp_in_two_passes(gaussian, picture) + more_us);
    if (gaussian.row.size() <= 31) peer.offer("NPP", time_npp_gaussian(gaussian, picture) + more_us);
  };

  const auto subtraction = [&] { return time_copy(shape.with_height(2 * shape.height), shape); };

  if (kind == 0) dense(size, size);
  if (kind == 1) dense(size, dice.whole(2, conv::kMaxFilterSide));
  if (kind == 2) dense(dice.whole(40, conv::kMaxFilterSide), dice.whole(40, conv::kMaxFilterSide));
  if (kind == 3) dice.below(2) == 0 ? dense(size, 1) : dense(1, size);
  if (kind == 4) sized("disk"), filter = conv::disk((size - 1) / 2.0);
  if (kind == 5) sized("motion"), filter = conv::motion(size, dice.below(180));
  if (kind == 6) sized("Gaussian"), filter = outer_product(conv::gaussian(sigma)), blur(0);
  if (kind == 7) sized("unsharp"), filter = conv::unsharp(sigma), blur(subtraction());
  if (kind == 8) {
    const std::vector<double> taps(size, 1.0 / size);
    sized("box"), filter = conv::box(size);
    peer.offer("NPP", time_npp_in_two_passes({taps, taps}, picture));
    if (size <= 31) peer.offer("NPP", time_npp_box(size, picture));
  }
  if (kind == 9) name = "Sobel", filter = conv::sobel_y(), peer.offer("NPP", time_npp_sobel(picture));
  if (kind >= 10) {
    const int width = kind == 10 ? size : dice.whole(40, conv::kMaxFilterSide),
              height = dice.whole(width, 2 * width) / 2;
    const int tenths = dice.whole(2, 100);
    name = size_of(width, height) + " of gain " + std::to_string(tenths) + "/10";
    filter = high_gain_filter(width, height, tenths / 10.0);
  }

  if (filter.weights.size() <= kMostForNpp) peer.offer("NPP", time_npp(filter, picture));
  if (filter.weights.size() >= kFewestForCufft) peer.offer("cuFFT", time_cufft(filter, border, picture));
  const bool biased = dice.below(3) == 0;  // The peers are spared it.
  if (biased) name += " plus 128";
  report({"conv " + name + ", " + split(kBorderNames, '|')[edge] + ", " + describe(shape),
          time_ours(conv::Plan(filter, border, biased ? 128 : 0), rung<conv::optimized>, picture), peer.name, peer.us,
          time_copy(shape, shape)});
}

const UntunedJob kUntuned("conv", untuned_job);

}  // namespace
}  // namespace bmplab::bench
