// The Hopper kernel's plans for groups, and their costs. The host knows only the mean length of a group.
#pragma once

#include <gpukit/gemm/plan/cost_model.hpp>
#include <gpukit/gemm/plan/division.hpp>

namespace gpukit::detail {
namespace hopper {

/// Calls `offer(plan)` for each candidate. A tile loads only the rows that it has, so all have the config's height.
template <class Offer>
void offer_for_groups(const gemm_description& gemm, tile_config config, const Offer& offer) {
  for (const int widest : {config.max_n, config.max_n - panel_width}) {
    const std::int64_t width =
        round_up(ceil_div(gemm.n, ceil_div(gemm.n, widest)), larger(width_grain(gemm), panel_width));
    const gemm_plan plan{gemm_kernel::hopper, config.m, static_cast<int>(width)};
    if (!config.runs(plan.tile_m, plan.tile_n)) continue;
    offer(plan);
    offer({plan.kernel, plan.tile_m, plan.tile_n, 2, 1});
    if (gemm.n > width) offer({plan.kernel, plan.tile_m, plan.tile_n, 1, 2});
  }
}

}  // namespace hopper

namespace cost {

inline double of_groups(const gemm_description& gemm, const gemm_device& device, const gemm_plan& plan) {
  return of_memory(gemm) * (1 + 10.0 / plan.tile_m + 10.0 / plan.tile_n + 0.01 * plan.cluster_m * plan.cluster_n) +
         0 * device.multiprocessors;
}

}  // namespace cost
}  // namespace gpukit::detail
