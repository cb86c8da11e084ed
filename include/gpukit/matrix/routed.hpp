// Matrices whose rows are routed by arrays on the device: gathered from another matrix, or cut into groups.
#pragma once

#include <cstdint>
#include <gpukit/matrix/scaled.hpp>
#include <gpukit/matrix/view.hpp>
#include <type_traits>

namespace gpukit {

/// Row i is row `indices[i]` of the source, or the nearest row that it has. `OfColumns` is for the transpose.
template <class View, bool OfColumns = false>
struct gathered_view {
  using value_type = typename View::value_type;

  View source;
  const std::int32_t* indices;
  std::int64_t count;
};

/// Group g has the rows from the end of the one before up to `ends[g]`. An end counts as no less than the ends before
/// it or 0, and as no more than the rows. `OfColumns` is for the transpose.
template <class View, bool OfColumns = false>
struct grouped_view {
  using value_type = typename View::value_type;

  View whole;
  const std::int32_t* ends;
  std::int64_t groups;
};

namespace detail {

enum class routed_side : std::uint8_t { none, rows, columns };

template <class View>
inline constexpr routed_side grouped_side = routed_side::none;
template <class View, bool OfColumns>
inline constexpr routed_side grouped_side<grouped_view<View, OfColumns>> =
    OfColumns ? routed_side::columns : routed_side::rows;

template <class View>
inline constexpr routed_side gathered_side = routed_side::none;
template <class View, bool OfColumns>
inline constexpr routed_side gathered_side<gathered_view<View, OfColumns>> =
    OfColumns ? routed_side::columns : routed_side::rows;
template <class View, bool OfColumns>
inline constexpr routed_side gathered_side<grouped_view<View, OfColumns>> = gathered_side<View>;

template <class View>
inline constexpr bool is_routed = grouped_side<View> != routed_side::none || gathered_side<View> != routed_side::none;

template <class View>
const auto& ungrouped(const View& view) {
  if constexpr (grouped_side<View> != routed_side::none) {
    return view.whole;
  } else {
    return view;  // NOLINT(bugprone-return-const-ref-from-parameter): it only unwraps
  }
}

/// The view that holds the elements.
template <class View>
auto unrouted(const View& view) {
  if constexpr (gathered_side<View> != routed_side::none) {
    return detail::ungrouped(view).source;
  } else {
    return detail::ungrouped(view);
  }
}

template <class View>
using unrouted_type = decltype(detail::unrouted(std::declval<View>()));

}  // namespace detail

/// `source` is a view or what `scaled` gives, and the `count` indices lie on the device.
template <class View>
gathered_view<detail::unrouted_type<View>> gathered(const View& source, const std::int32_t* indices,
                                                    std::int64_t count) {
  static_assert(!detail::is_routed<View>,
                "gpukit::gathered: rows are gathered once, and before they are grouped: grouped(gathered(...), ...)");
  return {detail::unrouted(source), indices, count};
}

/// `whole` is a view or what `scaled` or `gathered` gives, and the ends of the groups lie on the device.
template <class View>
auto grouped(const View& whole, const std::int32_t* ends, std::int64_t groups) {
  static_assert(detail::grouped_side<View> == detail::routed_side::none,
                "gpukit::grouped: the view has groups already");
  return grouped_view<std::decay_t<decltype(detail::ungrouped(whole))>>{detail::ungrouped(whole), ends, groups};
}

template <class View, bool OfColumns>
auto transposed(const gathered_view<View, OfColumns>& view) {
  const auto source = gpukit::transposed(view.source);
  return gathered_view<std::decay_t<decltype(source)>, !OfColumns>{source, view.indices, view.count};
}

template <class View, bool OfColumns>
auto transposed(const grouped_view<View, OfColumns>& view) {
  const auto whole = gpukit::transposed(view.whole);
  return grouped_view<std::decay_t<decltype(whole)>, !OfColumns>{whole, view.ends, view.groups};
}

/// Every matrix of the batch is gathered with the same indices.
template <class View, bool OfColumns, class... CountsAndStrides>
gathered_view<View, OfColumns> batched(const gathered_view<View, OfColumns>& first, CountsAndStrides... levels) {
  return {gpukit::batched(first.source, levels...), first.indices, first.count};
}

template <class View, bool OfColumns, class... CountsAndStrides>
auto batched(const grouped_view<View, OfColumns>& view, CountsAndStrides... /*levels*/) {
  static_assert(sizeof(View) == 0,
                "gpukit::batched: a grouped view is one matrix, whose groups take the place of a batch");
  return view;
}

namespace detail {

template <class Values, class Scales, class... Block>
auto scaled_groups(const Values& values, const Scales& scales, Block... block) {
  static_assert(gathered_side<Values> == routed_side::none,
                "gpukit::scaled: scales belong to the stored rows, so write gathered(scaled(...), ...)");
  const auto whole = gpukit::scaled(detail::unrouted(values), scales, block...);
  if constexpr (grouped_side<Values> == routed_side::none) {
    return whole;
  } else {
    constexpr bool of_columns = grouped_side<Values> == routed_side::columns;
    return grouped_view<std::decay_t<decltype(whole)>, of_columns>{whole, values.ends, values.groups};
  }
}

}  // namespace detail

/// Scales and groups may be given in either order.
template <class Values, class Scales, std::enable_if_t<detail::is_routed<Values>, int> = 0>
auto scaled(const Values& values, const Scales& scales) {
  return detail::scaled_groups(values, scales);
}

template <class Values, class Scales, std::enable_if_t<detail::is_routed<Values>, int> = 0>
auto scaled(const Values& values, const Scales& scales, scale_block block) {
  return detail::scaled_groups(values, scales, block);
}

}  // namespace gpukit
