// Checks the arguments of the products, and finds the shapes of their results. Under torch.compile the tensors are on
// the meta device, and their sizes may be symbols.
#pragma once

#include <ATen/core/Tensor.h>

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>

#include "device.hpp"
#include "string_view.hpp"

namespace gpukit_torch {

enum class activation_kind : std::uint8_t { none, relu, gelu };

inline activation_kind activation_named(const char* call, std::optional<string_view> name) {
  if (!name) return activation_kind::none;
  TORCH_CHECK_VALUE(*name == "relu" || *name == "gelu", call, ": activation is '", *name,
                    "', not 'relu', 'gelu' or None");
  return *name == "relu" ? activation_kind::relu : activation_kind::gelu;
}

struct argument {
  const char* name;
  /// An optional argument that was left out is null.
  const at::Tensor* tensor;
};

/// Throws unless all tensors are on one GPU.
inline void check_devices(const char* call, std::initializer_list<argument> arguments) {
  const argument& first = *arguments.begin();
  const at::Device device = first.tensor->device();
  for (const auto& [name, tensor] : arguments) {
    if (tensor == nullptr) continue;
    if (!device.is_meta()) check_is_on_gpu(call, name, *tensor);
    TORCH_CHECK_VALUE(tensor->device() == device, call, ": ", first.name, " is on ", device, ", but ", name, " is on ",
                      tensor->device());
  }
}

inline bool is_product_type(at::ScalarType type) {
  return type == at::kHalf || type == at::kBFloat16 || type == at::kFloat;
}

/// They must also have one type that the kernels take. The first two are the factors.
inline void check_tensors(const char* call, std::initializer_list<argument> arguments) {
  check_devices(call, arguments);
  const argument& first = *arguments.begin();
  const at::ScalarType type = first.tensor->scalar_type();
  for (const auto& [name, tensor] : arguments) {
    if (tensor == nullptr) continue;
    TORCH_CHECK_TYPE(tensor->scalar_type() == type, call, ": ", first.name, " is ", type, ", but ", name, " is ",
                     tensor->scalar_type());
  }
  TORCH_CHECK_TYPE(is_product_type(type), call, ": ", first.name, " and ", arguments.begin()[1].name, " are ", type,
                   ", not Half, BFloat16 or Float");
}

inline void check_shapes(const char* call, argument left, argument right, bool holds, const char* complaint) {
  TORCH_CHECK_VALUE(holds, call, ": ", left.name, " is ", left.tensor->sym_sizes(), " and ", right.name, " is ",
                    right.tensor->sym_sizes(), ", but ", complaint);
}

inline void check_broadcasts(const char* call, argument addend, c10::SymIntArrayRef shape) {
  const c10::SymIntArrayRef sizes = addend.tensor->sym_sizes();
  const auto fits = [](const c10::SymInt& size, const c10::SymInt& full) { return size == 1 || size == full; };
  TORCH_CHECK_VALUE(sizes.size() <= shape.size() && std::equal(sizes.rbegin(), sizes.rend(), shape.rbegin(), fits),
                    call, ": ", addend.name, " is ", sizes, ", which does not broadcast to the result's ", shape);
}

/// The shape of a @ b, by the rules of torch.matmul.
inline at::SymDimVector matmul_shape(const char* call, const at::Tensor& a, const at::Tensor& b) {
  const auto check = [&](bool holds, const char* complaint) {
    check_shapes(call, {"a", &a}, {"b", &b}, holds, complaint);
  };
  check(a.dim() > 0 && b.dim() > 0, "each needs a dimension");
  check(a.sym_size(-1) == b.sym_size(b.dim() > 1 ? -2 : -1), "a needs as many columns as b has rows");

  at::SymDimVector shape;
  for (std::int64_t from_end = std::max(a.dim(), b.dim()); from_end > 2; --from_end) {
    const c10::SymInt of_a = from_end <= a.dim() ? a.sym_size(-from_end) : 1;
    const c10::SymInt of_b = from_end <= b.dim() ? b.sym_size(-from_end) : 1;
    check(of_b == 1 || of_a == 1 || of_a == of_b, "their batches must be equal, or one of them 1");
    shape.push_back(of_b == 1 ? of_a : of_b);
  }
  if (a.dim() > 1) shape.push_back(a.sym_size(-2));
  if (b.dim() > 1) shape.push_back(b.sym_size(-1));
  return shape;
}

/// The shape of x @ weight.T, by the rules of F.linear.
inline at::SymDimVector linear_shape(const char* call, const at::Tensor& x, argument weight) {
  const auto check = [&](bool holds, const char* complaint) {
    check_shapes(call, {"x", &x}, weight, holds, complaint);
  };
  const c10::SymIntArrayRef features = weight.tensor->sym_sizes();
  check(x.dim() > 0, "x needs a dimension");
  check(features.size() == 1 || features.size() == 2, "a weight needs 1 or 2 dimensions");
  check(x.sym_size(-1) == features.back(), "their last dimensions must be equal");

  at::SymDimVector shape(x.sym_sizes().begin(), x.sym_sizes().end() - 1);
  if (features.size() == 2) shape.push_back(features.front());
  return shape;
}

/// All of swiglu's checks, which its differentiable form needs too. Returns the shape of the result.
inline at::SymDimVector check_swiglu(const char* call, const at::Tensor& x, const at::Tensor& gate_weight,
                                     const at::Tensor& up_weight, const at::Tensor* out = nullptr) {
  const argument gate{"gate_weight", &gate_weight};
  const argument up{"up_weight", &up_weight};
  check_tensors(call, {{"x", &x}, gate, up, {"out", out}});
  check_shapes(call, gate, up, gate_weight.sym_sizes() == up_weight.sym_sizes(), "their shapes must be equal");
  return linear_shape(call, x, gate);
}

}  // namespace gpukit_torch
