// Checks a call's arguments, and turns them into the problem that the kernels take.
#pragma once

#include <cstdint>
#include <gpukit/gemm/problem/epilogue_adapters.hpp>
#include <gpukit/gemm/problem/problem.hpp>
#include <gpukit/matrix/checks.hpp>
#include <gpukit/runtime/non_finite.hpp>
#include <gpukit/runtime/reach.hpp>
#include <type_traits>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

/// Gives at most one error, and lets the call compile to nothing after it.
template <class Vendor, class A, class B, class C>
struct gemm_types {
  using input = std::remove_const_t<A>;
  using output = std::remove_const_t<C>;

  static constexpr bool is_supported =
      element_traits<input>::is_input && std::is_same_v<input, std::remove_const_t<B>> &&
      (std::is_same_v<output, accumulator_for<input>> || (is_16_bit_float<input> && std::is_same_v<output, input>));
  static constexpr bool lacks_fp64 = is_supported && !is_gemm_input<Vendor, input>;
  static constexpr bool is_read_only = is_supported && !lacks_fp64 && std::is_const_v<C>;
  static constexpr bool are_valid = is_supported && !lacks_fp64 && !is_read_only;

  static_assert(is_supported,
                "gpukit::gemm: unsupported types. A and B are both half or both bfloat16, with C the same or float; "
                "or all three are float, or double; or A and B are std::int8_t and C is std::int32_t");
  static_assert(!lacks_fp64, "gpukit::gemm: this vendor has no fp64, so it cannot multiply doubles");
  static_assert(!is_read_only, "gpukit::gemm: C is a view of const elements");
};

template <class Accumulator, class Scalar>
Accumulator to_scalar(const char* name, Scalar value) {
  if constexpr (std::is_integral_v<Accumulator>) {
    const auto wide = detail::convert<double>(value);
    require(is_finite(wide) && wide >= INT32_MIN && wide <= INT32_MAX && wide == static_cast<Accumulator>(wide), "gemm",
            name, " is ", wide, ", but an integer GEMM needs a 32-bit integer");
  }
  return detail::convert<Accumulator>(value);
}

template <class A, class B, class C>
void check_gemm_arguments(const A& a, const B& b, const C& c) {
  detail::check_view("gemm", "A", a);
  detail::check_view("gemm", "B", b);
  detail::check_output_view("gemm", "C", c);
  require(a.columns == b.rows, "gemm", "A has ", a.columns, " columns, but B has ", b.rows, " rows");
  require(c.rows == a.rows, "gemm", "C has ", c.rows, " rows, but A has ", a.rows);
  require(c.columns == b.columns, "gemm", "C has ", c.columns, " columns, but B has ", b.columns);
  const auto check_operand = [&](const char* name, const auto& operand) {
    require(operand.batch_count == c.batch_count || operand.batch_count == 1, "gemm", name, " has a batch count of ",
            operand.batch_count, ", but C has ", c.batch_count);
    require(!overlap(detail::footprint_of(c), detail::footprint_of(operand)), "gemm", "C overlaps ", name,
            ": they share elements");
  };
  check_operand("A", a);
  check_operand("B", b);
  if constexpr (std::is_same_v<typename A::value_type, std::int8_t>) {
    constexpr std::int64_t longest_exact = INT32_MAX / (128 * 128);
    require(a.columns <= longest_exact, "gemm", "A has ", a.columns, " columns, past the limit of ", longest_exact,
            " up to which a sum of int8 products fits an int32");
  }
}

/// Checks that the device can address whatever the kernels will touch.
template <class Problem, class A, class B, class Epilogue>
void check_gemm_reach(const Problem& problem, const A& a, const B& b, const Epilogue& epilogue, stream_ref stream) {
  if (problem.c.empty()) return;
  if (problem.k() > 0) {
    detail::check_reachable("gemm", "A", a.data, stream);
    detail::check_reachable("gemm", "B", b.data, stream);
  }
  detail::check_reachable("gemm", "C", problem.c.data, stream);
  detail::for_each_bias(epilogue,
                        [&](const void* values) { detail::check_reachable("gemm", "the bias", values, stream); });
}

template <class Problem>
void check_scratch_is_apart(const footprint& scratch, const Problem& problem) {
  const auto touches = [&](const auto& view) { return overlap(scratch, detail::footprint_of(view)); };
  require(!touches(problem.a) && !touches(problem.b) && !touches(problem.c), "gemm", "scratch overlaps A, B or C");
}

/// An operand that the batch shares becomes a single matrix, however the caller said so.
template <class T, layout Layout>
matrix_view<const T, Layout> as_operand(matrix_view<T, Layout> view) {
  if (view.batch_count != 1 && view.batch_stride != 0) return view;
  return {view.data, view.rows, view.columns, view.leading_dimension};
}

template <class Input, layout LayoutA, layout LayoutB, class Output, layout LayoutC, class Epilogue>
auto make_problem(accumulator_for<Input> alpha, matrix_view<const Input, LayoutA> a,
                  matrix_view<const Input, LayoutB> b, accumulator_for<Input> beta, matrix_view<Output, LayoutC> c,
                  const Epilogue& epilogue) {
  if constexpr (LayoutC == layout::col_major) {
    return detail::make_problem(alpha, gpukit::transposed(b), gpukit::transposed(a), beta, gpukit::transposed(c),
                                detail::transpose_epilogue(epilogue));
  } else {
    // As in BLAS, either zero leaves beta·C, whatever A, B and alpha hold.
    if (is_zero(alpha) || a.columns == 0) {
      alpha = 0;
      a.columns = 0;
      b.rows = 0;
    }
    return gemm_problem<Input, Output, LayoutA, LayoutB, Epilogue>{{c, alpha, beta, epilogue}, a, b};
  }
}

template <class Alpha, class A, class B, class Beta, class C, class Epilogue>
auto checked_problem(Alpha alpha, const A& a, const B& b, Beta beta, const C& c, const Epilogue& epilogue) {
  using accumulator = accumulator_for<typename A::value_type>;
  detail::check_gemm_arguments(a, b, c);
  const auto for_c = [&] {
    if constexpr (is_16_bit_float<typename C::value_type>) {
      return detail::coarsened(epilogue);
    } else {
      return epilogue;
    }
  };
  return detail::make_problem(detail::to_scalar<accumulator>("alpha", alpha), detail::as_operand(a),
                              detail::as_operand(b), detail::to_scalar<accumulator>("beta", beta), c, for_c());
}

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
