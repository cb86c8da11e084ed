// The operator gpukit::attention.
#include <ATen/ops/empty.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/csrc/autograd/autograd_not_implemented_fallback.h>
#include <torch/library.h>

#include <cmath>
#include <optional>

#include "attention_kernels.hpp"
#include "device.hpp"
#include "matrices.hpp"

namespace gpukit_torch {
namespace {

constexpr const char* call = "gpukit_torch.attention";

/// Also the whole operator for torch.compile.
at::Tensor allocate_output(const at::Tensor& q, const at::Tensor& /*k*/, const at::Tensor& /*v*/, bool /*is_causal*/,
                           std::optional<double> /*scale*/) {
  return at::empty_symint(q.sym_sizes(), q.options());
}

/// A tensor is copied only if its depth does not lie side by side.
at::Tensor with_rows(const at::Tensor& tensor) { return has_rows(matrices_of(tensor)) ? tensor : tensor.contiguous(); }

template <class T>
example::heads<T> heads_of(const at::Tensor& tensor) {
  return view_of<T, layout::row_major>(matrices_of(tensor));
}

template <class T>
void attend_as(const at::Tensor& q, const at::Tensor& k, const at::Tensor& v, const at::Tensor& out,
               const example::attention_options& options) {
  run_attention(heads_of<const T>(q), heads_of<const T>(k), heads_of<const T>(v), heads_of<T>(out), options);
}

at::Tensor attention(const at::Tensor& q, const at::Tensor& k, const at::Tensor& v, bool is_causal,
                     std::optional<double> scale) {
  for (const auto& [name, tensor] : {std::pair{"q", &q}, std::pair{"k", &k}, std::pair{"v", &v}}) {
    check_is_on_gpu(call, name, *tensor);
    TORCH_CHECK_VALUE(tensor->device() == q.device(), call, ": ", name, " is on ", tensor->device(), ", but q is on ",
                      q.device());
    TORCH_CHECK_VALUE(tensor->dim() == 4, call, ": ", name, " has the shape ", tensor->sizes(),
                      ", not [batch, heads, length, depth]");
    TORCH_CHECK_TYPE(tensor->scalar_type() == q.scalar_type(), call, ": ", name, " is ", tensor->scalar_type(),
                     ", but q is ", q.scalar_type());
  }
  const bool is_half = q.scalar_type() == at::kHalf;
  TORCH_CHECK_TYPE(is_half || q.scalar_type() == at::kBFloat16, call, ": q is ", q.scalar_type(),
                   ", not Half or BFloat16");
  const c10::cuda::CUDAGuard guard(q.device());
  at::Tensor out = allocate_output(q, k, v, is_causal, scale);

  // The kernel takes a positive scale, so any other passes its sign to q.
  const bool is_positive = !scale || !(static_cast<float>(*scale) <= 0);
  const at::Tensor signed_q = is_positive ? q : q.mul(static_cast<float>(*scale) < 0 ? -1 : 0);
  if (!is_positive) scale = static_cast<float>(*scale) < 0 ? -*scale : 1;

  const scratch memory(gpukit::tile::launch_scratch_bytes);
  const example::attention_options options{is_causal ? example::causal_mask::top_left : example::causal_mask::none,
                                           scale,
                                           gpukit::tile::launch_options(current_stream()).scratch(memory.span())};
  // The kernel's refusal of a shape is a std::invalid_argument, which Python sees as a ValueError.
  (is_half ? attend_as<gpukit::half> : attend_as<gpukit::bfloat16>)(with_rows(signed_q), with_rows(k), with_rows(v),
                                                                    out, options);
  return out;
}

}  // namespace

TORCH_LIBRARY_FRAGMENT(gpukit, library) {
  library.def("attention(Tensor q, Tensor k, Tensor v, bool is_causal, float? scale) -> Tensor");
  library.impl("attention", c10::DispatchKey::CompositeExplicitAutograd, attention);
  library.impl("attention", c10::DispatchKey::Meta, allocate_output);
  library.impl("attention", c10::DispatchKey::Autograd, torch::autograd::autogradNotImplementedFallback());
}

}  // namespace gpukit_torch
