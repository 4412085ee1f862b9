// Any per-pixel function at the speed of a copy: the `optimized` rung of gray and of transform.
//
// Each thread takes a group of pixels that fills whole 16-byte words on both sides. A row's groups start where the
// output is aligned; the input is shifted into place in registers. The few pixels at either end go one at a time.
#pragma once

#include "lab/kernels/gray_word.cuh"
#include "lab/kernels/ptx.cuh"
#include "lab/kernels/words.cuh"
#include "lab/runtime/launch.cuh"

namespace bmplab {

namespace detail {

template <int kIn>
constexpr int kGroupPixels = kIn == 4 ? 4 : 16;

struct Groups {
  int first_pixel, count;
};

/// The groups of a row whose stores are aligned and whose loads stay inside it.
template <int kIn, int kOut>
__device__ Groups groups_of_row(const std::uint8_t* in, const std::uint8_t* out, int width) {
  constexpr int kPixels = kGroupPixels<kIn>;
  const int gap = bytes_to_alignment(out);
  if (kOut == 4 && gap % 4 != 0) return {0, 0};
  int first = kOut == 3 ? gap * 11 % 16 : gap / kOut;  // 3 * 11 is 1, modulo 16.
  const int skip = misalignment(in + first * kIn);
  if (first * kIn < skip) first += kPixels;
  const int count = ((width - first) * kIn - (-skip & 15)) / (kPixels * kIn);
  return count > 0 ? Groups{first, count} : Groups{0, 0};
}

template <int kIn, int kOut, class Functor>
__device__ void map_one_pixel(const std::uint8_t* in, std::uint8_t* out, const Functor& functor) {
  std::uint32_t pixel = 0;
#pragma unroll
  for (int i = 0; i < 4; ++i) pixel |= std::uint32_t{in[i < kIn ? i : 0]} << 8 * i;
  pixel = functor(pixel);
#pragma unroll
  for (int i = 0; i < kOut; ++i) out[i] = pixel >> 8 * i;
}

/// A warp takes 32 groups of one row.
template <int kIn, int kOut, class Functor>
__global__ void __launch_bounds__(512) map_kernel(ConstView in, View out, int warps_per_row, Functor functor) {
  constexpr int kPixels = kGroupPixels<kIn>, kInVectors = kPixels * kIn / 16, kOutVectors = kPixels * kOut / 16;
  const int lane = threadIdx.x % kWarpSize;
  const unsigned warp = blockIdx.x * (blockDim.x / kWarpSize) + threadIdx.x / kWarpSize;
  const int y = warp / warps_per_row, piece = warp % warps_per_row;
  if (y >= in.height) return;
  const std::uint8_t* const source = in.row(y);
  std::uint8_t* const target = out.row(y);
  const Groups groups = groups_of_row<kIn, kOut>(source, target, in.width);
  const int x = groups.first_pixel + piece * kWarpSize * kPixels, lanes = groups.count - piece * kWarpSize;

  ptx::await_previous_kernel();
  Fetch<kInVectors> fetch;
  if (lane < lanes) fetch.start(source + (x + lane * kPixels) * kIn);

  const int grouped = groups.count * kPixels;
  for (int i = (warps_per_row - 1 - piece) * kWarpSize + lane; i < in.width - grouped; i += warps_per_row * kWarpSize) {
    const int loose = i < groups.first_pixel ? i : i + grouped;
    map_one_pixel<kIn, kOut>(source + loose * kIn, target + loose * kOut, functor);
  }

  Vectors<kOutVectors> result;
  if (lane < lanes) {
    const Vectors<kInVectors> bytes = fetch.bytes();
#pragma unroll
    for (int quad = 0; quad < kPixels / 4; ++quad) {
      std::uint32_t pixels[4];
      unpack_pixels<kIn>(bytes.words + quad * kIn, pixels);
#pragma unroll
      for (std::uint32_t& pixel : pixels) pixel = functor(pixel);
      pack_pixels<kOut>(pixels, result.words + quad * kOut);
    }
  }

  auto* const vectors = reinterpret_cast<uint4*>(target + x * kOut);
  if constexpr (kOutVectors == 1) {
    if (lane < lanes) vectors[lane] = result.get(0);
  } else {
    // A lane's 48 bytes would leave each store with half-filled sectors, so the warp deals them out again first.
    extern __shared__ uint4 exchange[];
    uint4* const mine = exchange + (threadIdx.x - lane) * kOutVectors;
#pragma unroll
    for (int i = 0; i < kOutVectors; ++i) {
      if (lane < lanes) mine[lane * kOutVectors + i] = result.get(i);
    }
    __syncwarp();
#pragma unroll
    for (int i = 0; i < kOutVectors; ++i) {
      const int index = i * kWarpSize + lane;
      if (index < lanes * kOutVectors) vectors[index] = mine[index];
    }
  }
}

}  // namespace detail

/// `functor` takes and returns a pixel as a word: blue, green, red, alpha. `kIn` and `kOut` are bytes a pixel.
template <int kIn, int kOut, class Functor>
Kernel map_pixels(const Functor& functor, const Setup& setup) {
  const Block block = setup.block.or_else({128});
  const auto kernel = detail::map_kernel<kIn, kOut, Functor>;
  const bool early = can_start_early(kernel);
  return {block, [=](const Frame& frame, cudaStream_t stream) {
            const int warps_per_row = ceil_div(frame.in.width, kWarpSize * detail::kGroupPixels<kIn>);
            const auto blocks = unsigned(ceil_div(std::int64_t{warps_per_row} * frame.in.height, block.x / kWarpSize));
            const std::size_t shared_bytes = kOut == 3 ? 3 * sizeof(uint4) * block.x : 0;
            launch(kernel, {blocks, block, stream, shared_bytes, early}, frame.in, frame.out, warps_per_row, functor);
          }};
}

/// The same for a functor whose result is gray: one byte a pixel, or four with alpha.
template <class Functor>
Kernel map_to_gray(const Functor& functor, const Setup& setup) {
  switch (setup.shape.format) {
    case Format::gray8: return map_pixels<1, 1>(functor, setup);
    case Format::bgr8: return map_pixels<3, 1>(functor, setup);
    default: return map_pixels<4, 4>(functor, setup);
  }
}

}  // namespace bmplab
