#include "lab/emulator/block.hpp"

#include <unistd.h>

#include <utility>

namespace context = boost::context::detail;

namespace bmplab::emulator {

// The writable side of the built-in variables in language.h.
__thread uint3 thread_index __asm__("bmplab_thread_index");
__thread uint3 block_index __asm__("bmplab_block_index");
__thread uint3 block_size __asm__("bmplab_block_size");
__thread uint3 grid_size __asm__("bmplab_grid_size");
__thread bool is_in_kernel __asm__("bmplab_in_kernel");

namespace {
__thread Block* running_block = nullptr;
}

Block* Block::running() { return running_block; }

void synchronize_lanes(void* const*, unsigned) {}

void Block::prepare(const LaunchShape& shape, void (*body)(const void*), const void* closure) {
  body_ = body;
  closure_ = closure;
  block_size = shape.block;
  grid_size = shape.grid;
  size_ = 0;
  for (unsigned z = 0; z < shape.block.z; ++z) {
    for (unsigned y = 0; y < shape.block.y; ++y) {
      for (unsigned x = 0; x < shape.block.x; ++x) threads_[size_++].index = {x, y, z};
    }
  }
  warp_count_ = (size_ + warpSize - 1) / warpSize;
}

void Block::run(uint3 index) {
  block_index = index_ = index;
  for (int warp = 0; warp < warp_count_; ++warp) {
    Warp& lanes = warps_[warp];
    lanes.live = lanes.ready = ~0U >> max(0, (warp + 1) * warpSize - size_);
    lanes.meeting = lanes.yielded = 0;
  }
  warp_ = votes_ = 0;
  running_block = this;
  is_in_kernel = true;
  if (checker_ != nullptr) checker_->block_began(*this);
  jump(next_thread(), &host_);
  is_in_kernel = false;
  running_block = nullptr;
}

char* Block::take_stack() {
  if (idle_count_ > 0) return idle_stacks_[--idle_count_];
  char* const stack = stacks_.emplace_back(map_zeroed<char>(kStackBytes)).get();
  mprotect(stack, getpagesize(), PROT_NONE);
  return stack;
}

void Block::enter(int thread) {
  current_ = thread;
  thread_index = threads_[thread].index;
}

void Block::jump(int thread, context::fcontext_t* save) {
  context::fcontext_t target = host_;
  if (thread != kHost) {
    enter(thread);
    Thread& next = threads_[thread];
    if (next.context == nullptr) {
      next.stack = take_stack();
      // Stacks whose tops lay a whole number of pages apart would all compete for the same few cache sets.
      const std::size_t bytes = kStackBytes - std::size_t(thread % 64) * 320;
      next.context = context::make_fcontext(next.stack + bytes, bytes, start_fiber);
    }
    target = next.context;
  }
  const context::transfer_t from = context::jump_fcontext(target, static_cast<void*>(save));
  *static_cast<context::fcontext_t*>(from.data) = from.fctx;
}

void Block::start_fiber(context::transfer_t from) noexcept {
  *static_cast<context::fcontext_t*>(from.data) = from.fctx;
  Block& block = *running_block;
  char* const stack = block.thread().stack;
  for (;;) {
    block.body_(block.closure_);
    const int next = block.end_thread();
    if (next == kHost || block.threads_[next].context != nullptr) {
      block.idle_stacks_[block.idle_count_++] = stack;
      block.jump(next, &block.discarded_);
    }
    block.enter(next);
    block.thread().stack = stack;
  }
}

int Block::end_thread() {
  if (checker_ != nullptr) checker_->thread_paused();
  Thread& ended = thread();
  ended.context = nullptr;
  ended.copies.clear();
  warps_[warp_].live &= ~(1U << current_ % warpSize);
  return next_thread();
}

void Block::abandon_thread() {
  char* const stack = thread().stack;
  const int next = end_thread();
  // The next thread may start on this very stack: it overwrites only frames that nothing returns to.
  idle_stacks_[idle_count_++] = stack;
  jump(next, &discarded_);
  std::unreachable();
}

void Block::abandon_block() {
  if (checker_ != nullptr) checker_->thread_paused();
  for (Thread& each : threads_) each.context = nullptr, each.copies.clear();
  idle_count_ = 0;
  for (const Mapping<char>& stack : stacks_) idle_stacks_[idle_count_++] = stack.get();
  jump(kHost, &discarded_);
  std::unreachable();
}

void Block::wait() {
  const int next = next_thread();
  if (next != current_) jump(next, &thread().context);
}

int Block::next_thread() {
  unsigned& ready = warps_[warp_].ready;
  if (ready == 0) return next_thread_after_stall();
  const int lane = __builtin_ctz(ready);
  ready &= ready - 1;
  return warp_ * warpSize + lane;
}

int Block::next_thread_after_stall() {
  if (complete_meetings(warp_, false)) return next_thread();
  warps_[warp_].ready = std::exchange(warps_[warp_].yielded, 0);
  for (int step = 0; step < warp_count_; ++step) {
    if (++warp_ == warp_count_) warp_ = 0;
    if (warps_[warp_].ready != 0) return next_thread();
  }
  unsigned live = 0;
  for (warp_ = 0; warp_ < warp_count_; ++warp_) {
    if (complete_meetings(warp_, true)) return next_thread();
    live |= warps_[warp_].live;
  }
  warp_ = 0;
  if (live == 0) return kHost;

  if (checker_ != nullptr) checker_->barrier_opened();
  counted_votes_ = std::exchange(votes_, 0);
  for (int warp = 0; warp < warp_count_; ++warp) warps_[warp].ready = warps_[warp].live;
  return next_thread();
}

int Block::barrier(bool vote, Site site) {
  if (checker_ != nullptr) checker_->thread_paused();
  votes_ += vote;
  thread().waits_at = site;
  wait();
  if (checker_ != nullptr) checker_->thread_resumed();
  return counted_votes_;
}

void Block::yield() {
  if (checker_ != nullptr) checker_->thread_paused();
  warps_[warp_].yielded |= 1U << current_ % warpSize;
  wait();
  if (checker_ != nullptr) checker_->thread_resumed();
}

void Block::yield_now_and_then() {
  if (++atomics_ % 4096 == 0) yield();
}

void Block::meet(unsigned mask, Collective collective, void* operands, Site site) {
  if (checker_ != nullptr) checker_->thread_paused();
  Warp& warp = warps_[warp_];
  const int lane = current_ % warpSize;
  Thread& self = thread();
  self.waits_at = site;
  self.collective = collective;
  self.mask = mask;
  warp.operands[lane] = operands;
  warp.meeting |= 1U << lane;
  const unsigned expected = mask & warp.live;
  if ((expected & ~warp.meeting) == 0 && lanes_meeting_with(warp_, lane) == expected) {
    complete(warp_, expected);
    warp.ready &= ~(1U << lane);
  } else {
    wait();
  }
  if (checker_ != nullptr) checker_->thread_resumed();
}

unsigned Block::lanes_meeting_with(int warp, int lane) const {
  const Thread* const lanes = &threads_[warp * warpSize];
  const Thread& one = lanes[lane];
  unsigned together = 0;
  for (const int other : EachLane{warps_[warp].meeting}) {
    const Thread& two = lanes[other];
    if (two.collective == one.collective && two.mask == one.mask && (one.mask != 0 || two.waits_at == one.waits_at)) {
      together |= 1U << other;
    }
  }
  return together;
}

void Block::complete(int warp, unsigned lanes) {
  const Collective collective = threads_[warp * warpSize + __builtin_ctz(lanes)].collective;
  collective(warps_[warp].operands.data(), lanes);
  warps_[warp].meeting &= ~lanes;
  warps_[warp].ready |= lanes;
  if (checker_ != nullptr) checker_->warp_met(warp, lanes, collective == synchronize_lanes);
}

/// Completes a meeting that waits only for lanes that have ended. Where a GPU would hang, it goes on with those who
/// came.
bool Block::complete_meetings(int warp, bool even_if_stuck) {
  for (const int lane : EachLane{warps_[warp].meeting}) {
    const unsigned mask = threads_[warp * warpSize + lane].mask, together = lanes_meeting_with(warp, lane);
    const bool stuck = mask != 0 && together != (mask & warps_[warp].live);
    if (stuck && !even_if_stuck) continue;
    if (stuck && checker_ != nullptr) checker_->warp_stuck(warp * warpSize + lane);
    complete(warp, together);
    return true;
  }
  return false;
}

}  // namespace bmplab::emulator
