// Tensors as scaled views. The shape of the scales tells their block.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "arguments.hpp"
#include "matrices.hpp"
#include "scaled_kernels.hpp"

namespace gpukit_torch {

inline bool is_fp8(at::ScalarType type) { return type == at::kFloat8_e4m3fn || type == at::kFloat8_e5m2; }

inline void check_scales(const char* call, argument values, argument scales) {
  const at::Tensor& given = *scales.tensor;
  TORCH_CHECK_TYPE(given.scalar_type() == at::kFloat, call, ": ", scales.name, " is ", given.scalar_type(),
                   ", not Float");
  if (given.sym_numel() == 1 && given.dim() <= values.tensor->dim()) return;
  const auto fits = [&](int side) {
    const c10::SymInt count = given.sym_size(side);
    const c10::SymInt length = values.tensor->sym_size(side);
    return count == 1 || count == length || (side >= -2 && count == (length + 127) / 128);
  };
  check_shapes(
      call, values, scales,
      given.dim() == values.tensor->dim() && fits(-1) && fits(-2) && (given.dim() == 2 || fits(-3)),
      "scales need as many dimensions, and along each side one scale, one for each element or one for each 128");
}

template <class T>
either_layout<T> in_own_layout(const matrices& scales) {
  if (has_rows(scales)) return view_of<T, layout::row_major>(scales);
  return view_of<T, layout::col_major>(scales);
}

struct scaled_matrices {
  scaled_matrices(matrices given, const at::Tensor& given_scales)
      : values(std::move(given)),
        scales(with_view(given_scales)),
        block{side_of_block(values.rows, scales.rows), side_of_block(values.columns, scales.columns)} {}

  static std::int64_t side_of_block(dimension values, dimension scales) {
    return scales.size == 1 ? std::max<std::int64_t>(values.size, 1) : scales.size == values.size ? 1 : 128;
  }

  template <class T, layout Layout>
  operator scaled_operand<T, Layout>() const {
    return {view_of<const T, Layout>(values), in_own_layout<const float>(scales), block};
  }

  matrices values;
  matrices scales;
  gpukit::scale_block block;
};

/// Whether a scale is for more than a row of A or a column of B, but less than all of it.
inline bool has_blocks(const scaled_matrices& a, const scaled_matrices& b) {
  return a.scales.columns.size > 1 || b.scales.rows.size > 1 || (a.block.rows > 1 && a.scales.rows.size > 1) ||
         (b.block.columns > 1 && b.scales.columns.size > 1);
}

}  // namespace gpukit_torch
