// Pinned or device memory that is kept from one picture to the next, and grows when it must.
// Both lay a picture out alike, so that one flat copy moves it between them.
#pragma once

#include "lab/runtime/launch.cuh"

namespace bmplab {

/// What one launch reads and writes. Any of them may be empty.
struct Shapes {
  Shape in, mask, out;

  Shapes with_height(int rows) const { return {in.with_height(rows), mask.with_height(rows), out.with_height(rows)}; }
  std::int64_t bytes() const { return room_for(in) + room_for(mask) + room_for(out); }

  static std::int64_t room_for(Shape shape) { return device_stride(shape) * shape.height * shape.planes; }
};

struct Pictures {
  View in, mask, out;
};

template <bool kPinned>
class Room {
 public:
  /// Views of this room. Those of an earlier call are no longer valid.
  Pictures place(const Shapes& shapes) {
    if (shapes.bytes() > capacity_) grow(shapes.bytes());
    std::uint8_t* next = memory_.get();
    const auto take = [&next](Shape shape) {
      if (shape.width == 0) return View{};
      return View(std::exchange(next, next + Shapes::room_for(shape)), shape, device_stride(shape));
    };
    return {take(shapes.in), take(shapes.mask), take(shapes.out)};
  }

 private:
  struct Free {
    void operator()(void* memory) const { kPinned ? cudaFreeHost(memory) : cudaFree(memory); }
  };

  void grow(std::int64_t bytes) {
    memory_.reset(), capacity_ = 0;
    void* memory = nullptr;
    if constexpr (kPinned) {
      BMPLAB_CUDA(cudaMallocHost(&memory, bytes));
    } else {
      BMPLAB_CUDA(cudaMalloc(&memory, bytes));
    }
    memory_.reset(static_cast<std::uint8_t*>(memory)), capacity_ = bytes;
  }

  std::unique_ptr<std::uint8_t, Free> memory_;
  std::int64_t capacity_ = 0;
};

using PinnedRoom = Room<true>;
using DeviceRoom = Room<false>;

/// Queues a copy between rows of two rooms.
inline void copy_placed(ConstView from, View to, cudaMemcpyKind kind, cudaStream_t stream) {
  for (int plane = 0; plane < from.planes && !from.empty(); ++plane) {
    BMPLAB_CUDA(cudaMemcpyAsync(to.plane(plane).data, from.plane(plane).data, from.stride * from.height, kind, stream));
  }
}

}  // namespace bmplab
