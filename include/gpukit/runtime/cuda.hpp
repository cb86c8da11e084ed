// The CUDA backend: nvcc, clang, Iluvatar's clang++, MetaX's cucc, and host compilers.
// Calls newer than CUDA 10.2, which is Iluvatar's level, stand behind a macro.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <gpukit/runtime/descriptions.hpp>
#include <string>

#define GPUKIT_RUNTIME on_cuda
#define GPUKIT_API(name) cuda##name

// The other vendors' compilers define __CUDA_ARCH__ too, but take no PTX.
#if defined(__ILUVATAR__) || defined(__MACACC__) || defined(__MACA__)
#define GPUKIT_NVIDIA_TOOLKIT 0
#else
#define GPUKIT_NVIDIA_TOOLKIT CUDART_VERSION
#endif

#if GPUKIT_NVIDIA_TOOLKIT && defined(__CUDA_ARCH__)
#define GPUKIT_PTX_ARCH __CUDA_ARCH__
#else
#define GPUKIT_PTX_ARCH 0
#endif

#if !defined(__CUDACC__) && !defined(__CUDA__)
#define GPUKIT_HOST_ONLY
// Declared and never defined, so that a host compiler can parse the kernels that it cannot launch.
#include <device_launch_parameters.h>
void __syncthreads();  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)
#ifndef __launch_bounds__
#define __launch_bounds__(...)  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)
#endif
#endif

namespace gpukit {

using half = __half;
using bfloat16 = __nv_bfloat16;

namespace detail {
inline namespace GPUKIT_RUNTIME {
namespace api {

inline constexpr const char* runtime_name = "CUDA";
using native_properties = cudaDeviceProp;

// Through intrinsics, because PyTorch builds with the types' own conversions switched off.
__host__ __device__ inline float to_float(half value) { return __half2float(value); }
__host__ __device__ inline float to_float(bfloat16 value) { return __bfloat162float(value); }
__host__ __device__ inline half to_half(float value) { return __float2half_rn(value); }
__host__ __device__ inline bfloat16 to_bfloat16(float value) { return __float2bfloat16_rn(value); }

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

/// Past 48 KiB a kernel has to opt in. The setting is per device and dies with the context, so it is never cached.
inline cudaError_t allow_shared_bytes(const void* kernel, std::size_t bytes) {
  if (bytes <= std::size_t{48} * 1024) return cudaSuccess;
  return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(bytes));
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
                                 cudaStream_t stream, [[maybe_unused]] launch_features features, void** arguments) {
  if (const cudaError_t status = allow_shared_bytes(kernel, shared_bytes); status != cudaSuccess) return status;
#if GPUKIT_NVIDIA_TOOLKIT >= 12000
  if (features.dependent || features.cluster_size > 1) {
    return cudaLaunchKernelExC(extended_launch(grid, block, shared_bytes, stream, features).get(), kernel, arguments);
  }
#endif
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

}  // namespace api
}  // namespace GPUKIT_RUNTIME
}  // namespace detail
}  // namespace gpukit
