// What a problem knows of its operands' groups and gathered rows. Only the schedulers and the loaders see this.
#pragma once

#include <climits>
#include <cstdint>
#include <gpukit/matrix/checks.hpp>
#include <gpukit/matrix/routed.hpp>
#include <gpukit/tile/gather.hpp>

namespace gpukit::detail {

inline constexpr std::int64_t max_groups = 4096;

/// With groups along the outer side of A, which is M, each has its own B. Along K, each has its own C and D.
template <gemm_side Groups, gemm_side OfA, gemm_side OfB>
struct routing {
  static constexpr gemm_side grouped_along = Groups;
  static constexpr bool is_grouped = Groups != gemm_side::none;
  static constexpr bool is_routed = is_grouped || OfA != gemm_side::none || OfB != gemm_side::none;
  static constexpr bool gathers_rows_of_a = OfA == gemm_side::outer;
  /// The Hopper kernel gathers only the rows of A, and not for groups along K.
  static constexpr bool suits_hopper =
      OfB == gemm_side::none && (OfA == gemm_side::none || (gathers_rows_of_a && Groups != gemm_side::k));

  /// Calls `visit(name, view)` for each array on the device.
  template <class Visit>
  void for_each_array(const Visit& visit) const {
    if constexpr (is_grouped) visit("the array of the groups' ends", gpukit::row_major(ends, 1, groups));
    if constexpr (OfA != gemm_side::none)
      visit("the array of A's indices", gpukit::row_major(of_a.indices, 1, of_a.count));
    if constexpr (OfB != gemm_side::none)
      visit("the array of B's indices", gpukit::row_major(of_b.indices, 1, of_b.count));
  }

  const std::int32_t* ends = nullptr;
  int groups = 0;
  gather<OfA> of_a = {};
  gather<OfB> of_b = {};
};

using no_routing = routing<gemm_side::none, gemm_side::none, gemm_side::none>;

/// `Side` is one of A's, or with `IsB` one of B's.
template <routed_side Side, bool IsB>
inline constexpr gemm_side gemm_side_of = Side == routed_side::none            ? gemm_side::none
                                          : (Side == routed_side::rows) == IsB ? gemm_side::k
                                                                               : gemm_side::outer;

template <class A, class B>
using routing_for = routing<gemm_side_of<grouped_side<A>, false>, gemm_side_of<gathered_side<A>, false>,
                            gemm_side_of<gathered_side<B>, true>>;

template <class A, class B>
inline constexpr bool have_fitting_groups =
    grouped_side<B> == (grouped_side<A> == routed_side::columns ? routed_side::rows : routed_side::none);

inline namespace GPUKIT_RUNTIME {

template <gemm_side Side, class Operand>
gather<Side> checked_gather([[maybe_unused]] const char* name, [[maybe_unused]] const Operand& operand) {
  if constexpr (Side == gemm_side::none) {
    return {};
  } else {
    const auto& [source, indices, count] = detail::ungrouped(operand);
    const auto& values = detail::values_of(source);
    const std::int64_t rows = gathered_side<Operand> == routed_side::rows ? values.rows : values.columns;
    require(count >= 0, "gemm", name, " gathers ", count, " rows, which is negative");
    require(count == 0 || rows != 0, "gemm", name, " gathers ", count, " rows from a view that has none");
    return {indices, count, static_cast<int>(smaller(larger(rows, 1) - 1, INT_MAX))};
  }
}

template <class A, class B>
routing_for<A, B> checked_routing(const A& a, const B& b) {
  routing_for<A, B> routed;
  routed.of_a = detail::checked_gather<decltype(routed.of_a)::side>("A", a);
  routed.of_b = detail::checked_gather<decltype(routed.of_b)::side>("B", b);
  if constexpr (routed.is_grouped) {
    require(a.groups >= 0 && a.groups <= max_groups, "gemm", "A has ", a.groups, " groups, but the limits are 0 and ",
            max_groups);
    routed.ends = a.ends;
    routed.groups = static_cast<int>(a.groups);
  }
  if constexpr (routed.grouped_along == gemm_side::k) {
    require(a.groups == b.groups, "gemm", "A has ", a.groups, " groups, but B has ", b.groups);
    require(a.ends == b.ends, "gemm", "A and B need the same array of ends");
  }
  return routed;
}

/// An operand's shape as the product sees it. `view` is A, or B transposed.
template <class View, gemm_side Side>
View with_gathered_shape(View view, [[maybe_unused]] const gather<Side>& gathered) {
  if constexpr (Side != gemm_side::none) (Side == gemm_side::outer ? view.rows : view.columns) = gathered.count;
  return view;
}

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
