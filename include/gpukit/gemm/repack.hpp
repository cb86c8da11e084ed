// Copies operands that TMA cannot load into scratch, where it can.
#pragma once

#include <gpukit/copy/dispatch.hpp>
#include <gpukit/gemm/plan/scratch_layout.hpp>
#include <gpukit/gemm/problem/problem.hpp>
#include <utility>

namespace gpukit::detail {

/// copy_matrix for two levels of batches: one launch for each entry of the shorter. `to` has the counts of `from`.
template <class Vendor, class From, class To>
static void copy_batches(From from, To to, stream_ref stream) {
  detail::merge_levels(from, to);
  if (from.outer_batch_count > from.batch_count) {
    from = detail::with_levels_swapped(from);
    to = detail::with_levels_swapped(to);
  }
  const std::int64_t launches = std::exchange(from.outer_batch_count, 1);
  to.outer_batch_count = 1;
  for (std::int64_t launch = 0; launch < launches; ++launch) {
    auto part = std::pair{from.as_const(), to};
    part.first.data += launch * from.outer_batch_stride;
    part.second.data += launch * to.outer_batch_stride;
    detail::copy_matrix<Vendor>(part.first, part.second, stream);
  }
}

/// The problem with the layouts that wgmma takes.
template <class Problem>
struct with_wgmma_layouts {
  using input = typename Problem::input;
  using routing = typename Problem::routing_type;

  static constexpr layout layout_of(bool is_b, layout given) {
    const hopper::major_side needed = hopper::needed_major<routing>(is_b, wgmma_transposes<input>);
    if (needed == hopper::major_side::either) return given;
    return (needed == hopper::major_side::k) == is_b ? layout::col_major : layout::row_major;
  }

  using type = gemm_problem<input, layout_of(false, Problem::layout_a), layout_of(true, Problem::layout_b),
                            typename Problem::result, typename Problem::scaling_type, routing>;
};

template <class Problem>
using hopper_problem = typename with_wgmma_layouts<Problem>::type;

/// Takes the room that it needs from the front of `scratch`, as scratch_layout counts it.
template <class Vendor, layout To, class T, layout From>
static matrix_view<const T, To> repacked_if(bool repacks, matrix_view<const T, From> from, unsigned char*& scratch,
                                            stream_ref stream) {
  if constexpr (To == From) {
    if (!repacks) return from;
  }
  matrix_view<T, To> to{reinterpret_cast<T*>(scratch), from.rows, from.columns, 0, from.batch_count, 0,
                        from.outer_batch_count};
  to.leading_dimension = padded_line_length(to.line_length(), sizeof(T));
  const std::int64_t size = to.lines() * to.leading_dimension;
  to.batch_stride = to.batch_count > 1 ? size : 0;
  to.outer_batch_stride = to.outer_batch_count > 1 ? to.batch_count * size : 0;
  detail::copy_batches<Vendor>(from, to, stream);
  scratch += detail::count_matrices(to) * size * sizeof(T);
  return to;
}

template <class Vendor, class Problem>
static hopper_problem<Problem> repack(const Problem& problem, const gemm_plan& plan, unsigned char* room,
                                      stream_ref stream) {
  using packed = hopper_problem<Problem>;
  auto a = detail::repacked_if<Vendor, packed::layout_a>(plan.repacks_a, problem.source_of_a(), room, stream);
  a.rows = problem.a.rows;
  const auto b_of = [&](int product) {
    return detail::repacked_if<Vendor, packed::layout_b>(plan.repacks_b, problem.b_of(product), room, stream);
  };
  const auto b = b_of(0);
  return {problem, a, b, Problem::is_gated ? b_of(1).data : nullptr, problem.scaling, problem.routing};
}

}  // namespace gpukit::detail
