// Idea: both passes of a separable filter on the tensor cores, with the samples between them in registers
// (see tensor_groups.cuh).
// Limit: memory for short filters; then the integer work of joining and cutting digits.
#include "lab/kernels/conv/tensor_groups.cuh"

namespace bmplab::conv {
namespace {

template <int kSteps, Quads kCount>
struct SeparableEngine : GroupEngine {
  static constexpr int kQuads = kCount, kGroups = kQuads / 2, kThreads = kCount == kFewQuads ? 128 : 256;
  static constexpr int kBlocksPerSm = kSteps == 1 ? 3 : 2;
  using GroupEngine::GroupEngine;

  __device__ Group across(const std::uint8_t* window, const Tile& tile, int first_row) const {
    int sums[2][4] = {};
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const int row = min(first_row + 8 * half + place(0).y, tile.rows - 1);  // Rows past the tile get no weight.
      const auto add = [&](Digit digit) {
#pragma unroll
        for (int step = 0; step < kSteps; ++step) {
          const uint2 eight = *reinterpret_cast<const uint2*>(window + row * tile.pitch + 32 * step);
          ptx::multiply_add(sums[half], weights(0, digit, step), eight.x, eight.y);
        }
      };
      add(kHigh);
      move_up(sums[half], offsets[0]);
      add(kLow);
    }
    return cut_into_digits(sums);
  }

  /// Sixteen output rows from the groups at and below them: two digits by two, highest first.
  __device__ void down(const Group* groups, std::uint32_t* quads) const {
    int sums[2][4] = {};
#pragma unroll
    for (int column = 0; column < 2; ++column) {
      const auto add = [&](Digit weight, Digit sample) {
#pragma unroll
        for (int step = 0; step < kSteps; ++step) {
          ptx::multiply_add(sums[column], weights(1, weight, step), groups[2 * step].words[sample][column],
                            groups[2 * step + 1].words[sample][column]);
        }
      };
      add(kHigh, kHigh);
      move_up(sums[column], 0);
      add(kHigh, kLow), add(kLow, kHigh);
      move_up(sums[column], offsets[1]);
      add(kLow, kLow);
    }
    round_into_quads(sums, quads);
  }

  __device__ void run(int, const std::uint8_t* plane, const Tile& tile, std::uint32_t (&results)[kQuads]) const {
    constexpr int kInputGroups = kGroups + 2 * kSteps - 1;
    Group groups[kInputGroups];
#pragma unroll
    for (int i = 0; i < kInputGroups; ++i) {
      const bool reached = i < kInputGroups - 1 || kSteps == 1 || 16 * i < tile.rows;
      groups[i] = reached ? across(plane + window_offset(), tile, 16 * i) : Group{};
    }
    // Keeps the compiler from holding both passes' weights in registers at once.
    if constexpr (kSteps > 1) __syncwarp();
#pragma unroll
    for (int i = 0; i < kGroups; ++i) down(groups + i, results + 2 * i);
  }
};

template <int kSteps, Quads kQuads = kManyQuads>
std::optional<Kernel> with_steps(const Plan& plan, const Setup& setup) {
  SeparableEngine<kSteps, kQuads> engine(plan);
  return tensor_kernel(engine, GroupEngine::operands_of(plan), setup, [&](int warps, int across) {
    return tile_for(plan, {16 * warps * across, 8 * kQuads}, {32 * kSteps - 16, plan.passes[1].height - 1});
  });
}

}  // namespace

std::optional<Kernel> tensor_separable(const Plan& plan, const Setup& setup, Quads quads) {
  switch (GroupEngine::steps_of(plan)) {
    case 1: return (quads == kFewQuads ? with_steps<1, kFewQuads> : with_steps<1>)(plan, setup);
    case 2:
      if (std::optional<Kernel> kernel = tensor_sliding(plan, setup)) return kernel;
      return with_steps<2>(plan, setup);
    case 3: return with_steps<3>(plan, setup);
    case 4: return with_steps<4>(plan, setup);
    default: return std::nullopt;
  }
}

}  // namespace bmplab::conv
