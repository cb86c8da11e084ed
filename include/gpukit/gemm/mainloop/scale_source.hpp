// An operand's scales, for a main loop whose steps never straddle two blocks.
#pragma once

#include <cstdint>
#include <gpukit/gemm/problem/scaling.hpp>
#include <gpukit/runtime/fast_divisor.hpp>

namespace gpukit::detail {

/// The scales of an operand that has `side` rows or columns.
struct scale_source {
  scale_source() = default;

  scale_source(const scale_table<const float>& table, std::int64_t side)
      : data(table.data),
        k_stride(table.columns.stride),
        batch_stride(table.batch_stride),
        outer_batch_stride(table.outer_batch_stride),
        stride_bytes(static_cast<std::uint32_t>(table.rows.stride * sizeof(float))),
        last(static_cast<int>(side - 1)),
        block(static_cast<int>(smaller(table.rows.block, smaller(side, INT32_MAX)))),
        steps_per_block(table.columns.is_constant() ? 1 : static_cast<int>(table.columns.block / scaled_step)) {}

  /// Rows past the last get its scale.
  [[nodiscard]] GPUKIT_DEVICE unsigned block_of(int row) const { return block.divide(smaller(row, last)).quotient; }

  [[nodiscard]] GPUKIT_DEVICE const float* blocks_on(const float* from, unsigned blocks) const {
    return reinterpret_cast<const float*>(reinterpret_cast<const unsigned char*>(from) +
                                          std::uint64_t{blocks} * stride_bytes);
  }

  /// A row's scale for the first step of the first matrix, and how far on another step's lies.
  [[nodiscard]] GPUKIT_DEVICE const float* first_of(int row) const { return blocks_on(data_or_one(), block_of(row)); }
  [[nodiscard]] GPUKIT_DEVICE std::int64_t offset_of(int step) const {
    return steps_per_block.divide(step).quotient * k_stride;
  }

  /// Without data, all strides are 0.
  [[nodiscard]] GPUKIT_DEVICE const float* data_or_one() const {
    static float one = 1;  // cp.async reads only global memory
    return data == nullptr ? &one : data;
  }

  [[nodiscard]] bool has_vectors() const {
    return data != nullptr && is_aligned(data, 16) && stride_bytes == sizeof(float) && block.value() == 1 &&
           (k_stride | batch_stride | outer_batch_stride) % 4 == 0;
  }

  const float* data = nullptr;
  std::int64_t k_stride = 0;
  std::int64_t batch_stride = 0;
  std::int64_t outer_batch_stride = 0;
  std::uint32_t stride_bytes = 0;
  int last = 0;
  fast_divisor block;
  fast_divisor steps_per_block;
};

}  // namespace gpukit::detail
