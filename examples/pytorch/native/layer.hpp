// What the Linear layers and the MLPs of an accelerated model call.
#pragma once

#include <ATen/core/Tensor.h>

#include <optional>

namespace gpukit_torch {

/// gpukit::linear where it takes the arguments, and else PyTorch's linear, which also words the errors.
at::Tensor linear_layer(const at::Tensor& x, const at::Tensor& weight, const std::optional<at::Tensor>& bias);

/// The same for gpukit::swiglu.
at::Tensor swiglu_layer(const at::Tensor& x, const at::Tensor& gate_weight, const at::Tensor& up_weight);

}  // namespace gpukit_torch
