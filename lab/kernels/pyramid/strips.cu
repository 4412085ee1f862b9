// Idea: a thread walks down one column and makes several levels at once. From each row in shared memory it takes every
// level's sum along the row, and feeds that to the level's unfinished sums down the column, which live in registers.
// Nothing in between is stored, and no sum is made twice but in the rows above and below a strip.
// Limit: device memory and the float units, about equally. The default levels take 32 bytes and 187 operations a pixel.
#include <bit>

#include "lab/kernels/ptx.cuh"
#include "lab/kernels/pyramid/passes.cuh"

namespace bmplab::pyramid {
namespace {

constexpr int kStageRows = 16;  // Rows fetched together, while those before are worked on.
constexpr int kSector = 8;      // Floats in the 32 bytes that memory is written in.

/// Shared memory holds two stages, column by column, so that one load gets two rows. The padding spreads the banks.
constexpr int kColumnPitch = 2 * kStageRows + 2;

/// `border_index` as a table, which spares the kernel its division.
class Axis {
 public:
  Axis() = default;
  Axis(int size, Border border) : size_(size) {
    for (int i = 0; i < 2 * kMaxSlotRadius; ++i) {
      outside_[i] = border_index(i - kMaxSlotRadius + (i < kMaxSlotRadius ? 0 : size), size, border);
    }
    outside_[2 * kMaxSlotRadius] = -1;
  }

  /// Indices too far past the end to matter give -1. If they all gave one place, their copies would queue for it.
  __device__ int operator()(int index) const {
    const int beyond = outside_[kMaxSlotRadius + (index < 0 ? index : min(max(index - size_, 0), kMaxSlotRadius))];
    return index >= 0 && index < size_ ? index : beyond;
  }

 private:
  int size_;
  int outside_[2 * kMaxSlotRadius + 1];
};

/// A kernel parameter, so the weights reach the FMAs from uniform registers, and take none of a thread's.
struct Strips {
  ConstView in;
  Axis columns, rows;
  Block tile;                                    ///< A block's share of the picture.
  unsigned filled;                               ///< A bit for each slot that has a level.
  float weights[kMaxSlots][kMaxSlotRadius + 1];  ///< From the centre outward.
  Sink sinks[kMaxSlots];  ///< Moved up by the slot's radius, which is how far it lags behind the row in hand.
};

/// Calls `body(slot, radius)` with compile-time constants.
template <int kSet, int kSlot = 0, class Body>
__device__ void for_each_slot(Body body) {
  constexpr SlotSet kSlots = kSlotSets[kSet];
  body(kSlot, std::integral_constant<int, kSlots.radii[kSlot]>{});
  if constexpr (kSlot + 1 < kSlots.count) for_each_slot<kSet, kSlot + 1>(body);
}

/// Starts copying a stage of one column to shared memory. Copies of 4 bytes suit any stride and border, and they are
/// few beside the arithmetic.
__device__ void fetch_column(const Strips& job, int column, int top, float* to) {
  const int x = job.columns(column);
  if (x < 0) {
#pragma unroll
    for (int i = 0; i < kStageRows; ++i) to[i] = 0;
    return;
  }
  if (top >= 0 && top + kStageRows <= job.in.height) {
    const std::uint8_t* from = job.in.row(top) + x * sizeof(float);
#pragma unroll
    for (int i = 0; i < kStageRows; ++i, from += job.in.stride) ptx::copy_async<4>(to + i, from);
    return;
  }
#pragma unroll 4
  for (int i = 0; i < kStageRows; ++i) {
    const int y = job.rows(top + i);
    if (y < 0) to[i] = 0;
    if (y >= 0) ptx::copy_async<4>(to + i, job.in.floats(y) + x);
  }
}

/// Gives a level its sum along one more row, and returns its sample for the row `kRadius` above. Each unfinished sum
/// takes its share and moves up a place. An FMA can write to any register, so the move is free.
template <int kRadius>
__device__ float advance(const float* weights, float along, float* sums) {
  const float finished = sums[0] + weights[kRadius] * along;
#pragma unroll
  for (int i = 1; i < 2 * kRadius; ++i)
    sums[i - 1] = sums[i] + weights[i < kRadius ? kRadius - i : i - kRadius] * along;
  sums[2 * kRadius - 1] = weights[kRadius] * along;
  return finished;
}

/// Which samples a thread stores in eight steps: a byte for each step, with a bit for each slot.
using StoreMask = std::uint64_t;
constexpr StoreMask kEveryStep = 0x0101010101010101;

/// The first slot's bits for the steps from `first` on.
__device__ StoreMask steps_from(int first) { return first >= 8 ? 0 : kEveryStep << 8 * max(first, 0); }

/// A sector that two blocks each write a part of costs a read from device memory. So where rows are not aligned, blocks
/// overlap, and each stores the sectors that start in its tile. That pattern repeats every eight rows.
__device__ StoreMask own_samples(const Strips& job, std::ptrdiff_t index) {
  if (job.tile.x == int(blockDim.x)) return kEveryStep * job.filled;
  StoreMask mask = 0;
#pragma unroll 1
  for (int step = 0; step < 8; ++step, index += job.sinks[0].pitch) {
    unsigned slots = 0;
#pragma unroll
    for (int slot = 0; slot < kMaxSlots; ++slot) {
      const auto place = reinterpret_cast<std::uintptr_t>(job.sinks[slot].plus) / sizeof(float) + index;
      const int sector_start = int(threadIdx.x) - int(place % kSector);
      if (sector_start < job.tile.x && (sector_start >= 0 || blockIdx.x == 0)) slots |= 1 << slot;
    }
    mask |= StoreMask{slots & job.filled} << 8 * step;
  }
  return mask;
}

template <int kSet, bool kDifferences>
__global__ void __launch_bounds__(kMaxStripThreads) pyramid_strips(const __grid_constant__ Strips job) {
  constexpr int kSlots = kSlotSets[kSet].count, kReach = kSlotSets[kSet].reach();
  constexpr int kPrivateSlots = kSlotSets[kSet].private_slots;
  extern __shared__ float2 columns[];
  const int x = blockIdx.x * job.tile.x + threadIdx.x, top = blockIdx.y * job.tile.y;
  const int rows = min(job.tile.y, job.in.height - top), steps = rows + 2 * kReach;

  // A thread fetches the column `kReach` to its left, and the first few fetch those that are then missing on the right.
  const auto fetch = [&](int step) {
#pragma unroll 1
    for (int i = 0; threadIdx.x + i < blockDim.x + 2 * kReach; i += blockDim.x) {
      float* const stage = reinterpret_cast<float*>(columns) + (threadIdx.x + i) * kColumnPitch + (step & kStageRows);
      fetch_column(job, x + i - kReach, top - kReach + step, stage);
    }
    ptx::commit_copies();
  };
  ptx::await_previous_kernel();
  fetch(0);

  std::ptrdiff_t index = (top - kReach) * job.sinks[0].pitch + x;  // Of the row in hand, in an output plane.
  const StoreMask own = x < job.in.width ? own_samples(job, index) : 0;
  // Some 52 weights fit the warp's uniform registers; with more, all are loaded again at every turn. An index that the
  // compiler cannot tell is zero sends a slot's weights to the thread's own registers.
  float weights[kSlots][kReach + 1];
  for_each_slot<kSet>([&](int slot, int radius) {
    const float* const from = job.weights[slot + (slot < kPrivateSlots ? threadIdx.y : 0)];
#pragma unroll
    for (int i = 0; i <= radius; ++i) weights[slot][i] = from[i];
  });
  float unfinished[kSlots][2 * kReach] = {};
#pragma unroll 1
  for (int first = 0; first < steps; first += 8) {
    if (first % kStageRows == 0) {
      ptx::wait_for_copies();
      __syncthreads();
      if (first + kStageRows < steps) fetch(first + kStageRows);
    }
    StoreMask stores = own;
    if (first < 2 * kReach || first + 8 > kReach + rows) {
      StoreMask inside = 0;
      for_each_slot<kSet>([&](int slot, int radius) {
        const int until_top = kReach + radius - first;
        inside |= (steps_from(until_top) & ~steps_from(until_top + rows)) << slot;
      });
      stores &= inside;
    }

    const float2* centre = columns + ((threadIdx.x + kReach) * kColumnPitch + first % (2 * kStageRows)) / 2;
#pragma unroll 1
    for (int turn = 0; turn < 4; ++turn, ++centre, stores >>= 16) {
      // Along two rows. Every Gaussian is symmetric, so the levels share the sums of mirrored samples.
      float along[2][kSlots] = {};
#pragma unroll
      for (int i = 0; i <= kReach; ++i) {
        float2 pair = centre[i * kColumnPitch / 2];
        if (i != 0) {
          const float2 mirrored = centre[-i * kColumnPitch / 2];
          pair.x += mirrored.x, pair.y += mirrored.y;
        }
        for_each_slot<kSet>([&](int slot, int radius) {
          if (i > radius) return;
          along[0][slot] += weights[slot][i] * pair.x;
          along[1][slot] += weights[slot][i] * pair.y;
        });
      }

      // Down the column.
#pragma unroll
      for (int row = 0; row < 2; ++row, index += job.sinks[0].pitch) {
        for_each_slot<kSet>([&](int slot, auto radius) {
          const float sample = advance<decltype(radius)::value>(weights[slot], along[row][slot], unfinished[slot]);
          if ((unsigned(stores) & 1U << (8 * row + slot)) == 0) return;
          if constexpr (kDifferences) {
            job.sinks[slot].put(index, sample);
          } else {
            job.sinks[slot].plus[index] = sample;
          }
        });
      }
    }
  }
}

using StripKernel = void (*)(Strips);

template <int... kSets>
StripKernel kernel_for(int set, bool differences, std::integer_sequence<int, kSets...>) {
  const StripKernel kernels[][2] = {{pyramid_strips<kSets, false>, pyramid_strips<kSets, true>}...};
  return kernels[set][differences];
}

bool rows_start_on_sectors(View out) {
  const auto first = reinterpret_cast<std::uintptr_t>(out.data);
  return (first | out.stride | out.plane_stride) % (kSector * sizeof(float)) == 0;
}

}  // namespace

PassLauncher strip_pass(const Plan& plan, const Pass& pass, const std::vector<Route>& routes, Block block) {
  const SlotSet slots = kSlotSets[pass.set];
  const bool differences = plan.planes == Planes::differences;
  const StripKernel kernel = kernel_for(pass.set, differences, std::make_integer_sequence<int, std::size(kSlotSets)>{});
  allow_all_shared_memory(kernel);
  const std::size_t shared_bytes = (block.x + 2 * slots.reach()) * kColumnPitch * sizeof(float);
  int resident = 0;
  BMPLAB_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, block.x, shared_bytes));
  const Capacity capacity{device_attribute(cudaDevAttrMultiProcessorCount), resident, block.x};

  Strips prepared{};
  std::array<Route, kMaxSlots> slot_routes{};
  for (int slot = 0; slot < slots.count; ++slot) {
    if (pass.levels[slot] == Pass::kEmpty) continue;
    const Level& level = plan.levels[pass.levels[slot]];
    std::copy_n(&level.weights[level.radius], level.radius + 1, prepared.weights[slot]);
    prepared.filled |= 1 << slot;
    slot_routes[slot] = routes[pass.levels[slot]];
  }

  // The blocks are one balanced wave. Started early, they crowd onto the SMs that the kernel before leaves first, so
  // that only pays for a small picture and a single pass.
  const bool early = can_start_early(kernel) && std::popcount(prepared.filled) == std::ssize(plan.levels);
  return [=, border = plan.border](const Frame& frame, cudaStream_t stream) {
    const int width = frame.in.width, height = frame.in.height;
    Strips job = prepared;
    job.in = frame.in, job.columns = Axis(width, border), job.rows = Axis(height, border);
    // Both shares of a difference must come from one thread, so there the blocks never overlap.
    job.tile.x = differences || rows_start_on_sectors(frame.out) ? block.x : block.x - kSector;
    job.tile.y = strip_height(height, slots.reach(), ceil_div(width, job.tile.x), capacity);
    for (int slot = 0; slot < slots.count; ++slot) {
      job.sinks[slot] = Sink(slot_routes[slot], frame.out.rows(-slots.radii[slot], height));
    }
    const bool small = frame.in.pixels() <= 1 << 20;
    launch(kernel, {grid_over(width, height, job.tile), block, stream, shared_bytes, early && small}, job);
  };
}

}  // namespace bmplab::pyramid
