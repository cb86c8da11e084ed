// What the copy kernels know of a matrix: lines of adjacent elements, whichever layout made them.
#pragma once

#include <cstdint>
#include <gpukit/arch/ragged_pack.hpp>
#include <gpukit/matrix/view.hpp>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

inline constexpr int copy_block_size = 256;
/// What L2 and memory exchange at a time.
inline constexpr int sector_bytes = 32;

/// Row-major whatever the caller's layout, so that both layouts share their kernels.
template <class T>
using line_view = matrix_view<T, layout::row_major>;

/// The lines of `view` as elements of type `As`, whose size divides theirs. A stride that is never taken becomes 0.
template <class As, class T, layout Layout>
line_view<As> lines_of(const matrix_view<T, Layout>& view) {
  constexpr std::int64_t scale = sizeof(T) / sizeof(As);
  return {reinterpret_cast<As*>(view.data),
          view.lines(),
          view.line_length() * scale,
          view.lines() > 1 ? view.leading_dimension * scale : 0,
          view.batch_count,
          view.batch_count > 1 ? view.batch_stride * scale : 0};
}

/// Whether each line starts where the one before it ends.
template <class T>
bool lines_adjoin(const line_view<T>& view) {
  return view.rows == 1 || view.leading_dimension == view.columns;
}

/// For lines that adjoin: each matrix becomes one line, and the batch its lines.
template <class T>
line_view<T> joined_lines(const line_view<T>& view) {
  return {view.data, view.batch_count, view.rows * view.columns, view.batch_stride};
}

template <class T>
readable_range<T> range_of(const line_view<const T>& view) {
  return {view.data, &view(view.rows - 1, view.columns - 1, view.batch_count - 1) + 1};
}

/// The furthest that any line starts past a multiple of `size` elements, a power of two.
template <class T>
int worst_misalignment(const line_view<T>& view, int size) {
  const std::int64_t strides = view.leading_dimension | view.batch_stride | size;
  const auto common = static_cast<int>(strides & -strides);
  return size - common + detail::misalignment(view.data, common);
}

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
