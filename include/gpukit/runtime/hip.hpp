// The HIP backend, for AMD cards.
#pragma once

#include <hip/hip_runtime.h>

#include <cstdint>
// The runtime's header has to come first.
#include <hip/hip_bfloat16.h>
#include <hip/hip_fp16.h>

#include <cstddef>
#include <gpukit/runtime/descriptions.hpp>
#include <gpukit/vendor.hpp>
#include <string>

#define GPUKIT_RUNTIME on_hip
#define GPUKIT_API(name) hip##name
#define GPUKIT_NVIDIA_TOOLKIT 0
#define GPUKIT_PTX_ARCH 0

#ifndef __HIP__
#define GPUKIT_HOST_ONLY
// Declared and never defined, so that a host compiler can parse the kernels that it cannot launch.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern const dim3 threadIdx, blockIdx, blockDim, gridDim;
void __syncthreads();
unsigned atomicMax(unsigned* address, unsigned value);
#ifndef __launch_bounds__
#define __launch_bounds__(...)
#endif
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
#endif

#if defined(__HIP_DEVICE_COMPILE__) && defined(__AMDGCN_WAVEFRONT_SIZE)
static_assert(gpukit::vendor::native::warp_size == __AMDGCN_WAVEFRONT_SIZE,
              "gpukit: this chip's warp size is not the native vendor's. Build gfx10 and up with "
              "-DGPUKIT_VENDOR=amd_rdna, and gfx9 without it");
#elif defined(__HIP_DEVICE_COMPILE__) && !defined(__GFX9__)
static_assert(gpukit::vendor::native::warp_size == 32, "gpukit: build gfx10 and up with -DGPUKIT_VENDOR=amd_rdna");
#endif

namespace gpukit {

using half = __half;
using bfloat16 = hip_bfloat16;

namespace detail {
inline namespace GPUKIT_RUNTIME {
namespace api {

inline constexpr bool is_simulated = false;
inline constexpr bool has_infinity_cache = true;
inline constexpr const char* runtime_name = "HIP";
using native_properties = hipDeviceProp_t;

__host__ __device__ inline float to_float(half value) { return __half2float(value); }
__host__ __device__ inline float to_float(bfloat16 value) {
  const std::uint32_t bits = std::uint32_t{value.data} << 16;
  float wide = 0;
  __builtin_memcpy(&wide, &bits, sizeof wide);
  return wide;
}
__host__ __device__ inline half to_half(float value) { return __float2half(value); }
/// By its bits, because under a host compiler hip_bfloat16 has no conversions. Rounds to nearest, and ties to even.
__host__ __device__ inline bfloat16 to_bfloat16(float value) {
  std::uint32_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof bits);
  const bool is_nan = (bits & 0x7fffffff) > 0x7f800000;
  bfloat16 narrow;
  narrow.data = static_cast<std::uint16_t>(is_nan ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
  return narrow;
}

inline std::string version_text(int version) {
  return std::to_string(version / 10000000) + "." + std::to_string(version / 100000 % 100);
}

inline std::size_t most_shared_bytes(const hipDeviceProp_t& device) { return device.sharedMemPerBlock; }

inline hipError_t allocate_mapped(void** memory, std::size_t bytes) {
  return hipHostMalloc(memory, bytes, hipHostMallocMapped | hipHostMallocPortable);
}
inline hipError_t deallocate_mapped(void* memory) { return hipHostFree(memory); }

inline hipError_t launch_kernel(const void* kernel, dim3 grid, dim3 block, std::size_t shared_bytes, hipStream_t stream,
                                launch_features /*features*/, void** arguments) {
  return hipLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

}  // namespace api
}  // namespace GPUKIT_RUNTIME
}  // namespace detail
}  // namespace gpukit
