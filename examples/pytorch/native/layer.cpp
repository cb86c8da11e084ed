// The operator gpukit::linear_layer. It only chooses between two others, so torch.compile sees the one that it chose.
#include "layer.hpp"

#include <ATen/ops/linear.h>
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

TORCH_LIBRARY_FRAGMENT(gpukit, library) {
  library.def("linear_layer(Tensor x, Tensor weight, Tensor? bias) -> Tensor");
  library.impl("linear_layer", c10::DispatchKey::CompositeImplicitAutograd, linear_layer);
  // In inference mode a tracer would otherwise take the operator apart only below autocast, which would then not apply.
  library.impl("linear_layer", c10::DispatchKey::AutocastCUDA, linear_layer);
}

}  // namespace gpukit_torch
