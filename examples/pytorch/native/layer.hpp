// What a Linear layer of an accelerated model calls.
#pragma once

#include <ATen/core/Tensor.h>

#include <optional>

namespace gpukit_torch {

/// gpukit::linear where it takes the arguments, and else PyTorch's linear, which also words the errors.
at::Tensor linear_layer(const at::Tensor& x, const at::Tensor& weight, const std::optional<at::Tensor>& bias);

}  // namespace gpukit_torch
