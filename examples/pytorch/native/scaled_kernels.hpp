// What nvcc compiles for scaled_mm and quantize. Each product takes it seconds, so few are built and several files
// share them out.
#pragma once

#include <gpukit/gemm.hpp>
#include <variant>

namespace gpukit_torch {

template <class T>
using either_layout =
    std::variant<gpukit::matrix_view<T, gpukit::layout::row_major>, gpukit::matrix_view<T, gpukit::layout::col_major>>;

template <class T, gpukit::layout Layout>
struct scaled_operand {
  gpukit::matrix_view<const T, Layout> values;
  either_layout<const float> scales;
  gpukit::scale_block block;
};

/// D = epilogue(A·B). The kernels that `HasBlocks` take any scales; the others are faster where none changes along K.
template <class A, class B, class Output, bool HasBlocks, class Epilogue = gpukit::op::unchanged>
struct scaled_kernels {
  using a_view = scaled_operand<A, gpukit::layout::row_major>;
  using b_view = scaled_operand<B, gpukit::layout::col_major>;
  using d_view = gpukit::matrix_view<Output, gpukit::layout::row_major>;
  using options_type = gpukit::basic_gemm_options<Epilogue>;

  static gpukit::gemm_plan plan(const a_view& a, const b_view& b, d_view d, const options_type& options);
  static void run(const a_view& a, const b_view& b, d_view d, const options_type& options);
};

template <class From, class To>
void run_quantize(gpukit::matrix_view<const From, gpukit::layout::row_major> from,
                  gpukit::matrix_view<To, gpukit::layout::row_major> values, const either_layout<float>& scales,
                  gpukit::scale_block block, gpukit::stream_ref stream);

#ifdef __CUDACC__

/// Calls `use(a, b)` with gpukit's scaled views. The layouts of the scales share their kernels.
template <bool HasBlocks, class A, class B, class Use>
auto with_scaled_views(const A& a, const B& b, const Use& use) {
  const auto view_of = [](const auto& operand, auto scales) {
    if constexpr (HasBlocks) {
      return gpukit::scaled(operand.values, scales, operand.block);
    } else {
      return gpukit::scaled(operand.values, scales);
    }
  };
  return std::visit([&](auto of_a, auto of_b) { return use(view_of(a, of_a), view_of(b, of_b)); }, a.scales, b.scales);
}

template <class A, class B, class Output, bool HasBlocks, class Epilogue>
gpukit::gemm_plan scaled_kernels<A, B, Output, HasBlocks, Epilogue>::plan(const a_view& a, const b_view& b, d_view d,
                                                                          const options_type& options) {
  return with_scaled_views<HasBlocks>(
      a, b, [&](auto left, auto right) { return gpukit::plan_gemm(left, right, d, options); });
}

template <class A, class B, class Output, bool HasBlocks, class Epilogue>
void scaled_kernels<A, B, Output, HasBlocks, Epilogue>::run(const a_view& a, const b_view& b, d_view d,
                                                            const options_type& options) {
  with_scaled_views<HasBlocks>(a, b, [&](auto left, auto right) { gpukit::gemm(left, right, d, options); });
}

#endif

}  // namespace gpukit_torch
