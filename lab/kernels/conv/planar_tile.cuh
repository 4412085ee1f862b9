// How the tensor-core kernels get pixels in and out. The tensor cores want runs of one channel, so a tile lies in
// shared memory as a plane for each channel, with the border already resolved. All but the edges moves 16 bytes at a
// time, whatever the picture's alignment.
#pragma once

#include "lab/kernels/border.hpp"
#include "lab/kernels/ptx.cuh"
#include "lab/kernels/words.cuh"
#include "lab/runtime/launch.cuh"

namespace bmplab::conv {

/// Deals a block's threads over rows of `columns` items. A thread keeps its column; the spare ones get no row.
struct Deal {
  int columns = 1, row_step = 1;
  unsigned reciprocal = 0;

  constexpr Deal() = default;
  constexpr Deal(int items, int threads) : columns(items), row_step(threads / items), reciprocal(65535 / items + 1) {}

  __device__ int row() const { return threadIdx.x * reciprocal >> 16; }
  __device__ int column() const { return threadIdx.x - row() * columns; }
  __device__ bool spare() const { return row() >= row_step; }
};

struct Tile {
  int width, height;            ///< Outputs. The width is a multiple of 16.
  int reach_right, reach_down;  ///< How far the filter looks.
  int left, top;                ///< Where output (0, 0) lies in a plane. `left` is a multiple of 16.
  int pitch, rows;              ///< A plane, in bytes. Columns that the filter does not reach hold anything.
  Border border;
  Deal loads, stores;  ///< Of 16 pixels of a plane's row, and of 16 bytes of a row of results.

  constexpr int plane_bytes() const { return pitch * rows; }
  /// Results are laid over the planes on their way out. The padding spreads rows over the banks.
  constexpr int result_pitch(int channels) const { return width * channels + 16; }
  constexpr int shared_bytes(int channels) const {
    return std::max(plane_bytes() * channels, result_pitch(channels) * height);
  }
};

__device__ inline void transpose_bytes(const std::uint32_t* in, std::uint32_t* out) {
  const std::uint32_t low01 = __byte_perm(in[0], in[1], 0x5140), high01 = __byte_perm(in[0], in[1], 0x7362);
  const std::uint32_t low23 = __byte_perm(in[2], in[3], 0x5140), high23 = __byte_perm(in[2], in[3], 0x7362);
  out[0] = __byte_perm(low01, low23, 0x5410), out[1] = __byte_perm(low01, low23, 0x7632);
  out[2] = __byte_perm(high01, high23, 0x5410), out[3] = __byte_perm(high01, high23, 0x7632);
}

/// Four pixels as they lie in memory become a word for each channel.
template <int kChannels>
__device__ void split_channels(const std::uint32_t* pixels, std::uint32_t* channels) {
  if constexpr (kChannels == 1) channels[0] = pixels[0];
  if constexpr (kChannels == 4) transpose_bytes(pixels, channels);
  if constexpr (kChannels == 3) {
    const std::uint32_t g01_r01 = __byte_perm(pixels[0], pixels[1], 0x5241);
    const std::uint32_t b23_g23 = __byte_perm(pixels[1], pixels[2], 0x6352);
    channels[0] = __byte_perm(pixels[0], b23_g23, 0x5430);
    channels[1] = __byte_perm(g01_r01, b23_g23, 0x7610);
    channels[2] = __byte_perm(g01_r01, pixels[2], 0x7432);
  }
}

/// The reverse, straight into memory.
template <int kChannels>
__device__ void store_joined(const std::uint32_t* channels, std::uint8_t* target) {
  auto* const words = reinterpret_cast<std::uint32_t*>(target);
  if constexpr (kChannels == 1) words[0] = channels[0];
  if constexpr (kChannels == 4) {
    Vectors<1> pixels;
    transpose_bytes(channels, pixels.words);
    *reinterpret_cast<uint4*>(target) = pixels.get(0);
  }
  if constexpr (kChannels == 3) {
    const std::uint32_t g01_r01 = __byte_perm(channels[1], channels[2], 0x5410);
    const std::uint32_t b23_g23 = __byte_perm(channels[0], channels[1], 0x7632);
    words[0] = __byte_perm(channels[0], g01_r01, 0x1640);
    words[1] = __byte_perm(g01_r01, b23_g23, 0x6431);
    words[2] = __byte_perm(channels[2], b23_g23, 0x3752);
  }
}

__device__ inline bool rows_are_aligned(ConstView view) {
  return misalignment(view.data) == 0 && view.stride % 16 == 0;
}

/// Sixteen pixels go to their planes.
template <int kChannels>
__device__ void store_split(const Vectors<kChannels>& pixels, std::uint8_t* target, const Tile& tile) {
  std::uint32_t quads[4][kChannels];
#pragma unroll
  for (int quad = 0; quad < 4; ++quad) split_channels<kChannels>(pixels.words + quad * kChannels, quads[quad]);
#pragma unroll
  for (int c = 0; c < kChannels; ++c) {
    *reinterpret_cast<uint4*>(target + c * tile.plane_bytes()) = {quads[0][c], quads[1][c], quads[2][c], quads[3][c]};
  }
}

/// Loads 16 pixels of every `row_step`th row until `rows` have passed, with several loads in flight.
template <int kChannels, bool kAligned>
__device__ void load_column(std::uint8_t* target, const Tile& tile, const std::uint8_t* source, std::ptrdiff_t stride,
                            int rows) {
  const int step = tile.loads.row_step;
  if constexpr (kChannels == 1 && kAligned) {
#pragma unroll 1
    for (; rows > 0; rows -= step, source += step * stride, target += step * tile.pitch) {
      ptx::copy_async<16>(target, source);
    }
  } else {
    constexpr int kInFlight = kChannels == 1 ? 5 : kChannels == 3 ? 3 : 2;
#pragma unroll 1
    for (; rows > 0; rows -= kInFlight * step) {
      Fetch<kChannels, kAligned> fetches[kInFlight];
#pragma unroll
      for (int i = 0; i < kInFlight; ++i, source += step * stride) {
        if (i * step < rows) fetches[i].start(source);
      }
#pragma unroll
      for (int i = 0; i < kInFlight; ++i, target += step * tile.pitch) {
        if (i * step < rows) store_split(fetches[i].bytes(), target, tile);
      }
    }
  }
}

/// Fills 16 columns at or past the picture's edge, a pixel a thread.
template <int kChannels>
__device__ void load_edge(std::uint8_t* target, const Tile& tile, ConstView in, int x0, int y0) {
  constexpr int kInFlight = 5;
  const int column = threadIdx.x % 16, step = blockDim.x / 16, x = border_index(x0 + column, in.width, tile.border);
#pragma unroll 1
  for (int first = threadIdx.x / 16; first < tile.rows; first += kInFlight * step) {
    std::uint8_t samples[kInFlight][kChannels];
#pragma unroll
    for (int i = 0; i < kInFlight; ++i) {
      const int y = first + i * step < tile.rows ? border_index(y0 + first + i * step, in.height, tile.border) : -1;
#pragma unroll
      for (int c = 0; c < kChannels; ++c) samples[i][c] = x >= 0 && y >= 0 ? in.row(y)[x * kChannels + c] : 0;
    }
#pragma unroll
    for (int i = 0; i < kInFlight * kChannels; ++i) {
      const int row = first + i / kChannels * step, c = i % kChannels;
      if (row < tile.rows) target[c * tile.plane_bytes() + row * tile.pitch + column] = samples[i / kChannels][c];
    }
  }
}

/// Fills the planes for the outputs from (x0, y0) on. They are ready after the next barrier.
template <int kChannels>
__device__ void load_planes(std::uint8_t* planes, const Tile& tile, ConstView in, int x0, int y0) {
  const int left = x0 - tile.left, top = y0 - tile.top;
  const int right = min(x0 + tile.width, in.width) + tile.reach_right;
  // An unaligned load takes a few bytes on either side, so it keeps away from the ends of the row.
  const bool aligned = rows_are_aligned(in);
  const int margin = aligned ? 0 : 16;
  const auto is_inside = [&](int x) { return x >= margin && x + 16 + margin <= in.width; };

  const int x = left + 16 * tile.loads.column();
  const bool reached = x < right;
  if (!tile.loads.spare() && (!reached || is_inside(x))) {
    std::uint8_t* const column = planes + x - left;
    const int first_inside = max(-top, 0),
              inside = reached ? max(min(in.height - top, tile.rows) - first_inside, 0) : 0;
    const int row = first_inside + tile.loads.row();
    const std::uint8_t* const source = in.row(top + row) + x * kChannels;
    if (aligned) {
      load_column<kChannels, true>(column + row * tile.pitch, tile, source, in.stride, inside - tile.loads.row());
    } else {
      load_column<kChannels, false>(column + row * tile.pitch, tile, source, in.stride, inside - tile.loads.row());
    }
    // Rows above and below the picture, and zeros where no output looks.
#pragma unroll 1
    for (int i = tile.loads.row(); i < tile.rows - inside; i += tile.loads.row_step) {
      const int outside = i < first_inside ? i : i + inside;
      const bool needed = reached && top + outside < in.height + tile.reach_down;
      const int y = needed ? border_index(top + outside, in.height, tile.border) : -1;
      store_split(y < 0 ? Vectors<kChannels>{} : load_unaligned<kChannels>(in.row(y) + x * kChannels),
                  column + outside * tile.pitch, tile);
    }
  }
  ptx::commit_copies();

  if (!is_inside(left) || !is_inside((right - 1) & ~15)) {
#pragma unroll 1
    for (int edge = left; edge < right; edge += 16) {
      if (!is_inside(edge)) load_edge<kChannels>(planes + edge - left, tile, in, edge, top);
    }
  }
  ptx::wait_for_copies();
}

/// Copies under 16 bytes that end or start at a 16-byte boundary of `target`, in the widest pieces that are aligned.
__device__ inline void store_loose(const std::uint8_t* source, std::uint8_t* target, int count, bool ends_there) {
  const auto piece = [&](auto word) {
    constexpr int kSize = sizeof word;
    if ((count & kSize) == 0) return;
    const int at = count & (ends_there ? kSize - 1 : -2 * kSize);
#pragma unroll
    for (int i = 0; i < kSize; ++i) word |= decltype(word){source[at + i]} << 8 * i;
    *reinterpret_cast<decltype(word)*>(target + at) = word;
  };
  piece(std::uint8_t{}), piece(std::uint16_t{}), piece(std::uint32_t{}), piece(std::uint64_t{});
}

/// Copies the results to the picture: the vectors that are aligned there, then the bytes at the ends of each row.
template <int kChannels>
__device__ void store_results(const std::uint8_t* results, const Tile& tile, View out, int x0, int y0) {
  const int bytes = min(tile.width, out.width - x0) * kChannels, rows = min(tile.height, out.height - y0);
  const int pitch = tile.result_pitch(kChannels), step = tile.stores.row_step, column = 16 * tile.stores.column();
  std::uint8_t* const corner = out.row(y0) + x0 * kChannels;
  const auto for_each_row = [&](auto copy) {
    int row = tile.stores.row();
    if (row >= step || column + 16 > bytes) return;
    const std::uint8_t* source = results + row * pitch + column;
    std::uint8_t* target = corner + row * out.stride + column;
#pragma unroll 2
    for (; row < rows; row += step, source += step * pitch, target += step * out.stride) copy(source, target);
  };
  if (rows_are_aligned(out)) {
    for_each_row([](const std::uint8_t* source, std::uint8_t* target) {
      *reinterpret_cast<uint4*>(target) = *reinterpret_cast<const uint4*>(source);
    });
    if (bytes % 16 == 0) return;
  } else {
    for_each_row([&](const std::uint8_t* source, std::uint8_t* target) {
      const int head = bytes_to_alignment(target);
      if (column + head + 16 > bytes) return;
      const auto* const words = reinterpret_cast<const std::uint32_t*>(source) + head / 4;
      const auto word = [&](int i) { return __funnelshift_r(words[i], words[i + 1], 8 * head); };
      *reinterpret_cast<uint4*>(target + head) = {word(0), word(1), word(2), word(3)};
    });
  }
#pragma unroll 1
  for (int end = threadIdx.x; end < 2 * rows; end += blockDim.x) {
    const std::uint8_t* const source = results + end / 2 * pitch;
    std::uint8_t* const target = corner + end / 2 * out.stride;
    const int head = bytes_to_alignment(target), tail = (bytes - head) % 16;
    if (head > bytes) {
      for (int i = end % 2; i < bytes; i += 2) target[i] = source[i];
    } else {
      const int start = end % 2 == 0 ? 0 : bytes - tail;
      store_loose(source + start, target + start, end % 2 == 0 ? head : tail, end % 2 == 0);
    }
  }
}

}  // namespace bmplab::conv
