// Checked CUDA calls, and owners for what they create.
#pragma once

#include <cuda_runtime.h>

#include <memory>
#include <string>
#include <vector>

#include "lab/bmp/error.hpp"
#include "lab/bmp/view.hpp"
#include "lab/runtime/launch_math.hpp"

/// Throws when a CUDA runtime call fails.
#define BMPLAB_CUDA(call) ::bmplab::check_cuda((call), #call)

namespace bmplab {

struct OutOfDeviceMemory : Error {
  using Error::Error;
};

inline void check_cuda(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Clears the error, so that the next launch does not report it again.
  const std::string text(call);
  const std::string message = "CUDA: " + text.substr(0, text.find('(')) + ": " + cudaGetErrorString(status);
  if (status == cudaErrorMemoryAllocation) throw OutOfDeviceMemory(message);
  throw Error(message);
}

/// Call after `<<<...>>>`, which returns nothing.
inline void check_launch() { check_cuda(cudaGetLastError(), "kernel launch"); }

inline int device_attribute(cudaDeviceAttr attribute) {
  int device = 0, value = 0;
  BMPLAB_CUDA(cudaGetDevice(&device));
  BMPLAB_CUDA(cudaDeviceGetAttribute(&value, attribute, device));
  return value;
}

template <auto kDestroy>
struct Destroy {
  template <class T>
  void operator()(T* handle) const {
    kDestroy(handle);
  }
};

/// Device memory that frees itself. It moves but does not copy.
template <class T>
class DeviceBuffer {
 public:
  DeviceBuffer() = default;
  explicit DeviceBuffer(std::size_t count) : size_(count) {
    void* memory = nullptr;
    if (count != 0) BMPLAB_CUDA(cudaMalloc(&memory, count * sizeof(T)));
    data_.reset(static_cast<T*>(memory));
  }
  /// Ready for any stream when the constructor returns.
  explicit DeviceBuffer(const std::vector<T>& host) : DeviceBuffer(host.size()) {
    if (host.empty()) return;
    BMPLAB_CUDA(cudaMemcpy(data(), host.data(), size_ * sizeof(T), cudaMemcpyHostToDevice));
    BMPLAB_CUDA(cudaStreamSynchronize(nullptr));  // A copy from pageable memory can return before it has landed.
  }

  T* data() const { return data_.get(); }
  std::size_t size() const { return size_; }

 private:
  std::unique_ptr<T, Destroy<cudaFree>> data_;
  std::size_t size_ = 0;
};

/// A buffer that a Kernel's launch function can capture: from a count, or from a host vector.
template <class T, class Source>
std::shared_ptr<DeviceBuffer<T>> share_buffer(const Source& source) {
  return std::make_shared<DeviceBuffer<T>>(source);
}

/// The stride of the pictures that bmplab allocates: each row starts a sector.
inline std::ptrdiff_t device_stride(Shape shape) { return round_up(shape.row_bytes(), 32); }

/// A picture in device memory.
class DeviceImage {
 public:
  DeviceImage() = default;
  explicit DeviceImage(Shape shape)
      : shape_(shape),
        stride_(device_stride(shape)),
        bytes_(static_cast<std::size_t>(stride_) * shape.height * shape.planes) {}

  View view() const { return {bytes_.data(), shape_, stride_}; }

 private:
  Shape shape_;
  std::ptrdiff_t stride_ = 0;
  DeviceBuffer<std::uint8_t> bytes_;
};

class Stream {
 public:
  Stream() {
    cudaStream_t stream = nullptr;
    BMPLAB_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    handle_.reset(stream);
  }
  operator cudaStream_t() const { return handle_.get(); }
  void wait() const { BMPLAB_CUDA(cudaStreamSynchronize(*this)); }

 private:
  std::unique_ptr<std::remove_pointer_t<cudaStream_t>, Destroy<cudaStreamDestroy>> handle_;
};

class Event {
 public:
  Event() {
    cudaEvent_t event = nullptr;
    BMPLAB_CUDA(cudaEventCreate(&event));
    handle_.reset(event);
  }
  operator cudaEvent_t() const { return handle_.get(); }
  void record(cudaStream_t stream) const { BMPLAB_CUDA(cudaEventRecord(*this, stream)); }
  /// Waits for this event.
  double ms_since(const Event& start) const {
    float ms = 0;
    BMPLAB_CUDA(cudaEventSynchronize(*this));
    BMPLAB_CUDA(cudaEventElapsedTime(&ms, start, *this));
    return ms;
  }

 private:
  std::unique_ptr<std::remove_pointer_t<cudaEvent_t>, Destroy<cudaEventDestroy>> handle_;
};

}  // namespace bmplab
