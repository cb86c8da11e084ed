// Cuts D in two for a plan with a tail: as many tiles as fill whole waves, and the rest.
#pragma once

#include <cstdint>
#include <gpukit/gemm/plan/description.hpp>
#include <gpukit/gemm/plan/plan.hpp>

namespace gpukit::detail::hopper {

/// A rectangle of D, as a GEMM of its own.
struct gemm_part {
  gemm_description gemm;
  std::int64_t first_row = 0;
  std::int64_t first_column = 0;
};

/// The cut runs between two rows or two columns of tiles, whichever leaves the smaller tail.
struct tail_cut {
  tail_cut(const gemm_description& gemm, const gemm_device& device, const gemm_plan& plan) : body{gemm}, tail{gemm} {
    const std::int64_t height = std::int64_t{plan.tile_m} * plan.cluster_m;
    const std::int64_t width = std::int64_t{plan.tile_n} * plan.cluster_n;
    const std::int64_t rows = ceil_div(gemm.m, height);
    const std::int64_t columns = ceil_div(gemm.n, width);
    const std::int64_t wave_size = device.clusters.at(plan.cluster_m * plan.cluster_n);
    const std::int64_t in_whole_waves = rows * columns / wave_size * wave_size;
    const std::int64_t body_rows = smaller(in_whole_waves / columns * height, gemm.m);
    const std::int64_t body_columns = smaller(in_whole_waves / rows * width, gemm.n);
    // The tail's tiles may take one scale for each 128 columns.
    const bool keeps_scales = !gemm.is_scaled() || body_columns % (128 * std::int64_t{gemm.products}) == 0;
    if (keeps_scales && body_columns * gemm.m > body_rows * gemm.n) {
      body.gemm.n = body_columns;
      tail.gemm.n -= body_columns;
      tail.first_column = body_columns / gemm.products;
    } else {
      body.gemm.m = body_rows;
      tail.gemm.m -= body_rows;
      tail.first_row = body_rows;
    }
  }

  [[nodiscard]] bool has_two_parts() const { return body.gemm.d_bytes() > 0 && tail.gemm.d_bytes() > 0; }

  gemm_part body;
  gemm_part tail;
};

inline gemm_plan plan_of_tail(const gemm_plan& plan) {
  const gemm_tail& tail = plan.tail;
  gemm_plan own{gemm_kernel::hopper, tail.tile_m, tail.tile_n, tail.cluster_m, tail.cluster_n, tail.cluster_split};
  own.repacks_a = plan.repacks_a;
  own.repacks_b = plan.repacks_b;
  return own;
}

}  // namespace gpukit::detail::hopper
