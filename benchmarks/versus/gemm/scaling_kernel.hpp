// The kernel that follows a vendor's int8 GEMM, which gives only 32-bit integers.
#pragma once

#include <cstdint>
#include <gpukit/arch/rounding.hpp>
#include <gpukit/runtime.hpp>
#include <gpukit/runtime/fast_divisor.hpp>

#include "harness/require.hpp"
#include "versus/gemm/data.hpp"

namespace bench::gemm {

/// Each thread scales four neighbouring sums. `step` is 1 for a scale for each row and column, and 0 for one in all.
static __global__ void scaling_kernel(const std::int32_t* sums, gpukit::detail::fast_divisor packs_in_row, int count,
                                      operands on, int step) {
  namespace detail = gpukit::detail;
  const auto index = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (index >= count) return;
  const auto [row, pack] = packs_in_row.divide(index);
  const auto loaded = detail::load_pack<4>(sums + std::int64_t{index} * 4);
  float values[4];
  GPUKIT_UNROLL
  for (int i = 0; i < 4; ++i) {
    values[i] = static_cast<float>(loaded[i]) * on.a_scales[row * step] * on.b_scales[(4 * pack + i) * step];
  }
  detail::store_pack(static_cast<gpukit::bfloat16*>(on.c) + std::int64_t{index} * 4,
                     detail::rounded_pack<gpukit::bfloat16, 4>(values));
}

static void apply_scales(const std::int32_t* sums, const gemm_case& problem, const operands& on,
                         gpukit::stream_ref stream) {
  constexpr int threads = 256;
  const std::int64_t count = problem.m * problem.n / 4;
  require(problem.n % 4 == 0 && count < INT32_MAX - threads,
          "the peer's scaling kernel takes an N that is a multiple of 4, and fewer than 2^33 results");
  gpukit::launch(scaling_kernel, {gpukit::detail::ceil_div(count, threads), threads, 0, stream}, sums,
                 gpukit::detail::fast_divisor(static_cast<int>(problem.n / 4)), static_cast<int>(count), on,
                 int{problem.scales == scaling::row});
}

}  // namespace bench::gemm
