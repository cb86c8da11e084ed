// Estimates how long a plan takes, in microseconds.
#pragma once

#include <cmath>
#include <gpukit/gemm/description.hpp>
#include <gpukit/gemm/plan.hpp>
#include <gpukit/gemm/scratch_layout.hpp>

namespace gpukit::detail::cost {

inline constexpr double clocks_per_microsecond = 1750;
inline constexpr double memory_bytes_per_microsecond = 2.9e6;
inline constexpr double kernel_overhead = 2.3;

inline double real(std::int64_t count) { return static_cast<double>(count); }

inline double compulsory_bytes(const gemm_description& gemm) {
  const double inputs = (real(gemm.a.batches * gemm.m) + real(gemm.b.batches * gemm.n)) * real(gemm.k);
  return inputs * gemm.input_bytes + real(gemm.batches * gemm.m * gemm.n) * gemm.output_bytes;
}

/// The kernels that fill and empty scratch.
inline double of_scratch(const gemm_description& gemm, const gemm_plan& plan) {
  if (plan.scratch_bytes == 0) return 0;
  const int kernels = int{plan.repacks_a} + int{plan.repacks_b} + int{plan.scratch_split > 1};
  const double summing = plan.scratch_split > 1 ? plan.scratch_split * 0.03 : 0;
  static_cast<void>(gemm);
  return kernels * kernel_overhead + summing +
         2 * static_cast<double>(plan.scratch_bytes) / memory_bytes_per_microsecond;
}

inline double of_tiled(const gemm_description& gemm, const gemm_device& device, const tiled_variant& variant,
                       int splits) {
  const std::int64_t tiles =
      ceil_div(gemm.m, variant.tile_m) * ceil_div(gemm.n, variant.tile_n) * gemm.batches * splits;
  const std::int64_t steps = ceil_div(ceil_div(gemm.k, variant.tile_k), splits);
  const double tiles_each = real(ceil_div(tiles, device.multiprocessors));
  // A multiprocessor with fewer blocks than it holds hides less latency, and unaligned operands load element by
  // element.
  const double occupancy = smaller(0.5 + 0.5 * tiles_each / variant.blocks_per_multiprocessor, 1.0);
  const double loading = gemm.a.is_aligned && gemm.b.is_aligned ? 1 : 1.6;
  const double step = variant.tile_m * variant.tile_n * variant.tile_k / variant.multiply_adds_per_clock;
  const double tile = real(steps) * larger(step * loading / occupancy, 400.0) + variant.tile_m * variant.tile_n / 4.0;
  return kernel_overhead + 1.5 +
         larger(tiles_each * tile / clocks_per_microsecond, compulsory_bytes(gemm) / memory_bytes_per_microsecond);
}

inline double of_hopper(const gemm_description& gemm, const gemm_device& device, const gemm_plan& plan) {
  const int cluster = plan.cluster_m * plan.cluster_n * plan.cluster_split;
  const std::int64_t tiles = ceil_div(gemm.m, plan.tile_m * plan.cluster_m) *
                             ceil_div(gemm.n, plan.tile_n * plan.cluster_n) * gemm.batches * plan.scratch_split;
  const double waves = real(ceil_div(tiles, device.clusters.at(cluster)));
  const double blocks = real(tiles) / waves * cluster;
  const double steps =
      real(ceil_div(ceil_div(gemm.k * gemm.input_bytes, 128), plan.cluster_split * plan.scratch_split));
  const double rows = real(smaller(gemm.m, plan.tile_m));
  const double multiply = plan.tile_m * plan.tile_n / 32.0;
  const double ingest = (rows + plan.tile_n) * 128 / 64.0;
  const double l2 = blocks * (rows / plan.cluster_n + 1.0 * plan.tile_n / plan.cluster_m) * 128 / 4000.0;
  const double step = larger(larger(multiply, ingest), l2) + 0.12 * l2;
  const double finish = plan.tile_m * plan.tile_n / 16.0 * (plan.cluster_split > 1 ? 2.5 : 1) + (cluster > 1 ? 400 : 0);
  const double busy =
      (waves * (steps * step + (plan.cluster_split > 1 ? 4000 : 300)) - (plan.cluster_split > 1 ? 3700 : 0)) /
      clocks_per_microsecond;
  const double memory = compulsory_bytes(gemm) / memory_bytes_per_microsecond;
  return kernel_overhead + finish / clocks_per_microsecond + larger(busy, memory) + 0.15 * smaller(busy, memory);
}

}  // namespace gpukit::detail::cost
