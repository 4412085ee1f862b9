// Large filters on the GPU, by Fourier transforms: how a picture is cut into tiles, and which size of tile is quickest.
#pragma once

#include "lab/kernels/conv/fourier_rounding.hpp"
#include "lab/runtime/launch_math.hpp"

namespace bmplab::conv {

/// A tile's sides are powers of two between these.
constexpr int kShortestLine = 256, kLongestLine = 2048;

/// The picture is cut into bands, and each colour of each band, with its halo, is a panel. Laid end to end, the panels
/// make one ribbon. Overlapping tiles run along that, so only the very last is part empty.
struct Ribbon {
  Block filter, tile;
  int colours = 0, panels = 0, panel_width = 0;
  int band_height = 0;  ///< In outputs.
  int rows = 0;         ///< With the halo, rounded up to whole blocks.
  int step = 0;         ///< From one tile to the next.
  int pairs = 0;        ///< Of tiles.
  bool halves = false;  ///< Of weights (fourier_rounding.hpp). A pair's second tile then lies past the ribbon's end.
  int pair_step = 0, part_step = 0;  ///< From one pair to the next, and from its first tile to its second.

  Ribbon(Block filter_size, Block tile_size, Shape picture, Border border, bool in_halves);

  std::size_t points_a_pair() const { return std::size_t(tile.x) * rows; }
};

/// What the choice of a tile depends on, of a GPU.
struct FourierDevice {
  int processors;
  int double_cost;  ///< An operation on doubles, in ones on floats.
  int longest_line;
};

struct FourierChoice {
  Block tile;
  std::optional<Rounding> rounding;  ///< Without one, the weights go in halves.
  double microseconds;               ///< An estimate.
};

/// The quickest tile. None for a separable plan.
std::optional<FourierChoice> choose_fourier_tile(const Plan& plan, Shape picture, const FourierDevice& device);

/// The same for the current device, and its Kernel.
std::optional<FourierChoice> choose_fourier_tile(const Plan& plan, Shape picture);
Kernel fourier(const Plan& plan, Shape picture, const FourierChoice& choice);

}  // namespace bmplab::conv
