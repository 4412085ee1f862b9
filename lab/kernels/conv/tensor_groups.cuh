// What the separable engines share. A warp walks down a strip 16 pixels wide, in groups of 16 rows. The product
// along the rows leaves each lane with a few rows of one column, which is just how the product down the columns wants
// its operand. So the 16-bit samples between the passes are only cut into two bytes, in the lane that made them.
#pragma once

#include "lab/kernels/conv/tensor.cuh"

namespace bmplab::conv {

/// Empty where the filter is too long for the first two, or the picture too low for the third to pay.
std::optional<Kernel> tensor_separable(const Plan& plan, const Setup& setup, Quads quads);
std::optional<Kernel> tensor_sliding(const Plan& plan, const Setup& setup);
std::optional<Kernel> tensor_long(const Plan& plan, const Setup& setup);

enum Digit { kLow, kHigh };

/// Sixteen rows after the first pass: four rows of two columns a lane, as a word for each digit and column.
struct Group {
  std::uint32_t words[2][2];
};

struct GroupEngine {
  static constexpr int kQuads = kManyQuads, kGroups = kQuads / 2, kUnrolledParts = 1, kThreads = 256;
  static constexpr bool kWholeLines = false;
  static constexpr Pitches kUsual{};

  const uint4* operands = nullptr;  ///< By step, pass and digit.
  int lead, offsets[2], shifts[2];

  explicit GroupEngine(const Plan& plan)
      : lead(window_lead(plan.passes[0].width)),
        offsets{static_cast<int>(plan.passes[0].offset), static_cast<int>(plan.passes[1].offset)},
        shifts{plan.passes[0].shift, plan.passes[1].shift} {}

  /// How many products of 32 samples cover the window of 16 outputs, across and down.
  static int steps_of(const Plan& plan) {
    return ceil_div(std::max(window_width(plan.passes[0].width, 16), 15 + plan.passes[1].height), 32);
  }

  static std::vector<uint4> operands_of(const Plan& plan) {
    const Pass& row = plan.passes[0];
    std::vector<uint4> table;
    for (int index = 0; index < 4 * steps_of(plan); ++index) {
      const int step = index / 4, pass = index / 2 % 2;
      const std::vector<int>& taps = plan.passes[pass].weights;
      append_operand(table, [&](int m, int t, int k) {
        // The first product deals out its columns so that the second leaves a lane four neighbours.
        const int across = 8 * t + k - window_lead(row.width) + row.width / 2 - (m % 8 / 2 * 4 + m / 8 * 2 + m % 2);
        const int down = k / 2 * 8 + 2 * t + k % 2 - m;
        const int tap = 32 * step + (pass == 0 ? across : down);
        return tap >= 0 && tap < std::ssize(taps) ? digit_of(taps[tap], index % 2) : 0;
      });
    }
    return table;
  }

  __device__ static int2 place(int quad) {
    const int lane = threadIdx.x % kWarpSize;
    return {static_cast<int>(threadIdx.x) / kWarpSize * 16 + lane % 4 * 4, quad * 8 + lane / 4};
  }

  /// Where a lane's eight pixels start in a row of a plane, from the tile's first output.
  __device__ int window_offset() const {
    return static_cast<int>(threadIdx.x / kWarpSize * 16 + threadIdx.x % 4 * 8) - lead;
  }

  __device__ uint4 weights(int pass, Digit digit, int step) const {
    return operands[(step * 4 + pass * 2 + digit) * kWarpSize + threadIdx.x % kWarpSize];
  }

  __device__ static void move_up(int (&sums)[4], int offset) {
#pragma unroll
    for (int& sum : sums) sum = next_digit(sum, offset);
  }

  /// From the first pass's sums for a group's upper and lower eight rows.
  __device__ Group cut_into_digits(const int (&sums)[2][4]) const {
    Group group;
#pragma unroll
    for (int column = 0; column < 2; ++column) {
      const auto pair = [&](const int* half) {
        return __byte_perm(half[2 * column] >> shifts[0], half[2 * column + 1] >> shifts[0], 0x5140);
      };
      group.words[kLow][column] = __byte_perm(pair(sums[0]), pair(sums[1]), 0x5410);
      group.words[kHigh][column] = __byte_perm(pair(sums[0]), pair(sums[1]), 0x7632);
    }
    return group;
  }

  /// A group's two quads, from the second pass's sums for a lane's two columns.
  __device__ void round_into_quads(const int (&sums)[2][4], std::uint32_t* quads) const {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const auto level = [&](int x) { return sums[x / 2][2 * half + x % 2] >> shifts[1]; };
      quads[half] = ptx::pack_clamped(level(0), level(1), ptx::pack_clamped(level(2), level(3), 0));
    }
  }
};

}  // namespace bmplab::conv
