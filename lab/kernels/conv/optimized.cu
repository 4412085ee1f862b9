// Idea: exact integer sums on the tensor cores (tensor.cuh), or for the largest filters by Fourier transforms
// (fourier.cu). This file only picks the engine.
#include "lab/kernels/conv/fourier.hpp"
#include "lab/kernels/conv/tensor_groups.cuh"

namespace bmplab::conv {

Kernel registers(const Plan&, const Setup&);

Kernel by_sums(const Plan& plan, const Setup& setup) {
  std::optional<Kernel> kernel = plan.separable() ? tensor_separable(plan, setup) : tensor_short(plan, setup);
  if (!kernel) kernel = plan.separable() ? tensor_long(plan, setup) : tensor_direct(plan, setup);
  return kernel ? *kernel : registers(plan, {setup.shape});
}

Kernel by_fourier(const Plan& plan, const Setup& setup) {
  const std::optional<FourierChoice> choice = choose_fourier_tile(plan, setup.shape);
  return choice ? fourier(plan, setup.shape, choice->tile) : by_sums(plan, setup);
}

Kernel optimized(const Plan& plan, const Setup& setup) {
  const std::optional<FourierChoice> choice = choose_fourier_tile(plan, setup.shape);
  const bool transforms = choice && choice->microseconds < direct_microseconds(plan, setup.shape);
  return transforms ? fourier(plan, setup.shape, choice->tile) : by_sums(plan, setup);
}

}  // namespace bmplab::conv
