// The operators gpukit::grouped_mm, with its gradients, and gpukit::scaled_grouped_mm.
#include <ATen/ops/empty.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/csrc/autograd/custom_function.h>

#include <cstdint>
#include <optional>

#include "arguments.hpp"
#include "grouped_kernels.hpp"
#include "operators.hpp"
#include "scales.hpp"

namespace gpukit_torch {
namespace {

using optional_tensor = std::optional<at::Tensor>;

constexpr const char* call = "gpukit_torch.grouped_mm";

/// Returns the shape of the result, by the rules of torch._grouped_mm.
at::SymDimVector check_groups(const at::Tensor& a, const at::Tensor& b, const optional_tensor& offs,
                              const optional_tensor& indices) {
  const auto check = [&](bool holds, const char* complaint) {
    check_shapes(call, {"a", &a}, {"b", &b}, holds, complaint);
  };
  check(a.dim() >= 2 && b.dim() >= 2 && a.dim() + b.dim() <= 5,
        "with offs one needs 2 dimensions, and the other 2 or 3");
  check(a.sym_size(-1) == b.sym_size(-2), "a needs as many columns as b has rows");
  TORCH_CHECK_VALUE(offs, call, ": offs is missing");
  for (const argument list : {argument{"offs", &*offs}, argument{"indices", indices ? &*indices : nullptr}}) {
    if (list.tensor == nullptr) continue;
    check_devices(call, {{"a", &a}, list});
    TORCH_CHECK_TYPE(list.tensor->scalar_type() == at::kInt, call, ": ", list.name, " is ", list.tensor->scalar_type(),
                     ", not Int");
    TORCH_CHECK_VALUE(list.tensor->dim() == 1, call, ": ", list.name, " is ", list.tensor->sym_sizes(),
                      ", but it needs 1 dimension");
  }
  check(!indices || b.dim() == 3, "indices are for a matrix a and a batch b");
  check(!indices || a.sym_size(0) > 0 || indices->sym_size(0) == 0, "indices need rows to choose from");
  if (a.dim() == b.dim()) return {offs->sym_size(0), a.sym_size(0), b.sym_size(1)};
  const argument batch = a.dim() == 3 ? argument{"a", &a} : argument{"b", &b};
  check_shapes(call, batch, {"offs", &*offs}, batch.tensor->sym_size(0) == offs->sym_size(0),
               "each group needs one matrix and one end");
  return {indices ? indices->sym_size(0) : a.sym_size(-2), b.sym_size(-1)};
}

/// For the cases in which no kernel gathers. It too takes the nearest row for an index outside the matrix.
at::Tensor gather_rows(const at::Tensor& matrix, const optional_tensor& indices) {
  if (!indices) return matrix;
  return matrix.index_select(0, indices->clamp(at::Scalar(0), at::Scalar(matrix.sym_size(0) - 1)));
}

template <grouping Grouping, class Output, bool HasBlocks = false, class A, class B>
void run(const A& a, const B& b, const at::Tensor& result, const at::Tensor& offs,
         const optional_tensor& indices = {}) {
  using kernels = grouped_kernels<Grouping, A, B, Output, HasBlocks>;
  const at::Tensor ends = offs.contiguous();
  const at::Tensor rows = indices ? indices->contiguous() : ends;
  const routes given{ends.const_data_ptr<std::int32_t>(), ends.numel(), rows.const_data_ptr<std::int32_t>()};
  const auto d = view_of<Output, layout::row_major>(matrices_of(result));
  const auto options = gpukit::gemm_options(current_stream()).allow_tf32(torch_allows_tf32());
  const gpukit::gemm_plan plan = kernels::plan(a, b, d, given, options);
  const scratch memory(plan.scratch_bytes);
  if (Grouping != grouping::along_k)
    clear_rows_past_groups(d.data, d.rows, d.columns * sizeof(Output), given, current_stream());
  kernels::run(a, b, d, given, options.plan(plan).scratch(memory.span()));
}

template <class T>
void multiply(const at::Tensor& a, const at::Tensor& b, const at::Tensor& result, const at::Tensor& offs,
              const optional_tensor& indices) {
  const auto rows_of = [](const matrices& all) { return view_of<const T, layout::row_major>(all); };
  const auto columns_of = [](const matrices& all) { return view_of<const T, layout::col_major>(all); };
  if (b.dim() == 2) {
    return run<grouping::along_k, T>(columns_of(transposed(with_rows(a.t()))), rows_of(with_rows(b)), result, offs);
  }
  const matrices weights = with_view(b);
  if (layout_of(weights) == layout::row_major) {
    run<grouping::along_m, T>(rows_of(with_rows(gather_rows(a, indices))), rows_of(weights), result, offs);
  } else if (indices) {
    run<grouping::gathered_along_m, T>(rows_of(with_rows(a)), columns_of(weights), result, offs, indices);
  } else {
    run<grouping::along_m, T>(rows_of(with_rows(a)), columns_of(weights), result, offs);
  }
}

/// Groups along N are those along M of the transposes.
at::Tensor grouped_mm(const at::Tensor& a, const at::Tensor& b, const optional_tensor& offs,
                      const optional_tensor& indices) {
  check_tensors(call, {{"a", &a}, {"b", &b}});
  const at::SymDimVector shape = check_groups(a, b, offs, indices);
  if (a.dim() == 3) return grouped_mm(b.t(), a.mT(), offs, {}).t();
  at::Tensor result = at::empty_symint(shape, a.options());
  if (result.is_meta() || result.numel() == 0) return result;

  const c10::cuda::CUDAGuard guard(a.device());
  switch (a.scalar_type()) {
    case at::kHalf: multiply<gpukit::half>(a, b, result, *offs, indices); break;
    case at::kBFloat16: multiply<gpukit::bfloat16>(a, b, result, *offs, indices); break;
    default: multiply<float>(a, b, result, *offs, indices);
  }
  return result;
}

at::Tensor scaled_grouped_mm(const at::Tensor& a, const at::Tensor& b, const optional_tensor& offs,
                             const optional_tensor& indices, const optional_tensor& scale_a,
                             const optional_tensor& scale_b) {
  TORCH_CHECK_VALUE(scale_a && scale_b, call, ": scale_a and scale_b come together");
  TORCH_CHECK_VALUE(!indices, call, ": indices do not combine with scales");
  check_devices(call, {{"a", &a}, {"b", &b}, {"scale_a", &*scale_a}, {"scale_b", &*scale_b}});
  TORCH_CHECK_TYPE(a.scalar_type() == at::kFloat8_e4m3fn && b.scalar_type() == a.scalar_type(), call, ": a is ",
                   a.scalar_type(), " and b is ", b.scalar_type(), ", but with scales both need to be Float8_e4m3fn");
  const at::SymDimVector shape = check_groups(a, b, offs, {});
  check_scales(call, {"a", &a}, {"scale_a", &*scale_a});
  check_scales(call, {"b", &b}, {"scale_b", &*scale_b});
  const auto turned = [](const at::Tensor& scales) { return scales.dim() > 1 ? scales.mT() : scales; };
  if (a.dim() == 3) return scaled_grouped_mm(b.t(), a.mT(), offs, {}, turned(*scale_b), turned(*scale_a)).t();
  at::Tensor result = at::empty_symint(shape, a.options().dtype(at::kBFloat16));
  if (result.is_meta() || result.numel() == 0) return result;

  const c10::cuda::CUDAGuard guard(a.device());
  const scaled_matrices left(with_rows(a), *scale_a);
  const scaled_matrices right(transposed(with_rows(b.mT())), *scale_b);
  const fp8_rows rows = left;
  const fp8_columns columns = right;
  if (b.dim() == 2) {
    run<grouping::along_k, gpukit::bfloat16, true>(rows, columns, result, *offs);
  } else if (has_blocks(left, right)) {
    run<grouping::along_m, gpukit::bfloat16, true>(rows, columns, result, *offs);
  } else {
    run<grouping::along_m, gpukit::bfloat16>(rows, columns, result, *offs);
  }
  return result;
}

const auto& grouped_operator() {
  static const auto op =
      find_operator<const at::Tensor&, const at::Tensor&, const optional_tensor&, const optional_tensor&>(
          "gpukit::grouped_mm");
  return op;
}

/// In every form, each gradient is again a grouped product with the same ends.
struct differentiable_groups : torch::autograd::Function<differentiable_groups> {
  static at::Tensor forward(torch::autograd::AutogradContext* context, const at::Tensor& a, const at::Tensor& b,
                            const at::Tensor& offs) {
    context->save_for_backward({b.requires_grad() ? a : at::Tensor(), a.requires_grad() ? b : at::Tensor(), offs});
    context->saved_data = {{"a", is_column_major(a)}, {"b", is_column_major(b)}};
    return call_below_autograd(grouped_operator(), a, b, offs, std::nullopt);
  }

  static torch::autograd::variable_list backward(torch::autograd::AutogradContext* context,
                                                 const torch::autograd::variable_list& gradients) {
    const torch::autograd::variable_list saved = context->get_saved_variables();
    // A gradient gets its operand's layout, or autograd would copy it into that.
    const auto gradient = [&](const char* operand, const at::Tensor& left, const at::Tensor& right) {
      if (!context->saved_data[operand].toBool()) return grouped_operator().call(left, right, saved[2], std::nullopt);
      return grouped_operator().call(right.mT(), left.mT(), saved[2], std::nullopt).mT();
    };
    return {context->needs_input_grad(0) ? gradient("a", gradients[0], saved[1].mT()) : at::Tensor(),
            context->needs_input_grad(1) ? gradient("b", saved[0].mT(), gradients[0]) : at::Tensor(), at::Tensor()};
  }
};

at::Tensor with_gradients(const at::Tensor& a, const at::Tensor& b, const optional_tensor& offs,
                          const optional_tensor& indices) {
  if (!needs_gradient(a) && !needs_gradient(b)) return call_below_autograd(grouped_operator(), a, b, offs, indices);
  check_groups(a, b, offs, indices);
  return differentiable_groups::apply(gather_rows(a, indices), b, *offs);
}

}  // namespace

TORCH_LIBRARY_FRAGMENT(gpukit, library) {
  define(library, "grouped_mm", "(Tensor a, Tensor b, Tensor? offs, Tensor? indices) -> Tensor", grouped_mm);
  library.impl("grouped_mm", c10::DispatchKey::Autograd, with_gradients);
  define_without_gradients(
      library, "scaled_grouped_mm",
      "(Tensor a, Tensor b, Tensor? offs, Tensor? indices, Tensor? scale_a, Tensor? scale_b) -> Tensor",
      scaled_grouped_mm);
}

}  // namespace gpukit_torch
