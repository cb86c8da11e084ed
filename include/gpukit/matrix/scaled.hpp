// A matrix of 8-bit values, each of which stands for itself times the scale of its block.
#pragma once

#include <cstdint>
#include <gpukit/element/float8.hpp>
#include <gpukit/matrix/view.hpp>
#include <gpukit/runtime/numeric.hpp>
#include <type_traits>

namespace gpukit {

/// The values that share a scale. The last block along each side may be short.
struct scale_block {
  std::int64_t rows = 1;
  std::int64_t columns = 1;
};

/// x(i, j) = values(i, j) × scales(i / block.rows, j / block.columns). `HasBlocks` says that the caller gave the block,
/// which tells a GEMM to compile the kernels for scales that change along K.
template <class Values, class Scales, bool HasBlocks>
struct scaled_view {
  using value_type = typename Values::value_type;
  static_assert(detail::is_float8<value_type> || std::is_same_v<value_type, std::int8_t>,
                "gpukit::scaled: the values are float8_e4m3, float8_e5m2 or std::int8_t");
  static_assert(std::is_same_v<typename Scales::value_type, float>, "gpukit::scaled: the scales are floats");

  /// The same elements, read-only.
  [[nodiscard]] auto as_const() const {
    return scaled_view<decltype(values.as_const()), decltype(scales.as_const()), HasBlocks>{values.as_const(),
                                                                                            scales.as_const(), block};
  }

  Values values;
  Scales scales;
  scale_block block;
};

template <class T, layout Layout, class Scale, layout ScaleLayout>
scaled_view<matrix_view<T, Layout>, matrix_view<Scale, ScaleLayout>, true> scaled(
    matrix_view<T, Layout> values, matrix_view<Scale, ScaleLayout> scales, scale_block block) {
  return {values, scales, block};
}

/// Each side of the scales is 1 or that of the values: a scale for the tensor, for each row or for each column.
template <class T, layout Layout, class Scale, layout ScaleLayout>
scaled_view<matrix_view<T, Layout>, matrix_view<Scale, ScaleLayout>, false> scaled(
    matrix_view<T, Layout> values, matrix_view<Scale, ScaleLayout> scales) {
  const auto side = [](std::int64_t of_values, std::int64_t of_scales) {
    return of_scales == 1 ? detail::larger(of_values, 1) : 1;
  };
  return {values, scales, {side(values.rows, scales.rows), side(values.columns, scales.columns)}};
}

template <class Values, class Scales, bool HasBlocks>
auto transposed(const scaled_view<Values, Scales, HasBlocks>& view) {
  const auto values = gpukit::transposed(view.values);
  const auto scales = gpukit::transposed(view.scales);
  return scaled_view<std::decay_t<decltype(values)>, std::decay_t<decltype(scales)>, HasBlocks>{
      values, scales, {view.block.columns, view.block.rows}};
}

template <class Values, class Scales, bool HasBlocks, class... CountsAndStrides>
auto batched(const scaled_view<Values, Scales, HasBlocks>& view, CountsAndStrides... /*levels*/) {
  static_assert(sizeof(Values) == 0,
                "gpukit::batched: values and scales have strides of their own, so write "
                "scaled(batched(values, ...), batched(scales, ...))");
  return view;
}

namespace detail {

template <class View>
inline constexpr bool is_scaled = false;
template <class Values, class Scales, bool HasBlocks>
inline constexpr bool is_scaled<scaled_view<Values, Scales, HasBlocks>> = true;

template <class View>
inline constexpr bool has_scale_blocks = false;
template <class Values, class Scales>
inline constexpr bool has_scale_blocks<scaled_view<Values, Scales, true>> = true;

/// The stored elements of a view, which may be a scaled one.
template <class View>
auto& values_of(View& view) {
  if constexpr (is_scaled<std::remove_const_t<View>>) {
    return view.values;
  } else {
    return view;
  }
}

}  // namespace detail
}  // namespace gpukit
