// A rung of a lab's ladder, as drivers, tests, sweeps and benchmarks see it. Needs no CUDA header.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lab/runtime/plan.hpp"

struct CUstream_st;

namespace bmplab {

/// The same type as cudaStream_t.
using StreamHandle = CUstream_st*;

/// A thread block's shape. The empty block asks for the variant's default.
struct Block {
  int x = 0;
  int y = 1;

  constexpr int threads() const { return x * y; }
  constexpr bool empty() const { return x == 0; }
  constexpr Block or_else(Block fallback) const { return empty() ? fallback : *this; }
  constexpr bool operator==(const Block&) const = default;
};

/// "256" or "32x8".
std::string to_string(Block block);

/// The pictures of one launch. A kernel treats `in` as a whole picture, borders and all; `out` may not overlap it.
struct Frame {
  ConstView in;
  View out;
  ConstView mask;     ///< gray8 and the size of `in`, or empty.
  int first_row = 0;  ///< Where row 0 lies in the full picture, when this is a chunk of one.
};

/// What a variant prepares for: frames of this width and format, and of this height or less.
struct Setup {
  Shape shape;
  Block block;
};

/// A prepared variant. It owns its tables and scratch memory, so it serves one stream at a time.
struct Kernel {
  Block block;  ///< The shape in use, or empty where a library chooses.
  /// Queues the work on device views. Never allocates or synchronises.
  std::function<void(const Frame&, StreamHandle)> launch;
};

struct BlockShapes {
  /// Which shapes run besides those listed, up to 1,024 threads.
  enum Others { none, any_1d, any_2d };

  std::vector<Block> listed;  ///< What tests and sweeps walk. Empty where a library chooses.
  Others others = none;

  bool allows(Block block) const;
  std::string describe() const;
};

struct Variant {
  std::string_view name;
  std::string_view idea;
  BlockShapes blocks;
  /// Null on the emulator for a variant that needs a GPU.
  Kernel (*prepare)(const LabPlan&, const Setup&) = nullptr;
  bool in_ladder = true;  ///< False for a variant that runs only when it is asked for.
};

/// Throws a UsageError that names the choices when there is no such variant, or it cannot run `block`.
const Variant& find_variant(std::span<const Variant> variants, std::string_view name, Block block = {});

namespace detail {
template <class Plan>
Plan plan_of(Kernel (*)(const Plan&, const Setup&));
}

/// Fits a lab's `Kernel naive(const Plan&, const Setup&)` into its table, as `rung<naive>`.
template <auto kPrepare>
Kernel rung(const LabPlan& plan, const Setup& setup) {
  return kPrepare(static_cast<const decltype(detail::plan_of(kPrepare))&>(plan), setup);
}

}  // namespace bmplab

/// The table entry of a variant in a `.gpu.cu` file, which the emulator does not build.
#ifdef BMPLAB_EMULATED
#define BMPLAB_GPU_RUNG(prepare) nullptr
#else
#define BMPLAB_GPU_RUNG(prepare) ::bmplab::rung<prepare>
#endif
