// What every call checks of the views that it is given.
#pragma once

#include <cstdint>
#include <gpukit/matrix/overlap.hpp>
#include <gpukit/matrix/view.hpp>
#include <gpukit/runtime/error.hpp>
#include <gpukit/runtime/numeric.hpp>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

/// Far beyond any memory, and small enough that sums of a few offsets fit in 64 bits.
inline constexpr std::int64_t max_span_bytes = std::int64_t{1} << 60;

/// Throws unless `view`, the argument `name` of `call`, describes a matrix, in up to two levels of batches.
template <class T, layout Layout>
void check_two_level_view(const char* call, const char* name, const matrix_view<T, Layout>& view) {
  require(view.rows >= 0, call, name, " has ", view.rows, " rows, which is negative");
  require(view.columns >= 0, call, name, " has ", view.columns, " columns, which is negative");
  require(view.outer_batch_count != nested_batch, call, name, " has three levels of batches, but a view holds two");
  require(view.outer_batch_count >= 0 && view.outer_batch_stride >= 0, call, name, " has ", view.outer_batch_count,
          " outer batches with a stride of ", view.outer_batch_stride, ", and neither may be negative");
  require(view.batch_count >= 0, call, name, " has a batch count of ", view.batch_count, ", which is negative");
  require(view.batch_stride >= 0, call, name, " has a batch stride of ", view.batch_stride, ", which is negative");
  require(view.leading_dimension >= view.line_length(), call, name, " has a leading dimension of ",
          view.leading_dimension, ", less than its ", view.line_length(), view.is_row_major ? " columns" : " rows");
  if (view.empty()) return;
  require(view.data != nullptr, call, name, " is a null pointer, but has ", view.rows, "x", view.columns, " elements");
  require(detail::is_aligned(view.data, alignof(T)), call, name, " is not aligned to its element type's ", alignof(T),
          " bytes");

  constexpr std::int64_t limit = max_span_bytes / std::int64_t{sizeof(T)};
  require(view.line_length() <= limit && view.lines() - 1 <= limit / view.leading_dimension, call, name, " has ",
          view.rows, "x", view.columns, " elements with a leading dimension of ", view.leading_dimension,
          ", past the limit of 2^60 bytes that 64-bit offsets set");
  const auto check_level = [&](std::int64_t count, std::int64_t stride) {
    require(stride == 0 || count - 1 <= limit / stride, call, name, " has ", count, " batches with a stride of ",
            stride, ", past the limit of 2^60 bytes that 64-bit offsets set");
  };
  check_level(view.batch_count, view.batch_stride);
  check_level(view.outer_batch_count, view.outer_batch_stride);
}

/// The same for a call that takes one level.
template <class T, layout Layout>
void check_view(const char* call, const char* name, const matrix_view<T, Layout>& view) {
  require(view.outer_batch_count == 1, call, name, " is a batch of batches, but this call takes one level");
  detail::check_two_level_view(call, name, view);
}

/// The batches of an output must not share elements.
template <class T, layout Layout>
void check_batches_are_apart(const char* call, const char* name, const matrix_view<T, Layout>& view) {
  if (!batches_overlap(detail::footprint_of(view))) return;
  require(view.outer_batch_count > 1, call, name, " has a batch stride of ", view.batch_stride,
          ", so its batches overlap");
  require(false, call, name, " has batch strides of ", view.batch_stride, " and ", view.outer_batch_stride,
          ", so its batches overlap");
}

/// Checks an output of a call that takes one level.
template <class T, layout Layout>
void check_output_view(const char* call, const char* name, const matrix_view<T, Layout>& view) {
  detail::check_view(call, name, view);
  detail::check_batches_are_apart(call, name, view);
}

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
