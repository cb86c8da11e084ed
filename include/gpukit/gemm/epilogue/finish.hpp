// The one step that turns sums into elements of C. Every kernel and store path ends with it.
#pragma once

#include <gpukit/arch/rounding.hpp>
#include <gpukit/gemm/problem/problem.hpp>

namespace gpukit::detail {

/// What a store path knows of its result. It saves the code for the rest.
enum class known : std::uint8_t { nothing, no_beta, no_beta_or_folded_columns };

/// The `Width` elements of C at `from`, which is aligned to them. As in BLAS, C is not read when beta is 0: it may hold
/// NaN.
template <int Width, class Result>
GPUKIT_DEVICE auto read_c(const Result& result, const typename Result::output* from) {
  return result.reads_c() ? detail::load_pack<Width>(from) : pack<typename Result::output, Width>{};
}

/// epilogue(alpha·sums + beta·old), rounded once, for a run of columns that starts at `at`. Only the first `count` lie
/// in C, and the epilogue sees no others.
template <int Width, known Known = known::nothing, class Result>
GPUKIT_DEVICE auto finish(const Result& result, const typename Result::accumulator* sums, position at,
                          const pack<typename Result::output, Width>& old = {}, int count = Width) {
  using sum = typename Result::accumulator;
  sum values[Width];
  GPUKIT_UNROLL
  for (int i = 0; i < Width; ++i) values[i] = op::multiplies{}(result.alpha, sums[i]);
  if (Known == known::nothing && result.reads_c()) {
    GPUKIT_UNROLL
    for (int i = 0; i < Width; ++i) {
      values[i] = op::plus{}(values[i], op::multiplies{}(result.beta, detail::convert<sum>(old[i])));
    }
  }
  if constexpr (Result::has_epilogue) {
    GPUKIT_UNROLL
    for (int i = 0; i < Width; ++i) {
      if (i >= count) break;
      const position callers =
          result.fold.template unfold<Known != known::no_beta_or_folded_columns>({at.row, at.column + i, at.batch});
      values[i] = detail::as_sum<sum>(detail::apply_step<sum>(result.epilogue, values[i], callers));
    }
  }
  return detail::rounded_pack<typename Result::output, Width>(values);
}

/// Finishes one element, which `to` points to.
template <class Result>
GPUKIT_DEVICE void finish_element(const Result& result, typename Result::accumulator sum, position at,
                                  typename Result::output* to) {
  *to = detail::finish<1>(result, &sum, at, detail::read_c<1>(result, to))[0];
}

}  // namespace gpukit::detail
