// The plans for the Hopper kernel that are worth weighing: for each config and cluster, the tiles that fill whole
// waves.
#pragma once

#include <cstdint>
#include <gpukit/gemm/plan/description.hpp>
#include <gpukit/gemm/plan/division.hpp>
#include <gpukit/gemm/plan/plan.hpp>
#include <gpukit/gemm/problem/tile_config.hpp>

namespace gpukit::detail::hopper {

/// Calls `offer(plan)` for each candidate. Some of them cannot run, which the planner checks.
template <class Offer>
class candidates {
 public:
  candidates(const gemm_description& gemm, const gemm_device& device, const Offer& offer)
      : gemm_(gemm), device_(device), offer_(offer) {}

  void offer_for(tile_config config) const {
    if (gemm_.m <= config.m - group_rows ||
        (config.min_n > panel_width && gemm_.n <= round_up(config.min_n, tile_grain) - tile_grain))
      return;
    for (int m = 1; m <= max_multicast && (m == 1 || gemm_.m > config.m * m / 2); m *= 2) {
      for (int n = 1; n <= max_multicast && (n == 1 || gemm_.n > config.min_n * n / 2); n *= 2) {
        // Larger clusters leave SMs idle. They pay where loads set the pace: with lines that are not aligned to 128
        // bytes, or with a small C.
        const bool shares_slow_lines = (m > 1 && is_slow(gemm_.b)) || (n > 1 && is_slow(gemm_.a));
        if (m * n > 2 && !shares_slow_lines && !is_small(config)) continue;
        int split = 1;
        while (m * n * split <= max_cluster_size &&
               offer_widths(config, {gemm_kernel::hopper, config.m, 0, m, n, split, 1, config.is_ping_pong})) {
          ++split;
        }
      }
    }
  }

 private:
  static constexpr int max_multicast = 4;

  static bool is_slow(const operand_description& operand) { return operand.alignment < swizzle_row_bytes; }

  /// Whether C is one wave of the smallest tiles, or so few larger ones that K must be split.
  [[nodiscard]] bool is_small(tile_config config) const {
    const std::int64_t tiles = ceil_div(gemm_.m, config.m) * ceil_div(gemm_.n, config.max_n) * gemm_.batches;
    return !config.borrows_registers() && tiles * (config.consumer_groups() > 1 ? 4 : 1) <= device_.multiprocessors;
  }

  /// Offers the plan in several widths. Returns false if it splits K although it has tiles enough.
  bool offer_widths(tile_config config, gemm_plan plan) const {
    const std::int64_t wave_size = device_.clusters.at(plan.cluster_m * plan.cluster_n * plan.cluster_split);
    const std::int64_t rows = ceil_div(gemm_.m, plan.tile_m * plan.cluster_m) * gemm_.batches;
    const std::int64_t columns = ceil_div(gemm_.n, plan.cluster_n);
    if (wave_size == 0) return false;
    const std::int64_t fewest_tiles = rows * ceil_div(columns, config.max_n);
    const std::int64_t fewest_waves = ceil_div(fewest_tiles, wave_size);
    if (plan.cluster_split > 1 && (fewest_waves > 1 || plan.ping_pong)) return false;

    std::uint64_t offered = 0;  // a bit for each width
    const auto offer_width = [&](std::int64_t width) {
      plan.tile_n = static_cast<int>(round_up(larger(width, config.min_n), width_grain(gemm_, config, plan.cluster_m)));
      if (plan.tile_n > config.max_n) return;
      const std::uint64_t bit = std::uint64_t{1} << plan.tile_n / fine_grain;
      if ((offered & bit) != 0) return;
      offered |= bit;
      const std::int64_t tiles = rows * ceil_div(columns, plan.tile_n);
      if (!plan.ping_pong) {
        offer_variants(plan, wave_size, tiles);
      } else if (tiles > wave_size) {  // else one warpgroup would have nothing to do
        offer_(plan);
      }
    };
    for (int more = 0; more < (plan.cluster_split > 1 ? 1 : 3); ++more) {
      const std::int64_t width = ceil_div(columns, (fewest_waves + more) * wave_size / rows);
      offer_width(width);
      offer_width(round_up(width, tile_grain));
      offer_width(round_up(width, panel_width / 2));
      offer_width(round_up(width, panel_width));
    }
    if (plan.ping_pong) offer_width(config.min_n);
    // These widths leave room to split K through scratch.
    if (2 * fewest_tiles <= wave_size) {
      offer_width(smaller(columns, panel_width));
      offer_width(ceil_div(columns, ceil_div(columns, config.max_n)));
    }
    return true;
  }

  /// Offers a plan as it is, and changed in two ways to fill the SMs that its tiles leave empty.
  void offer_variants(const gemm_plan& plan, std::int64_t wave_size, std::int64_t tiles) const {
    offer_(plan);

    gemm_plan split = plan;
    split.scratch_split = static_cast<int>(smaller(wave_size / tiles, count_steps(gemm_) / plan.cluster_split / 8));
    if (split.scratch_split > 1) offer_(split);

    // Shorter tiles load less, and small problems are bound by what each SM can load.
    const std::int64_t tile_columns = ceil_div(gemm_.n, plan.tile_n * plan.cluster_n) * gemm_.batches;
    const std::int64_t tile_rows = round_up(tiles, wave_size) / tile_columns * plan.cluster_m;
    const std::int64_t rows = round_up(ceil_div(gemm_.m, tile_rows), tile_grain);
    if (rows < smaller(gemm_.m, plan.tile_m) && round_up(rows, group_rows) == plan.tile_m) {
      gemm_plan cut = plan;
      cut.tile_m = static_cast<int>(rows);
      offer_(cut);
    }
  }

  const gemm_description& gemm_;
  const gemm_device& device_;
  const Offer& offer_;
};

}  // namespace gpukit::detail::hopper
