// Whether writing a tensor could change another one, or another element of itself.
#pragma once

#include <ATen/core/Tensor.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "matrices.hpp"

namespace gpukit_torch {

/// The addresses of a tensor's first byte, and of the one after its last. The tensor is not empty.
inline std::pair<std::uintptr_t, std::uintptr_t> span_of(const at::Tensor& tensor) {
  std::int64_t elements = 1;
  for (std::int64_t i = 0; i < tensor.dim(); ++i) elements += (tensor.size(i) - 1) * tensor.stride(i);
  const auto first = reinterpret_cast<std::uintptr_t>(tensor.const_data_ptr());
  return {first, first + elements * tensor.element_size()};
}

/// Tensors that interleave count too, though they may share no element.
inline bool may_overlap(const matrices& left, const matrices& right) {
  if (left.tensor.numel() == 0 || right.tensor.numel() == 0) return false;
  const auto [left_first, left_end] = span_of(left.tensor);
  const auto [right_first, right_end] = span_of(right.tensor);
  return left_first < right_end && right_first < left_end;
}

/// Whether `input`, broadcast to the shape of `output`, is that very tensor.
inline bool is_same(const matrices& input, const matrices& output) {
  for (std::size_t level = 0; level < output.batches.size(); ++level) {
    if (input.batch(level).step() != output.batch(level).step()) return false;
  }
  return input.tensor.const_data_ptr() == output.tensor.const_data_ptr() && input.rows.step() == output.rows.step() &&
         input.columns.step() == output.columns.step();
}

/// False if each stride steps over all the smaller ones, as in any slice or permutation of a contiguous tensor.
inline bool may_overlap_itself(const at::Tensor& tensor) {
  if (tensor.is_non_overlapping_and_dense()) return false;
  c10::SmallVector<dimension, 6> dimensions;
  for (std::int64_t i = 0; i < tensor.dim(); ++i) {
    if (tensor.size(i) > 1) dimensions.push_back({tensor.size(i), tensor.stride(i)});
  }
  std::sort(dimensions.begin(), dimensions.end(),
            [](dimension left, dimension right) { return left.stride < right.stride; });
  std::int64_t reach = 0;
  for (const auto& [size, stride] : dimensions) {
    if (stride <= reach) return true;
    reach += (size - 1) * stride;
  }
  return false;
}

}  // namespace gpukit_torch
