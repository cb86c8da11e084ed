// Works out the Hopper kernel's arguments from a plan.
#pragma once

#include <cstdint>
#include <gpukit/gemm/description.hpp>
#include <gpukit/gemm/hopper/arguments.hpp>
#include <gpukit/gemm/plan.hpp>

#if GPUKIT_HOPPER_HOST

namespace gpukit::detail::hopper {

template <class Problem>
class setup {
 public:
  using arguments = kernel_arguments<Problem>;

  setup(const Problem& problem, const gemm_plan& plan, const gemm_device& device)
      : problem_(problem),
        plan_(plan),
        device_(device),
        cluster_(plan.cluster_m, plan.cluster_n, plan.cluster_split),
        rows_(count(problem.m(), plan.tile_m * plan.cluster_m)),
        columns_(count(problem.n(), plan.tile_n * plan.cluster_n)),
        band_height_(smaller(larger(band_rows() / (plan.tile_m * plan.cluster_m), 1), rows_)),
        steps_(count(problem.k(), step_length)),
        parts_(plan.cluster_split * plan.scratch_split) {}

  [[nodiscard]] arguments arguments_for(tile_form form) const {
    const auto b_view = gpukit::transposed(problem_.b);
    const auto a_tile = operand_extent::of(problem_.m(), plan_.tile_m, problem_.a.is_row_major);
    const auto b_tile = operand_extent::of(problem_.n(), plan_.tile_n, b_view.is_row_major);
    const typename arguments::a_source a(problem_.a, a_tile, cluster_.n);
    const typename arguments::b_source b(b_view, b_tile, cluster_.m);
    const auto a_maps = a.describe(problem_.a, columns_ == 1);
    const auto b_maps = b.describe(b_view, rows_ == 1);
    const shared_memory_plan memory(form, a_tile, b_tile, plan_.cluster_split);
    const tiling tiles = cut_into_tiles();
    const output_rules output = rules_for_output();

    grid_shape grid = shape_grid(tiles.order.count());
    const first_loads lead = choose_lead(grid);
    if (lead.is_empty()) grid = {0, grid.clusters, false, 0, grid.end_tile};

    const bool has_c_map =
        form.has_spare_registers() && output.boxed_columns > 0 && tiles.order.count() > grid.clusters;
    const tensor_map c_map =
        has_c_map ? make_tensor_map(problem_.c, {line_bytes / output_bytes, strip_rows}) : tensor_map{};
    return {a_maps, b_maps, c_map, grid, cluster_, memory, tiles, a, b, output, problem_, lead};
  }

 private:
  static constexpr int step_length = line_bytes / sizeof(typename Problem::input);
  static constexpr int output_bytes = sizeof(typename Problem::output);

  static int count(std::int64_t extent, int each) { return static_cast<int>(ceil_div(extent, each)); }

  /// Short bands are faster on small shapes. Once not even such a band of A stays in L2, square waves read the least.
  [[nodiscard]] int band_rows() const {
    constexpr int few = 1024;
    return few * problem_.k() * sizeof(typename Problem::input) > device_.l2_bytes / 2 ? 2 * few : few;
  }

  /// Where a tile starts that ends with the matrix, or as near as 16-byte alignment allows.
  static int last_start(std::int64_t extent, int tile) {
    return static_cast<int>(round_up(larger(extent - tile, 0), 8));
  }

  [[nodiscard]] tiling cut_into_tiles() const {
    const tile_order order(rows_, columns_, static_cast<int>(problem_.c.batch_count), plan_.scratch_split,
                           band_height_);
    return {order,        step_partition(steps_, parts_),         plan_.tile_m,
            plan_.tile_n, last_start(problem_.m(), plan_.tile_m), last_start(problem_.n(), plan_.tile_n)};
  }

  /// The fewest clusters that need no more waves than all of them would; those that split K take one tile each.
  /// Scouts take the room that is left. Without any, only a very short kernel gains by prefetching for itself.
  [[nodiscard]] grid_shape shape_grid(int tiles) const {
    const int room = device_.clusters.at(cluster_.size.value());
    const int clusters = cluster_.splits_k() ? tiles : ceil_div(tiles, ceil_div(tiles, room));
    const int scouts = larger(room - clusters, 0) * cluster_.size.value();
    return {scouts, clusters, scouts == 0 && steps_ <= 4, 0, tiles};
  }

  /// What can be fetched between two kernels. More gets in the way of both.
  [[nodiscard]] std::int64_t lead_bytes(const grid_shape& grid) const {
    constexpr std::int64_t megabyte = 1 << 20;
    if (grid.scouts == 0) return grid.is_own_scout ? 2 * megabyte : 0;
    const bool is_small = (problem_.m() + problem_.n()) * line_bytes <= 7 * megabyte / steps_;
    return smaller((is_small ? 8 : 4) * megabyte, grid.scouts * (megabyte * 3 / 5));
  }

  [[nodiscard]] first_loads choose_lead(const grid_shape& grid) const {
    const std::int64_t tile_rows = round_up<std::int64_t>(ceil_div(grid.clusters, columns_), band_height_);
    const std::int64_t tile_columns = ceil_div(grid.clusters, band_height_);
    const std::int64_t rows = smaller(tile_rows * plan_.tile_m * plan_.cluster_m, problem_.m());
    const std::int64_t columns = smaller(tile_columns * plan_.tile_n * plan_.cluster_n, problem_.n());
    const std::int64_t steps =
        smaller(lead_bytes(grid) / line_bytes / parts_ / (rows + columns), ceil_div(steps_, parts_));
    if (steps == 0 || problem_.c.batch_count > 1) return {};
    const auto depth = static_cast<int>(smaller(steps * step_length, problem_.k()));
    const operand_lead a(problem_.a, static_cast<int>(rows), depth, parts_);
    const operand_lead b(gpukit::transposed(problem_.b), static_cast<int>(columns), depth, parts_);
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
    rules.boxed_columns = problem_.reads_c() || parts_ > 1 ? 0 : rules.vector_columns;
    rules.streams =
        problem_.c.batch_count * problem_.m() * n > static_cast<std::int64_t>(device_.l2_bytes / output_bytes);
    rules.patches_per_strip = fast_divisor(ceil_div(smaller(n, plan_.tile_n), patch_columns));
    return rules;
  }

  const Problem& problem_;
  const gemm_plan& plan_;
  const gemm_device& device_;
  cluster_shape cluster_;
  // These three are counted in the tiles of whole clusters.
  int rows_;
  int columns_;
  int band_height_;
  int steps_;
  int parts_;
};

}  // namespace gpukit::detail::hopper

#endif
