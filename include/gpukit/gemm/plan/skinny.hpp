// The skinny kernel's plans, and their costs.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <gpukit/gemm/plan/cost_model.hpp>
#include <gpukit/gemm/problem/problem.hpp>
#include <gpukit/gemm/problem/skinny_config.hpp>

namespace gpukit::detail {
namespace skinny {

/// Whether B is the narrow operand. The kernel's code has a gate and B's type on the wide side.
inline bool swaps_operands(const gemm_description& gemm) {
  return gemm.m > gemm.n && gemm.products == 1 && !gemm.has_mixed_inputs;
}

/// How a plan divides a GEMM among the blocks.
struct work_division {
  work_division(const gemm_description& gemm, const gemm_plan& plan)
      : configs(tile_configs(gemm.input_bytes(), gemm.products)),
        is_swapped(swaps_operands(gemm)),
        narrow_lines(is_swapped ? gemm.n : gemm.m),
        wide_lines(is_swapped ? gemm.m : gemm.n),
        narrow_side(is_swapped ? plan.tile_n : plan.tile_m),
        wide_side(is_swapped ? plan.tile_m : plan.tile_n),
        tile_lines(wide_side / gemm.products),
        blocks(ceil_div(wide_lines, wide_side)) {
    while (has_config() && (config().m != narrow_side || config().max_n < wide_side)) ++config_index;
  }

  [[nodiscard]] bool has_config() const { return config_index < configs.size(); }
  [[nodiscard]] tile_config config() const { return configs.at(config_index); }

  decltype(tile_configs(1, 1)) configs;
  bool is_swapped;
  std::int64_t narrow_lines;
  /// This and the tile's wide side count the lines of all products.
  std::int64_t wide_lines;
  int narrow_side;
  int wide_side;
  int tile_lines;
  std::int64_t blocks;
  std::size_t config_index = 0;
};

/// Null if the plan can run in a file that has the kernel.
inline const char* objection(const gemm_description& gemm, const gemm_device& device, const gemm_plan& plan) {
  const work_division work(gemm, plan);
  if (device.architecture < min_architecture(gemm.input_bytes()))
    return "this file was built for an older architecture";
  if (plan.cluster_m != 1 || plan.cluster_n != 1 || plan.cluster_split != 1 || plan.scratch_split != 1)
    return "the skinny kernel has no clusters, and splits K only among its warps";
  if (!work.has_config() || work.wide_side % gemm.products != 0) return "the skinny kernel has no such tile";
  if (work.narrow_lines > work.narrow_side || gemm.batches != 1) return "one tile must span D, which is no batch";
  if (!gemm.a.is_aligned() || !gemm.b.is_aligned() || gemm.k == 0 || gemm.k * gemm.input_bytes() % 16 != 0)
    return "its lines are multiples of 16 bytes, and aligned to them";
  if (gemm.sums == summing::irregular) return "it takes scales for a multiple of 128 along K, with strides under 2^30";
  if (gemm.k > work.config().warps * longest_sum(true, gemm.output) || work.wide_lines > INT32_MAX / 2)
    return "a side is too long for it";
  return nullptr;
}

/// Calls `offer(plan)` for each config: with all the lines that it can take, and with fewer if they would leave SMs
/// empty.
template <class Offer>
void offer_plans(const gemm_description& gemm, const gemm_device& device, const Offer& offer) {
  const bool is_swapped = swaps_operands(gemm);
  const std::int64_t lines = is_swapped ? gemm.m : gemm.n;
  for (const tile_config config : tile_configs(gemm.input_bytes(), gemm.products)) {
    if ((is_swapped ? gemm.n : gemm.m) > config.m || lines == 0) continue;
    const std::int64_t blocks = round_up(ceil_div(lines, config.max_n), device.multiprocessors);
    const auto even = static_cast<int>(round_up(ceil_div(lines, blocks), gemm.products));
    for (const int side : {blocks == device.multiprocessors ? even : config.max_n, config.max_n}) {
      offer(gemm_plan{gemm_kernel::skinny, is_swapped ? side : config.m, is_swapped ? config.m : side});
    }
  }
}

}  // namespace skinny

namespace cost {

inline double of_skinny(const gemm_description& gemm, const gemm_device& device, const gemm_plan& plan) {
  const skinny::work_division work(gemm, plan);
  const skinny::tile_config config = work.config();
  const bool is_tall = config.m > skinny::group_lines;
  const double tiles_per_sm = real(work.blocks) / device.multiprocessors;
  const double steps = real(ceil_div(gemm.k * gemm.input_bytes(), skinny::step_bytes));
  // Every tile loads all of the narrow operand. It waits for memory once in each round of its warps, as the SM's other
  // tiles do meanwhile.
  const double loading = std::ceil(tiles_per_sm) * steps * real(work.narrow_lines) * rate::skinny_narrow_line;
  const double rounds = std::ceil(steps / (config.warps * config.steps));
  const double waiting = rounds * (rate::skinny_latency + tiles_per_sm * rate::skinny_round);
  const double memory = real(work.wide_lines + work.narrow_lines) * steps * skinny::step_bytes *
                        (is_tall ? rate::skinny_byte_of_tall_tile : rate::skinny_byte);
  return rate::skinny_launch + overlapped(memory, loading, waiting) +
         rate::skinny_result * real(work.narrow_lines) * config.max_n;
}

}  // namespace cost
}  // namespace gpukit::detail
