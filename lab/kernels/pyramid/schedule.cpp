#include "lab/kernels/pyramid/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lab/runtime/launch_math.hpp"

namespace bmplab::pyramid {
namespace {

// Times are in instructions a pixel. An H100 issues about this many while memory moves one float.
constexpr double kPlaneTime = 40;

/// A level's row sum, column sums and store.
double slot_time(int radius) { return 3 * radius + 8; }

/// The slowest of three: arithmetic, shared memory (a float for every four instructions), and device memory.
/// They never overlap perfectly, so arithmetic always counts a little.
double strip_time(const SlotSet& slots, int filled) {
  const int loads = 2 * slots.reach() + 1;
  double instructions = loads + 16;
  for (int slot = 0; slot < slots.count; ++slot) instructions += slot_time(slots.radii[slot]);
  return std::max({instructions, 4.0 * loads, kPlaneTime * (1 + filled)}) + 0.1 * instructions;
}

double wide_time(int radius) { return 3 * kPlaneTime + 4.2 * std::max(radius, kWideTaps); }

}  // namespace

std::vector<Pass> schedule(const Plan& plan) {
  const auto radius = [&plan](int level) { return plan.levels[level].radius; };
  const auto worth = [&](int level) { return std::max(kPlaneTime, slot_time(radius(level))); };
  std::vector<int> waiting(plan.levels.size());
  std::iota(waiting.begin(), waiting.end(), 0);
  std::ranges::stable_sort(waiting, std::greater{}, radius);

  // Of the passes that can take the widest level left, run the one that gets the most done for its time.
  std::vector<Pass> passes;
  while (!waiting.empty()) {
    Pass best{Pass::kWide, {waiting.front()}};
    double best_yield = worth(waiting.front()) / wide_time(radius(waiting.front()));
    for (int set = 0; set < std::ssize(kSlotSets); ++set) {
      const SlotSet& slots = kSlotSets[set];
      if (slots.reach() < radius(waiting.front())) continue;
      Pass pass{set, std::vector<int>(slots.count, Pass::kEmpty)};
      int slot = slots.count;
      double done = 0;
      for (const int level : waiting) {
        if (slot == 0 || slots.radii[slot - 1] < radius(level)) continue;
        pass.levels[--slot] = level;
        done += worth(level);
      }
      const double yield = done / strip_time(slots, slots.count - slot);
      if (yield > best_yield) best = pass, best_yield = yield;
    }
    for (const int level : best.levels) std::erase(waiting, level);
    passes.push_back(best);
  }
  return passes;
}

int strip_height(int height, int reach, int blocks_across, Capacity capacity) {
  int best = height;
  double best_time = INFINITY;
  for (int share = 1; share <= 4 * capacity.resident_blocks; ++share) {
    const int strips = std::clamp(share * capacity.multiprocessors / blocks_across, 1, height);
    const int steps = round_up(ceil_div(height, strips) + 2 * reach, 8), rows = steps - 2 * reach;
    const int blocks_each = ceil_div(ceil_div(height, rows) * blocks_across, capacity.multiprocessors);
    // A step takes a turn for each thread, and each wave of blocks waits as long as another hundred threads would take.
    const double time =
        1.0 * steps * (blocks_each * capacity.block_threads + 100 * ceil_div(blocks_each, capacity.resident_blocks));
    if (time < best_time) best = rows, best_time = time;
  }
  return best;
}

}  // namespace bmplab::pyramid
