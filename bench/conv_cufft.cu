#include <cufft.h>

#include <bit>

#include "bench/conv_peers.cuh"
#include "lab/runtime/launch.cuh"

namespace bmplab::bench {
namespace {

void check_fft(cufftResult status) {
  if (status != CUFFT_SUCCESS) throw Error("cuFFT failed with status " + std::to_string(status));
}

struct Transform {
  Transform(Block size, int planes, cufftType type) {
    int sides[] = {size.y, size.x};
    check_fft(cufftPlanMany(&handle, 2, sides, nullptr, 1, 0, nullptr, 1, 0, type, planes));
    check_fft(cufftSetStream(handle, stream()));
  }
  Transform(const Transform&) = delete;
  ~Transform() { cufftDestroy(handle); }
  cufftHandle handle = 0;
};

__global__ void multiply(cufftComplex* planes, const cufftComplex* filter, int bins, int count) {
  if (thread_x() >= bins) return;
  const cufftComplex factor = cuConjf(filter[thread_x()]);
  for (cufftComplex* bin = planes + thread_x(); count-- > 0; bin += bins) *bin = cuCmulf(*bin, factor);
}

__device__ std::size_t row_in_planes() { return std::size_t{blockIdx.z} * gridDim.y + blockIdx.y; }

/// The grid is a padded plane's size, by the colours.
__global__ void to_floats(ConstView picture, Border border, Block anchor, float* planes, int pitch) {
  if (thread_x() >= pitch) return;
  const int x = border_index(thread_x() - anchor.x, picture.width, border);
  const int y = border_index(int(blockIdx.y) - anchor.y, picture.height, border);
  planes[row_in_planes() * pitch + thread_x()] = x < 0 || y < 0 ? 0 : picture.pixel(x, y)[blockIdx.z];
}

__global__ void to_bytes(const float* planes, int pitch, View picture) {
  if (thread_x() >= picture.width || blockIdx.y >= picture.height) return;
  picture.pixel(thread_x(), blockIdx.y)[blockIdx.z] =
      clamp_to_byte(__float2int_rn(planes[row_in_planes() * pitch + thread_x()]));
}

double time_at(Block size, const conv::Filter& filter, Border border, ConstView picture) {
  const int colours = std::min(picture.pixel_bytes(), 3), bins = size.y * (size.x / 2 + 1);
  const std::size_t points = std::size_t(size.x) * size.y;
  const DeviceBuffer<float> in(colours * points), out(colours * points);
  const DeviceBuffer<cufftComplex> weights(bins), spectrum(colours * std::size_t(bins));
  const Transform forward(size, colours, CUFFT_R2C), inverse(size, colours, CUFFT_C2R);
  const Ring source(picture), result(picture);
  const LaunchShape each_point{dim3(ceil_div(size.x, 256), size.y, colours), {256}, stream()};

  // The weights lie at the origin, so the conjugate of their spectrum correlates.
  std::vector<float> scaled;
  for (const double weight : filter.weights) scaled.push_back(static_cast<float>(weight / points));
  BMPLAB_CUDA(cudaMemsetAsync(in.data(), 0, in.size() * sizeof(float), stream()));
  BMPLAB_CUDA(cudaMemcpy2DAsync(in.data(), size.x * sizeof(float), scaled.data(), filter.width * sizeof(float),
                                filter.width * sizeof(float), filter.height, cudaMemcpyHostToDevice, stream()));
  check_fft(cufftExecR2C(forward.handle, in.data(), spectrum.data()));
  BMPLAB_CUDA(cudaMemcpyAsync(weights.data(), spectrum.data(), bins * sizeof(cufftComplex), cudaMemcpyDeviceToDevice,
                              stream()));

  launch(to_floats, each_point, source[0], border, Block{filter.width / 2, filter.height / 2}, in.data(), size.x);
  const double us = time_us([&](int) {
    check_fft(cufftExecR2C(forward.handle, in.data(), spectrum.data()));
    launch(multiply, {unsigned(ceil_div(bins, 256)), {256}, stream()}, spectrum.data(), weights.data(), bins, colours);
    check_fft(cufftExecC2R(inverse.handle, spectrum.data(), out.data()));
  });
  launch(to_bytes, each_point, out.data(), size.x, result[0]);
  check_output("cuFFT", conv::Plan(filter, border), picture, result, 1);
  return us;
}

/// The first multiple of `step` from `least` on that has no prime factor over `largest`.
int smooth_size(int least, int step, int largest) {
  for (int size = round_up(least, step);; size += step) {
    int rest = size;
    for (int factor = 2; factor <= largest; ++factor) {
      while (rest % factor == 0) rest /= factor;
    }
    if (rest == 1) return size;
  }
}

}  // namespace

double time_cufft(const conv::Filter& filter, Border border, ConstView picture) {
  if (border == Border::wrap && std::has_single_bit(std::uint64_t(picture.pixels()))) {
    return time_at({picture.width, picture.height}, filter, border, picture);
  }
  double us = INFINITY;
  Block tried;
  for (const auto& [step, largest] : std::vector<std::pair<int, int>>{{16, 7}, {64, 3}, {256, 2}}) {
    const Block size{smooth_size(picture.width + filter.width - 1, step, largest),
                     smooth_size(picture.height + filter.height - 1, step, largest)};
    if (size == tried || (!tried.empty() && size.threads() > 2 * tried.threads())) continue;
    us = std::min(us, time_at(tried = size, filter, border, picture));
  }
  return us;
}

}  // namespace bmplab::bench
