#include "lab/emulator/check/access.hpp"

#include <format>
#include <utility>

namespace bmplab::emulator {

constinit Bounds Checker::running_stack_, Checker::device_buffers_, Checker::device_variables_;
constinit Checker* Checker::instance_ = nullptr;

void Bounds::include(const char* first, std::size_t size) {
  const auto low = reinterpret_cast<std::uintptr_t>(first);
  const std::uintptr_t end = max(begin + bytes, low + size);
  begin = bytes == 0 ? low : min(begin.load(), low);
  bytes = end - begin;
}

Checker& Checker::instance() {
  static Checker* const checker = instance_ = new Checker;
  return *checker;
}

Inspector* inspector() { return &Checker::instance(); }

void watch_thread() { Checker::instance().thread_resumed(); }

void check_argument(const volatile void* pointer) {
  if (pointer == nullptr || Block::running() != nullptr) return;
  Checker::instance().check_argument(static_cast<const char*>(const_cast<const void*>(pointer)), BMPLAB_CALLER);
}

Fault Checker::fault_here(std::string message, Site other) const {
  if (Block::running() == nullptr) return {{}, {}, std::move(message), other};
  return {block_->index(), block_->thread().index, std::move(message), other};
}

void Checker::report(const char* kind, Site site, const std::string& message) {
  lost_threads_ = true;  // A launch or a copy has not happened, or not all of it.
  findings_.add(kind, site, [&] { return fault_here(message); });
}

void Checker::allocated(const Allocation& allocation) {
  regions_.add(allocation);
  if (allocation.space == Space::device) device_buffers_.include(allocation.begin, allocation.bytes);
  if (allocation.space == Space::symbol || allocation.space == Space::constant) {
    device_variables_.include(allocation.begin, allocation.bytes);
  }
}

void Checker::launch_began(const KernelFacts& kernel, const LaunchShape& shape) {
  if (order_.now() > UINT32_MAX / 2) {
    order_ = {};
    regions_.erase_shadows();
  }
  order_.begin_launch();
  regions_.begin_launch(shape.shared_bytes);
  traffic_.begin_launch(kernel, std::int64_t(volume(shape.grid) * volume(shape.block)));
}

void Checker::launch_ended() {
  traffic_.close_requests();
  for (Instruction* const instruction : used_in_launch_) instruction->region = nullptr;
  used_in_launch_.clear();
}

void Checker::block_began(Block& block) {
  block_ = &block;
  traffic_.close_requests();
  order_.begin_block(block.index());
}

void Checker::thread_resumed() {
  if (block_->current() / warpSize != thread_ / warpSize) traffic_.close_requests();
  thread_ = block_->current();
  running_stack_.begin.store(reinterpret_cast<std::uintptr_t>(block_->thread().stack), std::memory_order_relaxed);
  running_stack_.bytes.store(kStackBytes, std::memory_order_relaxed);
}

void Checker::thread_paused() {
  running_stack_.bytes.store(0, std::memory_order_relaxed);
  if (suspect_) settle_suspect(nullptr);
}

void Checker::barrier_opened() {
  traffic_.close_requests();
  order_.pass_barrier();
  const std::span<const Block::Thread> threads = block_->threads();
  int first = 0, absent = -1, arrived = 0;
  while (block_->has_ended(first)) ++first;
  const Site site = threads[first].waits_at;
  for (int thread = int(threads.size()) - 1; thread >= 0; --thread) {
    !block_->has_ended(thread) && threads[thread].waits_at == site ? ++arrived : absent = thread;
  }
  traffic_.count_barrier(site);
  if (absent < 0 || (lost_threads_ && block_->has_ended(absent))) return;
  findings_.add(kDivergentBarrier, site, [&] {
    const bool ended = block_->has_ended(absent);
    return Fault{block_->index(), threads[first].index,
                 "Only " + std::to_string(arrived) + " of the block's " + std::to_string(threads.size()) +
                     " threads reach this barrier: thread " + to_text(threads[absent].index) +
                     (ended ? " has returned without it." : " waits at {}.") +
                     " Have every thread pass the same __syncthreads(), and put only the work under the condition.",
                 ended ? nullptr : threads[absent].waits_at};
  });
}

void Checker::warp_met(int warp, unsigned lanes, bool orders_memory) {
  if (lanes == block_->live_lanes(warp)) traffic_.close_requests();
  if (orders_memory) order_.sync_lanes(warp, lanes);
}

void Checker::warp_stuck(int thread) {
  const Block::Thread& stuck = block_->threads()[thread];
  findings_.add(kDivergentBarrier, stuck.waits_at, [&] {
    return Fault{block_->index(), stuck.index,
                 std::format("The lanes that make this warp-wide call are not those that its mask, {:#010x}, names. "
                             "Move the call out of the branch, or pass the mask that __ballot_sync gives before it.",
                             stuck.mask)};
  });
}

void Checker::transfer(Transfer kind, const void* address, int bytes, Site site) {
  const bool landing = kind == Transfer::async_landing;
  check({.address = static_cast<const char*>(address),
         .bytes = std::size_t(bytes),
         .site = site,
         .writes = landing || kind == Transfer::async_target,
         .in_flight = kind == Transfer::async_target,
         .counted = !landing});
}

Checker::Instruction& Checker::find_instruction(Site site) {
  const Unwatched unwatched;
  const auto [entry, is_new] = instructions_.try_emplace(site, Instruction{site});
  if (is_new && sites_.size() <= UINT16_MAX) {
    entry->second.number = std::uint16_t(sites_.size());
    sites_.push_back(site);
  }
  return entry->second;
}

Inspection Checker::take() {
  const auto lock = lock_device();
  for (auto& [begin, region] : regions_.all()) {
    if (region.site == nullptr || region.freed || std::exchange(region.reported_as_leak, true)) continue;
    const char* const remedy = region.space == Space::pinned ? "cudaFreeHost" : "cudaFree";
    report("leak", region.site,
           "The " + std::to_string(region.bytes) + " bytes allocated here are never freed. Call " + remedy +
               " on every path.");
  }
  lost_threads_ = false;
  return {findings_.take(), traffic_.take()};
}

}  // namespace bmplab::emulator

bmplab::Inspection bmplab::take_inspection() { return emulator::Checker::instance().take(); }
