// The operators gpukit::linear_layer and swiglu_layer. They only choose among others, so torch.compile sees what they
// chose.
#include "layer.hpp"

#include <ATen/ops/linear.h>
#include <ATen/ops/silu.h>
#include <c10/core/impl/LocalDispatchKeySet.h>
#include <torch/library.h>

#include "arguments.hpp"
#include "operators.hpp"

namespace gpukit_torch {
namespace {

bool runs_on_gpukit(const at::Tensor& x, const at::Tensor& weight, const std::optional<at::Tensor>& bias) {
  const bool is_autocast = !c10::impl::tls_is_dispatch_key_excluded(c10::DispatchKey::AutocastCUDA);
  const auto suits = [&](const at::Tensor& tensor) {
    return tensor.is_cuda() && tensor.device() == x.device() && tensor.layout() == at::kStrided &&
           !tensor.is_nested() && is_product_type(tensor.scalar_type()) &&
           (is_autocast || tensor.scalar_type() == x.scalar_type()) && !has_tangent(tensor);
  };
  return suits(x) && suits(weight) && x.dim() > 0 && weight.dim() == 2 && x.sym_size(-1) == weight.sym_size(1) &&
         (!bias || (suits(*bias) && bias->dim() == 1 && bias->sym_size(0) == weight.sym_size(0)));
}

}  // namespace

at::Tensor linear_layer(const at::Tensor& x, const at::Tensor& weight, const std::optional<at::Tensor>& bias) {
  return runs_on_gpukit(x, weight, bias) ? linear_operator().call(x, weight, bias, std::nullopt)
                                         : at::linear(x, weight, bias);
}

at::Tensor swiglu_layer(const at::Tensor& x, const at::Tensor& gate_weight, const at::Tensor& up_weight) {
  if (runs_on_gpukit(x, gate_weight, std::nullopt) && runs_on_gpukit(x, up_weight, std::nullopt) &&
      gate_weight.sym_size(0) == up_weight.sym_size(0)) {
    return swiglu_operator().call(x, gate_weight, up_weight);
  }
  const at::Tensor gate = at::silu(linear_layer(x, gate_weight, std::nullopt));
  return gate.mul(linear_layer(x, up_weight, std::nullopt));
}

TORCH_LIBRARY_FRAGMENT(gpukit, library) {
  library.def("linear_layer(Tensor x, Tensor weight, Tensor? bias) -> Tensor");
  library.def("swiglu_layer(Tensor x, Tensor gate_weight, Tensor up_weight) -> Tensor");
  // In inference mode a tracer would otherwise take them apart only below autocast, which would then not apply.
  for (const auto key : {c10::DispatchKey::CompositeImplicitAutograd, c10::DispatchKey::AutocastCUDA}) {
    library.impl("linear_layer", key, linear_layer);
    library.impl("swiglu_layer", key, swiglu_layer);
  }
}

}  // namespace gpukit_torch
