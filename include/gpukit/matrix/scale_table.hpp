// The checks of a scaled view, and its scales as kernels find them.
#pragma once

#include <cstdint>
#include <gpukit/matrix/checks.hpp>
#include <gpukit/matrix/scaled.hpp>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

/// Throws unless there is one scale for each block of values. Both views have passed their own checks.
template <class Values, class Scales, bool HasBlocks>
void check_scale_count(const char* call, const char* name, const scaled_view<Values, Scales, HasBlocks>& view) {
  const auto& [values, scales, block] = view;
  require(block.rows > 0 && block.columns > 0, call, name, " has blocks of ", block.rows, "x", block.columns,
          ", but their sides must be positive");
  const std::int64_t rows = ceil_div(values.rows, block.rows);
  const std::int64_t columns = ceil_div(values.columns, block.columns);
  if (values.empty() || (scales.rows == rows && scales.columns == columns)) return;
  require(HasBlocks, call, name, " has ", values.rows, "x", values.columns, " values and ", scales.rows, "x",
          scales.columns,
          " scales. Each side of the scales must be 1 or that of the values, unless scaled gets a block");
  require(false, call, name, " has ", values.rows, "x", values.columns, " values in blocks of ", block.rows, "x",
          block.columns, ", which need ", rows, "x", columns, " scales, not ", scales.rows, "x", scales.columns);
}

/// One side of a table of scales.
struct scale_axis {
  /// The values that share a scale. Along a side with one scale, this is no less than the side.
  std::int64_t block = INT64_MAX;
  /// From one scale to the next, and 0 if there is only one.
  std::int64_t stride = 0;

  [[nodiscard]] GPUKIT_HOST_DEVICE bool is_constant() const { return stride == 0; }
};

/// Scales of any layout. Without `data`, all are 1.
template <class Scale>
struct scale_table {
  Scale* data = nullptr;
  scale_axis rows = {};
  scale_axis columns = {};
  std::int64_t batch_stride = 0;
  std::int64_t outer_batch_stride = 0;

  /// By the place of a block among the others.
  [[nodiscard]] GPUKIT_DEVICE Scale* of_block(std::int64_t row, std::int64_t column, std::int64_t batch,
                                              std::int64_t outer_batch = 0) const {
    return data + row * rows.stride + column * columns.stride + batch * batch_stride + outer_batch * outer_batch_stride;
  }
};

template <class T, layout Layout>
scale_table<const float> table_of(const matrix_view<T, Layout>& /*unscaled*/) {
  return {};
}

template <class Values, class Scale, layout Layout, bool HasBlocks>
scale_table<Scale> table_of(const scaled_view<Values, matrix_view<Scale, Layout>, HasBlocks>& view) {
  const auto& scales = view.scales;
  const auto axis = [](std::int64_t count, std::int64_t block, std::int64_t stride) {
    return count > 1 ? scale_axis{block, stride} : scale_axis{};
  };
  return {scales.data, axis(scales.rows, view.block.rows, scales.offset(1, 0)),
          axis(scales.columns, view.block.columns, scales.offset(0, 1)),
          scales.batch_count > 1 ? scales.batch_stride : 0,
          scales.outer_batch_count > 1 ? scales.outer_batch_stride : 0};
}

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
