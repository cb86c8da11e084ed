#pragma once

#include <gpukit/gemm.hpp>
#include <type_traits>

#include "gemm_call.hpp"

namespace gpukit::c {

template <class T, class Void, class Visit>
void with_view(const untyped_matrix<Void>& matrix, const Visit& visit) {
  const auto [data, rows, columns, leading_dimension, is_row_major] = matrix;
  if (is_row_major) return visit(gpukit::row_major(static_cast<T*>(data), rows, columns, leading_dimension));
  visit(gpukit::col_major(static_cast<T*>(data), rows, columns, leading_dimension));
}

/// gemm computes a column-major C as its transpose, so the eight calls share the kernels of four.
template <class Input>
void run_gemm(const gemm_call& call) {
  using output = std::conditional_t<std::is_integral_v<Input>, std::int32_t, Input>;
  if constexpr (can_compute_in<Input>) {
    const auto options = gemm_options(call.stream).allow_tf32(call.allows_tf32);
    with_view<const Input>(call.a, [&](auto a) {
      with_view<const Input>(call.b, [&](auto b) {
        with_view<output>(call.c, [&](auto c) { gpukit::gemm(call.alpha, a, b, call.beta, c, options); });
      });
    });
  } else {
    refuse_double("gemm");
  }
}

}  // namespace gpukit::c
