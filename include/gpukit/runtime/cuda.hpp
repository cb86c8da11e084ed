// The CUDA backend: nvcc, clang, Iluvatar's clang++, MetaX's cucc, and host compilers.
// Calls newer than CUDA 10.2, which is Iluvatar's level, stand behind a macro.
#pragma once

#include <cuda_runtime.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <gpukit/runtime/cuda_types.hpp>
#include <gpukit/runtime/descriptions.hpp>
#include <mutex>
#include <string>
#include <thread>

#define GPUKIT_API(name) cuda##name

#if !defined(__CUDACC__) && !defined(__CUDA__)
#define GPUKIT_HOST_ONLY
// Declared and never defined, so that a host compiler can parse the kernels that it cannot launch.
#include <device_launch_parameters.h>
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
void __syncthreads();
unsigned atomicMax(unsigned* address, unsigned value);
#ifndef __launch_bounds__
#define __launch_bounds__(...)
#endif
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
#endif

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {
namespace api {

inline constexpr bool has_infinity_cache = false;
inline constexpr const char* runtime_name = "CUDA";
using native_properties = cudaDeviceProp;

inline std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

inline std::size_t most_shared_bytes(const cudaDeviceProp& device) {
  return device.sharedMemPerBlockOptin > 0 ? device.sharedMemPerBlockOptin : device.sharedMemPerBlock;
}

inline cudaError_t allocate_mapped(void** memory, std::size_t bytes) {
  return cudaHostAlloc(memory, bytes, cudaHostAllocMapped | cudaHostAllocPortable);
}
inline cudaError_t deallocate_mapped(void* memory) { return cudaFreeHost(memory); }

#if GPUKIT_NVIDIA_TOOLKIT >= 12000
/// Asks the runtime for a function of the driver, so that users need not link libcuda.
inline cudaError_t find_driver_function(const char* name, void** found) {
#if GPUKIT_NVIDIA_TOOLKIT >= 13000  // it came with 12.5, but a program must also run with an older libcudart 12
  const cudaError_t status = cudaGetDriverEntryPointByVersion(name, found, 12000, cudaEnableDefault);
#else
  const cudaError_t status = cudaGetDriverEntryPoint(name, found, cudaEnableDefault);
#endif
  return status == cudaSuccess && *found == nullptr ? cudaErrorSymbolNotFound : status;
}
#endif

/// The runtime's call drops an error that the user has yet to collect, even when it succeeds. Such errors belong to a
/// host thread, so with one pending, another thread makes the call.
inline cudaError_t set_shared_limit(const void* kernel, std::size_t bytes) {
  const auto set = [&] {
    return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(bytes));
  };
  if (cudaPeekAtLastError() == cudaSuccess) return set();
  int device = 0;
  cudaError_t status = cudaGetDevice(&device);
  std::thread([&] {
    if (status == cudaSuccess) status = cudaSetDevice(device);
    if (status == cudaSuccess) status = set();
  }).join();
  return status;
}

/// Past 48 KiB a kernel has to opt in. The setting is per device and dies with the context, so it is never cached.
/// This is for a kernel whose limit is always the same.
inline cudaError_t allow_shared_bytes(const void* kernel, std::size_t bytes) {
  return bytes <= std::size_t{48} * 1024 ? cudaSuccess : set_shared_limit(kernel, bytes);
}

/// This opt-in serves any kernel, and is slower. It counts the kernel's fixed shared memory, and never lowers the
/// setting, on which another thread's launch may rely.
inline cudaError_t allow_at_least_shared_bytes(const void* kernel, std::size_t bytes) {
#if GPUKIT_NVIDIA_TOOLKIT
  if (bytes == 0) return cudaSuccess;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  cudaFuncAttributes found{};
  const cudaError_t status = cudaFuncGetAttributes(&found, kernel);
  if (status != cudaSuccess || bytes <= static_cast<std::size_t>(found.maxDynamicSharedSizeBytes)) return status;
  return set_shared_limit(kernel, bytes);
#else
  return allow_shared_bytes(kernel, bytes);
#endif
}

#if GPUKIT_NVIDIA_TOOLKIT >= 12000
/// A launch as cudaLaunchKernelExC and the cluster occupancy query take it.
class extended_launch {
 public:
  extended_launch(dim3 grid, dim3 block, std::size_t shared_bytes, cudaStream_t stream, launch_features features)
      : config_{grid, block, shared_bytes, stream, attributes_.data(), 0} {
    if (features.dependent) {
      add(cudaLaunchAttributeProgrammaticStreamSerialization).programmaticStreamSerializationAllowed = 1;
    }
    if (features.cluster_size > 1) {
      add(cudaLaunchAttributeClusterDimension).clusterDim = {static_cast<unsigned>(features.cluster_size), 1, 1};
    }
  }
  extended_launch(const extended_launch&) = delete;
  extended_launch& operator=(const extended_launch&) = delete;

  [[nodiscard]] const cudaLaunchConfig_t* get() const { return &config_; }

 private:
  cudaLaunchAttributeValue& add(cudaLaunchAttributeID id) {
    cudaLaunchAttribute& attribute = attributes_.at(config_.numAttrs++);
    attribute.id = id;
    return attribute.val;
  }

  std::array<cudaLaunchAttribute, 2> attributes_{};
  cudaLaunchConfig_t config_;
};
#endif

inline cudaError_t launch_kernel(const void* kernel, dim3 grid, dim3 block, std::size_t shared_bytes,
                                 cudaStream_t stream, launch_features features, void** arguments) {
  const auto allow = features.is_users_kernel ? allow_at_least_shared_bytes : allow_shared_bytes;
  const std::size_t limit = shared_bytes > features.most_shared_bytes ? shared_bytes : features.most_shared_bytes;
  if (const cudaError_t status = allow(kernel, limit); status != cudaSuccess) return status;
#if GPUKIT_NVIDIA_TOOLKIT >= 12000
  if (features.dependent && features.is_users_kernel) {
    // Code that was built for an older architecture has no PDL wait in it, and would race.
    cudaFuncAttributes found{};
    if (const cudaError_t status = cudaFuncGetAttributes(&found, kernel); status != cudaSuccess) return status;
    features.dependent = found.ptxVersion >= 90;
  }
  if (features.dependent || features.cluster_size > 1) {
    return cudaLaunchKernelExC(extended_launch(grid, block, shared_bytes, stream, features).get(), kernel, arguments);
  }
#endif
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

}  // namespace api
}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
