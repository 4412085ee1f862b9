// Idea: any filter as int8 matrix products (see tensor.cuh). One `mma` applies a patch of the filter, four rows by
// eight pixels and two digits, to 64 neighbouring outputs. Narrow patches waste little of the band on zeros. A warp
// keeps every fourth row of its tile, so the pixels that it loads for one patch also serve the patches below. A last
// row that would leave its patches nearly empty gets flat ones, of one row by 32 pixels.
// Limit: the rate of the tensor cores.
#include "lab/kernels/conv/tensor.cuh"

namespace bmplab::conv {
namespace {

constexpr int kPatchWidth = 8, kPatchHeight = 4, kTallestStack = 4;
constexpr int kFlatWidth = kPatchWidth * kPatchHeight, kMaxFlatRows = 2;
/// Small tiles have too little work in a stack to hide its loads, so they take this many single patches at once.
constexpr int kBatch = 4;

/// Patches one below the other, from the pixel at (column, row). A stack of none stands for a carry: the low digit's
/// sums move into the high digit's, and the total drops `row` more bits.
struct Stack {
  std::uint8_t column, row, patches;
};

/// A filter, as the list of its stacks.
struct Program {
  static constexpr int kMaxColumns = window_width(kMaxFilterSide, kPatchWidth);
  static constexpr int kMaxStacks =
      2 * (1 + ceil_div(kMaxColumns, kPatchWidth) * ceil_div(kMaxFilterSide, kPatchHeight* kTallestStack) +
           kMaxFlatRows * ceil_div(kMaxColumns, kFlatWidth));

  const uint4* operands;  ///< One a patch, in order.
  int lead, shift, stack_count;
  int first_flat_row;
  int offsets[2];  ///< The pass's offset as a low digit and the rest, as a bias at a fine scale outgrows an int32.
  Stack stacks[kMaxStacks];
};

template <Quads kCount>
struct DirectEngine : Program {
  static constexpr int kQuads = kCount, kRows = 2 * kQuads, kUnrolledParts = 1, kThreads = 128;
  static constexpr int kBlocksPerSm = kCount == kFewQuads ? 3 : 2;
  static constexpr bool kWholeLines = false;
  static constexpr Pitches kUsual = kCount == kFewQuads ? Pitches{} : Pitches{160, 96};  // Up to 33 wide.

  /// The low digit's sums for two outputs eight apart, then the high digit's.
  using Sums = int[kRows][4];

  __device__ static int2 corner() {
    const int warp = threadIdx.x / kWarpSize;
    return {warp / kPatchHeight * 64, warp % kPatchHeight};
  }

  __device__ static int2 place(int quad) {
    const int g = threadIdx.x % kWarpSize / 4, t = threadIdx.x % 4;
    return {corner().x + 16 * t + g % 2 * 8 + g / 4 * 4, corner().y + kPatchHeight * (2 * quad + g / 2 % 2)};
  }

  template <int kPatches>
  __device__ static void add_stack(const std::uint8_t* pixels, int step, const uint4* operand, Sums& sums) {
    uint4 weights[kPatches];
#pragma unroll
    for (int j = 0; j < kPatches; ++j) weights[j] = __ldg(operand + j * kWarpSize);
#pragma unroll
    for (int row = 0; row < kRows + kPatches - 1; ++row, pixels += step) {
      const uint2 eight = *reinterpret_cast<const uint2*>(pixels);
#pragma unroll
      for (int j = 0; j < kPatches; ++j) {
        if (row - j >= 0 && row - j < kRows) ptx::multiply_add(sums[row - j], weights[j], eight.x, eight.y);
      }
    }
  }

  /// Dropping low bits before higher digits are added is exact, and keeps the sums of any filter inside an int32.
  __device__ static void carry(Sums& sums, int bits) {
#pragma unroll
    for (int i = 0; i < 2 * kRows; ++i) {
      int &low = sums[i / 2][i % 2], &high = sums[i / 2][i % 2 + 2];
      low = ((low >> 8) + high) >> bits, high = 0;
    }
  }

  __device__ void run(int, const std::uint8_t* plane, const Tile& tile, std::uint32_t (&results)[kQuads]) const {
    const int lane = threadIdx.x % kWarpSize, step = kPatchHeight * tile.pitch;
    const std::uint8_t* const window = plane + (corner().y + lane % 4) * tile.pitch + corner().x + lane / 4 * 8 - lead;
    const uint4* operand = operands + lane;
    Sums sums;
#pragma unroll
    for (int i = 0; i < 4 * kRows; ++i) sums[i / 4][i % 4] = offsets[i % 4 / 2];

    const auto under = [&](Stack stack) { return window + stack.row * tile.pitch + stack.column; };
    const auto is_flat = [&](Stack stack) { return stack.row >= first_flat_row; };
    const int flatten = lane % 4 * (kPatchWidth - tile.pitch);
    int index = 0;
#pragma unroll 1
    do {
      const Stack stack = stacks[index];
      if (kQuads == kFewQuads && stack.patches != 0) {
#pragma unroll
        for (int i = 0; i < kBatch; ++i, operand += kWarpSize) {
          const Stack single = stacks[index + i];
          add_stack<1>(under(single) + (is_flat(single) ? flatten : 0), step, operand, sums);
        }
        index += kBatch - 1;
        continue;
      }
      const std::uint8_t* const pixels = under(stack);
      if (stack.patches == 4) add_stack<4>(pixels, step, operand, sums);
      if (stack.patches == 3) add_stack<3>(pixels, step, operand, sums);
      if (stack.patches == 2) add_stack<2>(pixels, step, operand, sums);
      if (stack.patches == 1) add_stack<1>(pixels + (is_flat(stack) ? flatten : 0), step, operand, sums);
      if (stack.patches == 0) carry(sums, stack.row);
      operand += stack.patches * kWarpSize;
    } while (++index < stack_count);

    // Four lanes hold neighbouring outputs, so they transpose their bytes to get four in a row each.
#pragma unroll
    for (int quad = 0; quad < kQuads; ++quad) {
      const auto level = [&](int i) {
        const int* const row = sums[2 * quad + i / 2];
        return next_digit(row[i % 2 + 2], row[i % 2]) >> shift;
      };
      std::uint32_t word = ptx::pack_clamped(level(0), level(1), ptx::pack_clamped(level(2), level(3), 0));
      word = __byte_perm(word, __shfl_xor_sync(kFullWarp, word, 4), (lane & 4) == 0 ? 0x6240 : 0x3715);
      results[quad] = __byte_perm(word, __shfl_xor_sync(kFullWarp, word, 8), (lane & 8) == 0 ? 0x5410 : 0x3276);
    }
  }
};

/// A flat patch shares no loads, so it costs as much as two others. That can pay for the last row or two.
int first_flat_row(const Pass& pass) {
  const int rows = pass.height % kPatchHeight, width = window_width(pass.width, kPatchWidth);
  const bool pays = 2 * rows * ceil_div(width, kFlatWidth) <= ceil_div(width, kPatchWidth);
  return pays ? pass.height - rows : pass.height;
}

/// Adds the stacks for two digits of the weights. Patches of zeros above and below a column are left out, which pays
/// for lines, disks and the high digits of an unsharp mask.
void add_stacks(const Pass& pass, int low_digit, Program& program, std::vector<uint4>& operands) {
  // `quarter` leads from one run of eight pixels in a patch to the next.
  const auto add_column = [&](int left, int top, int count, Block quarter) {
    std::vector<uint4> patches;
    for (int y = top; y < top + count * kPatchHeight; y += kPatchHeight) {
      append_operand(patches, [&](int m, int t, int k) {
        return band_weight(pass, y + t * quarter.y, left + t * quarter.x + k - m % 8, low_digit + m / 8);
      });
    }
    const auto at = [&](int patch) { return patches.begin() + patch * kWarpSize; };
    const auto unused = [&](int patch) {
      return std::all_of(at(patch), at(patch + 1),
                         [](uint4 words) { return (words.x | words.y | words.z | words.w) == 0; });
    };
    int first = 0, end = count;
    while (first < end && unused(first)) ++first;
    while (first < end && unused(end - 1)) --end;
    operands.insert(operands.end(), at(first), at(end));
    for (int patch = first; patch < end; patch += kTallestStack) {
      program.stacks[program.stack_count++] = {std::uint8_t(left), std::uint8_t(top + patch * kPatchHeight),
                                               std::uint8_t(std::min(end - patch, kTallestStack))};
    }
  };
  const int width = window_width(pass.width, kPatchWidth);
  for (int left = 0; left < width; left += kPatchWidth)
    add_column(left, 0, ceil_div(program.first_flat_row, kPatchHeight), {0, 1});
  for (int row = program.first_flat_row; row < pass.height; ++row) {
    for (int left = 0; left < width; left += kFlatWidth) add_column(left, row, 1, {kPatchWidth, 0});
  }
}

/// Empty where the weights are past the engine's range.
std::optional<Program> program_for(const Pass& pass, std::vector<uint4>& operands) {
  const std::int64_t high_offset = pass.offset >> 8;
  if (std::abs(high_offset) > INT32_MAX / 4 * 3) return std::nullopt;  // A digit's sums take up to a quarter.
  Program program{.lead = window_lead(pass.width),
                  .shift = pass.shift,
                  .first_flat_row = first_flat_row(pass),
                  .offsets = {int(pass.offset & 255), int(high_offset)}};
  const auto add_carry = [&](std::uint8_t bits) {
    program.stacks[program.stack_count++] = {0, bits, 0};
    program.shift -= 8 + bits;
  };
  add_stacks(pass, 0, program, operands);
  if (digits_for(pass.largest) > 2) {
    add_carry(8);
    add_stacks(pass, 2, program, operands);
  }
  const double largest_sum = 255 * pass.sum_magnitude + std::abs(pass.offset);
  if (std::ldexp(largest_sum, program.shift - pass.shift) >= INT32_MAX) add_carry(0);
  // A carry can only drop bits of fraction, and a filter with weights in the hundreds may have too few.
  if (program.shift < 0 || operands.empty()) return std::nullopt;
  return program;
}

/// The program for small tiles: single patches, in whole batches. Empty where there are too many.
std::optional<Program> in_batches(const Program& stacked, std::vector<uint4>& operands) {
  std::vector<Stack> singles;
  int patches = 0;
  const auto fill_batch = [&] {
    for (; patches % kBatch != 0; ++patches) {
      operands.insert(operands.begin() + patches * kWarpSize, kWarpSize, uint4{});
      singles.push_back({0, 0, 1});
    }
  };
  for (const Stack& stack : std::span(stacked.stacks, stacked.stack_count)) {
    if (stack.patches == 0) fill_batch(), singles.push_back(stack);
    for (int j = 0; j < stack.patches; ++j, ++patches)
      singles.push_back({stack.column, std::uint8_t(stack.row + j * kPatchHeight), 1});
  }
  fill_batch();
  if (singles.size() > Program::kMaxStacks) return std::nullopt;
  Program program = stacked;
  program.stack_count = static_cast<int>(std::ranges::copy(singles, program.stacks).out - program.stacks);
  return program;
}

Tile tile_of(const Plan& plan, Quads quads, int warps, int across) {
  const Pass& pass = plan.passes.front();
  // A flat patch may run past the end of its row, with weights of zero, so a spare row follows.
  const int extra_rows = first_flat_row(pass) < pass.height ? pass.height : round_up(pass.height, kPatchHeight) - 1;
  return tile_for(plan, {64 * warps / kPatchHeight * across, kPatchHeight * 2 * quads},
                  {round_up(window_width(pass.width, kPatchWidth), kPatchWidth) - kPatchWidth, extra_rows});
}

}  // namespace

std::optional<Kernel> tensor_direct(const Plan& plan, const Setup& setup, Quads quads) {
  std::vector<uint4> operands;
  std::optional<Program> program = program_for(plan.passes.front(), operands);
  if (program && quads == kFewQuads) program = in_batches(*program, operands);
  if (!program) return quads == kFewQuads ? tensor_direct(plan, setup, kManyQuads) : std::nullopt;
  const auto with = [&](auto engine) {
    return tensor_kernel(engine, operands, setup,
                         [&](int warps, int across) { return tile_of(plan, quads, warps, across); });
  };
  return quads == kFewQuads ? with(DirectEngine<kFewQuads>{*program}) : with(DirectEngine<kManyQuads>{*program});
}

double direct_microseconds(const Plan& plan, Shape shape, Quads quads) {
  const Pass& pass = plan.passes.front();
  const int channels = shape.pixel_bytes(), processors = device_attribute(cudaDevAttrMultiProcessorCount);
  const Tile tile = tile_of(plan, quads, kPatchHeight, channels == 1 ? 2 : 1);
  std::vector<uint4> operands;
  if (!program_for(pass, operands) ||
      tile.shared_bytes(channels) > device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin)) {
    return 5 + 1e-5 * static_cast<double>(shape.bytes()) * pass.width * pass.height / processors;  // By `registers`.
  }
  // An SM takes as long for one block as for two.
  const double blocks = 1.0 * ceil_div(shape.width, tile.width) * ceil_div(shape.height, tile.height);
  const double patches = static_cast<double>(operands.size()) / kWarpSize * parts_of(channels);
  const double a_patch = quads == kFewQuads ? 0.044 : channels == 1 ? 0.068 : 0.078;
  return 4 + 0.05 * (1 + channels) * pass.height + a_patch * patches * std::max(2.0, std::ceil(blocks / processors));
}

}  // namespace bmplab::conv
