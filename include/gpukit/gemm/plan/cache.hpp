// Weighing a hundred plans takes longer than launching one, and programs repeat their shapes.
#pragma once

#include <array>
#include <cstdint>
#include <gpukit/gemm/plan/planner.hpp>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

/// plans.best(), remembered for each host thread.
inline gemm_plan best_plan(const planner& plans) {
  struct entry {
    planner question;
    gemm_plan plan;
  };
  constexpr int index_bits = 7;
  thread_local std::array<entry, 1 << index_bits> entries;

  const gemm_description& gemm = plans.gemm();
  std::uint64_t hash = reinterpret_cast<std::uintptr_t>(plans.kernels().tiled.begin());
  for (const std::int64_t size :
       {gemm.m, gemm.n, gemm.k, gemm.batches, 2 * std::int64_t{plans.device().multiprocessors} + int{gemm.reads_c}}) {
    hash = (hash + static_cast<std::uint64_t>(size)) * 0x9e3779b97f4a7c15;
  }
  entry& slot = entries[hash >> (64 - index_bits)];
  if (!(slot.question == plans)) slot = {plans, plans.best()};
  return slot.plan;
}

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
