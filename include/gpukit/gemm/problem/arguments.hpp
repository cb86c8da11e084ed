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

/// Whether the operands take the main loops that scale their sums.
template <class A, class B>
inline constexpr bool has_scaling = is_scaled<A> || is_scaled<B> || is_float8<typename A::value_type>;

template <class A, class B>
using sum_for = std::conditional_t<has_scaling<A, B>, float, accumulator_for<typename A::value_type>>;

/// Gives at most one error, and lets the call compile to nothing after it. `A` and `B` are the call's operands, and `C`
/// and `D` element types.
template <class Vendor, class A, class B, class C, class D>
struct gemm_types {
  using a_view = unrouted_type<A>;
  using b_view = unrouted_type<B>;
  using input = typename a_view::value_type;
  using b_input = typename b_view::value_type;
  using output = std::remove_const_t<D>;

  static constexpr bool inputs_agree =
      element_traits<input>::is_input && (std::is_same_v<input, b_input> || (is_float8<input> && is_float8<b_input>));
  static constexpr bool is_supported =
      inputs_agree && (has_scaling<a_view, decltype(detail::as_gated(std::declval<b_view>()).gate)>
                           ? std::is_same_v<output, float> || is_16_bit_float<output>
                           : std::is_same_v<output, accumulator_for<input>> ||
                                 (is_16_bit_float<input> && std::is_same_v<output, input>));
  static constexpr bool lacks_fp64 = is_supported && !is_gemm_input<Vendor, input>;
  static constexpr bool is_read_only = is_supported && !lacks_fp64 && std::is_const_v<D>;
  static constexpr bool can_write = is_supported && !lacks_fp64 && !is_read_only;
  static constexpr bool outputs_agree = can_write && std::is_same_v<const C, const D>;
  static constexpr bool are_valid = outputs_agree && have_fitting_groups<A, B>;

  static_assert(is_supported,
                "gpukit::gemm: unsupported types. A and B are both half or both bfloat16, with C the same or float; "
                "or all three are float, or double; or A and B are std::int8_t and C is std::int32_t; or both are "
                "FP8, or both std::int8_t with scales, and C is half, bfloat16 or float");
  static_assert(!lacks_fp64, "gpukit::gemm: this vendor has no fp64, so it cannot multiply doubles");
  static_assert(!is_read_only, "gpukit::gemm: the output is a view of const elements");
  static_assert(!can_write || outputs_agree, "gpukit::gemm: C and D need the same element type");
  static_assert(!outputs_agree || are_valid,
                "gpukit::gemm: groups lie along M, as in gemm(grouped(a), batched(b), c), or along K, as in "
                "gemm(transposed(grouped(a)), grouped(b), batched(c))");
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
void check_gemm_reach(Views& views, const Problem& problem, const Epilogue& epilogue, stream_ref stream) {
  if (problem.d.empty()) return;
  const auto check = [&](const char* name, const void* data) { detail::check_reachable("gemm", name, data, stream); };
  const auto check_view = [&](const char* name, const auto& view) {
    if (!view.empty()) check(name, view.data);
  };
  if (problem.k() > 0) views.for_each_input(check_view);
  views.routing.for_each_array(check_view);
  if (problem.reads_c() && views.c.data != views.d.data) check("C", views.c.data);
  check(views.output_name, views.d.data);
  detail::for_each_bias(epilogue, [&](const void* values) { check("the bias", values); });
}

template <class Views>
void check_scratch_is_apart(const footprint& scratch, Views& views) {
  const auto check = [&](const char* name, const auto& view) {
    require(!overlap(scratch, detail::footprint_of(view)), "gemm", "scratch overlaps ", name);
  };
  views.for_each_input(check);
  views.routing.for_each_array(check);
  check(views.output_name, views.d);
  check("C", views.c);
}

/// A column-major D is computed as its transpose, except with a gate, whose pairs must stay along N, or with routed
/// rows, which must stay in A.
template <class B, layout LayoutD, class Routing>
inline constexpr bool is_transposed =
    LayoutD == layout::col_major && std::is_same_v<decltype(B::function), no_gate> && !Routing::is_routed;

template <class A, class B>
auto scaling_of(const A& a, const B& b, [[maybe_unused]] bool accumulates_fast) {
  using view = decltype(b.gate);
  if constexpr (has_scaling<A, view>) {
    return operand_scaling<typename B::value_type, has_scale_blocks<A> || has_scale_blocks<view>>{
        {detail::table_of(a), detail::table_of(gpukit::transposed(b.gate)), detail::table_of(gpukit::transposed(b.up))},
        accumulates_fast};
  } else {
    return no_scaling<typename B::value_type>{};
  }
}

template <class Input, layout LayoutA, class BInput, layout LayoutB, class Result, class Scaling, class Routing>
auto join_problem(const Result& result, matrix_view<const Input, LayoutA> a, matrix_view<const BInput, LayoutB> b,
                  const BInput* up, const Scaling& scaling, const Routing& routing) {
  a = detail::with_gathered_shape(a, routing.of_a);
  b = gpukit::transposed(detail::with_gathered_shape(gpukit::transposed(b), routing.of_b));
  gemm_problem<Input, LayoutA, LayoutB, Result, Scaling, Routing> problem{
      result, detail::without_repeats(a), detail::without_repeats(b), up, scaling, routing};
  // As in BLAS, either zero leaves beta·C, whatever A, B and alpha hold. But a gate may make something of empty sums.
  if (is_zero(result.alpha) || a.columns == 0) {
    if (!Result::is_gated) problem.alpha = 0;
    problem.a.columns = 0;
    problem.b.rows = 0;
  }
  return problem;
}

template <class Sum, class A, class B, class Output, layout LayoutC, layout LayoutD, class Epilogue,
          class Routing = no_routing>
auto make_problem(Sum alpha, const A& a, const B& b, Sum beta, matrix_view<const Output, LayoutC> c,
                  matrix_view<Output, LayoutD> d, const Epilogue& epilogue, bool accumulates_fast,
                  const Routing& routing = {}) {
  if constexpr (is_transposed<B, LayoutD, Routing>) {
    return detail::make_problem(alpha, gpukit::transposed(b.gate), detail::as_gated(gpukit::transposed(a)), beta,
                                gpukit::transposed(c), gpukit::transposed(d), detail::transpose_epilogue(epilogue),
                                accumulates_fast);
  } else {
    using result = gemm_result<Sum, Output, Epilogue, decltype(b.function), LayoutC, LayoutD>;
    return detail::join_problem(result{c, d, alpha, beta, epilogue, b.function}, detail::values_of(a),
                                detail::values_of(b.gate), detail::values_of(b.up).data,
                                detail::scaling_of(a, b, accumulates_fast), routing);
  }
}

template <class Alpha, class Beta, class Views, class Options>
auto make_problem(Alpha alpha, Beta beta, const Views& views, const Options& options) {
  using sum = sum_for<decltype(views.a), decltype(views.b.gate)>;
  const auto for_d = [&] {
    if constexpr (is_16_bit_float<typename decltype(views.d)::value_type>) {
      return detail::coarsened(options.epilogue());
    } else {
      return options.epilogue();
    }
  };
  return detail::make_problem(detail::to_scalar<sum>("alpha", alpha), views.a, views.b,
                              detail::to_scalar<sum>("beta", beta), views.c, views.d, for_d(),
                              options.accumulates_fast(), views.routing);
}

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
