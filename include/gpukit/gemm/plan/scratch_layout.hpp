// What a plan keeps in scratch: a repacked A, a repacked B, then the partial sums or the groups' counters of tiles.
#pragma once

#include <cstddef>
#include <cstdint>
#include <gpukit/gemm/plan/description.hpp>
#include <gpukit/gemm/plan/plan.hpp>

namespace gpukit::detail {

/// The layout in which the Hopper kernel gets an operand.
inline bool is_k_major_for_hopper(const operand_description& operand, element_kind input) {
  if (operand.needed != hopper::major_side::either) return operand.needed == hopper::major_side::k;
  return operand.is_k_major || !description_of(input).wgmma_transposes;
}

inline bool needs_repacking(const operand_description& operand, element_kind input) {
  return !operand.is_aligned() || operand.is_k_major != is_k_major_for_hopper(operand, input);
}

/// Lines are padded to 16 bytes, and long ones to whole cache lines, which load faster.
inline std::int64_t padded_line_length(std::int64_t length, int input_bytes) {
  return round_up(length, (length * input_bytes >= 2048 ? 128 : 16) / input_bytes);
}

struct scratch_layout {
  scratch_layout(const gemm_description& gemm, const gemm_plan& plan) {
    const auto repacked_bytes = [&](const operand_description& operand, std::int64_t extent) {
      const bool is_k_major = is_k_major_for_hopper(operand, gemm.input);
      const std::int64_t line = padded_line_length(is_k_major ? gemm.k : extent, gemm.input_bytes());
      return operand.batches * (is_k_major ? extent : gemm.k) * line * gemm.input_bytes();
    };
    const int products = gemm.products;
    partial_sums = (plan.repacks_a ? repacked_bytes(gemm.a, gemm.gathers() ? gemm.a.source_rows : gemm.m) : 0) +
                   (plan.repacks_b ? products * repacked_bytes(gemm.b, gemm.n / products) : 0);
    const int parts = plan.scratch_split > 1 ? plan.scratch_split : 0;
    end = partial_sums + parts * gemm.batches * gemm.m * gemm.n * gemm.accumulator_bytes();
    has_counters = plan.kernel == gemm_kernel::hopper && gemm.is_grouped() && end + 16 <= gemm.scratch_limit;
    if (has_counters) end += 16;
  }

  // Offsets in bytes.
  std::size_t partial_sums;
  std::size_t end;
  /// They lie where partial sums would.
  bool has_counters;
};

}  // namespace gpukit::detail
