// The words of CUDA C++, for a host compiler.
#pragma once

#include <gpukit/simulator/atomics.hpp>
#include <gpukit/simulator/collectives.hpp>
#include <gpukit/simulator/coordinates.hpp>
#include <gpukit/simulator/intrinsics.hpp>
#include <gpukit/simulator/static_shared.hpp>
#include <gpukit/simulator/vectors.hpp>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): CUDA's spelling
#define __global__
#define __device__
#define __host__
#define __constant__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#ifndef GPUKIT_SIMCC  // it rewrites these declarations
#define __shared__ GPUKIT_SIMULATED_SHARED
#endif

using gpukit::detail::simulator::blockDim;
using gpukit::detail::simulator::blockIdx;
using gpukit::detail::simulator::dim3;
using gpukit::detail::simulator::gridDim;
using gpukit::detail::simulator::threadIdx;
using gpukit::detail::simulator::warpSize;
using namespace gpukit::detail::simulator::cuda_words;
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
