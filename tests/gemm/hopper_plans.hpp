// Plans for the Hopper kernel that only a user would ask for.
#pragma once

#include <algorithm>
#include <cstdint>
#include <gpukit/gemm.hpp>
#include <random>
#include <vector>

#include "support/vendors.hpp"

namespace test {

/// For each config of the kernel: its largest tile without a cluster, and then pairs of a plan with multicast and one
/// that splits K. A GPU gets a pair for each width, and the simulator a single pair.
template <class Input, bool IsGated = false>
std::vector<gpukit::gemm_plan> draw_hopper_plans(std::uint64_t seed, std::int64_t k) {
  std::mt19937_64 random(seed);
  const auto from_1_to = [&](std::int64_t most) { return static_cast<int>(1 + random() % most); };
  const std::int64_t steps = gpukit::detail::ceil_div(k * std::int64_t{sizeof(Input)}, 128);
  std::vector<gpukit::gemm_plan> plans;
  for (const auto config : gpukit::detail::hopper::tile_configs<Input, IsGated>()) {
    if (config.is_ping_pong) continue;  // it takes few kinds of call, and has cases of its own
    const int widths = (config.max_n - config.min_n) / 16 + 1;
    plans.push_back({gpukit::gemm_kernel::hopper, config.m, config.max_n});
    for (int turn = 0; turn < (on_gpu ? 2 * widths : 2); ++turn) {
      const int width = on_gpu ? turn / 2 : from_1_to(widths) - 1;
      gpukit::gemm_plan plan{gpukit::gemm_kernel::hopper, config.m + 16 - 16 * from_1_to(4), config.max_n - width * 16};
      const int multicast_bits = from_1_to(3) - turn % 2;
      plan.cluster_m = 1 << (from_1_to(multicast_bits + 1) - 1);
      plan.cluster_n = (1 << multicast_bits) / plan.cluster_m;
      if (turn % 2 == 1) {
        plan.cluster_split = static_cast<int>(std::min<std::int64_t>(1 + from_1_to((8 >> multicast_bits) - 1), steps));
        plan.scratch_split = from_1_to(std::min<std::int64_t>(2, steps / plan.cluster_split));
      }
      plans.push_back(plan);
    }
  }
  return plans;
}

}  // namespace test
