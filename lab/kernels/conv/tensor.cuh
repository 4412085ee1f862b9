// What the tensor-core engines share: the kernel's frame, and weights as `mma` operands.
//
// Sixteen neighbouring outputs of a filter row are a matrix product: a banded matrix, each of whose rows holds the
// weights one place further along, times the pixels under them. Weights too large for a byte are split into digits.
#pragma once

#include <optional>

#include "lab/kernels/conv/plan.hpp"
#include "lab/kernels/conv/planar_tile.cuh"
#include "lab/kernels/ptx.cuh"

namespace bmplab::conv {

/// A thread's results in each plane, in fours. A picture too small to fill the GPU takes as long as one block does, so
/// it gets tiles a quarter as tall.
enum Quads : int { kFewQuads = 2, kManyQuads = 8 };

/// Each is empty where the tile does not fit in shared memory, or the weights are past the kernel's range.
std::optional<Kernel> tensor_direct(const Plan& plan, const Setup& setup, Quads quads);
std::optional<Kernel> tensor_short(const Plan& plan, const Setup& setup, Quads quads);

/// About how long direct sums take for a plan that is not separable, from an H100's rate for each SM.
double direct_microseconds(const Plan& plan, Shape shape, Quads quads);

/// A digit from -128 to 127 of `value` in base 256.
constexpr int digit_of(int value, int place) {
  for (; place > 0; --place) value = (value - static_cast<std::int8_t>(value)) / 256;
  return static_cast<std::int8_t>(value);
}

/// Appends the A operand of one `mma`, lane by lane. `weight(m, t, k)` is what output row `m` of the product takes of
/// byte `k` of the eight that lanes `t`, `t + 4`... supply as the B operand.
template <class Weight>
void append_operand(std::vector<uint4>& operands, Weight weight) {
  for (int lane = 0; lane < kWarpSize; ++lane) {
    std::uint32_t words[4] = {};
    for (int byte = 0; byte < 16; ++byte) {
      const int word = byte / 4, value = weight(lane / 4 + word % 2 * 8, lane % 4, word / 2 * 4 + byte % 4);
      words[word] |= static_cast<std::uint32_t>(value & 0xFF) << byte % 4 * 8;
    }
    operands.push_back({words[0], words[1], words[2], words[3]});
  }
}

/// Pixels are read from shared memory eight at a time, so a window starts this far left of its first output.
constexpr int window_lead(int filter_width) { return round_up(filter_width / 2, 8); }
/// The pixels that neighbouring outputs need, from there.
constexpr int window_width(int filter_width, int outputs) {
  return window_lead(filter_width) + outputs + (filter_width - 1) / 2;
}

/// One digit of what a window's first output takes of the pixel `x` places into the window.
inline int band_weight(const Pass& pass, int row, int x, int digit) {
  const int tap = x - window_lead(pass.width) + pass.width / 2;
  return row < pass.height && tap >= 0 && tap < pass.width ? digit_of(pass.weights[row * pass.width + tap], digit) : 0;
}

/// The tile for these outputs, when an engine reads `extra` more columns and rows than it writes.
inline Tile tile_for(const Plan& plan, Block outputs, Block extra) {
  const int width = plan.passes.front().width, height = plan.passes.back().height, left = round_up(width / 2, 16);
  // A pitch that is an odd multiple of 32 keeps four rows on different banks.
  const int pitch = round_up(left - window_lead(width) + outputs.x + extra.x, 32) | 32;
  return {.width = outputs.x,
          .height = outputs.y,
          .reach_right = (width - 1) / 2,
          .reach_down = (height - 1) / 2,
          .left = left,
          .top = height / 2,
          .pitch = pitch,
          .rows = outputs.y + extra.y,
          .border = plan.border};
}

/// `high * 256 + low`. Sums may wrap on the way, as the tensor cores' do, as long as the total fits.
constexpr int next_digit(int high, int low) { return static_cast<int>(static_cast<unsigned>(high) * 256 + low); }

/// The engine runs once for each colour, or for each half of a gray tile.
constexpr int parts_of(int channels) { return channels == 1 ? 2 : 3; }

/// Tile pitches that get a kernel of their own, in which a row's address needs no arithmetic. Zero for none.
struct Pitches {
  int gray = 0, colour = 0;
};

/// An engine's `run` turns a plane into `kQuads` words a thread, each of four neighbouring results, at `place(quad)`.
/// `kWholeLines` says that a warp's quads fill whole cache lines, and so can go straight to the picture.
/// `kThreads`, `kBlocksPerSm`, `kUnrolledParts` and `kUsual` are its tuning.
template <int kChannels, class Engine, int kPitch>
__global__ void __launch_bounds__(256, Engine::kBlocksPerSm)
    conv_tensor(ConstView in, View out, Tile tile, const __grid_constant__ Engine engine) {
  extern __shared__ __align__(16) std::uint8_t shared[];
  if constexpr (kPitch != 0) tile.pitch = kPitch;
  const int x0 = blockIdx.x * tile.width, y0 = block_row() * tile.height;
  if (y0 >= in.height) return;
  ptx::await_previous_kernel();
  load_planes<kChannels>(shared, tile, in, x0, y0);
  __syncthreads();

  constexpr int kParts = parts_of(kChannels), kQuads = Engine::kQuads;
  const int part_step = kChannels == 1 ? tile.width / 2 : tile.plane_bytes();
  std::uint32_t results[4][kQuads] = {};
#pragma unroll Engine::kUnrolledParts
  for (int part = 0; part < kParts; ++part) {
    // Registers cannot be indexed by a loop's counter, so finished parts move down to make room.
#pragma unroll
    for (int i = 0; i < (kParts - 1) * kQuads; ++i)
      results[i / kQuads][i % kQuads] = results[i / kQuads + 1][i % kQuads];
    engine.run(part, shared + part * part_step + tile.left, tile, results[kParts - 1]);
  }
  if constexpr (kChannels == 4) {
    const std::uint8_t* const alpha = shared + 3 * part_step + tile.top * tile.pitch + tile.left;
#pragma unroll
    for (int quad = 0; quad < kQuads; ++quad) {
      const int2 at = Engine::place(quad);
      results[3][quad] = *reinterpret_cast<const std::uint32_t*>(alpha + at.y * tile.pitch + at.x);
    }
  }

  const auto store_at = [&](std::uint8_t* corner, auto pitch) {
#pragma unroll
    for (int quad = 0; quad < kQuads; ++quad) {
      const int2 at = Engine::place(quad);
      std::uint8_t* const target = corner + at.y * pitch + at.x * kChannels;
      std::uint32_t words[4];
#pragma unroll
      for (int part = 0; part < std::max(kParts, kChannels); ++part) words[part] = results[part][quad];
      store_joined<kChannels>(words, target);
      if constexpr (kChannels == 1) store_joined<1>(words + 1, target + part_step);
    }
  };
  if (Engine::kWholeLines && rows_are_aligned(out) && x0 + tile.width <= out.width && y0 + tile.height <= out.height) {
    return store_at(out.row(y0) + x0 * kChannels, out.stride);
  }
  __syncthreads();
  store_at(shared, tile.result_pitch(kChannels));
  __syncthreads();
  store_results<kChannels>(shared, tile, out, x0, y0);
}

template <int kChannels, class Engine>
auto conv_tensor_for(const Tile& tile) {
  constexpr int kUsual = kChannels == 1 ? Engine::kUsual.gray : Engine::kUsual.colour;
  return tile.pitch == kUsual ? conv_tensor<kChannels, Engine, kUsual> : conv_tensor<kChannels, Engine, 0>;
}

/// The Kernel for an engine, which gets its `operands` here. `tile_of(warps, across)` is its tile when it runs `across`
/// times side by side.
template <class Engine, class TileOf>
std::optional<Kernel> tensor_kernel(Engine& engine, const std::vector<uint4>& operands, const Setup& setup,
                                    TileOf tile_of) {
  const int channels = setup.shape.pixel_bytes();
  const int room = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  const int processors = device_attribute(cudaDevAttrMultiProcessorCount);
  const auto tile_with = [&](Block block) { return tile_of(block.x / kWarpSize, channels == 1 ? 2 : 1); };

  // Large blocks share more of the halo; small ones overlap their phases better, and spread a small picture wider.
  const auto default_block = [&] {
    const Tile small = tile_with({128}), large = tile_with({256});
    const dim3 grid = grid_over(setup.shape.width, setup.shape.height, {large.width, large.height});
    const bool possible = large.shared_bytes(channels) <= room && std::int64_t{grid.x} * grid.y >= processors;
    return Block{possible && (Engine::kThreads == 256 || 4 * small.shared_bytes(channels) > room) ? 256 : 128};
  };
  const Block block = setup.block.or_else(default_block());
  Tile tile = tile_with(block);
  tile.loads = {tile.pitch / 16, block.x}, tile.stores = {tile.width * channels / 16, block.x};
  if (tile.shared_bytes(channels) > room) return std::nullopt;

  const auto kernel = channels == 1   ? conv_tensor_for<1, Engine>(tile)
                      : channels == 3 ? conv_tensor_for<3, Engine>(tile)
                                      : conv_tensor_for<4, Engine>(tile);
  allow_all_shared_memory(kernel);
  const auto table = share_buffer<uint4>(operands);
  engine.operands = table->data();
  const bool early = can_start_early(kernel);
  return Kernel{block, [=, keep = table](const Frame& frame, cudaStream_t stream) {
                  const dim3 grid = grid_over(frame.in.width, frame.in.height, {tile.width, tile.height});
                  launch(kernel, {grid, block, stream, std::size_t(tile.shared_bytes(channels)), early}, frame.in,
                         frame.out, tile, engine);
                }};
}

}  // namespace bmplab::conv
