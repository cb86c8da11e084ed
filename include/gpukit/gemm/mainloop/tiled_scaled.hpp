// The tiled kernel's main loop for operands with scales. It sums K in runs within which no scale changes, and adds each
// run, scaled, to a total in float.
#pragma once

#include <cstdint>
#include <gpukit/gemm/mainloop/tiled.hpp>

namespace gpukit::detail {

/// The totals of a `Tile`, with what band_store needs of one.
template <class Tile>
class scaled_tile {
 public:
  using accumulator = float;
  static constexpr int m = Tile::m;
  static constexpr int n = Tile::n;
  static constexpr int threads = Tile::threads;
  static constexpr int warp_rows = Tile::warp_rows;
  static_assert(m + n <= threads, "a thread loads the scale of one row or column");

  GPUKIT_DEVICE static int first_warp_row() { return Tile::first_warp_row(); }

  template <class Visit>
  GPUKIT_DEVICE void for_each(const Visit& visit) {
    int index = 0;
    run_.for_each([&](int row, int column, auto& /*sum*/) { visit(row, column, totals_[index++]); });
  }

  template <class Pipeline, class Problem>
  GPUKIT_DEVICE void sum(Pipeline& memory, const Problem& problem, const tiled_work& work) {
    static_assert(sizeof memory >= (m + n) * sizeof(float));
    auto* const scales = reinterpret_cast<float*>(&memory);
    const std::int64_t end = work.first_k + work.depth;
    GPUKIT_NO_UNROLL
    for (std::int64_t first = work.first_k; first < end;) {
      std::int64_t length = smaller(end - first, run_totals<Tile>::run_length);
      const auto stay_in_block = [&](const scale_axis& along_k, gemm_side gathered) {
        const bool is_scattered = gathered == gemm_side::k && !along_k.is_constant();
        length = smaller(length, is_scattered ? 1 : along_k.block - first % along_k.block);
      };
      stay_in_block(problem.scaling.tables[0].columns, problem.routing.of_a.side);
      stay_in_block(problem.scaling.tables[1].columns, problem.routing.of_b.side);
      stay_in_block(problem.scaling.tables[2].columns, problem.routing.of_b.side);
      const float scale = own_scale(problem, work, first);
      detail::multiply_run(run_, memory, problem, work, first, length);
      if (threadIdx.x < m + n) scales[threadIdx.x] = scale;
      __syncthreads();
      int index = 0;
      run_.for_each([&](int row, int column, auto& sum) {
        totals_[index++] += static_cast<float>(sum) * scales[m + column] * scales[row];
        sum = 0;
      });
      __syncthreads();
      first += length;
    }
  }

 private:
  /// The first threads have the tile's rows, and the next ones its columns.
  template <class Problem>
  GPUKIT_DEVICE static float own_scale(const Problem& problem, const tiled_work& work, std::int64_t k) {
    constexpr int columns = n / Problem::products;
    const int column = static_cast<int>(threadIdx.x) - m;
    const auto& [of_a, of_b, of_up] = problem.scaling.tables;
    scale_table<const float> table = of_a;
    if (column >= 0) table = of_b;
    if (Problem::is_gated && column >= columns) table = of_up;
    std::int64_t outer = column < 0 ? work.corner.row + threadIdx.x : work.corner.column + column % columns;
    if (table.data == nullptr || column >= n || outer >= (column < 0 ? problem.m() : problem.n())) return 1;
    if (column < 0) {
      problem.routing.of_a.find_in_source(outer, k);
    } else {
      problem.routing.of_b.find_in_source(outer, k);
    }
    return *table.of_block(outer / table.rows.block, k / table.columns.block, work.inner_batch, work.outer_batch);
  }

  Tile run_;
  float totals_[m * n / threads]{};
};

}  // namespace gpukit::detail
