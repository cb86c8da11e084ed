// Weighing a hundred plans takes longer than launching one, and programs repeat their shapes.
#pragma once

#include <array>
#include <cstdint>
#include <gpukit/gemm/plan/planner.hpp>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

/// planner.best(), remembered for each host thread. The address of its device must stand for its kernels too.
inline gemm_plan best_plan(const planner& planner) {
  struct entry {
    const void* owner = nullptr;
    gemm_description gemm;
    gemm_plan plan;
  };
  constexpr int index_bits = 7;
  thread_local std::array<entry, 1 << index_bits> entries;

  const gemm_description& gemm = planner.gemm();
  const void* const owner = &planner.device();
  std::uint64_t hash = reinterpret_cast<std::uintptr_t>(owner);
  for (const std::int64_t size : {gemm.m, gemm.n, gemm.k, gemm.batches, std::int64_t{gemm.reads_c}}) {
    hash = (hash + static_cast<std::uint64_t>(size)) * 0x9e3779b97f4a7c15;
  }
  entry& slot = entries[hash >> (64 - index_bits)];
  if (slot.owner != owner || !(slot.gemm == gemm)) slot = {owner, gemm, planner.best()};
  return slot.plan;
}

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
