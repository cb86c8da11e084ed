// The compiler decides which runtime lies underneath. Each backend defines the same things:
//   GPUKIT_RUNTIME          the inline namespace that keeps its types apart from another backend's in one program
//   GPUKIT_NVIDIA_TOOLKIT   CUDART_VERSION under NVIDIA's own toolkit, else 0
//   GPUKIT_PTX_ARCH         __CUDA_ARCH__ while compiling for an NVIDIA device, else 0
//   gpukit::half, gpukit::bfloat16, and the runtime's calls as gpukit::detail::api
#pragma once

#if defined(GPUKIT_SIMULATE)
#include <gpukit/runtime/simulated.hpp>
#elif defined(__CUDACC_RTC__)
#include <gpukit/runtime/cuda_types.hpp>
#else
#include <gpukit/runtime/gpu_api.hpp>
#endif

#define GPUKIT_DEVICE __device__ __forceinline__
#define GPUKIT_HOST_DEVICE __host__ __device__ __forceinline__

#if (defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)) && !defined(GPUKIT_SIMULATE)
#define GPUKIT_UNROLL _Pragma("unroll")
#define GPUKIT_NO_UNROLL _Pragma("unroll 1")
// For a lambda that holds a user's code. nvcc leaves a large one as a call, which serialises every wgmma of the kernel.
#define GPUKIT_INLINED __attribute__((always_inline))
#else
#define GPUKIT_UNROLL
#define GPUKIT_NO_UNROLL
#define GPUKIT_INLINED
#endif
