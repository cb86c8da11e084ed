// The tiled kernel's main loop.
#pragma once

#include <cstdint>
#include <gpukit/gemm/problem/problem.hpp>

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

/// Sums the tile at `corner` over `depth` of K. `IsLong` says that this is more than longest_sum.
template <bool IsLong, class Tile, class Pipeline, class Problem>
GPUKIT_DEVICE void sum_tile(Tile& tile, Pipeline& memory, const Problem& problem, position corner, std::int64_t first_k,
                            std::int64_t depth) {
  const auto multiply = [&](std::int64_t first, std::int64_t length) {
    auto a = gpukit::submatrix(problem.a, corner.row, first, problem.m() - corner.row, length);
    auto b = gpukit::submatrix(problem.b, first, corner.column, length, problem.n() - corner.column);
    a.data += corner.batch * a.batch_stride;
    b.data += corner.batch * b.batch_stride;
    tile.multiply_add(a, b, memory);
  };
  if constexpr (IsLong) {
    run_totals<Tile> totals;
    GPUKIT_NO_UNROLL
    for (std::int64_t done = 0; done < depth; done += totals.run_length) {
      multiply(first_k + done, smaller(depth - done, totals.run_length));
      totals.take(tile, done == 0);
    }
    totals.give_back(tile);
  } else if (depth > 0) {  // else A and B may be null
    multiply(first_k, depth);
  }
}

}  // namespace gpukit::detail
