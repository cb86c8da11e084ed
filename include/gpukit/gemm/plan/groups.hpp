// The Hopper kernel's plans for groups, and their costs. The host knows only the mean length of a group.
#pragma once

#include <gpukit/gemm/plan/cost_model.hpp>
#include <gpukit/gemm/plan/division.hpp>
#include <utility>

namespace gpukit::detail {
namespace hopper {

/// Calls `offer(plan)` for each candidate. A tile loads only the rows that it has, so all have the config's height.
template <class Offer>
void offer_for_groups(const gemm_description& gemm, tile_config config, const Offer& offer) {
  for (const int widest : {config.max_n, config.max_n > 128 ? 128 : 64}) {
    gemm_plan plan = config.widest_plan();
    plan.tile_n = static_cast<int>(
        round_up(ceil_div(gemm.n, ceil_div(gemm.n, widest)), larger(width_grain(gemm, config, 1), panel_width)));
    if (!config.runs(plan)) continue;
    for (const auto& [m, n] : {std::pair{1, 1}, std::pair{2, 1}, std::pair{1, 2}}) {
      plan.cluster_m = m;
      plan.cluster_n = n;
      if (n == 1 || gemm.n > plan.tile_n) offer(plan);
    }
  }
}

}  // namespace hopper

namespace cost {

inline double of_groups(const gemm_description& gemm, const gemm_device& device, const gemm_plan& plan) {
  constexpr double per_line_from_l2 = 1.4e-3;
  constexpr double per_tile = 0.395;
  constexpr double promoting = 1.2;
  // Each line of B that is on its way is another page for device memory to keep open.
  constexpr double slower_per_open_line = 3.5e-4;
  // The blocks of a cluster wait for one another.
  constexpr double slower_in_cluster = 1.04;
  // Neither the products nor the loads of B hide this.
  constexpr double per_gathered_line = 6e-4;
  constexpr int rows = hopper::group_rows;

  // Along M, a group's last tile is half empty on average. Along K, so is its last step.
  const bool is_along_k = gemm.grouped_along == gemm_side::k;
  const double groups = larger(gemm.groups, 1);
  const double height = plan.tile_m * plan.cluster_m;
  const double tile_rows = is_along_k ? real(ceil_div(gemm.m, plan.tile_m * plan.cluster_m)) * groups
                                      : larger(real(gemm.m) / height + groups / 2, smaller(groups, real(gemm.m)));
  const double tiles = tile_rows * plan.cluster_m * real(round_up(ceil_div(gemm.n, plan.tile_n), plan.cluster_n));
  const double all_steps = real(hopper::count_steps(gemm));
  const double steps = is_along_k ? larger(all_steps / groups + 0.5, 1.0) : all_steps;

  const double own_rows =
      is_along_k ? plan.tile_m : smaller<double>(real(gemm.m) / tile_rows + rows / 2.0, plan.tile_m);
  const double clocks = larger(own_rows / rows, 1.0) * larger(2 * plan.tile_n, rows + plan.tile_n);
  const double lines = own_rows / plan.cluster_n + real(plan.tile_n) / plan.cluster_m;
  const double step =
      overlapped(clocks * rate::tensor_clock * (gemm.is_scaled() ? promoting : 1), lines * per_line_from_l2);
  const double work = (tiles / device.multiprocessors + 0.5) * (steps * step + per_tile);
  const double memory = of_memory(gemm) * (is_along_k ? 1 : 1 + slower_per_open_line * larger(plan.tile_n, 128));
  const double gathering = gemm.gathers() ? tiles / device.multiprocessors * steps * own_rows * per_gathered_line : 0;
  return rate::launch + gathering +
         well_overlapped(work, memory) * (plan.cluster_m * plan.cluster_n > 1 ? slower_in_cluster : 1);
}

}  // namespace cost
}  // namespace gpukit::detail
