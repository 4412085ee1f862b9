// Idea: a separable filter too long for one tile takes two kernels on the tensor cores, so that neither repeats the
// other's halo. The first stores its groups (see tensor_groups.cuh) just as its lanes hold them, and the second loads
// them straight back into operands.
// Limit: the second kernel's wait for its operands, which both come from memory.
#include "lab/kernels/conv/tensor_groups.cuh"

namespace bmplab::conv {
namespace {

constexpr int widest_tile(int channels) { return channels == 1 ? 256 : 128; }

constexpr int kThreads = 256, kStrips = kThreads / kWarpSize, kGroupsAcross = 2;

struct LongEngine : GroupEngine {
  static constexpr int kBlocksPerSm = 3;
  using GroupEngine::GroupEngine;

  uint2* between =
      nullptr;  ///< By colour, strip, group, digit and lane. Group 0 starts half a filter above the picture.
  int steps = 0, colours = 0, strips = 0, groups = 0;

  __device__ uint2* group_at(int colour, int strip, int group) const {
    return between + ((std::int64_t{colour} * strips + strip) * groups + group) * 2 * kWarpSize +
           threadIdx.x % kWarpSize;
  }

  /// The first pass, for one plane of a tile.
  __device__ void across(const std::uint8_t* plane, const Tile& tile, uint2* target) const {
    const std::uint8_t* const window = plane + place(0).y * tile.pitch + window_offset();
    int sums[2][kGroupsAcross][2][4] = {};
#pragma unroll 2
    for (int step = 0; step < steps; ++step) {
      const uint4 low = weights(0, kLow, step), high = weights(0, kHigh, step);
#pragma unroll
      for (int half = 0; half < 2 * kGroupsAcross; ++half) {
        const uint2 eight = *reinterpret_cast<const uint2*>(window + 8 * half * tile.pitch + 32 * step);
        ptx::multiply_add(sums[kLow][half / 2][half % 2], low, eight.x, eight.y);
        ptx::multiply_add(sums[kHigh][half / 2][half % 2], high, eight.x, eight.y);
      }
    }
#pragma unroll
    for (int g = 0; g < kGroupsAcross; ++g) {
#pragma unroll
      for (int i = 0; i < 8; ++i) {
        int& sum = sums[kLow][g][i / 4][i % 4];
        sum = next_digit(sums[kHigh][g][i / 4][i % 4], sum + offsets[0]);
      }
      const Group group = cut_into_digits(sums[kLow][g]);
      target[(2 * g + kLow) * kWarpSize] = {group.words[kLow][0], group.words[kLow][1]};
      target[(2 * g + kHigh) * kWarpSize] = {group.words[kHigh][0], group.words[kHigh][1]};
    }
  }

  /// Adds one digit of the weights times one digit of the samples, which slide through a window of registers.
  __device__ void add(Digit weight, const uint2* samples, int (&sums)[kGroups][2][4]) const {
    uint2 window[kGroups + 1];
#pragma unroll
    for (int i = 2; i <= kGroups; ++i, samples += 2 * kWarpSize) window[i] = *samples;
#pragma unroll 2
    for (int step = 0; step < steps; ++step, samples += 4 * kWarpSize) {
#pragma unroll
      for (int i = 0; i <= kGroups; ++i) {
        window[i] = i + 2 <= kGroups ? window[i + 2] : samples[(i + 1 - kGroups) * 2 * kWarpSize];
      }
      const uint4 operand = weights(1, weight, step);
#pragma unroll
      for (int g = 0; g < kGroups; ++g) {
        ptx::multiply_add(sums[g][0], operand, window[g].x, window[g + 1].x);
        ptx::multiply_add(sums[g][1], operand, window[g].y, window[g + 1].y);
      }
    }
  }

  /// The second pass: two digits by two, highest first. The tile serves only for alpha.
  __device__ void run(int part, const std::uint8_t*, const Tile& tile, std::uint32_t (&results)[kQuads]) const {
    const int x = blockIdx.x * tile.width + (colours == 1 ? part * tile.width / 2 : 0) + place(0).x;
    const uint2* const samples = group_at(colours == 1 ? 0 : part, x / 16, block_row() * kGroups);
    int sums[kGroups][2][4] = {};
#pragma unroll 1
    for (int product = 0; product < 4; ++product) {
      if (product % 2 == 1) {
#pragma unroll
        for (int i = 0; i < 2 * kGroups; ++i) move_up(sums[i / 2][i % 2], product == 3 ? offsets[1] : 0);
      }
      add(product < 2 ? kHigh : kLow, samples + (product % 2 == 0 ? kHigh : kLow) * kWarpSize, sums);
    }
#pragma unroll
    for (int g = 0; g < kGroups; ++g) round_into_quads(sums[g], results + 2 * g);
  }
};

template <int kChannels>
__global__ void __launch_bounds__(kThreads, 3)
    conv_rows(ConstView in, Tile tile, const __grid_constant__ LongEngine engine) {
  extern __shared__ __align__(16) std::uint8_t shared[];
  ptx::await_previous_kernel();
  load_planes<kChannels>(shared, tile, in, blockIdx.x * tile.width, blockIdx.y * tile.height);
  __syncthreads();
#pragma unroll 1
  for (int colour = 0; colour < engine.colours; ++colour) {
    engine.across(shared + colour * tile.plane_bytes() + tile.left, tile,
                  engine.group_at(colour, blockIdx.x * kStrips + threadIdx.x / kWarpSize, blockIdx.y * kGroupsAcross));
  }
}

}  // namespace

std::optional<Kernel> tensor_long(const Plan& plan, const Setup& setup) {
  const int channels = setup.shape.pixel_bytes();
  LongEngine engine(plan);
  engine.steps = LongEngine::steps_of(plan), engine.colours = std::min(channels, 3);
  const auto groups_for = [steps = engine.steps](int height) {
    return round_up(height, 16 * LongEngine::kGroups) / 16 + 2 * steps;
  };
  engine.strips = round_up(setup.shape.width, widest_tile(channels)) / 16,
  engine.groups = groups_for(setup.shape.height);
  // The padding around a sliver of a picture would take far more memory than the picture.
  const std::int64_t samples = std::int64_t{engine.strips} * engine.groups * 16 * 16;
  if (samples > std::max<std::int64_t>(4 * setup.shape.pixels(), 1 << 23)) return std::nullopt;

  const auto first = channels == 1 ? conv_rows<1> : channels == 3 ? conv_rows<3> : conv_rows<4>;
  Tile rows = tile_for(plan, {16 * kStrips, 16 * kGroupsAcross}, {32 * engine.steps - 16, 0});
  rows.loads = {rows.pitch / 16, kThreads};
  const int shared_bytes = rows.plane_bytes() * channels;
  if (shared_bytes > allow_all_shared_memory(first)) return std::nullopt;

  const auto between =
      share_buffer<uint2>(std::size_t(engine.colours * samples * sizeof(std::int16_t) / sizeof(uint2)));
  engine.between = between->data();
  const std::optional<Kernel> second =
      tensor_kernel(engine, LongEngine::operands_of(plan), setup, [](int warps, int across) {
        const int width = 16 * warps * across, height = 16 * LongEngine::kGroups;
        return Tile{.width = width, .height = height, .pitch = width, .rows = height};
      });
  const bool early = can_start_early(first);
  return Kernel{second->block, [=, keep = between](const Frame& frame, cudaStream_t stream) {
                  const dim3 grid(engine.strips / kStrips, groups_for(frame.in.height) / kGroupsAcross);
                  launch(first, {grid, {kThreads}, stream, std::size_t(shared_bytes), early}, frame.in, rows, engine);
                  second->launch(frame, stream);
                }};
}

}  // namespace bmplab::conv
