// The simulated devices and their properties.
#pragma once

#include <cstddef>
#include <gpukit/vendor/native.hpp>
#include <simcc/errors.hpp>

/// The defaults are an A100's, and cudaGetDeviceProperties sets what the simulated chip has otherwise.
struct cudaDeviceProp {
  char name[256] = {};
  int major = 0;
  int minor = 0;
  int multiProcessorCount = 0;
  int warpSize = 0;
  int maxThreadsPerBlock = 0;
  int maxThreadsDim[3] = {1024, 1024, 64};
  int maxGridSize[3] = {0x7fffffff, 65535, 65535};
  int maxThreadsPerMultiProcessor = 2048;
  int maxBlocksPerMultiProcessor = 32;
  int regsPerBlock = 65536;
  int regsPerMultiprocessor = 65536;
  std::size_t totalGlobalMem = 0;
  std::size_t totalConstMem = 65536;
  std::size_t sharedMemPerBlock = 0;
  std::size_t sharedMemPerBlockOptin = 0;
  std::size_t sharedMemPerMultiprocessor = 0;
  std::size_t reservedSharedMemPerBlock = 1024;
  std::size_t memPitch = 0x7fffffff;
  std::size_t textureAlignment = 512;
  int maxTexture1D = 0;
  int maxTexture2D[2] = {};
  int maxTexture3D[3] = {};
  int l2CacheSize = 0;
  int persistingL2CacheMaxSize = 0;
  int clockRate = 1'000'000;
  int memoryClockRate = 1'215'000;
  int memoryBusWidth = 5120;
  int asyncEngineCount = 3;
  int deviceOverlap = 1;
  int concurrentKernels = 1;
  int canMapHostMemory = 1;
  int unifiedAddressing = 1;
  int managedMemory = 1;
  int concurrentManagedAccess = 1;
  int memoryPoolsSupported = 1;
  int streamPrioritiesSupported = 1;
  int pageableMemoryAccess = 0;
  int cooperativeLaunch = 0;
  int integrated = 0;
  int computeMode = 0;
  int kernelExecTimeoutEnabled = 0;
  int ECCEnabled = 0;
  int isMultiGpuBoard = 0;
  int tccDriver = 0;
  int pciDomainID = 0;
  int pciBusID = 0;
  int pciDeviceID = 0;
};

#define GPUKIT_CUDA_ATTRIBUTES(each)                                                                                   \
  each(ComputeCapabilityMajor, major) each(ComputeCapabilityMinor, minor) each(                                        \
      MultiProcessorCount, multiProcessorCount) each(WarpSize, warpSize) each(MaxThreadsPerBlock, maxThreadsPerBlock)  \
      each(MaxBlockDimX, maxThreadsDim[0]) each(MaxBlockDimY, maxThreadsDim[1]) each(                                  \
          MaxBlockDimZ, maxThreadsDim[2]) each(MaxGridDimX, maxGridSize[0]) each(MaxGridDimY, maxGridSize[1])          \
          each(MaxGridDimZ, maxGridSize[2]) each(MaxThreadsPerMultiProcessor, maxThreadsPerMultiProcessor) each(       \
              MaxBlocksPerMultiprocessor, maxBlocksPerMultiProcessor) each(MaxRegistersPerBlock, regsPerBlock)         \
              each(MaxRegistersPerMultiprocessor, regsPerMultiprocessor) each(TotalConstantMemory, totalConstMem)      \
                  each(MaxSharedMemoryPerBlock, sharedMemPerBlock)                                                     \
                      each(MaxSharedMemoryPerBlockOptin, sharedMemPerBlockOptin) each(                                 \
                          MaxSharedMemoryPerMultiprocessor, sharedMemPerMultiprocessor) each(L2CacheSize, l2CacheSize) \
                          each(ClockRate, clockRate) each(MemoryClockRate, memoryClockRate)                            \
                              each(GlobalMemoryBusWidth, memoryBusWidth) each(AsyncEngineCount, asyncEngineCount)      \
                                  each(ConcurrentKernels, concurrentKernels) each(CanMapHostMemory, canMapHostMemory)  \
                                      each(UnifiedAddressing, unifiedAddressing) each(ManagedMemory, managedMemory)    \
                                          each(ConcurrentManagedAccess, concurrentManagedAccess)                       \
                                              each(MemoryPoolsSupported, memoryPoolsSupported)                         \
                                                  each(PageableMemoryAccess, pageableMemoryAccess)                     \
                                                      each(CooperativeLaunch, cooperativeLaunch)                       \
                                                          each(ComputeMode, computeMode) each(Integrated, integrated)

#define GPUKIT_ENUMERATOR(name, member) cudaDevAttr##name,
enum cudaDeviceAttr { GPUKIT_CUDA_ATTRIBUTES(GPUKIT_ENUMERATOR) };
#undef GPUKIT_ENUMERATOR

enum cudaLimit { cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize };
enum cudaFuncCache {
  cudaFuncCachePreferNone,
  cudaFuncCachePreferShared,
  cudaFuncCachePreferL1,
  cudaFuncCachePreferEqual
};

inline constexpr unsigned cudaDeviceScheduleAuto = 0;
inline constexpr unsigned cudaDeviceScheduleSpin = 1;
inline constexpr unsigned cudaDeviceScheduleYield = 2;
inline constexpr unsigned cudaDeviceScheduleBlockingSync = 4;
inline constexpr unsigned cudaDeviceMapHost = 8;

namespace gpukit::simcc {

inline device_properties current_properties() {
  device_properties properties;
  api::get_properties<vendor::native>(&properties, api::active_device);
  return properties;
}

inline cudaError_t check_device(int device) {
  return api::is_device(device) ? cudaSuccess : refuse(cudaErrorInvalidDevice, "there is no device ", device);
}

template <class T, class Value>
cudaError_t answer(T* to, Value value) {
  *to = static_cast<T>(value);
  return cudaSuccess;
}

}  // namespace gpukit::simcc

inline cudaError_t cudaGetDeviceCount(int* count) {
  return gpukit::simcc::answer(count, gpukit::simcc::simulator::device_count);
}
inline cudaError_t cudaGetDevice(int* device) {
  return gpukit::simcc::answer(device, gpukit::simcc::api::active_device);
}
inline cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* /*wanted*/) {
  return gpukit::simcc::answer(device, 0);
}
inline cudaError_t cudaSetDevice(int device) {
  gpukit::simcc::api::set_device(device);
  return gpukit::simcc::check_device(device);
}

inline cudaError_t cudaGetDeviceProperties(cudaDeviceProp* to, int device) {
  const gpukit::device_properties from = gpukit::simcc::current_properties();
  *to = {};
  from.name.copy(to->name, sizeof to->name - 1);
  to->major = from.compute_capability / 10;
  to->minor = from.compute_capability % 10;
  to->multiProcessorCount = from.multiprocessors;
  to->warpSize = from.warp_size;
  to->maxThreadsPerBlock = to->maxThreadsDim[0] = to->maxThreadsDim[1] = from.max_block_size;
  to->maxThreadsPerMultiProcessor = 2 * from.max_block_size;
  to->totalGlobalMem = from.memory_bytes;
  to->sharedMemPerBlock = gpukit::vendor::native::shared_bytes_per_block;
  to->sharedMemPerBlockOptin = from.shared_bytes_per_block;
  to->sharedMemPerMultiprocessor = from.shared_bytes_per_block + to->reservedSharedMemPerBlock;
  to->l2CacheSize = static_cast<int>(from.l2_bytes);
  to->pciBusID = device;
  return gpukit::simcc::check_device(device);
}

inline cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  cudaDeviceProp properties;
  const cudaError_t status = cudaGetDeviceProperties(&properties, device);
#define GPUKIT_CASE(name, member) \
  if (attribute == cudaDevAttr##name) *value = static_cast<int>(properties.member);
  GPUKIT_CUDA_ATTRIBUTES(GPUKIT_CASE)
#undef GPUKIT_CASE
  return status;
}
#undef GPUKIT_CUDA_ATTRIBUTES

inline cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return gpukit::simcc::answer(can, device != peer);
}
inline cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned /*flags*/) {
  using namespace gpukit::simcc;
  if (api::is_device(peer)) simulator::device_heap::instance().enable_peer_access(api::active_device, peer);
  return check_device(peer);
}

inline cudaError_t cudaRuntimeGetVersion(int* version) { return gpukit::simcc::answer(version, CUDART_VERSION); }
inline cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }

// These change nothing that the simulator has.
inline cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }
inline cudaError_t cudaDeviceReset() { return cudaSuccess; }
inline cudaError_t cudaSetDeviceFlags(unsigned /*flags*/) { return cudaSuccess; }
inline cudaError_t cudaDeviceSetLimit(cudaLimit /*limit*/, std::size_t /*value*/) { return cudaSuccess; }
inline cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache /*preference*/) { return cudaSuccess; }
inline cudaError_t cudaProfilerStart() { return cudaSuccess; }
inline cudaError_t cudaProfilerStop() { return cudaSuccess; }
