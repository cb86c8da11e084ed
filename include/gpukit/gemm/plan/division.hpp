// How a plan divides a GEMM among the blocks. The cost model and the launch both work from this.
#pragma once

#include <cstdint>
#include <gpukit/gemm/plan/description.hpp>
#include <gpukit/gemm/plan/plan.hpp>
#include <gpukit/gemm/plan/scratch_layout.hpp>
#include <gpukit/gemm/problem/tile_config.hpp>
#include <utility>

namespace gpukit::detail::hopper {

inline std::int64_t count_steps(const gemm_description& gemm) {
  return ceil_div(gemm.k * gemm.input_bytes(), swizzle_row_bytes);
}

inline bool is_linear_layer(const gemm_description& gemm) {
  return is_linear_layer(gemm.products == 1 && !gemm.is_routed(), gemm.input_bytes(),
                         gemm.a.is_k_major && gemm.b.is_k_major);
}

/// That of the wgmma in the config's kernel.
inline int product_grain(const gemm_description& gemm, tile_config config) {
  return config.product_grain(
      !gemm.is_routed() && serves_every_layout(gemm.has_epilogue, gemm.products, gemm.input_bytes()),
      is_linear_layer(gemm));
}

/// A tile's width is a multiple of this. The gate's half of a tile ends with a whole panel, unless it is K-major, and
/// with a whole group of scales. Blocks that share B each load whole groups of eight lines.
inline int width_grain(const gemm_description& gemm, tile_config config, int cluster_m) {
  const int of_product = product_grain(gemm, config);
  if (config.is_ping_pong || (of_product == fine_grain && cluster_m == 1)) return of_product;
  const bool has_panels = !is_k_major_for_hopper(gemm.b, gemm.input);
  if (gemm.is_scaled()) return gemm.products * tile_grain;
  return gemm.products > 1 && has_panels ? gemm.products * panel_width : tile_grain;
}

/// What a stage holds of B. The second half of a gated tile starts in its middle, however narrow the matrix is.
inline operand_extent b_extent(const gemm_description& gemm, int tile_n) {
  const bool is_k_major = is_k_major_for_hopper(gemm.b, gemm.input);
  return operand_extent::of(gemm.products > 1 ? tile_n : gemm.n, tile_n, is_k_major);
}

struct work_division {
  work_division(const gemm_description& gemm, const gemm_device& device, const gemm_plan& plan)
      : cluster_size(plan.cluster_m * plan.cluster_n * plan.cluster_split),
        parts(plan.cluster_split * plan.scratch_split),
        steps(count_steps(gemm)),
        rows(gemm.count_tile_rows(std::int64_t{plan.tile_m} * plan.cluster_m)),
        columns(ceil_div(gemm.n, plan.tile_n * plan.cluster_n)),
        tiles(rows * columns * gemm.batches * plan.scratch_split),
        wave_size(device.clusters.at(cluster_size)),
        reads_boxes(gemm.reads_c && parts == 1 && gemm.c_alignment >= 16),
        has_next_tiles(parts == 1 && gemm.c_alignment >= 16 && tiles > wave_size),
        cluster_split_(plan.cluster_split),
        products_(gemm.products),
        holds_all_of_c_(results_fit_registers(gemm.output_bytes(), gemm.has_epilogue, gemm.products)),
        has_plain_results_(!gemm.reads_c && !gemm.has_epilogue && !gemm.is_grouped() && plan.tile_m % group_rows == 0 &&
                           gemm.n * gemm.output_bytes() % 16 == 0),
        adds_to_d_(gemm.adds_to_d),
        boxes_(ceil_div(plan.tile_n * gemm.output_bytes(), swizzle_row_bytes)) {
    // A lone warpgroup leaves its SM idle between tiles, which a second block makes up for. With many long
    // tiles there is little to make up, and twice as many streams slow device memory down. A kernel with a gate,
    // scales or routed rows has too many registers for a second block. Nor would a second block keep to a limit on SMs.
    constexpr int few_steps = 16;
    const bool can_share_sm = plan.tile_m <= group_rows && gemm.products == 1 && !gemm.is_scaled() &&
                              !gemm.is_routed() && cluster_size == 1 && !device.is_limited && tiles > wave_size;
    has_two_blocks_per_sm = can_share_sm && (tiles <= 2 * wave_size || steps <= few_steps * std::int64_t{parts});
    const bool is_one_wave = tiles <= room();
    band_height =
        !is_one_wave || gemm.is_grouped() ? choose_band_for_l2(gemm, device, plan) : choose_band_for_gpc(plan);
    // Each part of K must have a stage of two steps to fill, at least partly.
    is_decoding = is_linear_layer(gemm) && gemm.m <= plan.tile_m && plan.tile_m <= group_rows && gemm.batches == 1 &&
                  tiles <= wave_size && plan.scratch_split == 1 && parts <= ceil_div(steps, 2);

    // Prefetch blocks pay where device memory sets the pace, or where they can fetch all of A and B. Many would crowd
    // plain blocks into a few GPCs.
    const bool is_narrow = smaller(gemm.m, gemm.n) <= 128;
    const bool is_small = gemm.m + gemm.n <= (3 << 20) / swizzle_row_bytes / larger(steps, 1);
    const std::int64_t idle = room() - fewest_clusters();
    const bool crowds = cluster_size == 1 && 8 * idle > room();
    has_prefetch_blocks = idle > 0 && !is_decoding && (is_one_wave || plan.cluster_split == 1) &&
                          (is_very_short() || ((is_narrow || is_small) && !crowds));

    // A kernel that starts early gets its SMs as they come free, in no order. That costs small tiles their neighbours,
    // and crowds the kernel that adds up partial sums into the SMs that were idle.
    const bool needs_neighbours =
        is_one_wave && !is_narrow && plan.tile_m * plan.tile_n <= 128 * 96 && steps >= 48 * std::int64_t{parts};
    overlaps_next = !needs_neighbours && plan.scratch_split == 1;
  }

  /// The config that is launched, of the one that runs the plan's tile.
  [[nodiscard]] tile_config launched(tile_config config) const {
    config.is_for_decoding = is_decoding;
    return config;
  }

  [[nodiscard]] bool is_very_short() const { return steps <= 4; }

  /// Whether a tile's C, if it is prefetched before the steps, is still in L2 after them.
  [[nodiscard]] bool keeps_c_in_l2() const { return steps < steps_that_evict_c(holds_all_of_c_); }

  /// How many clusters run at once.
  [[nodiscard]] std::int64_t room() const { return has_two_blocks_per_sm ? 2 * wave_size : wave_size; }
  /// The fewest that need no more waves than that many would.
  [[nodiscard]] std::int64_t fewest_clusters() const { return ceil_div(tiles, larger(ceil_div(tiles, room()), 1)); }
  [[nodiscard]] int shared_bytes() const { return has_two_blocks_per_sm ? half_sm_shared_bytes : block_shared_bytes; }

  /// The rows and the columns of tiles that one GPC has, in bands of that height. A card fills one GPC after another
  /// with plain blocks; clusters it deals out in turn.
  [[nodiscard]] std::pair<double, double> neighbours(std::int64_t height) const {
    const double in_gpc = smaller<double>(tiles, gpc_size);
    const double across = smaller<double>(larger(in_gpc / static_cast<double>(height), 1.0), columns);
    return {smaller<double>(in_gpc / across, rows), across};
  }

  [[nodiscard]] bool stores_by_tma(tile_config config) const {
    return config.is_ping_pong || (has_next_tiles && (config.is_wide() || config.has_store_warp(products_)));
  }

  /// As in grid_shape.
  [[nodiscard]] bool hands_over_tiles(tile_config config) const {
    return has_next_tiles && config.has_store_warp(products_) && has_plain_results_;
  }

  /// Where it can, C passes through the buffers of the results, which often leaves room for one more stage.
  [[nodiscard]] shared_memory_plan plan_memory(tile_config config, operand_extent a, operand_extent b) const {
    const bool has_c_buffers =
        reads_boxes &&
        (config.is_ping_pong ? !adds_to_d_ : stores_by_tma(config) || (config.holds_results() && !holds_all_of_c_));
    const int boxes_for_store_warp = has_next_tiles && config.has_store_warp(products_) ? boxes_ : 0;
    return {config, a, b, cluster_split_, shared_bytes() - reserved_bytes, has_c_buffers, boxes_for_store_warp};
  }

  int cluster_size;
  /// The parts into which K is split.
  int parts;
  std::int64_t steps;
  // In these three, the tiles of a cluster count as one.
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t tiles;
  /// The clusters that fit with a block on each SM.
  std::int64_t wave_size;
  /// Whether C passes through shared memory.
  bool reads_boxes;
  /// Whether there are boxes of results, and next tiles beside which they can leave.
  bool has_next_tiles;
  bool has_two_blocks_per_sm = false;
  /// Whether the launch takes the config for decoding.
  bool is_decoding = false;
  /// Tiles are ordered in bands of this many rows.
  int band_height = 1;
  /// As in grid_shape.
  bool has_prefetch_blocks = false;
  bool overlaps_next = true;

 private:
  /// L2 answers the SMs of a GPC together if they ask for a line at the same time, and small tiles are up to a third
  /// faster for it. So in a single wave, a GPC's tiles should need as few lines as they can.
  [[nodiscard]] int choose_band_for_gpc(const gemm_plan& plan) const {
    const auto lines_with = [&](std::int64_t height) {
      const auto [down, across] = neighbours(height);
      return plan.tile_m / across + plan.tile_n / down;
    };
    std::int64_t best = rows;  // tiles of the first band are the quickest to find
    for (std::int64_t height = 8; height > 0 && cluster_size == 1 && steps >= 12 * std::int64_t{parts}; height /= 2) {
      if (height < rows && lines_with(height) < 0.99 * lines_with(best)) best = height;
    }
    return static_cast<int>(larger(best, 1));
  }

  /// Short bands are faster on small shapes. Once not even such a band of A stays in L2, square waves read the least.
  [[nodiscard]] int choose_band_for_l2(const gemm_description& gemm, const gemm_device& device,
                                       const gemm_plan& plan) const {
    constexpr std::int64_t few = 1024;
    const bool stays = few * gemm.k * gemm.input_bytes() <= static_cast<std::int64_t>(device.l2_bytes / 2);
    return static_cast<int>(larger(smaller(rows, (stays ? few : 2 * few) / (plan.tile_m * plan.cluster_m)), 1));
  }

  int cluster_split_;
  int products_;
  bool holds_all_of_c_;
  bool has_plain_results_;
  bool adds_to_d_;
  int boxes_;
};

}  // namespace gpukit::detail::hopper
