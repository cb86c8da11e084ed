// The activation kernel that follows a vendor's GEMM in an unfused SwiGLU.
#pragma once

#include <cstdint>
#include <gpukit/arch/rounding.hpp>
#include <gpukit/gemm/problem/gate.hpp>
#include <gpukit/runtime.hpp>
#include <gpukit/runtime/fast_divisor.hpp>

#include "harness/require.hpp"

namespace bench::gemm {

/// Each thread makes `Width` neighbouring results, of the `count` packs that there are.
template <int Width>
static __global__ void swiglu_kernel(const gpukit::half* products, gpukit::detail::fast_divisor packs_in_row, int count,
                                     gpukit::half* results) {
  namespace detail = gpukit::detail;
  const auto index = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (index >= count) return;
  const std::int64_t columns = std::int64_t{packs_in_row.value()} * Width;
  const std::int64_t first = std::int64_t{index} * Width;
  const gpukit::half* const from = products + first + packs_in_row.divide(index).quotient * columns;
  const auto gate = detail::load_pack<Width>(from);
  const auto up = detail::load_pack<Width>(from + columns);
  float values[Width];
  GPUKIT_UNROLL
  for (int i = 0; i < Width; ++i) {
    values[i] = gpukit::op::swiglu{}(detail::convert<float>(gate[i]), detail::convert<float>(up[i]));
  }
  detail::store_pack(results + first, detail::rounded_pack<gpukit::half, Width>(values));
}

/// Each row of `products` has `columns` of the gate, and then as many of up.
static void apply_swiglu(const gpukit::half* products, std::int64_t rows, std::int64_t columns, gpukit::half* results,
                         gpukit::stream_ref stream) {
  constexpr int threads = 256;
  const int width = columns % 8 == 0 ? 8 : 1;
  const std::int64_t count = rows * columns / width;
  require(count < INT32_MAX - threads, "the peer's activation kernel takes fewer than 2^31 packs");
  gpukit::launch(width == 8 ? swiglu_kernel<8> : swiglu_kernel<1>,
                 {gpukit::detail::ceil_div(count, threads), threads, 0, stream}, products,
                 gpukit::detail::fast_divisor(static_cast<int>(columns / width)), static_cast<int>(count), results);
}

}  // namespace bench::gemm
