// What one launch of the Fourier kernels works on.
#pragma once

#include "lab/kernels/conv/fourier_lines.cuh"

namespace bmplab::conv {

/// Some pairs of a frame's tiles, and where they lie between the kernels.
struct TileBatch {
  Ribbon ribbon;
  Border border;
  const Complex* roots;
  Complex* scratch;
  int group_shift;  ///< The columns that one block takes are interleaved.
  ConstView in;
  View out;
  int first_pair = 0;

  __device__ Complex* point(int pair, int column, int row) const {
    const int group = column >> group_shift;
    return scratch + std::size_t(pair) * ribbon.tile.x * ribbon.rows +
           ((group * ribbon.rows + row - group) << group_shift) + column;
  }

  /// Calls `visit(x, y, channel)` for each panel under the first `count` columns of one of a pair's tiles, with the
  /// place in the picture of the tile's first output.
  template <class Visit>
  __device__ void for_each_panel(int pair, int part, int count, Visit visit) const {
    const int start = (first_pair + pair) * ribbon.pair_step + part * ribbon.part_step;
#pragma unroll 1
    for (int panel = start / ribbon.panel_width; panel < ribbon.panels && panel * ribbon.panel_width < start + count;
         ++panel) {
      const int band = ribbon.colours == 1 ? panel : panel / 3;
      visit(start - panel * ribbon.panel_width, band * ribbon.band_height, panel - band * ribbon.colours);
    }
  }

  /// Of a tile whose first output is at `left`.
  __device__ unsigned end_of_outputs(int left) const { return min(left + ribbon.step, out.width); }
};

}  // namespace bmplab::conv
