// Idea: a separable filter of 18 to 25 taps, with one `mma` where tensor_separable.cu would need two. A product takes
// 32 samples, and 16 outputs of such a filter need more than that, but eight do not. So the product's 16 rows are eight
// outputs times the two digits of the weights. A warp slides down a strip 16 pixels wide, eight rows at a time, and
// keeps the last 32 rows of the first pass in registers, as the second's operand (see tensor_groups.cuh).
// Limit: the integer work of joining and cutting digits.
#include "lab/kernels/conv/tensor_groups.cuh"

namespace bmplab::conv {
namespace {

constexpr int kMostTaps = 25, kLead = kMostTaps / 2;
constexpr int kPlaces = 4;  ///< For eight rows each, in an operand.

struct SlidingEngine : GroupEngine {
  static constexpr int kBlocksPerSm = 3, kUnrolledParts = 3;

  /// They put a sample in the upper half of a word, which saves its shift.
  std::uint32_t scales[2], scaled_offset;

  explicit SlidingEngine(const Plan& plan)
      : GroupEngine(plan),
        scales{1U << (16 - shifts[0]), 1U << (24 - shifts[0])},
        scaled_offset(offsets[0] * scales[kLow]) {}

  /// The first pass's operand, then the second's for each place that the oldest rows can be in.
  static std::vector<uint4> operands_of(const Plan& plan) {
    std::vector<uint4> table;
    for (int index = 0; index <= kPlaces; ++index) {
      const std::vector<int>& taps = plan.passes[index == 0 ? 0 : 1].weights;
      append_operand(table, [&](int m, int t, int k) {
        const int across = k / 4 * 16 + 4 * t + k % 4 - kLead + plan.passes[0].width / 2;
        const int down = (k / 2 + kPlaces + 1 - index) % kPlaces * 8 + 2 * t + k % 2;
        const int tap = (index == 0 ? across : down) - m % 8;
        return tap >= 0 && tap < std::ssize(taps) ? digit_of(taps[tap], m / 8) : 0;
      });
    }
    return table;
  }

  __device__ static int2 place(int quad) {
    const int t = threadIdx.x % 4;
    return {static_cast<int>(threadIdx.x) / kWarpSize * 16 + t % 2 * 8 + t / 2 * 4, GroupEngine::place(quad).y};
  }

  __device__ uint4 weights(int index) const { return operands[index * kWarpSize + threadIdx.x % kWarpSize]; }

  /// Eight rows of eight columns take the oldest rows' `place` among the `samples`, which are by digit.
  __device__ void across(const std::uint32_t* window, int place, std::uint32_t (&samples)[2][2]) const {
    int sums[4] = {};
    ptx::multiply_add(sums, weights(0), window[0], window[4]);
    const auto sample = [&](int i) { return sums[i + 2] * scales[kHigh] + (sums[i] * scales[kLow] + scaled_offset); };
    const std::uint32_t pair = __byte_perm(sample(0), sample(1), 0x7362);
    std::uint32_t &low = samples[kLow][place / 2], &high = samples[kHigh][place / 2];
    low = __byte_perm(low, pair, place % 2 == 0 ? 0x3254 : 0x5410);
    high = __byte_perm(high, pair, place % 2 == 0 ? 0x3276 : 0x7610);
  }

  /// Shifts a lane's two results into `packed`.
  __device__ std::uint32_t down(const std::uint32_t (&samples)[2][2], int oldest, std::uint32_t packed) const {
    int high[4] = {};
    ptx::multiply_add(high, weights(1 + oldest), samples[kHigh][0], samples[kHigh][1]);
    int sums[4] = {offsets[1], offsets[1], next_digit(high[2], high[0]), next_digit(high[3], high[1])};
    ptx::multiply_add(sums, weights(1 + oldest), samples[kLow][0], samples[kLow][1]);
    return ptx::pack_clamped(next_digit(sums[2], sums[0]) >> shifts[1], next_digit(sums[3], sums[1]) >> shifts[1],
                             packed);
  }

  __device__ void run(int, const std::uint8_t* plane, const Tile& tile, std::uint32_t (&results)[kQuads]) const {
    const std::uint8_t* window =
        plane + place(0).y * tile.pitch + threadIdx.x / kWarpSize * 16 + threadIdx.x % 4 * 4 - kLead;
    std::uint32_t samples[2][2][2] = {};
#pragma unroll
    for (int step = 0; step < kQuads + kPlaces - 1; ++step, window += 8 * tile.pitch) {
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        across(reinterpret_cast<const std::uint32_t*>(window + 8 * half), step % kPlaces, samples[half]);
      }
      const int quad = step - (kPlaces - 1);
      if (quad < 0) continue;
      // A lane has two pairs of results eight apart, and trades one with its neighbour for four in a row.
      const std::uint32_t pairs = down(samples[0], quad % kPlaces, down(samples[1], quad % kPlaces, 0));
      results[quad] = __byte_perm(pairs, __shfl_xor_sync(kFullWarp, pairs, 1), threadIdx.x % 2 == 0 ? 0x5410 : 0x3276);
    }
  }
};

}  // namespace

std::optional<Kernel> tensor_sliding(const Plan& plan, const Setup& setup) {
  if (std::max(plan.passes[0].width, plan.passes[1].height) > kMostTaps || plan.passes[0].shift > 16)
    return std::nullopt;
  SlidingEngine engine(plan);
  return tensor_kernel(engine, SlidingEngine::operands_of(plan), setup, [&](int warps, int across) {
    const Block outputs{16 * warps * across, 8 * SlidingEngine::kQuads};
    Tile tile = tile_for(plan, outputs, {0, kMostTaps - 1});
    // A pitch that is an odd multiple of 16 keeps eight rows on different banks.
    tile.left = 16, tile.pitch = (outputs.x + 2 * tile.left) | 16;
    return tile;
  });
}

}  // namespace bmplab::conv
