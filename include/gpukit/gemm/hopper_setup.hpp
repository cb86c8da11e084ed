// Works out the Hopper kernel's arguments from a plan.
#pragma once

#include <cstddef>
#include <cstdint>
#include <gpukit/gemm/hopper_kernel.hpp>
#include <gpukit/gemm/plan/description.hpp>
#include <gpukit/gemm/plan/division.hpp>
#include <gpukit/gemm/plan/plan.hpp>
#include <gpukit/runtime/non_finite.hpp>

#if GPUKIT_HOPPER_HOST

namespace gpukit::detail::hopper {
inline namespace GPUKIT_RUNTIME {

template <class Problem>
class setup {
 public:
  using arguments = kernel_arguments<Problem>;

  setup(const Problem& problem, const gemm_plan& plan, const gemm_device& device)
      : problem_(problem),
        plan_(plan),
        device_(device),
        work_(detail::describe(problem), device, plan),
        cluster_(plan.cluster_m, plan.cluster_n, plan.cluster_split),
        band_height_(choose_band_height()) {}

  [[nodiscard]] std::size_t shared_bytes() const { return work_.shared_bytes(); }

  [[nodiscard]] arguments arguments_for(tile_config config) const {
    const auto b_view = gpukit::transposed(problem_.b);
    const auto a_tile = operand_extent::of(problem_.m(), plan_.tile_m, problem_.a.is_row_major);
    const auto b_tile = operand_extent::of(problem_.n(), plan_.tile_n, b_view.is_row_major);
    const shared_memory_plan memory(config, a_tile, b_tile, plan_.cluster_split, work_.shared_bytes());
    const source a = source_for(problem_.a, a_tile, 0, cluster_.along_n, work_.columns == 1);
    const source b = source_for(b_view, b_tile, memory.b_offset, cluster_.along_m, work_.rows == 1);
    const source_maps a_maps = a.describe(problem_.a, a_tile.is_k_major && work_.columns == 1);
    const source_maps b_maps = b.describe(b_view, b_tile.is_k_major && work_.rows == 1);
    const tiling tiles = cut_into_tiles();
    const output_rules output = rules_for_output();

    grid_shape grid = shape_grid(tiles.order.count());
    const prefetch_range range = choose_prefetch_range(grid);
    if (range.is_empty()) grid = {0, grid.clusters, false, 0, grid.end_tile};

    const bool has_c_map = config.holds_results() && output.boxed_columns > 0 && tiles.order.count() > grid.clusters;
    const destination_map c_map = has_c_map ? destination_map(problem_.c) : destination_map();
    return {{a_maps, b_maps}, c_map, grid, cluster_, memory, {a, b}, tiles, problem_, output, range};
  }

 private:
  static constexpr int step_length = swizzle_row_bytes / sizeof(typename Problem::input);
  static constexpr int output_bytes = sizeof(typename Problem::output);

  /// `view` has K along its rows, as A does. It `is_streamed` if each element is loaded once.
  template <class View>
  [[nodiscard]] source source_for(const View& view, operand_extent tile, int offset, multicast_group multicast,
                                  bool is_streamed) const {
    return {view,      tile.is_k_major ? tile.extent : step_length, tile.is_k_major ? step_length : tile.extent, offset,
            multicast, is_streamed && would_sweep_l2(view)};
  }

  /// Tiles are ordered in bands of rows. Short bands are faster on small shapes. Once not even such a band of A stays
  /// in L2, square waves read the least. In a single wave the order does not matter, and tiles of the first band are
  /// the quickest to find.
  [[nodiscard]] int choose_band_height() const {
    if (work_.tiles <= work_.room()) return static_cast<int>(work_.rows);
    constexpr int few = 1024;
    const int rows = few * problem_.k() * sizeof(typename Problem::input) > device_.l2_bytes / 2 ? 2 * few : few;
    return static_cast<int>(smaller(work_.rows, larger(rows / (plan_.tile_m * plan_.cluster_m), 1)));
  }

  /// Whether one pass over the operand would push out of L2 a C that could stay there. An operand that could stay
  /// itself is left alone, for the next call may want it; and beside a larger C the hint costs up to 15%.
  template <class View>
  [[nodiscard]] bool would_sweep_l2(const View& operand) const {
    const auto kept = static_cast<std::int64_t>(device_.l2_bytes / 2);
    const std::int64_t bytes = operand.rows * operand.columns * std::int64_t{sizeof(typename Problem::input)};
    const std::int64_t c_bytes = problem_.m() * problem_.n() * output_bytes;
    return problem_.c.batch_count == 1 && bytes > kept && c_bytes <= smaller(kept, bytes / 8);
  }

  /// Where a tile starts that ends with the matrix, or as near as 16-byte alignment allows.
  static int last_start(std::int64_t extent, int tile) {
    return static_cast<int>(round_up(larger(extent - tile, 0), 8));
  }

  [[nodiscard]] tiling cut_into_tiles() const {
    const tile::order order(work_.rows, work_.columns, problem_.c.batch_count, band_height_, plan_.scratch_split);
    return {step_partition(static_cast<int>(work_.steps), work_.parts),
            plan_.tile_m,
            plan_.tile_n,
            last_start(problem_.m(), plan_.tile_m),
            last_start(problem_.n(), plan_.tile_n),
            order};
  }

  /// The grid has the fewest clusters that need no more waves than a full one would; clusters that split K take one
  /// tile each. Prefetch blocks take the SMs that are left. Without any, only a very short kernel gains by prefetching
  /// for itself.
  [[nodiscard]] grid_shape shape_grid(int tiles) const {
    const auto room = static_cast<int>(work_.room());
    const int clusters = plan_.cluster_split > 1 ? tiles : ceil_div(tiles, ceil_div(tiles, room));
    const int prefetch_blocks = larger(room - clusters, 0) * work_.cluster_size;
    return {prefetch_blocks, clusters, prefetch_blocks == 0 && work_.steps <= 4, 0, tiles};
  }

  /// The bytes that can be prefetched between two kernels. More would get in the way of both.
  [[nodiscard]] std::int64_t prefetch_bytes(const grid_shape& grid) const {
    constexpr std::int64_t megabyte = 1 << 20;
    if (grid.prefetch_blocks == 0) return grid.consumers_prefetch ? 2 * megabyte : 0;
    const bool is_small = (problem_.m() + problem_.n()) * swizzle_row_bytes <= 7 * megabyte / work_.steps;
    return smaller((is_small ? 8 : 4) * megabyte, grid.prefetch_blocks * (megabyte * 3 / 5));
  }

  [[nodiscard]] prefetch_range choose_prefetch_range(const grid_shape& grid) const {
    const std::int64_t tile_rows = round_up<std::int64_t>(ceil_div(grid.clusters, work_.columns), band_height_);
    const std::int64_t tile_columns = ceil_div(grid.clusters, band_height_);
    const std::int64_t rows = smaller(tile_rows * plan_.tile_m * plan_.cluster_m, problem_.m());
    const std::int64_t columns = smaller(tile_columns * plan_.tile_n * plan_.cluster_n, problem_.n());
    const std::int64_t steps = smaller(prefetch_bytes(grid) / swizzle_row_bytes / work_.parts / (rows + columns),
                                       ceil_div(work_.steps, work_.parts));
    if (steps == 0 || problem_.c.batch_count > 1) return {};
    const auto depth = static_cast<int>(smaller(steps * step_length, problem_.k()));
    const operand_range a(problem_.a, static_cast<int>(rows), depth, work_.parts);
    const operand_range b(gpukit::transposed(problem_.b), static_cast<int>(columns), depth, work_.parts);
    return {{a, b}, static_cast<int>(problem_.k() - depth)};
  }

  [[nodiscard]] output_rules rules_for_output() const {
    const auto n = static_cast<int>(problem_.n());
    const bool has_whole_vectors = n % (16 / output_bytes) == 0;
    output_rules rules;
    if (problem_.splits > 1) {  // the partial sums are packed
      rules.vector_columns = n % 4 == 0 ? n : 0;
    } else if (detail::alignment_of(problem_.c) >= 16) {
      rules.vector_columns = has_whole_vectors ? n : n - 1;
    }
    const bool needs_more = !is_zero(problem_.beta) || work_.parts > 1 || problem_.has_folded_columns();
    rules.boxed_columns = needs_more ? 0 : rules.vector_columns;
    rules.streams =
        problem_.c.batch_count * problem_.m() * n > static_cast<std::int64_t>(device_.l2_bytes / output_bytes);
    rules.subtiles_per_warp = fast_divisor(ceil_div(smaller(n, plan_.tile_n), subtile_columns));
    return rules;
  }

  const Problem& problem_;
  const gemm_plan& plan_;
  const gemm_device& device_;
  work_division work_;
  cluster_shape cluster_;
  int band_height_;
};

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail::hopper

#endif
