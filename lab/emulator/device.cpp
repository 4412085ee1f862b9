// The runtime's calls about errors, the device and kernels.
#include "lab/emulator/device.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "lab/emulator/inspector.hpp"

namespace bmplab::emulator {
namespace {

/// Few, so that a kernel that sizes its grid by the device stays cheap.
constexpr int kMultiprocessors = 2;
constexpr int kThreadsPerMultiprocessor = 2048, kBlocksPerMultiprocessor = 32;
constexpr std::size_t kReservedSharedBytes = 1024;

thread_local cudaError_t last_error = cudaSuccess;
thread_local KernelFacts* described = nullptr;
std::atomic<cudaError_t> fatal = cudaSuccess;

std::pair<const char*, const char*> name_and_text(cudaError_t error) {
#define BMPLAB_ERROR(name, text)  \
  case name: return { #name, text \
    }
  switch (error) {
    BMPLAB_ERROR(cudaSuccess, "no error");
    BMPLAB_ERROR(cudaErrorInvalidValue, "invalid argument");
    BMPLAB_ERROR(cudaErrorMemoryAllocation, "out of memory");
    BMPLAB_ERROR(cudaErrorInvalidConfiguration, "invalid configuration argument");
    BMPLAB_ERROR(cudaErrorInvalidPitchValue, "invalid pitch argument");
    BMPLAB_ERROR(cudaErrorInvalidSymbol, "invalid device symbol");
    BMPLAB_ERROR(cudaErrorInvalidDevice, "invalid device ordinal");
    BMPLAB_ERROR(cudaErrorInvalidResourceHandle, "invalid resource handle");
    BMPLAB_ERROR(cudaErrorIllegalAddress, "an illegal memory access was encountered");
    BMPLAB_ERROR(cudaErrorAssert, "device-side assert triggered");
    BMPLAB_ERROR(cudaErrorHostMemoryAlreadyRegistered, "part or all of the requested memory range is already mapped");
    BMPLAB_ERROR(cudaErrorHostMemoryNotRegistered, "pointer does not correspond to a registered memory region");
    BMPLAB_ERROR(cudaErrorLaunchFailure, "unspecified launch failure");
    BMPLAB_ERROR(cudaErrorNotSupported, "operation not supported");
    default: return {"cudaErrorUnknown", "unknown error"};
  }
#undef BMPLAB_ERROR
}

/// Outside a launch a kernel returns before it looks at its parameters, so it needs none.
KernelFacts& ask_kernel(AnyKernel kernel) {
  return emulator::ask_kernel(reinterpret_cast<void (*)(const void*)>(const_cast<void*>(kernel.address)), nullptr);
}

}  // namespace

std::unique_lock<std::recursive_mutex> lock_device() {
  static std::recursive_mutex mutex;
  return std::unique_lock(mutex);
}

std::size_t device_memory_bytes() {
  if (const char* const limit = getenv("BMPLAB_EMULATOR_MEMORY")) return strtoull(limit, nullptr, 10);
  return std::size_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE) / 2;
}

void describe(KernelFacts& facts, const char* name, int max_threads, int, int) {
  facts.name = name;
  facts.max_threads = std::min(max_threads, kMaxBlockThreads);
  described = &facts;
}

KernelFacts& ask_kernel(void (*call)(const void*), const void* closure) {
  call(closure);
  return *described;
}

std::size_t dynamic_shared_limit(const KernelFacts& kernel) {
  if (kernel.max_dynamic_shared_bytes >= 0) return kernel.max_dynamic_shared_bytes;
  return kDefaultSharedBytes - std::min(kernel.static_shared_bytes, kDefaultSharedBytes);
}

cudaError_t fail(cudaError_t error) { return last_error = error; }

cudaError_t refuse(cudaError_t error, const char* kind, Site site, const std::string& message) {
  if (Inspector* const checker = inspector()) checker->report(kind, site, message);
  return fail(error);
}

cudaError_t set_fatal_error(cudaError_t error) { return fatal.exchange(error); }
cudaError_t fatal_error() { return fatal; }

}  // namespace bmplab::emulator

using namespace bmplab::emulator;

cudaError_t cudaPeekAtLastError() { return last_error; }
cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }
const char* cudaGetErrorName(cudaError_t error) { return name_and_text(error).first; }
const char* cudaGetErrorString(cudaError_t error) { return name_and_text(error).second; }

cudaError_t cudaGetDeviceCount(int* count) { return *count = 1, cudaSuccess; }
cudaError_t cudaGetDevice(int* device) { return *device = 0, cudaSuccess; }
cudaError_t cudaSetDevice(int device) { return device == 0 ? cudaSuccess : fail(cudaErrorInvalidDevice); }
cudaError_t cudaRuntimeGetVersion(int* version) { return *version = CUDART_VERSION, cudaSuccess; }
cudaError_t cudaDeviceSynchronize() { return fatal == cudaSuccess ? cudaSuccess : fail(fatal); }

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  *properties = {"bmplab emulator"};
  cudaDeviceProp& facts = *properties;
  facts.totalGlobalMem = device_memory_bytes();
  facts.totalConstMem = 64 << 10;
  facts.sharedMemPerBlock = kDefaultSharedBytes;
  facts.sharedMemPerBlockOptin = kMaxSharedBytes;
  facts.sharedMemPerMultiprocessor = kMaxSharedBytes + kReservedSharedBytes;
  facts.memPitch = INT_MAX;
  facts.major = 9;
  facts.multiProcessorCount = kMultiprocessors;
  facts.warpSize = warpSize;
  facts.regsPerBlock = facts.regsPerMultiprocessor = 64 << 10;
  facts.l2CacheSize = 1 << 20;
  facts.maxThreadsPerBlock = kMaxBlockThreads;
  facts.maxThreadsPerMultiProcessor = kThreadsPerMultiprocessor;
  facts.maxBlocksPerMultiProcessor = kBlocksPerMultiprocessor;
  memcpy(facts.maxThreadsDim, &kMaxBlock, sizeof kMaxBlock);
  memcpy(facts.maxGridSize, &kMaxGrid, sizeof kMaxGrid);
  facts.clockRate = 1'000'000;  // clock64 counts nanoseconds.
  facts.canMapHostMemory = facts.unifiedAddressing = facts.managedMemory = 1;
  return cudaSetDevice(device);
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  cudaDeviceProp facts;
  const cudaError_t status = cudaGetDeviceProperties(&facts, device);
  const auto answer = [&](std::size_t number) { return *value = int(number), status; };
  switch (attribute) {
    case cudaDevAttrMaxThreadsPerBlock: return answer(facts.maxThreadsPerBlock);
    case cudaDevAttrMaxBlockDimX: return answer(kMaxBlock.x);
    case cudaDevAttrMaxBlockDimY: return answer(kMaxBlock.y);
    case cudaDevAttrMaxBlockDimZ: return answer(kMaxBlock.z);
    case cudaDevAttrMaxGridDimX: return answer(kMaxGrid.x);
    case cudaDevAttrMaxGridDimY: return answer(kMaxGrid.y);
    case cudaDevAttrMaxGridDimZ: return answer(kMaxGrid.z);
    case cudaDevAttrMaxSharedMemoryPerBlock: return answer(facts.sharedMemPerBlock);
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: return answer(facts.sharedMemPerBlockOptin);
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return answer(facts.sharedMemPerMultiprocessor);
    case cudaDevAttrTotalConstantMemory: return answer(facts.totalConstMem);
    case cudaDevAttrWarpSize: return answer(facts.warpSize);
    case cudaDevAttrMaxPitch: return answer(facts.memPitch);
    case cudaDevAttrMaxRegistersPerBlock: return answer(facts.regsPerBlock);
    case cudaDevAttrMaxRegistersPerMultiprocessor: return answer(facts.regsPerMultiprocessor);
    case cudaDevAttrMultiProcessorCount: return answer(facts.multiProcessorCount);
    case cudaDevAttrMaxThreadsPerMultiProcessor: return answer(facts.maxThreadsPerMultiProcessor);
    case cudaDevAttrMaxBlocksPerMultiprocessor: return answer(facts.maxBlocksPerMultiProcessor);
    case cudaDevAttrComputeCapabilityMajor: return answer(facts.major);
    case cudaDevAttrComputeCapabilityMinor: return answer(facts.minor);
    case cudaDevAttrL2CacheSize: return answer(facts.l2CacheSize);
    case cudaDevAttrClockRate: return answer(facts.clockRate);
    case cudaDevAttrMemoryClockRate: return answer(facts.memoryClockRate);
    case cudaDevAttrGlobalMemoryBusWidth: return answer(facts.memoryBusWidth);
    case cudaDevAttrAsyncEngineCount: return answer(facts.asyncEngineCount);
    case cudaDevAttrIntegrated: return answer(facts.integrated);
    case cudaDevAttrManagedMemory: return answer(facts.managedMemory);
    case cudaDevAttrSingleToDoublePrecisionPerfRatio: return answer(2);
  }
  return fail(cudaErrorInvalidValue);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, AnyKernel kernel) {
  const auto lock = lock_device();
  const KernelFacts& facts = ask_kernel(kernel);
  *attributes = {.sharedSizeBytes = facts.static_shared_bytes,
                 .maxThreadsPerBlock = facts.max_threads,
                 .maxDynamicSharedSizeBytes = int(dynamic_shared_limit(facts)),
                 .ptxVersion = 90,
                 .binaryVersion = 90};
  return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(AnyKernel kernel, cudaFuncAttribute attribute, int value) {
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaSuccess;
  const auto lock = lock_device();
  KernelFacts& facts = ask_kernel(kernel);
  if (value < 0 || facts.static_shared_bytes + value > kMaxSharedBytes) return fail(cudaErrorInvalidValue);
  facts.max_dynamic_shared_bytes = value;
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, AnyKernel kernel, int threads,
                                                          size_t shared_bytes) {
  if (threads <= 0) return fail(cudaErrorInvalidValue);
  const auto lock = lock_device();
  const KernelFacts& facts = ask_kernel(kernel);
  const int by_warps = kThreadsPerMultiprocessor / warpSize / ((threads + warpSize - 1) / warpSize);
  const int by_shared =
      int((kMaxSharedBytes + kReservedSharedBytes) / (facts.static_shared_bytes + shared_bytes + kReservedSharedBytes));
  const bool runs = threads <= facts.max_threads && shared_bytes <= dynamic_shared_limit(facts);
  *blocks = runs ? std::min({kBlocksPerMultiprocessor, by_warps, by_shared}) : 0;
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxPotentialBlockSize(int* grid, int* threads, AnyKernel kernel, size_t shared_bytes,
                                               int most_threads) {
  const auto lock = lock_device();
  *threads = std::min(ask_kernel(kernel).max_threads, most_threads > 0 ? most_threads : kMaxBlockThreads);
  const cudaError_t status = cudaOccupancyMaxActiveBlocksPerMultiprocessor(grid, kernel, *threads, shared_bytes);
  *grid *= kMultiprocessors;
  return status;
}
