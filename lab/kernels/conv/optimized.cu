// Idea: exact integer sums on the tensor cores (tensor.cuh), or for the largest filters by Fourier transforms
// (fourier.cu). This file only picks the engine.
#include "lab/kernels/conv/fourier.hpp"
#include "lab/kernels/conv/tensor_groups.cuh"

namespace bmplab::conv {

Kernel registers(const Plan&, const Setup&);
Kernel few_taps_or(const Kernel& otherwise, const Plan& plan, Shape picture);

namespace {

Kernel by_sums(const Plan& plan, const Setup& setup, Quads quads) {
  std::optional<Kernel> kernel = (plan.separable() ? tensor_separable : tensor_short)(plan, setup, quads);
  if (!kernel) kernel = plan.separable() ? tensor_long(plan, setup) : tensor_direct(plan, setup, quads);
  if (!kernel) return registers(plan, {setup.shape});
  return quads == kFewQuads && setup.block.empty() ? few_taps_or(*kernel, plan, setup.shape) : *kernel;
}

/// By the pixels for each SM. Small tiles load more halo, so they stop paying sooner for a tall filter. A gray tile is
/// twice as wide.
Quads quads_for(const Plan& plan, Shape picture) {
  const Pass& pass = plan.passes.front();
  const bool tall = pass.height > 7 && pass.width > 1, gray = picture.format == Format::gray8;
  const int most = tall ? (gray ? 6200 : 3100) : (gray ? 12800 : 8000);
  return picture.pixels() / device_attribute(cudaDevAttrMultiProcessorCount) < most ? kFewQuads : kManyQuads;
}

}  // namespace

Kernel tensor(const Plan& plan, const Setup& setup) { return by_sums(plan, setup, kManyQuads); }

Kernel fft(const Plan& plan, const Setup& setup) {
  const std::optional<FourierChoice> choice = choose_fourier_tile(plan, setup.shape);
  return choice ? fourier(plan, setup.shape, *choice) : tensor(plan, setup);
}

Kernel optimized(const Plan& plan, const Setup& setup) {
  const Quads quads = quads_for(plan, setup.shape);
  const std::optional<FourierChoice> choice = choose_fourier_tile(plan, setup.shape);
  if (!choice || choice->microseconds >= direct_microseconds(plan, setup.shape, quads)) {
    return by_sums(plan, setup, quads);
  }
  try {
    return fourier(plan, setup.shape, *choice);
  } catch (const OutOfDeviceMemory&) {  // Sums need no scratch memory.
    return by_sums(plan, setup, quads);
  }
}

}  // namespace bmplab::conv
