#pragma once

#include <gpukit/compat/standard.hpp>
#include <gpukit/runtime/backend.hpp>

namespace gpukit {

enum class layout : std::uint8_t { row_major, col_major };

namespace detail {

/// The outer batch count of a third level of batches. A view has room for two, so every call refuses it.
inline constexpr std::int64_t nested_batch = -0x7fffffffffffffff;

GPUKIT_HOST_DEVICE constexpr layout other_layout(layout of) {
  return of == layout::row_major ? layout::col_major : layout::row_major;
}

}  // namespace detail

/// A matrix, or a batch of equal ones, that someone else owns. Strides count elements.
/// Making a view checks nothing; the call that takes it does.
template <class T, layout Layout>
struct matrix_view {
  using value_type = std::remove_const_t<T>;
  static constexpr bool is_row_major = Layout == layout::row_major;

  T* data = nullptr;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  /// From one line to the next. A line is what lies contiguously: a row if row-major, else a column.
  std::int64_t leading_dimension = 0;
  std::int64_t batch_count = 1;
  std::int64_t batch_stride = 0;
  /// A second level: a batch of such batches.
  std::int64_t outer_batch_count = 1;
  std::int64_t outer_batch_stride = 0;

  [[nodiscard]] GPUKIT_HOST_DEVICE constexpr std::int64_t lines() const { return is_row_major ? rows : columns; }
  [[nodiscard]] GPUKIT_HOST_DEVICE constexpr std::int64_t line_length() const { return is_row_major ? columns : rows; }
  [[nodiscard]] GPUKIT_HOST_DEVICE constexpr bool empty() const {
    return rows == 0 || columns == 0 || batch_count == 0 || outer_batch_count == 0;
  }

  [[nodiscard]] GPUKIT_HOST_DEVICE constexpr std::int64_t offset(std::int64_t row, std::int64_t column,
                                                                 std::int64_t batch = 0,
                                                                 std::int64_t outer_batch = 0) const {
    return outer_batch * outer_batch_stride + batch * batch_stride +
           (is_row_major ? row * leading_dimension + column : column * leading_dimension + row);
  }

  GPUKIT_HOST_DEVICE constexpr T& operator()(std::int64_t row, std::int64_t column, std::int64_t batch = 0,
                                             std::int64_t outer_batch = 0) const {
    return data[offset(row, column, batch, outer_batch)];
  }

  /// The same elements, read-only.
  [[nodiscard]] GPUKIT_HOST_DEVICE constexpr matrix_view<const T, Layout> as_const() const {
    return {data, rows, columns, leading_dimension, batch_count, batch_stride, outer_batch_count, outer_batch_stride};
  }

  template <class U, std::enable_if_t<std::is_same_v<U, const T> && !std::is_const_v<T>, int> = 0>
  GPUKIT_HOST_DEVICE constexpr operator matrix_view<U, Layout>() const {
    return as_const();
  }
};

template <class T>
GPUKIT_HOST_DEVICE constexpr matrix_view<T, layout::row_major> row_major(T* data, std::int64_t rows,
                                                                         std::int64_t columns,
                                                                         std::int64_t leading_dimension) {
  return {data, rows, columns, leading_dimension};
}

template <class T>
GPUKIT_HOST_DEVICE constexpr auto row_major(T* data, std::int64_t rows, std::int64_t columns) {
  return gpukit::row_major(data, rows, columns, columns);
}

template <class T>
GPUKIT_HOST_DEVICE constexpr matrix_view<T, layout::col_major> col_major(T* data, std::int64_t rows,
                                                                         std::int64_t columns,
                                                                         std::int64_t leading_dimension) {
  return {data, rows, columns, leading_dimension};
}

template <class T>
GPUKIT_HOST_DEVICE constexpr auto col_major(T* data, std::int64_t rows, std::int64_t columns) {
  return gpukit::col_major(data, rows, columns, rows);
}

/// `count` matrices like `first`, `stride` elements apart. A stride of 0 shares one input across the batch.
template <class T, layout Layout>
GPUKIT_HOST_DEVICE constexpr matrix_view<T, Layout> batched(matrix_view<T, Layout> first, std::int64_t count,
                                                            std::int64_t stride) {
  if (first.batch_count == 1 && first.outer_batch_count == 1) {
    first.batch_count = count;
    first.batch_stride = stride;
  } else {
    first.outer_batch_count = first.outer_batch_count == 1 ? count : detail::nested_batch;
    first.outer_batch_stride = stride;
  }
  return first;
}

/// Both levels at once. Unlike two calls of the above, this keeps them apart when the inner count is 1.
template <class T, layout Layout>
GPUKIT_HOST_DEVICE constexpr matrix_view<T, Layout> batched(matrix_view<T, Layout> first, std::int64_t count,
                                                            std::int64_t stride, std::int64_t outer_count,
                                                            std::int64_t outer_stride) {
  const bool is_one = first.batch_count == 1 && first.outer_batch_count == 1;
  return {first.data,
          first.rows,
          first.columns,
          first.leading_dimension,
          count,
          stride,
          is_one ? outer_count : detail::nested_batch,
          outer_stride};
}

/// The same memory with rows and columns exchanged.
template <class T, layout Layout>
GPUKIT_HOST_DEVICE constexpr matrix_view<T, detail::other_layout(Layout)> transposed(matrix_view<T, Layout> view) {
  return {view.data,
          view.columns,
          view.rows,
          view.leading_dimension,
          view.batch_count,
          view.batch_stride,
          view.outer_batch_count,
          view.outer_batch_stride};
}

/// The block of `rows` by `columns` that starts at (`first_row`, `first_column`). It must lie inside the view.
template <class T, layout Layout>
GPUKIT_HOST_DEVICE constexpr matrix_view<T, Layout> submatrix(matrix_view<T, Layout> view, std::int64_t first_row,
                                                              std::int64_t first_column, std::int64_t rows,
                                                              std::int64_t columns) {
  T* const corner = view.data + view.offset(first_row, first_column);
  return {corner,
          rows,
          columns,
          view.leading_dimension,
          view.batch_count,
          view.batch_stride,
          view.outer_batch_count,
          view.outer_batch_stride};
}

}  // namespace gpukit
