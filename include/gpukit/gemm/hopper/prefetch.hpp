// Consumers fetch into L2 what they will need later, while they have nothing else to do.
#pragma once

#include <cstdint>
#include <gpukit/arch/cache_hints.hpp>
#include <gpukit/arch/hopper/tma.hpp>
#include <gpukit/gemm/epilogue.hpp>
#include <gpukit/gemm/hopper/schedule.hpp>
#include <gpukit/runtime/hopper.hpp>
#include <gpukit/vendor/nvidia.hpp>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::detail::hopper {

/// The consumers' threads share out the part of the given rectangle that lies inside `view`.
template <class Form, class T, layout Layout>
GPUKIT_DEVICE void prefetch_rectangle(const matrix_view<T, Layout>& view, position corner, int rows, int columns) {
  constexpr int threads_per_line = 4;
  constexpr int threads = Form::tile().consumer_warps() * warp_size;
  constexpr int per_request = 128 / sizeof(T);
  rows = smaller(rows, static_cast<int>(view.rows - corner.row));
  columns = smaller(columns, static_cast<int>(view.columns - corner.column));
  const int lines = view.is_row_major ? rows : columns;
  const int length = view.is_row_major ? columns : rows;
  const T* const first = view.data + view.offset(corner.row, corner.column, corner.batch);
  const auto thread = static_cast<int>(threadIdx.x);
  GPUKIT_NO_UNROLL
  for (int line = thread / threads_per_line; line < lines; line += threads / threads_per_line) {
    GPUKIT_NO_UNROLL
    for (int along = thread % threads_per_line * per_request; along < length; along += threads_per_line * per_request) {
      prefetch_into_l2<vendor::nvidia>(first + line * view.leading_dimension + along);
    }
  }
}

/// Does not need the end of the prior kernel. For a longer K, fetching the first step here only delays the rest.
template <class Form>
GPUKIT_DEVICE void prefetch_for_first_tile(const kernel_arguments<typename Form::problem>& given,
                                           const assignment& tile) {
  if (given.boxed_columns > 0 && threadIdx.x == 0) prefetch_map(given.c_map);
  if (!given.is_short) return;
  const int k = tile.steps.first * Form::step_length;
  prefetch_rectangle<Form>(given.problem.a, {tile.row, k, tile.batch}, Form::tile().m, Form::step_length);
  prefetch_rectangle<Form>(given.problem.b, {k, tile.column, tile.batch}, Form::step_length, Form::tile().n);
}

template <class Form>
GPUKIT_DEVICE void prefetch_c(const typename Form::problem& problem, const assignment& tile) {
  prefetch_rectangle<Form>(problem.c, {tile.row, tile.column, tile.batch}, Form::tile().m, Form::tile().n);
}

}  // namespace gpukit::detail::hopper

#endif
