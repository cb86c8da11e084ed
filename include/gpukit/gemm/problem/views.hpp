// Checks that a call's views are sound and fit together.
#pragma once

#include <cstdint>
#include <gpukit/gemm/problem/batch_levels.hpp>
#include <gpukit/gemm/problem/gate.hpp>
#include <gpukit/gemm/problem/routing.hpp>
#include <gpukit/gemm/problem/scaling.hpp>
#include <gpukit/matrix/checks.hpp>
#include <gpukit/matrix/scale_table.hpp>
#include <tuple>
#include <type_traits>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

/// Whether two views that start anywhere would put each element at the same offset.
template <class Left, class Right>
bool are_spaced_alike(const Left& left, const Right& right) {
  const auto is_alike = [](std::int64_t count, std::int64_t stride, std::int64_t other_count, std::int64_t other) {
    return count == other_count && (count <= 1 || stride == other);
  };
  return is_alike(left.rows, left.offset(1, 0), right.rows, right.offset(1, 0)) &&
         is_alike(left.columns, left.offset(0, 1), right.columns, right.offset(0, 1)) &&
         is_alike(left.batch_count, left.batch_stride, right.batch_count, right.batch_stride) &&
         is_alike(left.outer_batch_count, left.outer_batch_stride, right.outer_batch_count, right.outer_batch_stride);
}

template <class C, class D>
bool is_in_place(const C& c, const D& d) {
  return c.data == d.data && detail::are_spaced_alike(c, d);
}

/// References to the views that make up an operand.
template <class Operand>
auto parts_of(Operand& operand) {
  if constexpr (is_scaled<Operand>) {
    return std::tie(operand.values, operand.scales);
  } else {
    return std::tie(operand);
  }
}

/// A call's views once they have passed their checks, all with the same levels of batches unless there are
/// groups. A and B are the views that hold the elements.
template <class A, class B, class C, class D, class Routing>
struct gemm_views {
  static constexpr bool is_gated = !std::is_same_v<decltype(B::function), no_gate>;

  gemm_views(const A& given_a, const B& given_b, const C& given_c, const D& given_d, const Routing& routed)
      : a(given_a),
        b(given_b),
        c(given_c),
        d(given_d),
        routing(routed),
        output_name(detail::is_in_place(c, d) ? "C" : "D") {
    const auto check = [](const char* name, const auto& view) { detail::check_two_level_view("gemm", name, view); };
    for_each_input(check);
    routing.for_each_array(check);
    detail::check_two_level_view("gemm", "C", c);
    detail::check_two_level_view("gemm", output_name, d);
    detail::check_batches_are_apart("gemm", output_name, d);
    check_shapes();
    if constexpr (Routing::is_grouped) {
      spread_over_groups();
    } else {
      spread_over_levels();
    }
    check_output_is_apart();
  }

  /// Calls `visit(name, view)` for A, B and their scales.
  template <class Visit>
  void for_each_input(const Visit& visit) {
    const auto visit_parts = [&](const char* name, [[maybe_unused]] const char* scales_name, auto& operand) {
      visit(name, detail::values_of(operand));
      if constexpr (is_scaled<std::decay_t<decltype(operand)>>) visit(scales_name, operand.scales);
    };
    visit_parts("A", "the view of A's scales", a);
    visit_parts(b_name, is_gated ? "the view of the gate's scales" : "the view of B's scales", b.gate);
    if constexpr (is_gated) visit_parts("up", "the view of up's scales", b.up);
  }

  static constexpr const char* b_name = is_gated ? "the gate" : "B";

  A a;
  B b;
  C c;
  D d;
  Routing routing;
  const char* output_name;

 private:
  void spread_over_levels() {
    const auto inputs =
        std::tuple_cat(detail::parts_of(a), detail::parts_of(b.gate), detail::parts_of(b.up), std::tie(c));
    const auto levels =
        std::apply([&](const auto&... views) { return batch_levels(output_name, d, views...); }, inputs);
    for_each_input([&](const char* name, auto& view) { view = levels.spread(name, view); });
    if constexpr (!is_gated) b.up = b.gate;
    c = levels.spread("C", c);
    d = levels.spread(output_name, d);
    std::apply([&](auto&... views) { detail::merge_levels(d, views...); }, inputs);
  }

  /// A view with a matrix for each group gets one level of them, and any other a stride of 0.
  void spread_over_groups() {
    constexpr bool is_along_k = Routing::grouped_along == gemm_side::k;
    const auto spread = [&](const char* name, auto& view, bool is_for_each, bool may_be_shared = true) {
      detail::merge_levels(view);
      const std::int64_t wanted = is_for_each ? routing.groups : 1;
      require(view.outer_batch_count == 1, "gemm", name, " has two levels of batches, but groups take one");
      require(view.batch_count == wanted || (view.batch_count == 1 && may_be_shared), "gemm", name,
              " has a batch count of ", view.batch_count, ", but with ", routing.groups, " groups along ",
              is_along_k ? "K" : "M", " it needs ", wanted);
      if (view.batch_count <= 1 || view.empty()) view.batch_stride = 0;
      view.batch_count = wanted;
    };
    int visited = 0;
    for_each_input(
        [&](const char* name, auto& view) { spread(name, view, !is_along_k && visited++ >= (is_scaled<A> ? 2 : 1)); });
    if constexpr (!is_gated) b.up = b.gate;
    spread(output_name, d, is_along_k, false);
    spread("C", c, is_along_k);
  }

  void check_shapes() const {
    if constexpr (is_scaled<A>) detail::check_scale_count("gemm", "A", a);
    if constexpr (is_scaled<decltype(b.gate)>) {
      detail::check_scale_count("gemm", b_name, b.gate);
      detail::check_scale_count("gemm", "up", b.up);
    }
    const auto left = detail::with_gathered_shape(detail::values_of(a), routing.of_a);
    const auto shape_of = [&](const auto& operand) {
      return gpukit::transposed(
          detail::with_gathered_shape(gpukit::transposed(detail::values_of(operand)), routing.of_b));
    };
    const auto weights = shape_of(b.gate);
    const auto up = shape_of(b.up);
    require(weights.rows == up.rows && weights.columns == up.columns, "gemm", "the gate is ", weights.rows, "x",
            weights.columns, ", but up is ", up.rows, "x", up.columns);
    require(detail::are_spaced_alike(weights, up), "gemm",
            "the gate and up need the same leading dimension, and the same batch counts and strides");
    require(left.columns == weights.rows, "gemm", "A has ", left.columns, " columns, but B has ", weights.rows,
            " rows");
    require(d.rows == left.rows, "gemm", output_name, " has ", d.rows, " rows, but A has ", left.rows);
    require(d.columns == weights.columns, "gemm", output_name, " has ", d.columns, " columns, but B has ",
            weights.columns);
    require(c.rows == d.rows && c.columns == d.columns, "gemm", "C is ", c.rows, "x", c.columns, ", but D is ", d.rows,
            "x", d.columns);
    if constexpr (std::is_same_v<typename A::value_type, std::int8_t> && !is_scaled<A> &&
                  !is_scaled<decltype(b.gate)>) {
      require(left.columns <= longest_int8_sum, "gemm", "A has ", left.columns, " columns, past the limit of ",
              longest_int8_sum, " up to which a sum of int8 products fits an int32");
    }
  }

  void check_output_is_apart() {
    const footprint written = detail::footprint_of(d);
    const auto check = [&](const char* name, const auto& view) {
      require(!overlap(written, detail::footprint_of(view)), "gemm", output_name, " overlaps ", name,
              ": they share elements");
    };
    for_each_input(check);
    routing.for_each_array(check);
    require(detail::is_in_place(c, d) || !overlap(written, detail::footprint_of(c)), "gemm",
            "D overlaps C: they must be the same matrix, or share no element");
  }
};

template <class A, class B, class C, class D>
auto checked_views(const A& a, const B& b, const C& c, const D& d) {
  return gemm_views(detail::unrouted(a).as_const(), detail::as_gated(detail::unrouted(b)), c.as_const(), d,
                    detail::checked_routing(a, b));
}

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
