// Plans for the skinny kernel that only a user would ask for.
#pragma once

#include <cstdint>
#include <gpukit/gemm.hpp>
#include <vector>

#include "support/vendors.hpp"

#define GPUKIT_NEEDS_SKINNY(input_bytes)                                                                             \
  if (!gpukit::vendor::native::allows_ptx || gpukit::detail::current_target<gpukit::vendor::native>().architecture < \
                                                 gpukit::detail::skinny::min_architecture(input_bytes))              \
  GPUKIT_SKIP("it needs a newer NVIDIA GPU")

namespace test {

/// For each config that takes `few` rows or columns: its widest tile, and one that ends inside a group of lines.
inline std::vector<gpukit::gemm_plan> skinny_plans(std::int64_t few, bool are_columns = false, int products = 1) {
  std::vector<gpukit::gemm_plan> plans;
  for (const auto config : gpukit::detail::skinny::tile_configs(2, products)) {
    if (config.m < few) continue;
    for (const int side : {config.max_n, config.max_n - 6}) {
      plans.push_back({gpukit::gemm_kernel::skinny, are_columns ? side : config.m, are_columns ? config.m : side});
    }
  }
  return plans;
}

}  // namespace test
