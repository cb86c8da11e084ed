// Tells autograd how to treat the operators. In Python, this would cost each call several microseconds.
#include <ATen/ops/gelu.h>
#include <ATen/ops/silu.h>
#include <torch/csrc/autograd/custom_function.h>
#include <torch/library.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

#include "arguments.hpp"
#include "operators.hpp"

namespace gpukit_torch {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

const auto& matmul_operator() {
  static const auto op = find_operator<const at::Tensor&, const at::Tensor&, std::optional<bool>>("gpukit::matmul");
  return op;
}

at::Tensor scaled(const at::Tensor& tensor, double factor) { return factor == 1 ? tensor : tensor.mul(factor); }

/// left @ right, summed over the batch dimensions in which an operand of this shape was broadcast. They become part of
/// K, so that an operand which a batch shares never has a gradient for each matrix.
at::Tensor summed_product(const at::Tensor& left, const at::Tensor& right, c10::SymIntArrayRef shape,
                          std::optional<bool> allow_tf32) {
  const std::int64_t rank = std::max(left.dim(), right.dim());
  const std::int64_t missing = rank - static_cast<std::int64_t>(shape.size());
  std::vector<std::int64_t> order;
  std::vector<std::int64_t> summed;
  for (std::int64_t i = 0; i < rank - 2; ++i) (i < missing || shape[i - missing] == 1 ? summed : order).push_back(i);
  if (summed.empty()) return matmul_operator().call(left, right, allow_tf32);

  const auto kept = static_cast<std::int64_t>(order.size());
  order.insert(order.end(), summed.begin(), summed.end());
  order.insert(order.end(), {rank - 2, rank - 1});
  const auto with_longer_k = [&](at::Tensor factor) {
    while (factor.dim() < rank) factor = factor.unsqueeze(0);
    return factor.permute(order).flatten(kept, -2);
  };
  return matmul_operator().call(with_longer_k(left.mT()).mT(), with_longer_k(right), allow_tf32);
}

/// The settings of alpha·A·B + beta·C that its gradients depend on. Without `allow_tf32`, PyTorch's setting decides.
struct product_settings {
  double alpha = 1;
  double beta = 1;
  std::optional<bool> allow_tf32 = std::nullopt;
  /// The tensor holds Bᵀ, as a weight does. A view of it would be one more node for autograd.
  bool transposes_b = false;
};

/// Differentiates alpha·A·B + beta·C by the rules of torch.matmul, whichever operator `compute` calls for it.
struct differentiable_product : torch::autograd::Function<differentiable_product> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& a, const at::Tensor& b,
                            const std::optional<at::Tensor>& c, product_settings settings,
                            c10::function_ref<at::Tensor()> compute) {
    at::Tensor result = compute();
    // Each factor is needed only for the other's gradient, so a frozen weight keeps no input alive.
    context->save_for_backward({b.requires_grad() ? a : at::Tensor(), a.requires_grad() ? b : at::Tensor()});
    auto& saved = context->saved_data;
    saved["a_shape"] = a.sym_sizes();
    saved["b_shape"] = b.sym_sizes();
    // The rest shares one entry, since each costs host time.
    saved["rest"] = std::tuple(settings.alpha, settings.beta, settings.allow_tf32, settings.transposes_b,
                               is_column_major(a), is_column_major(b), c.has_value());
    return result;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const c10::impl::ExcludeDispatchKeyGuard without_autocast(c10::autocast_dispatch_keyset);
    const variable_list factors = context->get_saved_variables();
    auto& saved = context->saved_data;
    const std::vector<c10::SymInt> a_shape = saved["a_shape"].toSymIntVector();
    std::vector<c10::SymInt> b_shape = saved["b_shape"].toSymIntVector();
    product_settings settings;
    bool a_is_column_major = false;
    bool b_is_column_major = false;
    bool has_c = false;
    std::tie(settings.alpha, settings.beta, settings.allow_tf32, settings.transposes_b, a_is_column_major,
             b_is_column_major, has_c) =
        saved["rest"].to<std::tuple<double, double, std::optional<bool>, bool, bool, bool, bool>>();
    if (settings.transposes_b) {
      std::reverse(b_shape.begin(), b_shape.end());
      b_is_column_major = !b_is_column_major;
    }

    // A vector is a row on the left of a product, and a column on the right.
    const auto with_rows = [&](const at::Tensor& tensor) { return a_shape.size() > 1 ? tensor : tensor.unsqueeze(-2); };
    const auto with_columns = [&](const at::Tensor& tensor) {
      return b_shape.size() > 1 ? tensor : tensor.unsqueeze(-1);
    };
    // This turns B into its tensor, and back.
    const auto as_given = [&](const at::Tensor& b) { return settings.transposes_b ? b.t() : b; };
    // A gradient gets its operand's layout, or autograd would copy it into that.
    const auto gradient = [&](const at::Tensor& left, const at::Tensor& right, c10::SymIntArrayRef shape,
                              bool column_major) {
      const at::Tensor sums = column_major ? summed_product(right.mT(), left.mT(), shape, settings.allow_tf32).mT()
                                           : summed_product(left, right, shape, settings.allow_tf32);
      return scaled(sums, settings.alpha).reshape_symint(shape);
    };

    const at::Tensor of_result = with_rows(with_columns(gradients[0]));
    variable_list of_arguments(5);
    if (context->needs_input_grad(0)) {
      of_arguments[0] = gradient(of_result, with_columns(as_given(factors[1])).mT(), a_shape, a_is_column_major);
    }
    if (context->needs_input_grad(1)) {
      of_arguments[1] = as_given(gradient(with_rows(factors[0]).mT(), of_result, b_shape, b_is_column_major));
    }
    // Autograd itself sums this one over the dimensions in which C was broadcast.
    if (has_c && context->needs_input_grad(2)) of_arguments[2] = scaled(gradients[0], settings.beta);
    return of_arguments;
  }
};

at::Tensor product(const at::Tensor& a, const at::Tensor& b, const std::optional<at::Tensor>& c,
                   product_settings settings, c10::function_ref<at::Tensor()> compute) {
  const bool is_recorded = needs_gradient(a) || needs_gradient(b) || (c && needs_gradient(*c));
  return is_recorded ? differentiable_product::apply(a, b, c, settings, compute) : compute();
}

at::Tensor gemm(const at::Tensor& a, const at::Tensor& b, bool allow_tf32) {
  static const auto op = find_operator<const at::Tensor&, const at::Tensor&, bool>("gpukit::gemm");
  return product(a, b, std::nullopt, {1, 1, allow_tf32}, [&] { return call_below_autograd(op, a, b, allow_tf32); });
}

at::Tensor matmul(const at::Tensor& a, const at::Tensor& b, std::optional<bool> allow_tf32) {
  return product(a, b, std::nullopt, {1, 1, allow_tf32},
                 [&] { return call_below_autograd(matmul_operator(), a, b, allow_tf32); });
}

at::Tensor addmm(const at::Tensor& c, const at::Tensor& a, const at::Tensor& b, double beta, double alpha) {
  static const auto op =
      find_operator<const at::Tensor&, const at::Tensor&, const at::Tensor&, double, double>("gpukit::addmm");
  return product(a, b, c, {alpha, beta}, [&] { return call_below_autograd(op, c, a, b, beta, alpha); });
}

/// The gradient of an activation needs the values before it, which a fused kernel does not keep.
at::Tensor linear(const at::Tensor& x, const at::Tensor& weight, const std::optional<at::Tensor>& bias,
                  std::optional<string_view> activation_name) {
  const auto& op = linear_operator();
  if (!needs_gradient(x) && !needs_gradient(weight) && !(bias && needs_gradient(*bias))) {
    return call_below_autograd(op, x, weight, bias, activation_name);
  }
  const activation_kind activation = activation_named("gpukit_torch.linear", activation_name);
  at::Tensor sums = product(x, weight, bias, {1, 1, std::nullopt, /*transposes_b=*/true},
                            [&] { return call_below_autograd(op, x, weight, bias, std::nullopt); });
  if (activation == activation_kind::relu) return sums.relu_();
  return activation == activation_kind::gelu ? at::gelu(sums) : sums;
}

at::Tensor swiglu(const at::Tensor& x, const at::Tensor& gate_weight, const at::Tensor& up_weight) {
  if (!needs_gradient(x) && !needs_gradient(gate_weight) && !needs_gradient(up_weight)) {
    return call_below_autograd(swiglu_operator(), x, gate_weight, up_weight);
  }
  check_swiglu("gpukit_torch.swiglu", x, gate_weight, up_weight);
  const at::Tensor gate = at::silu(linear(x, gate_weight, std::nullopt, std::nullopt));
  return gate.mul(linear(x, up_weight, std::nullopt, std::nullopt));
}

struct differentiable_sum : torch::autograd::Function<differentiable_sum> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& values) {
    static const auto op = find_operator<const at::Tensor&>("gpukit::sum");
    context->saved_data["shape"] = values.sym_sizes();
    return call_below_autograd(op, values);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    return {gradients[0].expand_symint(context->saved_data["shape"].toSymIntVector())};
  }
};

at::Tensor sum(const at::Tensor& values) { return differentiable_sum::apply(values); }

void refuse_gradients(const c10::OperatorHandle& op, c10::DispatchKeySet keys, torch::jit::Stack* stack) {
  const std::vector<c10::Argument>& parameters = op.schema().arguments();
  const auto arguments = torch::jit::last(*stack, parameters.size());
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    TORCH_CHECK(!arguments[i].isTensor() || !needs_gradient(arguments[i].toTensor()), op.schema().name(),
                ": functions with out=... arguments don't support automatic differentiation, but ",
                parameters[i].name(), " requires grad");
  }
  op.redispatchBoxed(keys & c10::after_autograd_keyset, stack);
}

/// By the version of `out`, autograd notices that a tensor which it saved has been overwritten.
void count_write(const c10::OperatorHandle& op, c10::DispatchKeySet keys, torch::jit::Stack* stack) {
  const at::Tensor out = torch::jit::last(*stack, op.schema().arguments().size()).front().toTensor();
  const at::AutoDispatchBelowADInplaceOrView below_autograd;
  op.redispatchBoxed(keys & c10::after_ADInplaceOrView_keyset, stack);
  torch::autograd::impl::bump_version(out);
}

}  // namespace

TORCH_LIBRARY_IMPL(gpukit, Autograd, library) {
  library.impl("linear", linear);
  library.impl("matmul", matmul);
  library.impl("addmm", addmm);
  library.impl("swiglu", swiglu);
  library.impl("gemm", gemm);
  library.impl("sum", sum);
}

TORCH_LIBRARY_FRAGMENT(gpukit, library) {
  using torch::CppFunction;
  for (const char* name : {"linear_out", "matmul_out", "addmm_out", "swiglu_out"}) {
    library.impl(name, c10::DispatchKey::Autograd, CppFunction::makeFromBoxedFunction<refuse_gradients>());
    library.impl(name, c10::DispatchKey::ADInplaceOrView, CppFunction::makeFromBoxedFunction<count_write>());
  }
}

}  // namespace gpukit_torch
