// The words of CUDA C++, for a host compiler.
#pragma once

#include <gpukit/simulator/coordinates.hpp>
#include <gpukit/simulator/scheduler.hpp>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): CUDA's spelling
#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
// A host thread runs one block at a time, so what belongs to the host thread belongs to the block.
#define __shared__ thread_local

using gpukit::detail::simulator::blockDim;
using gpukit::detail::simulator::blockIdx;
using gpukit::detail::simulator::dim3;
using gpukit::detail::simulator::gridDim;
using gpukit::detail::simulator::threadIdx;
using gpukit::detail::simulator::warpSize;

namespace gpukit::detail::simulator {

inline void __syncthreads(source_location where = source_location::current()) {
  running_block->synchronize_block(where);
}

}  // namespace gpukit::detail::simulator

using gpukit::detail::simulator::__syncthreads;
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
