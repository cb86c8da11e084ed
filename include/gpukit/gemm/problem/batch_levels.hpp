// Brings the views of a call into one shape of batches: an inner count and an outer one.
#pragma once

#include <cstdint>
#include <gpukit/matrix/view.hpp>
#include <gpukit/runtime/error.hpp>
#include <utility>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

template <class T, layout Layout>
GPUKIT_HOST_DEVICE constexpr std::int64_t count_matrices(const matrix_view<T, Layout>& view) {
  return view.batch_count * view.outer_batch_count;
}

template <class T, layout Layout>
matrix_view<T, Layout> with_levels_swapped(matrix_view<T, Layout> view) {
  std::swap(view.batch_count, view.outer_batch_count);
  std::swap(view.batch_stride, view.outer_batch_stride);
  return view;
}

class batch_levels {
 public:
  /// The output says how many matrices there are, and the first view with two levels says how they are grouped.
  template <class Output, class... Inputs>
  batch_levels(const char* output_name, const Output& output, const Inputs&... inputs)
      : output_name_(output_name), inner_(output.batch_count), outer_(output.outer_batch_count) {
    require(inner_ == 0 || outer_ <= INT64_MAX / inner_, "gemm", output_name, " has ", outer_, " batches of ", inner_,
            " matrices, which is more than 64 bits count");
    const std::int64_t outer_counts[] = {inputs.outer_batch_count...};
    for (const std::int64_t outer : outer_counts) {
      if (outer_ != 1 || outer == 1 || (outer == 0 ? inner_ != 0 : inner_ % outer != 0)) continue;
      outer_ = outer;
      inner_ = outer == 0 ? 1 : inner_ / outer;
    }
  }

  /// The view with the call's two counts. A level that shares one matrix has a stride of 0. A view with one level of
  /// all the matrices counts through both, the inner fastest.
  template <class T, layout Layout>
  [[nodiscard]] matrix_view<T, Layout> spread(const char* name, matrix_view<T, Layout> view) const {
    if (view.outer_batch_count == 1) {
      require(view.batch_count == inner_ * outer_ || view.batch_count == 1, "gemm", name, " has a batch count of ",
              view.batch_count, ", but ", output_name_, " has ", inner_ * outer_,
              outer_ == 1
                  ? ""
                  : " in its two levels; to share it along one, give it both counts, with a stride of 0 in that one");
    } else {
      require(view.outer_batch_count == outer_ && (view.batch_count == inner_ || view.batch_count == 1 || outer_ == 0),
              "gemm", name, " has ", view.outer_batch_count, " batches of ", view.batch_count,
              " matrices, but the call has ", outer_, " of ", inner_);
    }
    const bool is_used = !view.empty();
    const std::int64_t stride = is_used && view.batch_count > 1 ? view.batch_stride : 0;
    const std::int64_t outer_stride = view.outer_batch_count == 1 ? inner_ * stride : view.outer_batch_stride;
    return {view.data,    view.rows,
            view.columns, view.leading_dimension,
            inner_,       inner_ > 1 ? stride : 0,
            outer_,       is_used && outer_ > 1 ? outer_stride : 0};
  }

 private:
  const char* output_name_;
  std::int64_t inner_;
  std::int64_t outer_;
};

/// Makes one level of two, if every view's matrices are evenly spaced through both. The views have equal counts.
template <class... Views>
void merge_levels(Views&... views) {
  const auto is_even = [](const auto& view) {
    return view.batch_count == 1 || view.outer_batch_count == 1 ||
           view.outer_batch_stride == view.batch_count * view.batch_stride;
  };
  const auto merge = [](auto& view) {
    if (view.batch_count == 1) view.batch_stride = view.outer_batch_stride;
    view.batch_count *= std::exchange(view.outer_batch_count, 1);
    view.outer_batch_stride = 0;
  };
  if ((is_even(views) && ...)) (merge(views), ...);
}

/// A level that shares one matrix gets a count of 1.
template <class T, layout Layout>
matrix_view<T, Layout> without_repeats(matrix_view<T, Layout> view) {
  if (view.batch_stride == 0) view.batch_count = 1;
  if (view.outer_batch_stride == 0) view.outer_batch_count = 1;
  return view;
}

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
