// Turns a call's arguments into the problem that the kernels take.
#pragma once

#include <cstdint>
#include <gpukit/gemm/problem/batch_levels.hpp>
#include <gpukit/gemm/problem/epilogue_adapters.hpp>
#include <gpukit/gemm/problem/gate.hpp>
#include <gpukit/gemm/problem/problem.hpp>
#include <gpukit/gemm/problem/views.hpp>
#include <gpukit/runtime/non_finite.hpp>
#include <gpukit/runtime/reach.hpp>
#include <type_traits>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

template <class B>
using input_of = typename decltype(detail::as_gated(std::declval<B>()))::value_type;

/// Gives at most one error, and lets the call compile to nothing after it.
template <class Vendor, class A, class B, class C, class D>
struct gemm_types {
  using input = std::remove_const_t<A>;
  using output = std::remove_const_t<D>;

  static constexpr bool is_supported =
      element_traits<input>::is_input && std::is_same_v<input, B> &&
      (std::is_same_v<output, accumulator_for<input>> || (is_16_bit_float<input> && std::is_same_v<output, input>));
  static constexpr bool lacks_fp64 = is_supported && !is_gemm_input<Vendor, input>;
  static constexpr bool is_read_only = is_supported && !lacks_fp64 && std::is_const_v<D>;
  static constexpr bool can_write = is_supported && !lacks_fp64 && !is_read_only;
  static constexpr bool are_valid = can_write && std::is_same_v<const C, const D>;

  static_assert(is_supported,
                "gpukit::gemm: unsupported types. A and B are both half or both bfloat16, with C the same or float; "
                "or all three are float, or double; or A and B are std::int8_t and C is std::int32_t");
  static_assert(!lacks_fp64, "gpukit::gemm: this vendor has no fp64, so it cannot multiply doubles");
  static_assert(!is_read_only, "gpukit::gemm: the output is a view of const elements");
  static_assert(!can_write || are_valid, "gpukit::gemm: C and D need the same element type");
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

/// Checks that the device can address whatever the kernels will touch.
template <class Views, class Problem, class Epilogue>
void check_gemm_reach(const Views& views, const Problem& problem, const Epilogue& epilogue, stream_ref stream) {
  if (problem.d.empty()) return;
  const auto check = [&](const char* name, const void* data) { detail::check_reachable("gemm", name, data, stream); };
  if (problem.k() > 0) {
    check("A", views.a.data);
    check(views.is_gated ? "the gate" : "B", views.b.gate.data);
    if (views.is_gated) check("up", views.b.up.data);
  }
  if (problem.reads_c() && views.c.data != views.d.data) check("C", views.c.data);
  check(views.output_name, views.d.data);
  detail::for_each_bias(epilogue, [&](const void* values) { check("the bias", values); });
}

template <class Problem>
void check_scratch_is_apart(const footprint& scratch, const Problem& problem) {
  const auto touches = [&](const auto& view) { return overlap(scratch, detail::footprint_of(view)); };
  require(!touches(problem.a) && !touches(problem.b) && !touches(problem.b_of(Problem::products - 1)) &&
              !touches(problem.c) && !touches(problem.d),
          "gemm", "scratch overlaps A, B, C or D");
}

/// A column-major D is computed as its transpose, except with a gate, whose pairs must stay along N.
template <class B, layout LayoutD>
inline constexpr bool is_transposed = LayoutD == layout::col_major && std::is_same_v<decltype(B::function), no_gate>;

template <class Input, layout LayoutA, layout LayoutB, class Gate, class Output, layout LayoutC, layout LayoutD,
          class Epilogue>
auto make_problem(accumulator_for<Input> alpha, matrix_view<const Input, LayoutA> a, gated_view<Input, LayoutB, Gate> b,
                  accumulator_for<Input> beta, matrix_view<const Output, LayoutC> c, matrix_view<Output, LayoutD> d,
                  const Epilogue& epilogue) {
  if constexpr (is_transposed<decltype(b), LayoutD>) {
    return detail::make_problem(alpha, gpukit::transposed(b.gate), detail::as_gated(gpukit::transposed(a)), beta,
                                gpukit::transposed(c), gpukit::transposed(d), detail::transpose_epilogue(epilogue));
  } else {
    using result = gemm_result<accumulator_for<Input>, Output, Epilogue, Gate, LayoutC, LayoutD>;
    // As in BLAS, either zero leaves beta·C, whatever A, B and alpha hold. But a gate may make something of empty sums.
    if (is_zero(alpha) || a.columns == 0) {
      if (!result::is_gated) alpha = 0;
      a.columns = 0;
      b.gate.rows = 0;
    }
    return gemm_problem<Input, LayoutA, LayoutB, result>{{c, d, alpha, beta, epilogue, b.function},
                                                         detail::without_repeats(a),
                                                         detail::without_repeats(b.gate),
                                                         b.up.data};
  }
}

template <class Alpha, class Beta, class Views, class Epilogue>
auto make_problem(Alpha alpha, Beta beta, const Views& views, const Epilogue& epilogue) {
  using accumulator = accumulator_for<typename decltype(views.a)::value_type>;
  const auto for_d = [&] {
    if constexpr (is_16_bit_float<typename decltype(views.d)::value_type>) {
      return detail::coarsened(epilogue);
    } else {
      return epilogue;
    }
  };
  return detail::make_problem(detail::to_scalar<accumulator>("alpha", alpha), views.a, views.b,
                              detail::to_scalar<accumulator>("beta", beta), views.c, views.d, for_d());
}

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
