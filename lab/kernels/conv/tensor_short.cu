// Idea: a filter of a few rows fits in registers whole, as operands (see tensor.cuh). One `mma` applies one of its rows
// to 128 neighbouring outputs, in eight runs of 16. With the height known to the compiler there is no loop, and each
// output row is finished before the next begins.
// Limit: memory bandwidth at 3x3; by 7x7, the tensor cores as well.
#include "lab/kernels/conv/tensor.cuh"

namespace bmplab::conv {
namespace {

template <int kHeight, Quads kCount>
struct ShortEngine {
  static constexpr int kQuads = kCount, kUnrolledParts = 3, kBlocksPerSm = kHeight <= 5 ? 3 : 2, kThreads = 128;
  static constexpr bool kWholeLines = true;
  static constexpr Pitches kUsual{.colour = kHeight == 7 && kCount == kManyQuads ? 160 : 0};

  const uint4* operands;  ///< By digit, then row.
  int lead, offset, shift;

  __device__ static int2 place(int quad) {
    const int g = threadIdx.x % kWarpSize / 4, t = threadIdx.x % 4;
    return {32 * t + g % 2 * 16 + g / 2 * 4, static_cast<int>(threadIdx.x) / kWarpSize * kQuads + quad};
  }

  __device__ void run(int, const std::uint8_t* plane, const Tile& tile, std::uint32_t (&results)[kQuads]) const {
    const int lane = threadIdx.x % kWarpSize;
    const std::uint8_t* const window = plane + place(0).y * tile.pitch + lane / 4 * 16 + lane % 4 * 8 - lead;
    uint2 pixels[kQuads + kHeight - 1];
#pragma unroll
    for (int row = 0; row < kQuads + kHeight - 1; ++row)
      pixels[row] = *reinterpret_cast<const uint2*>(window + row * tile.pitch);
#pragma unroll
    for (int r = 0; r < kQuads; ++r) {
      int sums[4] = {};
#pragma unroll
      for (int digit = 1; digit >= 0; --digit) {
#pragma unroll
        for (int j = 0; j < kHeight; ++j) {
          const uint4 weights = __ldg(operands + (digit * kHeight + j) * kWarpSize + lane);
          ptx::multiply_add(sums, weights, pixels[r + j].x, pixels[r + j].y);
        }
#pragma unroll
        for (int& sum : sums) sum = digit == 1 ? next_digit(sum, offset) : sum >> shift;
      }
      // A lane has two pairs of results 16 apart, and trades one with its neighbour for four in a row.
      const std::uint32_t pairs = ptx::pack_clamped(sums[0], sums[2], ptx::pack_clamped(sums[1], sums[3], 0));
      results[r] = __byte_perm(pairs, __shfl_xor_sync(kFullWarp, pairs, 4), (lane & 4) == 0 ? 0x5410 : 0x3276);
    }
  }
};

template <int kHeight, Quads kQuads>
std::optional<Kernel> with_height(const Plan& plan, const Setup& setup) {
  const Pass& pass = plan.passes[0];
  std::vector<uint4> operands;
  for (int index = 0; index < 2 * kHeight; ++index) {
    append_operand(operands, [&](int m, int t, int k) {
      return band_weight(pass, index % kHeight, 8 * t + k - (m % 8 * 2 + m / 8), index / kHeight);
    });
  }
  ShortEngine<kHeight, kQuads> engine{nullptr, window_lead(pass.width), int(pass.offset), pass.shift};
  return tensor_kernel(engine, operands, setup, [&](int warps, int across) {
    return tile_for(plan, {128 * across, kQuads * warps}, {16, kHeight - 1});
  });
}

}  // namespace

std::optional<Kernel> tensor_short(const Plan& plan, const Setup& setup, Quads quads) {
  const Pass& pass = plan.passes[0];
  if (window_width(pass.width, 16) > 32 || digits_for(pass.largest) > 2 || plan.wide()) return std::nullopt;
  if (pass.height <= 3)
    return (quads == kFewQuads ? with_height<3, kFewQuads> : with_height<3, kManyQuads>)(plan, setup);
  if (pass.height <= 5)
    return (quads == kFewQuads ? with_height<5, kFewQuads> : with_height<5, kManyQuads>)(plan, setup);
  if (pass.height <= 7)
    return (quads == kFewQuads ? with_height<7, kFewQuads> : with_height<7, kManyQuads>)(plan, setup);
  return std::nullopt;
}

}  // namespace bmplab::conv
