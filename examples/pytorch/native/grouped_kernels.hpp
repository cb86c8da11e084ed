// What nvcc compiles for grouped_mm.
#pragma once

#include <cstddef>
#include <cstdint>
#include <gpukit/gemm.hpp>

#include "scaled_kernels.hpp"

namespace gpukit_torch {

struct routes {
  const std::int32_t* ends;
  std::int64_t groups;
  /// These are for gathered rows, and there is one for each row of D.
  const std::int32_t* indices = nullptr;
};

enum class grouping : std::uint8_t { along_m, gathered_along_m, along_k };

/// A and B are both views, or both scaled operands.
template <grouping Grouping, class A, class B, class Output, bool HasBlocks = false>
struct grouped_kernels {
  using d_view = gpukit::matrix_view<Output, gpukit::layout::row_major>;

  static gpukit::gemm_plan plan(const A& a, const B& b, d_view d, routes given, const gpukit::gemm_options& options);
  static void run(const A& a, const B& b, d_view d, routes given, const gpukit::gemm_options& options);
};

template <class T>
using by_rows = gpukit::matrix_view<const T, gpukit::layout::row_major>;
template <class T>
using by_columns = gpukit::matrix_view<const T, gpukit::layout::col_major>;
using fp8_rows = scaled_operand<gpukit::float8_e4m3, gpukit::layout::row_major>;
using fp8_columns = scaled_operand<gpukit::float8_e4m3, gpukit::layout::col_major>;

/// Zeroes the rows of a packed D that lie past the last group, which gemm leaves alone.
void clear_rows_past_groups(void* d, std::int64_t rows, std::int64_t row_bytes, routes given,
                            gpukit::stream_ref stream);

#ifdef __CUDACC__

/// Calls `use(a, b)` with gpukit's grouped views.
template <grouping Grouping, bool HasBlocks, class A, class B, class Use>
auto with_grouped_views(const A& a, const B& b, std::int64_t rows, routes given, const Use& use) {
  const auto in_groups = [&](auto view) { return gpukit::grouped(view, given.ends, given.groups); };
  const auto route = [&](auto left, auto right) {
    if constexpr (Grouping == grouping::along_k) {
      return use(gpukit::transposed(in_groups(gpukit::transposed(left))), in_groups(right));
    } else if constexpr (Grouping == grouping::gathered_along_m) {
      return use(in_groups(gpukit::gathered(left, given.indices, rows)), right);
    } else {
      return use(in_groups(left), right);
    }
  };
  if constexpr (std::is_same_v<A, fp8_rows>) {
    return with_scaled_views<HasBlocks>(a, b, route);
  } else {
    return route(a, b);
  }
}

template <grouping Grouping, class A, class B, class Output, bool HasBlocks>
gpukit::gemm_plan grouped_kernels<Grouping, A, B, Output, HasBlocks>::plan(const A& a, const B& b, d_view d,
                                                                           routes given,
                                                                           const gpukit::gemm_options& options) {
  return with_grouped_views<Grouping, HasBlocks>(
      a, b, d.rows, given, [&](auto left, auto right) { return gpukit::plan_gemm(left, right, d, options); });
}

template <grouping Grouping, class A, class B, class Output, bool HasBlocks>
void grouped_kernels<Grouping, A, B, Output, HasBlocks>::run(const A& a, const B& b, d_view d, routes given,
                                                             const gpukit::gemm_options& options) {
  with_grouped_views<Grouping, HasBlocks>(a, b, d.rows, given,
                                          [&](auto left, auto right) { gpukit::gemm(left, right, d, options); });
}

#endif

}  // namespace gpukit_torch
