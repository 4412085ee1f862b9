// Writes a block's patches transposed. Each thread turns its own in registers. They cross shared memory only so that a
// warp's stores lie side by side, in whole vectors at any alignment.
#pragma once

#include "lab/kernels/sort/patch.cuh"

namespace bmplab::sort {

/// A block's patches lie side by side in a warp, and its warps one below another.
constexpr int kTurnWarps = 4, kTurnThreads = kTurnWarps * kWarpSize, kTurnRows = 16;
constexpr Block kTurnTile{kWarpQuad, kTurnWarps * kTurnRows};

template <int kBytes>
class TurnedTile {
 public:
  /// Takes the thread's patch, less `kHalo` rows at either end.
  template <int kHalo = 0>
  __device__ void put(const Patch<kBytes, kTurnRows + 2 * kHalo>& patch) {
#pragma unroll
    for (int x = 0; x < kQuad; ++x) {
      Vectors<kBytes> turned;
#pragma unroll
      for (int y = 0; y < kTurnRows; y += kQuad) {
        const auto pixel = [&](int down) { return patch.pixel(x, kHalo + y + down); };
        pack_pixels<kBytes>({pixel(0), pixel(1), pixel(2), pixel(3)}, turned.words + y / kQuad * kBytes);
      }
#pragma unroll
      for (int i = 0; i < kBytes; ++i) vectors_[x][lane_index()][warp_index() * kBytes + i] = turned.get(i);
    }
  }

  /// After a barrier, writes the tile that came from `corner`, less `halo` columns at either side, to its place in the
  /// transposed picture.
  __device__ void store(View to, Point corner, int halo = 0, bool once = false) const {
    const int count = min(kTurnTile.x - 2 * halo, to.height - corner.x);
    const int length = min(kTurnTile.y, to.width - corner.y) * kBytes;
    std::uint8_t* const first = to.row(corner.x) + corner.y * kBytes;
    const auto by_vectors = [&](auto whole) {
#pragma unroll 4
      for (unsigned i = threadIdx.x; int(i) < count * kVectors; i += kTurnThreads) {
        const int x = i / kVectors;
        std::uint8_t* const row = first + x * to.stride;
        const int at = i % kVectors * kVector + (whole() ? 0 : bytes_to_alignment(row));
        if (!whole() && at + kVector > length) continue;
        Fetch<1, whole()> fetch;
        fetch.start(column(halo + x) + at);
        store_word(reinterpret_cast<uint4*>(row + at), fetch.bytes().get(0), once);
      }
    };
    if (length == kVectors * kVector && misalignment(first) == 0 && to.stride % kVector == 0) {
      return by_vectors(std::true_type{});
    }
    by_vectors(std::false_type{});
#pragma unroll 4
    for (int x = threadIdx.x / kVector; x < count; x += kTurnThreads / kVector) {
      std::uint8_t* const row = first + x * to.stride;
      const int lead = min(bytes_to_alignment(row), length), head = threadIdx.x % kVector;
      const int tail = length - (length - lead) % kVector + head;
      if (head < lead) row[head] = column(halo + x)[head];
      if (tail < length) row[tail] = column(halo + x)[tail];
    }
  }

 private:
  static constexpr int kVector = sizeof(uint4), kVectors = kTurnTile.y * kBytes / kVector;

  __device__ const std::uint8_t* column(unsigned x) const {
    return reinterpret_cast<const std::uint8_t*>(vectors_[x % kQuad][x / kQuad]);
  }

  uint4 vectors_[kQuad][kWarpSize][kVectors + 1];  // The odd pitch avoids bank conflicts.
};

}  // namespace bmplab::sort
