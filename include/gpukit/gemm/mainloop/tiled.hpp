// The tiled kernel's main loop.
#pragma once

#include <cstdint>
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
  const auto part_of = [&](auto view, std::int64_t row, std::int64_t column, std::int64_t rows, std::int64_t columns) {
    view.data += view.offset(0, 0, work.inner_batch, work.outer_batch);
    return gpukit::submatrix(view, row, column, rows, columns);
  };
  const auto b_of = [&](int product) {
    return part_of(problem.b_of(product), first, work.corner.column, length, problem.n() - work.corner.column);
  };
  const auto a = part_of(problem.a, work.corner.row, first, problem.m() - work.corner.row, length);
  if constexpr (Problem::is_gated) {
    tile.multiply_add(a, b_of(0), b_of(1).data, memory);
  } else {
    tile.multiply_add(a, b_of(0), memory);
  }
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
