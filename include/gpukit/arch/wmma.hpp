// NVIDIA's WMMA interface as detail::wmma, in the passes that have it.
#pragma once

#include <gpukit/runtime/backend.hpp>

#if defined(GPUKIT_SIMULATE)
#include <gpukit/simulator/wmma.hpp>
#elif GPUKIT_PTX_ARCH >= 700
#include <mma.h>
#endif

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

#if defined(GPUKIT_SIMULATE)
namespace wmma = simulator::wmma;
#elif GPUKIT_PTX_ARCH >= 700
namespace wmma = nvcuda::wmma;
#else
/// Enough for a pass that emits none of it to parse a kernel.
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
constexpr int mem_row_major = 0;

template <class Use, int M, int N, int K, class T, class Order = void>
struct fragment {
  static constexpr int num_elements = 8;
  T x[num_elements];
};

template <class... Arguments>
__device__ void load_matrix_sync(const Arguments&... /*arguments*/) {}
template <class... Arguments>
__device__ void mma_sync(const Arguments&... /*arguments*/) {}

}  // namespace wmma
#endif

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
