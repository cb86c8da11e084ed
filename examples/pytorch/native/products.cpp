// The operators gpukit::linear, matmul, addmm and swiglu, their out= forms, and gpukit::gemm and plan_gemm.
// For torch.compile they run on meta tensors, and stop once they have their result's shape.
#include <ATen/ops/empty.h>
#include <torch/library.h>

#include <optional>
#include <string>

#include "arguments.hpp"
#include "multiply.hpp"
#include "operators.hpp"
#include "overlap.hpp"

namespace gpukit_torch {
namespace {

/// `out` if it can take the result, and a new tensor like `input` if it is null.
at::Tensor result_for(const char* call, const at::Tensor* out, c10::SymIntArrayRef shape, const at::Tensor& input) {
  if (out == nullptr) return at::empty_symint(shape, input.options());
  // torch.compile lets no operator change the shape of an argument.
  if (!out->is_meta() && out->dim() == 1 && out->numel() == 0) out->resize__symint(shape);
  TORCH_CHECK_VALUE(out->sym_sizes() == shape, call, ": out is ", out->sym_sizes(), ", but the result is ", shape);
  TORCH_CHECK_VALUE(out->is_meta() || !may_overlap_itself(*out), call, ": out has the shape ", out->sizes(),
                    " and the strides ", out->strides(), ", so its elements may share memory");
  return *out;
}

at::Tensor linear(const at::Tensor* out, const at::Tensor& x, const at::Tensor& weight,
                  const std::optional<at::Tensor>& bias, std::optional<string_view> activation_name) {
  constexpr const char* call = "gpukit_torch.linear";
  const activation_kind activation = activation_named(call, activation_name);
  const argument addend{"bias", bias ? &*bias : nullptr};
  check_tensors(call, {{"x", &x}, {"weight", &weight}, addend, {"out", out}});
  const at::SymDimVector shape = linear_shape(call, x, {"weight", &weight});
  if (bias) check_broadcasts(call, addend, shape);
  at::Tensor result = result_for(call, out, shape, x);
  if (result.is_meta()) return result;

  const auto like_result = [&](const at::Tensor& tensor) { return matrices_of(tensor, x.dim() > 1, weight.dim() > 1); };
  multiply({matrices_of(x), transposed(matrices_of(weight)), bias ? std::optional(like_result(*bias)) : std::nullopt,
            activation},
           like_result(result), torch_allows_tf32());
  return result;
}

/// The gradients of gemm pass `allow_tf32`, since they ignore PyTorch's setting as gemm does.
at::Tensor matmul(const at::Tensor* out, const at::Tensor& a, const at::Tensor& b, std::optional<bool> allow_tf32) {
  constexpr const char* call = "gpukit_torch.matmul";
  check_tensors(call, {{"a", &a}, {"b", &b}, {"out", out}});
  at::Tensor result = result_for(call, out, matmul_shape(call, a, b), a);
  if (result.is_meta()) return result;

  multiply({matrices_of(a), matrices_of(b, true, b.dim() > 1)}, matrices_of(result, a.dim() > 1, b.dim() > 1),
           allow_tf32 ? *allow_tf32 : torch_allows_tf32());
  return result;
}

at::Tensor addmm(const at::Tensor* out, const at::Tensor& c, const at::Tensor& a, const at::Tensor& b, double beta,
                 double alpha) {
  constexpr const char* call = "gpukit_torch.addmm";
  check_tensors(call, {{"a", &a}, {"b", &b}, {"c", &c}, {"out", out}});
  check_shapes(call, {"a", &a}, {"b", &b}, a.dim() == 2 && b.dim() == 2, "each needs 2 dimensions");
  const at::SymDimVector shape = matmul_shape(call, a, b);
  check_broadcasts(call, {"c", &c}, shape);
  at::Tensor result = result_for(call, out, shape, a);
  if (result.is_meta()) return result;

  multiply({matrices_of(a), matrices_of(b), matrices_of(c), activation_kind::none, static_cast<float>(alpha),
            static_cast<float>(beta)},
           matrices_of(result), torch_allows_tf32());
  return result;
}

at::Tensor swiglu(const at::Tensor* out, const at::Tensor& x, const at::Tensor& gate_weight,
                  const at::Tensor& up_weight) {
  constexpr const char* call = "gpukit_torch.swiglu";
  at::Tensor result = result_for(call, out, check_swiglu(call, x, gate_weight, up_weight, out), x);
  if (result.is_meta()) return result;

  multiply_gated(matrices_of(x), transposed(matrices_of(gate_weight)), transposed(matrices_of(up_weight)),
                 matrices_of(result, x.dim() > 1, gate_weight.dim() > 1), torch_allows_tf32());
  return result;
}

/// gemm takes less than matmul does, and in return never copies a tensor.
at::Tensor result_for_gemm(const at::Tensor& a, const at::Tensor& b) {
  constexpr const char* call = "gpukit_torch.gemm";
  check_tensors(call, {{"a", &a}, {"b", &b}});
  check_shapes(call, {"a", &a}, {"b", &b}, (a.dim() == 2 || a.dim() == 3) && (b.dim() == 2 || b.dim() == 3),
               "each needs 2 or 3 dimensions");
  const at::SymDimVector shape = matmul_shape(call, a, b);
  for (const auto& [name, tensor] : {argument{"a", &a}, argument{"b", &b}}) {
    TORCH_CHECK_VALUE(tensor->is_meta() || has_view(matrices_of(*tensor)), call, ": ", name, " has the shape ",
                      tensor->sizes(), " and the strides ", tensor->strides(),
                      ", so it is neither row-major nor column-major. Pass ", name, ".contiguous()");
  }
  return at::empty_symint(shape, a.options());
}

at::Tensor gemm(const at::Tensor& a, const at::Tensor& b, bool allow_tf32) {
  at::Tensor result = result_for_gemm(a, b);
  if (!result.is_meta()) multiply({matrices_of(a), matrices_of(b)}, matrices_of(result), allow_tf32);
  return result;
}

std::string plan_gemm(const at::Tensor& a, const at::Tensor& b, bool allow_tf32) {
  check_is_on_gpu("gpukit_torch.gemm", "a", a);
  const at::Tensor result = result_for_gemm(a, b);
  return to_string(plan_product(matrices_of(a), matrices_of(b), matrices_of(result), allow_tf32));
}

/// Defines `name` and `name`_out. The second returns nothing, because torch.compile takes no result that is an
/// argument.
template <class... Parameters>
void define_with_out(torch::Library& library, const std::string& name, const std::string& parameters,
                     at::Tensor (*function)(const at::Tensor*, Parameters...)) {
  define(library, name, "(" + parameters + ") -> Tensor",
         [function](Parameters... arguments) { return function(nullptr, arguments...); });
  define(library, name + "_out", "(Tensor(a!) out, " + parameters + ") -> ()",
         [function](const at::Tensor& out, Parameters... arguments) { function(&out, arguments...); });
}

}  // namespace

TORCH_LIBRARY_FRAGMENT(gpukit, library) {
  define_with_out(library, "linear", "Tensor x, Tensor weight, Tensor? bias=None, str? activation=None", linear);
  define_with_out(library, "matmul", "Tensor a, Tensor b, bool? allow_tf32=None", matmul);
  define_with_out(library, "addmm", "Tensor c, Tensor a, Tensor b, float beta=1., float alpha=1.", addmm);
  define_with_out(library, "swiglu", "Tensor x, Tensor gate_weight, Tensor up_weight", swiglu);
  define(library, "gemm", "(Tensor a, Tensor b, bool allow_tf32) -> Tensor", gemm);
  library.def("plan_gemm(Tensor a, Tensor b, bool allow_tf32) -> str", plan_gemm);
}

}  // namespace gpukit_torch
