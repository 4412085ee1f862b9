#include "lab/kernels/conv/fourier.hpp"

namespace bmplab::conv {
namespace {

/// Fitted to an H100, where memory sets the pace. With slow doubles, those do.
double microseconds(const Ribbon& ribbon, const FourierDevice& device) {
  const double moved = 1.0 * ribbon.pairs * ribbon.tile.x * ribbon.rows,
               whole = 1.0 * ribbon.pairs * ribbon.tile.threads();
  const double for_columns = ribbon.tile.y == kLongestLine ? 7 : ribbon.tile.y == kShortestLine ? 5.3 : 5.8;
  const double by_memory =
      (ribbon.tile.x == kLongestLine ? 18 : 16) * moved + for_columns * whole + 4.5 * ribbon.tile.threads();
  // Colours are written one by one, and the taller a band, the less of it is still in L2 for the next.
  const double for_colour = ribbon.colours == 1 ? 1 : 1 + ribbon.tile.y / 5000.0;
  return 9 +
         1e-6 * 132 / device.processors * std::max(for_colour * by_memory, 2.5 * device.double_cost * (moved + whole));
}

/// A sum in doubt holds up its block for a few microseconds, and the last one may hold up the end.
double microseconds_for_doubts(const Rounding& rounding, const Ribbon& ribbon, const FourierDevice& device) {
  const double doubts = rounding.share_in_doubt() * 2 * ribbon.pairs * ribbon.step * ribbon.band_height;
  return (2 + ribbon.filter.threads() / 4000.0) * (std::min(doubts, 1.0) + doubts / (4 * device.processors));
}

}  // namespace

Ribbon::Ribbon(Block filter_size, Block tile_size, Shape picture, Border border, bool in_halves)
    : filter(filter_size), tile(tile_size), colours(std::min(picture.pixel_bytes(), 3)), halves(in_halves) {
  // A transform wraps by itself, so one that is just as long as the picture needs no halo for that border.
  const bool wraps = border == Border::wrap;
  const Block halo{wraps && picture.width == tile.x ? 0 : filter.x - 1,
                   wraps && picture.height == tile.y ? 0 : filter.y - 1};
  const int bands = ceil_div(picture.height, tile.y - halo.y);
  panels = bands * colours, panel_width = picture.width + halo.x;
  band_height = ceil_div(picture.height, bands), rows = round_up(band_height + halo.y, 4);
  step = tile.x - halo.x, pair_step = halves ? step : 2 * step, part_step = halves ? panels * panel_width : step;
  pairs = ceil_div(panels * panel_width - halo.x, pair_step);
}

std::optional<FourierChoice> choose_fourier_tile(const Plan& plan, Shape picture, const FourierDevice& device) {
  constexpr int kMostPoints = 1 << 21;  // More would push the filter's spectrum out of L2.
  if (plan.separable()) return std::nullopt;
  const Pass& pass = plan.passes.front();
  const FourierError error(pass);
  std::optional<FourierChoice> best;
  for (Block tile{kShortestLine}; tile.x <= device.longest_line; tile.x *= 2) {
    for (tile.y = kShortestLine; tile.y <= device.longest_line && tile.threads() <= kMostPoints; tile.y *= 2) {
      const std::optional<Rounding> rounding = error.rounding(tile);
      const Ribbon ribbon({pass.width, pass.height}, tile, picture, plan.border, !rounding);
      const double time =
          microseconds(ribbon, device) + (rounding ? microseconds_for_doubts(*rounding, ribbon, device) : 0);
      if (!best || time < best->microseconds) best = {tile, rounding, time};
    }
  }
  return best;
}

}  // namespace bmplab::conv
