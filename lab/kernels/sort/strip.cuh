// A block's share of the picture, for short columns: eight of them, which lie end to end in shared memory as one line.
// Neighbouring lanes move neighbouring pixels of a row, and in BGR trade bytes so as to move whole words.
#pragma once

#include "lab/kernels/sort/shared_line.cuh"

namespace bmplab::sort {

struct Strip {
  static constexpr int kColumns = 8, kRowsAWarp = kPerWarp / kColumns;

  __device__ static int line() { return blockIdx.x * kColumns + threadIdx.x / threads_a_column(); }
  __device__ static int position() { return threadIdx.x % threads_a_column() * kPerThread; }
  __device__ static const std::uint8_t* first_pixel(ConstView view) { return view.pixel(blockIdx.x * kColumns, 0); }

  template <int kBytes, int kQuadsInFlight>
  __device__ static void load(ConstView view, Pixel* line, Pixel padding) {
    __syncthreads();
    for_each_batch<kBytes, kQuad * kQuadsInFlight>(
        view, line, [&](auto by_words, auto batch, auto* bytes, int rows, Pixel* slots) {
          Pixel words[batch()];
#pragma unroll
          for (int i = 0; i < batch(); ++i, bytes += kRowStep * view.stride) {
            words[i] = i * kRowStep >= rows || !moves<kBytes>(view, by_words()) ? padding
                       : by_words()                                             ? *reinterpret_cast<const Pixel*>(bytes)
                                                                                : load_pixel(format_of(kBytes), bytes);
          }
#pragma unroll
          for (int i = 0; i < batch(); ++i) {
            if (by_words() && kBytes == 3)
              words[i] = bgr_pixel(lead<3>(), __shfl_up_sync(kFullWarp, words[i], 1), words[i]);
            slots[slot_of(i * kRowStep)] = words[i];
          }
        });
  }

  template <int kBytes, class Finish>
  __device__ static void store(View view, Pixel* line, Finish finish) {
    __syncthreads();
    for_each_batch<kBytes, 8>(view, line, [&](auto by_words, auto batch, auto* bytes, int rows, const Pixel* slots) {
#pragma unroll
      for (int i = 0; i < batch(); ++i, bytes += kRowStep * view.stride) {
        Pixel word = finish(slots[slot_of(i * kRowStep)]);
        if (by_words() && kBytes == 3) word = bgr_word(lead<3>(), word, __shfl_down_sync(kFullWarp, word, 1));
        if (i * kRowStep >= rows || !moves<kBytes>(view, by_words())) continue;
        by_words() ? void(*reinterpret_cast<Pixel*>(bytes) = word) : store_pixel(format_of(kBytes), bytes, word);
      }
    });
  }

 private:
  static constexpr int kRowStep = kWarpSize / kColumns;

  __device__ static int threads_a_column() { return blockDim.x / kColumns; }
  __device__ static int x() { return blockIdx.x * kColumns + threadIdx.x % kColumns; }

  /// How far into its pixel a lane's word starts. In BGR every fourth lane has none.
  template <int kBytes>
  __device__ static int lead() {
    return kBytes == 3 ? threadIdx.x % 4 : 0;
  }
  template <int kBytes>
  __device__ static bool moves(ConstView view, bool by_words) {
    return by_words ? lead<kBytes>() < 3 : x() < view.width;
  }

  /// A lane moves every fourth row of one column, in its warp's stretch of rows: `kWords` at a time where the strip is
  /// whole aligned words, and else eight pixels. `move` gets the first one's bytes and slot, and the rows from there
  /// on.
  template <int kBytes, int kWords, class AnyView, class Move>
  __device__ static void for_each_batch(AnyView view, Pixel* line, Move move) {
    const auto walk = [&](auto by_words, auto batch) {
      const int top = warp_index() * kRowsAWarp + lane_index() / kColumns;
      Pixel* const slots = line + threadIdx.x % kColumns * threads_a_column() * kPitch + slot_of(top);
#pragma unroll 1
      for (int row = 0; row < kRowsAWarp; row += batch() * kRowStep) {
        auto* const bytes = view.row(top + row) + x() * kBytes + (by_words() ? lead<kBytes>() : 0);
        move(by_words, batch, bytes, view.height - top - row, slots + slot_of(row));
      }
    };
    if constexpr (kBytes != 1) {
      if (rows_start_on_words(view) && int(blockIdx.x + 1) * kColumns <= view.width) {
        return walk(std::true_type{}, std::integral_constant<int, kWords>{});
      }
    }
    walk(std::false_type{}, std::integral_constant<int, 8>{});
  }
};

}  // namespace bmplab::sort
