// What plans cost, in microseconds: the parts that the two kernels share, and the tiled kernel.
// The figures are an H100's. On another chip the estimates are off, but they rank the plans much the same.
#pragma once

#include <cmath>
#include <cstdint>
#include <gpukit/gemm/plan/description.hpp>
#include <gpukit/gemm/plan/plan.hpp>
#include <gpukit/gemm/plan/rates.hpp>
#include <gpukit/gemm/plan/scratch_layout.hpp>

namespace gpukit::detail::cost {

inline constexpr double per_clock = 1 / 1820.0;
inline constexpr double per_byte_read = 3.0e-7;
inline constexpr double per_byte_written = 1.8e-7;  // less, since L2 holds some back

inline double real(std::int64_t count) { return static_cast<double>(count); }

/// The time of activities that overlap, but not perfectly: a little more than the longest.
template <class... Times>
double overlapped(Times... times) {
  return std::sqrt(std::sqrt((... + (times * times * times * times))));
}

/// The same for those that overlap better.
template <class... Times>
double well_overlapped(Times... times) {
  return std::sqrt(overlapped(times * times...));
}

/// The time to move everything through device memory once.
inline double of_memory(const gemm_description& gemm) {
  return real(gemm.a.batches * gemm.m + gemm.b.batches * gemm.n) * real(gemm.k) * gemm.input_bytes() * per_byte_read +
         real(gemm.d_bytes()) * (per_byte_written + (gemm.reads_c ? per_byte_read : 0));
}

/// The time of the kernels that repack the operands and that finish the partial sums.
inline double of_scratch(const gemm_description& gemm, const gemm_plan& plan, const scratch_layout& scratch) {
  const double repacking =
      rate::repacking * real((plan.repacks_a ? gemm.a.copies : 0) + (plan.repacks_b ? gemm.b.copies : 0)) +
      rate::repacked_byte * static_cast<double>(scratch.partial_sums);
  if (plan.scratch_split == 1) return repacking;
  return repacking + rate::finishing + rate::finished_part * plan.scratch_split +
         rate::finished_byte * static_cast<double>(scratch.end - scratch.partial_sums) +
         (gemm.reads_c ? rate::finished_byte_of_c * real(gemm.d_bytes()) : 0);
}

inline double of_tiled(const gemm_description& gemm, const gemm_device& device, const tiled_variant& variant,
                       int splits) {
  constexpr double least_step_clocks = 400;
  const double clocks_per_result =
      rate::tiled_result_clocks + (gemm.reads_c && splits == 1 ? rate::tiled_read_clocks : 0);

  const std::int64_t tiles =
      gemm.count_tile_rows(variant.tile_m) * ceil_div(gemm.n, variant.tile_n) * gemm.batches * splits;
  const double tiles_each = real(ceil_div(tiles, device.multiprocessors));
  // An SM with fewer blocks than it can hold hides less latency.
  const double speed =
      variant.multiply_adds_per_clock * smaller(0.6 + 0.4 * tiles_each / variant.blocks_per_multiprocessor, 1.0);
  const int unaligned_lines = (gemm.a.is_aligned() ? 0 : variant.tile_m) + (gemm.b.is_aligned() ? 0 : variant.tile_n);
  const double step =
      variant.tile_k * (variant.tile_m * variant.tile_n / speed + unaligned_lines * rate::tiled_unaligned_clocks);
  const double steps = real(
      ceil_div(ceil_div(gemm.k, variant.tile_k), gemm.grouped_along == gemm_side::k ? larger(gemm.groups, 1) : splits));
  const double tile = steps * larger(step, least_step_clocks) + variant.tile_m * variant.tile_n * clocks_per_result;
  const double work = tiles_each * tile * per_clock;
  const double memory = of_memory(gemm) + real(gemm.d_bytes()) * rate::tiled_byte_of_d;
  return rate::tiled_launch + overlapped(work, memory) + 0.4 * smaller(work, memory);
}

}  // namespace gpukit::detail::cost
