// Copies operands that TMA cannot load into scratch, where it can.
#pragma once

#include <gpukit/copy/dispatch.hpp>
#include <gpukit/gemm/plan/scratch_layout.hpp>
#include <gpukit/gemm/problem/problem.hpp>

namespace gpukit::detail {

/// The problem with the layouts that wgmma takes.
template <class Input, class Output, layout LayoutA, layout LayoutB, class Epilogue>
gemm_problem<Input, Output, wgmma_transposes<Input> ? LayoutA : layout::row_major,
             wgmma_transposes<Input> ? LayoutB : layout::col_major, Epilogue>
as_hopper_problem(const gemm_problem<Input, Output, LayoutA, LayoutB, Epilogue>& problem) {
  return {problem, {}, {}};
}

template <class Problem>
using hopper_problem = decltype(detail::as_hopper_problem(std::declval<Problem>()));

template <class Vendor, layout To, class T, layout From>
static matrix_view<const T, To> repacked_if(bool repacks, matrix_view<const T, From> from, void* scratch,
                                            stream_ref stream) {
  if constexpr (To == From) {
    if (!repacks) return from;
  }
  matrix_view<T, To> to{static_cast<T*>(scratch), from.rows, from.columns, 0, from.batch_count};
  to.leading_dimension = padded_line_length(to.line_length(), sizeof(T));
  to.batch_stride = to.batch_count > 1 ? to.lines() * to.leading_dimension : 0;
  detail::copy_matrix<Vendor>(from, to, stream);
  return to;
}

template <class Vendor, class Problem>
static hopper_problem<Problem> repack(const Problem& problem, const gemm_plan& plan, void* a_scratch, void* b_scratch,
                                      stream_ref stream) {
  hopper_problem<Problem> packed = detail::as_hopper_problem(problem);
  packed.a = detail::repacked_if<Vendor, packed.layout_a>(plan.repacks_a, problem.a, a_scratch, stream);
  packed.b = detail::repacked_if<Vendor, packed.layout_b>(plan.repacks_b, problem.b, b_scratch, stream);
  return packed;
}

}  // namespace gpukit::detail
