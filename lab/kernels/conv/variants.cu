#include "lab/kernels/conv/plan.hpp"

namespace bmplab::conv {

Kernel naive(const Plan&, const Setup&);
Kernel tiled(const Plan&, const Setup&);
Kernel registers(const Plan&, const Setup&);
Kernel tensor(const Plan&, const Setup&);
Kernel fft(const Plan&, const Setup&);

std::span<const Variant> variants() {
  static const std::vector<Block> kShapes{{8, 8}, {16, 8}, {16, 16}, {32, 4}, {32, 8}, {32, 16}, {32, 32}, {64, 4}};
  static const Variant kTable[] = {
      {"naive", "a pixel a thread, everything from global memory", {kShapes, BlockShapes::any_2d}, rung<naive>},
      {"tiled", "a shared tile with its halo, and constant weights", {kShapes, BlockShapes::any_2d}, rung<tiled>},
      {"registers",
       "eight outputs a thread, from a sliding window of registers",
       {{{16, 8}, {16, 16}, {32, 4}, {32, 8}, {32, 16}, {64, 4}}},
       rung<registers>},
      {"optimized", "exact int8 sums on the tensor cores, or an FFT", {{{128}, {256}}}, rung<optimized>},
      {"tensor",
       "optimized, but by large tiles on the tensor cores at any size",
       {{{128}, {256}}},
       rung<tensor>,
       false},
      {"fft", "optimized, but by an FFT wherever that is exact", {}, rung<fft>, false},
  };
  return kTable;
}

}  // namespace bmplab::conv
