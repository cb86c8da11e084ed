// The operators gpukit::scaled_mm and gpukit::quantize.
#include <ATen/ops/empty.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/library.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <tuple>

#include "arguments.hpp"
#include "matrices.hpp"
#include "operators.hpp"
#include "scales.hpp"

namespace gpukit_torch {
namespace {

using gpukit::bfloat16;
using gpukit::float8_e4m3;
using gpukit::float8_e5m2;
using gpukit::half;

bool is_wide(at::ScalarType type) { return type == at::kHalf || type == at::kBFloat16 || type == at::kFloat; }

constexpr const char* product_call = "gpukit_torch.scaled_mm";

struct scaled_product {
  template <class A, class B, class Output, bool HasBlocks, class Epilogue = gpukit::op::unchanged>
  void run(const at::Tensor& result, Epilogue epilogue = {}) const {
    using kernels = scaled_kernels<A, B, Output, HasBlocks, Epilogue>;
    const auto d = view_of<Output, layout::row_major>(matrices_of(result));
    const auto options = gpukit::gemm_options(current_stream()).fast_accumulation(accumulates_fast).epilogue(epilogue);
    const gpukit::gemm_plan plan = kernels::plan(a, b, d, options);
    const scratch memory(plan.scratch_bytes);
    kernels::run(a, b, d, options.plan(plan).scratch(memory.span()));
  }

  template <class Output, class... Epilogue>
  void run_e4m3(const at::Tensor& result, Epilogue... epilogue) const {
    if (has_blocks(a, b)) return run<float8_e4m3, float8_e4m3, Output, true>(result, epilogue...);
    run<float8_e4m3, float8_e4m3, Output, false>(result, epilogue...);
  }

  template <class Output>
  void run_e4m3_with(const std::optional<at::Tensor>& bias, const at::Tensor& result) const {
    if (!bias) return run_e4m3<Output>(result);
    const at::Tensor values = bias->contiguous();
    run_e4m3<Output>(result, gpukit::op::bias(static_cast<const Output*>(values.const_data_ptr())));
  }

  void run_in_float(const at::Tensor& result) const {
    const bool b_is_e4m3 = b.values.tensor.scalar_type() == at::kFloat8_e4m3fn;
    switch (a.values.tensor.scalar_type()) {
      case at::kChar: return run<std::int8_t, std::int8_t, float, true>(result);
      case at::kFloat8_e4m3fn:
        return b_is_e4m3 ? run<float8_e4m3, float8_e4m3, float, true>(result)
                         : run<float8_e4m3, float8_e5m2, float, true>(result);
      default:
        return b_is_e4m3 ? run<float8_e5m2, float8_e4m3, float, true>(result)
                         : run<float8_e5m2, float8_e5m2, float, true>(result);
    }
  }

  /// The usual types have kernels of their own. The others are summed into floats, to which PyTorch adds the bias.
  void run_any(const std::optional<at::Tensor>& bias, const at::Tensor& result) const {
    const at::ScalarType of_a = a.values.tensor.scalar_type();
    const at::ScalarType of_b = b.values.tensor.scalar_type();
    const at::ScalarType output = result.scalar_type();
    if (of_a == at::kFloat8_e4m3fn && of_b == of_a && output != at::kFloat &&
        (!bias || bias->scalar_type() == output)) {
      return output == at::kHalf ? run_e4m3_with<half>(bias, result) : run_e4m3_with<bfloat16>(bias, result);
    }
    if (output == at::kBFloat16 && !bias && !has_blocks(a, b)) {
      if (of_a == at::kChar) return run<std::int8_t, std::int8_t, bfloat16, false>(result);
      if (of_b == at::kFloat8_e4m3fn) return run<float8_e5m2, float8_e4m3, bfloat16, false>(result);
    }
    const at::Tensor sums =
        output == at::kFloat ? result : at::empty(result.sizes(), result.options().dtype(at::kFloat));
    run_in_float(sums);
    if (bias) sums.add_(bias->reshape(-1));
    result.copy_(sums);
  }

  scaled_matrices a;
  scaled_matrices b;
  bool accumulates_fast;
};

at::Tensor scaled_mm(const at::Tensor& a, const at::Tensor& b, const at::Tensor& scale_a, const at::Tensor& scale_b,
                     const std::optional<at::Tensor>& bias, at::ScalarType out_dtype, bool use_fast_accum) {
  const argument addend{"bias", bias ? &*bias : nullptr};
  check_devices(product_call, {{"a", &a}, {"b", &b}, {"scale_a", &scale_a}, {"scale_b", &scale_b}, addend});
  TORCH_CHECK_TYPE((is_fp8(a.scalar_type()) && is_fp8(b.scalar_type())) ||
                       (a.scalar_type() == at::kChar && b.scalar_type() == at::kChar),
                   product_call, ": a is ", a.scalar_type(), " and b is ", b.scalar_type(),
                   ", but both need to be Float8_e4m3fn or Float8_e5m2, or both Char");
  TORCH_CHECK_TYPE(is_wide(out_dtype), product_call, ": out_dtype is ", out_dtype, ", not Half, BFloat16 or Float");
  check_shapes(product_call, {"a", &a}, {"b", &b}, a.dim() == 2 && b.dim() == 2, "each needs 2 dimensions");
  const at::SymDimVector shape = matmul_shape(product_call, a, b);
  check_scales(product_call, {"a", &a}, {"scale_a", &scale_a});
  check_scales(product_call, {"b", &b}, {"scale_b", &scale_b});
  if (bias) {
    TORCH_CHECK_TYPE(is_wide(bias->scalar_type()), product_call, ": bias is ", bias->scalar_type(),
                     ", not Half, BFloat16 or Float");
    check_shapes(product_call, {"b", &b}, addend, bias->sym_numel() == shape[1],
                 "a bias has one element for each column");
  }
  at::Tensor result = at::empty_symint(shape, a.options().dtype(out_dtype));
  if (result.is_meta() || result.numel() == 0) return result;

  const c10::cuda::CUDAGuard guard(a.device());
  const scaled_product product{{with_rows(a), scale_a}, {transposed(with_rows(b.t())), scale_b}, use_fast_accum};
  product.run_any(bias, result);
  return result;
}

/// Calls `use(T{})` for one of three types. `of` names the first two.
template <class First, class Second, class Third, class Use>
void with_type(at::ScalarType type, std::array<at::ScalarType, 2> of, const Use& use) {
  if (type == of[0]) return use(First{});
  type == of[1] ? use(Second{}) : use(Third{});
}

/// The values lie as x does. The scales are contiguous along the shorter side of a block, which is what the peers of
/// scaled_mm ask for.
std::tuple<at::Tensor, at::Tensor> quantize(const at::Tensor& x, at::IntArrayRef block, at::ScalarType dtype) {
  constexpr const char* call = "gpukit_torch.quantize";
  if (!x.is_meta()) check_is_on_gpu(call, "x", x);
  TORCH_CHECK_TYPE(is_wide(x.scalar_type()), call, ": x is ", x.scalar_type(), ", not Half, BFloat16 or Float");
  TORCH_CHECK_TYPE(is_fp8(dtype) || dtype == at::kChar, call, ": dtype is ", dtype,
                   ", not Float8_e4m3fn, Float8_e5m2 or Char");
  TORCH_CHECK_VALUE(x.dim() == 2, call, ": x is ", x.sym_sizes(), ", but it needs 2 dimensions");
  TORCH_CHECK_VALUE(
      block.size() == 2 && std::min(block[0], block[1]) > 0 && std::max(block[0], block[1]) <= INT64_MAX / 2, call,
      ": block is ", block, ", not two positive sides of under 2^62");
  if (x.sym_stride(0) == 1 && x.sym_stride(1) > 1) {
    const auto [values, scales] = quantize(x.t(), {block[1], block[0]}, dtype);
    return {values.t(), scales.t()};
  }

  const auto count = [&](int side) { return (x.sym_size(side) + (block[side] - 1)) / block[side]; };
  const at::TensorOptions floats = x.options().dtype(at::kFloat);
  const at::Tensor values = at::empty_symint(x.sym_sizes(), x.options().dtype(dtype));
  const at::Tensor scales = block[0] < block[1] ? at::empty_symint({count(1), count(0)}, floats).t()
                                                : at::empty_symint({count(0), count(1)}, floats);
  if (x.is_meta() || x.numel() == 0) return {values, scales};

  const c10::cuda::CUDAGuard guard(x.device());
  const matrices from = with_rows(x);
  with_type<half, bfloat16, float>(x.scalar_type(), {at::kHalf, at::kBFloat16}, [&](auto wide) {
    with_type<float8_e4m3, float8_e5m2, std::int8_t>(dtype, {at::kFloat8_e4m3fn, at::kFloat8_e5m2}, [&](auto narrow) {
      run_quantize(view_of<const decltype(wide), layout::row_major>(from),
                   view_of<decltype(narrow), layout::row_major>(matrices_of(values)),
                   in_own_layout<float>(matrices_of(scales)), {block[0], block[1]}, current_stream());
    });
  });
  return {values, scales};
}

}  // namespace

TORCH_LIBRARY_FRAGMENT(gpukit, library) {
  define_without_gradients(
      library, "scaled_mm",
      "(Tensor a, Tensor b, Tensor scale_a, Tensor scale_b, Tensor? bias, ScalarType out_dtype, bool "
      "use_fast_accum) -> Tensor",
      scaled_mm);
  define_without_gradients(library, "quantize", "(Tensor x, int[] block, ScalarType dtype) -> (Tensor, Tensor)",
                           quantize);
}

}  // namespace gpukit_torch
