// The tiled kernel's main loop.
#pragma once

#include <cstdint>
#include <gpukit/block/gemm_tile.hpp>
#include <gpukit/gemm/problem/problem.hpp>
#include <gpukit/gemm/scheduler/tiled.hpp>

namespace gpukit::detail {

/// Sums a longer K in runs. The total of the earlier runs waits in local memory, which costs no scratch.
template <class Tile>
class run_totals {
 public:
  static constexpr int run_length = 4096;

  /// Leaves the tile's sums at zero.
  GPUKIT_DEVICE void take(Tile& tile, bool is_first_run) {
    int index = 0;
    tile.for_each([&](int /*row*/, int /*column*/, sum& value) {
      totals_[index] = is_first_run ? value : totals_[index] + value;
      value = 0;
      ++index;
    });
  }

  GPUKIT_DEVICE void give_back(Tile& tile) const {
    int index = 0;
    tile.for_each([&](int /*row*/, int /*column*/, sum& value) { value = totals_[index++]; });
  }

 private:
  using sum = typename Tile::accumulator;

  volatile sum totals_[Tile::m * Tile::n / Tile::threads];  // volatile keeps them out of registers
};

/// Adds the products for `length` of K, from `first` on.
template <class Tile, class Pipeline, class Problem>
GPUKIT_DEVICE void multiply_run(Tile& tile, Pipeline& memory, const Problem& problem, const tiled_work& work,
                                std::int64_t first, std::int64_t length) {
  // `view` is A, or B transposed. The part of a gathered side starts in the indices.
  const auto part_of = [&](auto view, const auto& gathered, std::int64_t outer, std::int64_t end) {
    constexpr gemm_side side = std::decay_t<decltype(gathered)>::side;
    view.data += view.offset(0, 0, work.inner_batch, work.outer_batch);
    return gpukit::submatrix(view, side == gemm_side::outer ? 0 : outer, side == gemm_side::k ? 0 : first, end - outer,
                             length);
  };
  const auto& routing = problem.routing;
  const auto b_of = [&](int product) {
    return gpukit::transposed(
        part_of(gpukit::transposed(problem.b_of(product)), routing.of_b, work.corner.column, problem.n()));
  };
  tile_access::multiply_add<Problem::is_gated>(
      tile, part_of(problem.a, routing.of_a, work.corner.row, work.end_row), b_of(0), b_of(Problem::products - 1).data,
      memory, routing.of_a.from(work.corner.row, first), routing.of_b.from(work.corner.column, first));
}

/// `IsLong` says that the work may be deeper than longest_sum.
template <bool IsLong, class Tile, class Pipeline, class Problem>
GPUKIT_DEVICE void sum_tile(Tile& tile, Pipeline& memory, const Problem& problem, const tiled_work& work) {
  if constexpr (IsLong) {
    run_totals<Tile> totals;
    const bool has_runs = work.depth > totals.run_length;
    GPUKIT_NO_UNROLL
    for (std::int64_t done = 0; done < work.depth; done += totals.run_length) {
      detail::multiply_run(tile, memory, problem, work, work.first_k + done,
                           smaller(work.depth - done, totals.run_length));
      if (has_runs) totals.take(tile, done == 0);
    }
    if (has_runs) totals.give_back(tile);
  } else if (work.depth > 0) {  // else A and B may be null
    detail::multiply_run(tile, memory, problem, work, work.first_k, work.depth);
  }
}

}  // namespace gpukit::detail
