// The part of the CUDA runtime API that the emulator has. Every call has finished when it returns.
#pragma once

#include <stddef.h>

#include "language.h"

#define CUDART_VERSION 12000
#define CUDART_CB

enum cudaError {
  cudaSuccess = 0,
  cudaErrorInvalidValue = 1,
  cudaErrorMemoryAllocation = 2,
  cudaErrorInitializationError = 3,
  cudaErrorInvalidConfiguration = 9,
  cudaErrorInvalidPitchValue = 12,
  cudaErrorInvalidSymbol = 13,
  cudaErrorInvalidMemcpyDirection = 21,
  cudaErrorInsufficientDriver = 35,
  cudaErrorNoDevice = 100,
  cudaErrorInvalidDevice = 101,
  cudaErrorNoKernelImageForDevice = 209,
  cudaErrorInvalidResourceHandle = 400,
  cudaErrorNotReady = 600,
  cudaErrorIllegalAddress = 700,
  cudaErrorLaunchOutOfResources = 701,
  cudaErrorAssert = 710,
  cudaErrorHostMemoryAlreadyRegistered = 712,
  cudaErrorHostMemoryNotRegistered = 713,
  cudaErrorLaunchFailure = 719,
  cudaErrorNotSupported = 801,
  cudaErrorUnknown = 999,
};
using cudaError_t = cudaError;
cudaError_t cudaGetLastError();
cudaError_t cudaPeekAtLastError();
const char* cudaGetErrorName(cudaError_t error);
const char* cudaGetErrorString(cudaError_t error);

// Devices

struct cudaDeviceProp {
  char name[256];
  size_t totalGlobalMem, totalConstMem, sharedMemPerBlock, sharedMemPerBlockOptin, sharedMemPerMultiprocessor, memPitch;
  int major, minor, multiProcessorCount, warpSize, regsPerBlock, regsPerMultiprocessor, l2CacheSize;
  int maxThreadsPerBlock, maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor, maxThreadsDim[3], maxGridSize[3];
  int clockRate, memoryClockRate, memoryBusWidth, asyncEngineCount, concurrentKernels, integrated;
  int canMapHostMemory, unifiedAddressing, managedMemory;
};

enum cudaDeviceAttr {
  cudaDevAttrMaxThreadsPerBlock,
  cudaDevAttrMaxBlockDimX,
  cudaDevAttrMaxBlockDimY,
  cudaDevAttrMaxBlockDimZ,
  cudaDevAttrMaxGridDimX,
  cudaDevAttrMaxGridDimY,
  cudaDevAttrMaxGridDimZ,
  cudaDevAttrMaxSharedMemoryPerBlock,
  cudaDevAttrMaxSharedMemoryPerBlockOptin,
  cudaDevAttrMaxSharedMemoryPerMultiprocessor,
  cudaDevAttrTotalConstantMemory,
  cudaDevAttrWarpSize,
  cudaDevAttrMaxPitch,
  cudaDevAttrMaxRegistersPerBlock,
  cudaDevAttrMaxRegistersPerMultiprocessor,
  cudaDevAttrMultiProcessorCount,
  cudaDevAttrMaxThreadsPerMultiProcessor,
  cudaDevAttrMaxBlocksPerMultiprocessor,
  cudaDevAttrComputeCapabilityMajor,
  cudaDevAttrComputeCapabilityMinor,
  cudaDevAttrL2CacheSize,
  cudaDevAttrClockRate,
  cudaDevAttrMemoryClockRate,
  cudaDevAttrGlobalMemoryBusWidth,
  cudaDevAttrAsyncEngineCount,
  cudaDevAttrIntegrated,
  cudaDevAttrManagedMemory,
  cudaDevAttrSingleToDoublePrecisionPerfRatio,
};

cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaGetDevice(int* device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device);
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device);
cudaError_t cudaRuntimeGetVersion(int* version);
inline cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }
cudaError_t cudaDeviceSynchronize();
inline cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
cudaError_t cudaDeviceReset();

// Streams and events

using cudaStream_t = CUstream_st*;
using cudaEvent_t = struct CUevent_st*;
using cudaHostFn_t = void (*)(void*);
constexpr cudaStream_t cudaStreamLegacy = nullptr, cudaStreamPerThread = nullptr;
constexpr unsigned cudaStreamDefault = 0, cudaStreamNonBlocking = 1;
constexpr unsigned cudaEventDefault = 0, cudaEventBlockingSync = 1, cudaEventDisableTiming = 2;

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
inline cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithFlags(stream, 0); }
cudaError_t cudaStreamDestroy(cudaStream_t stream);
inline cudaError_t cudaStreamSynchronize(cudaStream_t) { return cudaDeviceSynchronize(); }
inline cudaError_t cudaStreamQuery(cudaStream_t) { return cudaDeviceSynchronize(); }
inline cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned = 0) { return cudaSuccess; }
cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* argument);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags);
inline cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned flags = 0) {
  return cudaEventCreateWithFlags(event, flags);
}
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream = nullptr);
inline cudaError_t cudaEventSynchronize(cudaEvent_t) { return cudaDeviceSynchronize(); }
inline cudaError_t cudaEventQuery(cudaEvent_t) { return cudaDeviceSynchronize(); }
cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t stop);

// Memory

enum cudaMemcpyKind {
  cudaMemcpyHostToHost,
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaMemcpyDeviceToDevice,
  cudaMemcpyDefault
};
enum cudaMemoryType { cudaMemoryTypeUnregistered, cudaMemoryTypeHost, cudaMemoryTypeDevice, cudaMemoryTypeManaged };
struct cudaPointerAttributes {
  cudaMemoryType type;
  int device;
  void *devicePointer, *hostPointer;
};
constexpr unsigned cudaHostAllocDefault = 0, cudaHostAllocPortable = 1, cudaHostAllocMapped = 2,
                   cudaHostAllocWriteCombined = 4;
constexpr unsigned cudaHostRegisterDefault = 0, cudaHostRegisterPortable = 1, cudaHostRegisterMapped = 2,
                   cudaHostRegisterReadOnly = 8;
constexpr unsigned cudaMemAttachGlobal = 1, cudaMemAttachHost = 2;
constexpr int cudaCpuDeviceId = -1;

namespace bmplab::emulator {
cudaError_t allocate(void* pointer, size_t bytes, Space space);
cudaError_t copy(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t rows,
                 cudaMemcpyKind kind);
cudaError_t fill(void* to, size_t pitch, int byte, size_t width, size_t rows);
cudaError_t find_symbol(const void* symbol, void** address, size_t* bytes);
cudaError_t copy_symbol(const void* symbol, size_t offset, void* other, size_t bytes, cudaMemcpyKind kind,
                        bool to_symbol);

template <class T>
const void* address_of(const T& symbol) {
  if constexpr (std::is_same_v<T, const void*>) return symbol;
  return const_cast<const void*>(static_cast<const volatile void*>(&symbol));
}
}  // namespace bmplab::emulator

#define BMPLAB_CALL BMPLAB_AT_CALLER cudaError_t

template <class T>
BMPLAB_CALL cudaMalloc(T** pointer, size_t bytes) {
  return bmplab::emulator::allocate(static_cast<void*>(pointer), bytes, bmplab::emulator::Space::device);
}
template <class T>
BMPLAB_CALL cudaMallocAsync(T** pointer, size_t bytes, cudaStream_t) {
  return cudaMalloc(pointer, bytes);
}
template <class T>
BMPLAB_CALL cudaMallocPitch(T** pointer, size_t* pitch, size_t width, size_t rows) {
  *pitch = (width + 511) / 512 * 512;
  return cudaMalloc(pointer, *pitch * rows);
}
template <class T>
BMPLAB_CALL cudaMallocManaged(T** pointer, size_t bytes, unsigned = cudaMemAttachGlobal) {
  return bmplab::emulator::allocate(static_cast<void*>(pointer), bytes, bmplab::emulator::Space::managed);
}
template <class T>
BMPLAB_CALL cudaMallocHost(T** pointer, size_t bytes, unsigned = 0) {
  return bmplab::emulator::allocate(static_cast<void*>(pointer), bytes, bmplab::emulator::Space::pinned);
}
template <class T>
BMPLAB_CALL cudaHostAlloc(T** pointer, size_t bytes, unsigned) {
  return cudaMallocHost(pointer, bytes);
}
template <class T>
cudaError_t cudaHostGetDevicePointer(T** device, void* host, unsigned) {
  *device = static_cast<T*>(host);
  return cudaSuccess;
}
cudaError_t cudaFree(void* memory);
cudaError_t cudaFreeAsync(void* memory, cudaStream_t);
cudaError_t cudaFreeHost(void* memory);
cudaError_t cudaHostRegister(void* memory, size_t bytes, unsigned flags);
cudaError_t cudaHostUnregister(void* memory);
cudaError_t cudaMemGetInfo(size_t* free, size_t* total);
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer);
inline cudaError_t cudaMemPrefetchAsync(const void*, size_t, int, cudaStream_t = nullptr) { return cudaSuccess; }

BMPLAB_CALL cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t rows,
                              cudaMemcpyKind kind, cudaStream_t = nullptr) {
  return bmplab::emulator::copy(to, to_pitch, from, from_pitch, width, rows, kind);
}
BMPLAB_CALL cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t rows,
                         cudaMemcpyKind kind) {
  return cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, rows, kind);
}
BMPLAB_CALL cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t = nullptr) {
  return cudaMemcpy2D(to, bytes, from, bytes, bytes, 1, kind);
}
BMPLAB_CALL cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return cudaMemcpyAsync(to, from, bytes, kind);
}
BMPLAB_CALL cudaMemset2DAsync(void* to, size_t pitch, int byte, size_t width, size_t rows, cudaStream_t = nullptr) {
  return bmplab::emulator::fill(to, pitch, byte, width, rows);
}
BMPLAB_CALL cudaMemset2D(void* to, size_t pitch, int byte, size_t width, size_t rows) {
  return cudaMemset2DAsync(to, pitch, byte, width, rows);
}
BMPLAB_CALL cudaMemsetAsync(void* to, int byte, size_t bytes, cudaStream_t = nullptr) {
  return cudaMemset2D(to, bytes, byte, bytes, 1);
}
BMPLAB_CALL cudaMemset(void* to, int byte, size_t bytes) { return cudaMemsetAsync(to, byte, bytes); }

template <class T>
BMPLAB_CALL cudaGetSymbolAddress(void** address, const T& symbol) {
  return bmplab::emulator::find_symbol(bmplab::emulator::address_of(symbol), address, nullptr);
}
template <class T>
BMPLAB_CALL cudaGetSymbolSize(size_t* bytes, const T& symbol) {
  return bmplab::emulator::find_symbol(bmplab::emulator::address_of(symbol), nullptr, bytes);
}
template <class T>
BMPLAB_CALL cudaMemcpyToSymbol(const T& symbol, const void* from, size_t bytes, size_t offset = 0,
                               cudaMemcpyKind kind = cudaMemcpyHostToDevice, cudaStream_t = nullptr) {
  return bmplab::emulator::copy_symbol(bmplab::emulator::address_of(symbol), offset, const_cast<void*>(from), bytes,
                                       kind, true);
}
template <class T>
BMPLAB_CALL cudaMemcpyFromSymbol(void* to, const T& symbol, size_t bytes, size_t offset = 0,
                                 cudaMemcpyKind kind = cudaMemcpyDeviceToHost, cudaStream_t = nullptr) {
  return bmplab::emulator::copy_symbol(bmplab::emulator::address_of(symbol), offset, to, bytes, kind, false);
}
#define cudaMemcpyToSymbolAsync cudaMemcpyToSymbol
#define cudaMemcpyFromSymbolAsync cudaMemcpyFromSymbol
#undef BMPLAB_CALL

// Kernels

struct cudaFuncAttributes {
  size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
  int maxThreadsPerBlock, maxDynamicSharedSizeBytes, numRegs, ptxVersion, binaryVersion;
};
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize, cudaFuncAttributePreferredSharedMemoryCarveout };
enum cudaSharedCarveout {
  cudaSharedmemCarveoutDefault = -1,
  cudaSharedmemCarveoutMaxL1,
  cudaSharedmemCarveoutMaxShared = 100
};
enum cudaFuncCache {
  cudaFuncCachePreferNone,
  cudaFuncCachePreferShared,
  cudaFuncCachePreferL1,
  cudaFuncCachePreferEqual
};

namespace bmplab::emulator {
/// Any kernel, by its address.
struct AnyKernel {
  const void* address;
  template <class T>
  AnyKernel(T* kernel) : address(reinterpret_cast<const void*>(kernel)) {}
};
}  // namespace bmplab::emulator

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, bmplab::emulator::AnyKernel kernel);
cudaError_t cudaFuncSetAttribute(bmplab::emulator::AnyKernel kernel, cudaFuncAttribute attribute, int value);
inline cudaError_t cudaFuncSetCacheConfig(bmplab::emulator::AnyKernel, cudaFuncCache) { return cudaSuccess; }
inline cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache) { return cudaSuccess; }
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, bmplab::emulator::AnyKernel kernel, int threads,
                                                          size_t shared_bytes);
cudaError_t cudaOccupancyMaxPotentialBlockSize(int* grid, int* threads, bmplab::emulator::AnyKernel kernel,
                                               size_t shared_bytes = 0, int most_threads = 0);
