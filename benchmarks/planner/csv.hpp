// The file that the fit reads: a row for each shape, and two columns for each of its plans.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "versus/gemm/contest.hpp"

namespace bench::gemm {

inline std::string csv_row(const plan_comparison& compared) {
  const auto& [gemm, device, plans] = compared;
  std::string row =
      fmt::format("{},{},{},{},{}", device.multiprocessors, device.architecture, device.shared_bytes_per_block,
                  device.l2_bytes, fmt::join(device.clusters.begin() + 1, device.clusters.end(), " "));
  row += fmt::format(",{},{},{},{}", gemm.m, gemm.n, gemm.k, gemm.batches);
  for (const auto& operand : {gemm.a, gemm.b}) {
    row += fmt::format(",{:d},{},{}", operand.is_k_major, operand.alignment, operand.batches);
  }
  row += fmt::format(",{},{:d},{},{:d}", gemm.c_alignment, gemm.reads_c, static_cast<int>(gemm.sums),
                     gemm.output_bytes() == 4);

  for (const auto& [plan, microseconds] : plans) {
    row += fmt::format(",{} {}x{} {}x{} {} {}{},{:.4g}", kernel_names().at(static_cast<std::size_t>(plan.kernel)),
                       plan.tile_m, plan.tile_n, plan.cluster_m, plan.cluster_n, plan.cluster_split, plan.scratch_split,
                       plan.ping_pong ? " ping-pong" : "", microseconds);
  }
  return row;
}

inline std::string to_csv(const std::vector<plan_comparison>& comparisons) {
  std::size_t most_plans = 0;
  for (const plan_comparison& compared : comparisons) most_plans = std::max(most_plans, compared.plans.size());

  std::string text =
      "multiprocessors,architecture,shared_bytes_per_block,l2_bytes,clusters,m,n,k,batches,"
      "a_is_k_major,a_alignment,a_batches,b_is_k_major,b_alignment,b_batches,c_alignment,reads_c,summing,c_is_float";
  for (std::size_t place = 1; place <= most_plans; ++place) text += fmt::format(",plan_{0},microseconds_{0}", place);
  text += '\n';
  for (const plan_comparison& compared : comparisons) {
    text += csv_row(compared) + std::string(2 * (most_plans - compared.plans.size()), ',') + '\n';
  }
  return text;
}

}  // namespace bench::gemm
