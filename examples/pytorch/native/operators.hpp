// What the operators share in their dealings with PyTorch's settings, dispatcher and autograd.
#pragma once

#include <ATen/Context.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/csrc/autograd/autograd_not_implemented_fallback.h>
#include <torch/library.h>
#include <torch/version.h>

#include <optional>
#include <string>

#include "string_view.hpp"

namespace gpukit_torch {

/// The setting that PyTorch's own products follow. allowTF32CuBLAS throws if it was made through fp32_precision.
inline bool torch_allows_tf32() {
#if TORCH_VERSION_MAJOR == 2 && TORCH_VERSION_MINOR < 11
  return at::globalContext().allowTF32CuBLAS();
#else
  return at::globalContext().float32Precision(at::Float32Backend::CUDA, at::Float32Op::MATMUL) ==
         at::Float32Precision::TF32;
#endif
}

template <class... Parameters>
auto find_operator(const char* name) {
  return c10::Dispatcher::singleton().findSchemaOrThrow(name, "").typed<at::Tensor(Parameters...)>();
}

inline const auto& swiglu_operator() {
  static const auto op = find_operator<const at::Tensor&, const at::Tensor&, const at::Tensor&>("gpukit::swiglu");
  return op;
}

inline const auto& linear_operator() {
  static const auto op =
      find_operator<const at::Tensor&, const at::Tensor&, const std::optional<at::Tensor>&, std::optional<string_view>>(
          "gpukit::linear");
  return op;
}

template <class Operator, class... Arguments>
at::Tensor call_below_autograd(const Operator& op, const Arguments&... arguments) {
  const at::AutoDispatchBelowADInplaceOrView below_autograd;
  return op.call(arguments...);
}

/// Whether forward-mode differentiation follows the tensor.
inline bool has_tangent(const at::Tensor& tensor) { return tensor._fw_grad(/*level=*/0).defined(); }

/// A tangent counts too, so that it is refused instead of dropped.
inline bool needs_gradient(const at::Tensor& tensor) {
  return (tensor.requires_grad() && at::GradMode::is_enabled()) || has_tangent(tensor);
}

inline bool is_column_major(const at::Tensor& tensor) {
  return tensor.dim() > 1 && tensor.sym_stride(-2) == 1 && tensor.sym_stride(-1) != 1;
}

/// An operator serves every backend, so that a tensor on the wrong device gets our message instead of the dispatcher's.
template <class Function>
void define(torch::Library& library, const std::string& name, const std::string& signature, Function function) {
  library.def((name + signature).c_str());
  library.impl(name.c_str(), c10::DispatchKey::CompositeExplicitAutograd, Function(function));
  library.impl(name.c_str(), c10::DispatchKey::Meta, Function(function));
}

template <class Function>
void define_without_gradients(torch::Library& library, const char* name, const char* signature, Function* function) {
  define(library, name, signature, function);
  library.impl(name, c10::DispatchKey::Autograd, torch::autograd::autogradNotImplementedFallback());
}

}  // namespace gpukit_torch
