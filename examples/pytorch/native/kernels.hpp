// What nvcc compiles for the operators. PyTorch's headers stay on the other side, where a host compiler reads them.
#pragma once

#include <cstdint>
#include <gpukit/gemm.hpp>
#include <gpukit/reduce.hpp>
#include <utility>

namespace gpukit_torch {

using gpukit::layout;

/// ReLU with a floor of 0, and no activation with one of minus infinity, so the two share their kernels. NaN stays NaN.
struct at_least {
  __device__ float operator()(float value, gpukit::position /*at*/) const { return value < floor ? floor : value; }

  float floor;
};

/// D = epilogue(alpha·A·B + beta·C).
template <class T, layout LayoutA, layout LayoutB, class Epilogue = gpukit::op::unchanged>
struct gemm_kernels {
  using a_view = gpukit::matrix_view<const T, LayoutA>;
  using b_view = gpukit::matrix_view<const T, LayoutB>;
  using c_view = gpukit::matrix_view<const T, layout::row_major>;
  using d_view = gpukit::matrix_view<T, layout::row_major>;
  using options_type = gpukit::basic_gemm_options<Epilogue>;

  static gpukit::gemm_plan plan(float alpha, a_view a, b_view b, float beta, c_view c, d_view d,
                                const options_type& options);
  static void run(float alpha, a_view a, b_view b, float beta, c_view c, d_view d, const options_type& options);
};

template <class T, class Activation>
using bias_then = decltype(gpukit::op::chain(std::declval<gpukit::op::bias<T>>(), std::declval<Activation>()));

/// D = silu(A·gate) × (A·up), in the layouts of a linear layer.
template <class T>
struct gated_kernels {
  using a_view = gpukit::matrix_view<const T, layout::row_major>;
  using b_view = gpukit::matrix_view<const T, layout::col_major>;
  using d_view = gpukit::matrix_view<T, layout::row_major>;

  static gpukit::gemm_plan plan(a_view a, b_view gate, b_view up, d_view d, const gpukit::gemm_options& options);
  static void run(a_view a, b_view gate, b_view up, d_view d, const gpukit::gemm_options& options);
};

template <class T, class Total>
void run_sum(const T* values, std::int64_t count, Total* total, const gpukit::reduce_options& options);

}  // namespace gpukit_torch
