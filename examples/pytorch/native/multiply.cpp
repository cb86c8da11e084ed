// Brings a product into a form that a compiled kernel takes, with as few copies as its strides allow.
#include "multiply.hpp"

#include <ATen/ops/empty.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/mul.h>
#include <ATen/ops/silu.h>
#include <ATen/ops/zeros.h>
#include <c10/cuda/CUDAGuard.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <type_traits>
#include <utility>

#include "device.hpp"
#include "kernels.hpp"
#include "overlap.hpp"

namespace gpukit_torch {
namespace {

namespace op = gpukit::op;

gpukit::gemm_options options_for(bool allow_tf32) {
  return gpukit::gemm_options(current_stream()).allow_tf32(allow_tf32);
}

template <class Use>
void with_element_type(const matrices& all, const Use& use) {
  if (all.tensor.scalar_type() == at::kHalf) return use(gpukit::half{});
  if (all.tensor.scalar_type() == at::kBFloat16) return use(gpukit::bfloat16{});
  use(float{});
}

template <class Use>
void with_layout(const matrices& input, const Use& use) {
  if (layout_of(input) == layout::row_major) return use(std::integral_constant<layout, layout::row_major>{});
  use(std::integral_constant<layout, layout::col_major>{});
}

/// Calls use(kernels) with those for the type and layouts of A and B that have no epilogue.
template <class Use>
void with_plain_kernels(const matrices& a, const matrices& b, const Use& use) {
  with_element_type(a, [&](auto element) {
    with_layout(a, [&](auto of_a) {
      with_layout(
          b, [&](auto of_b) { use(gemm_kernels<decltype(element), decltype(of_a)::value, decltype(of_b)::value>{}); });
    });
  });
}

/// Becomes the view that a kernel's parameter asks for.
struct any_view {
  template <class T, layout Layout>
  operator gpukit::matrix_view<T, Layout>() const {
    return view_of<T, Layout>(all, index);
  }

  const matrices& all;
  std::int64_t index = 0;
};

template <class Kernels, class Options, class... Arguments>
void plan_and_run(Kernels kernels, const Options& options, const Arguments&... arguments) {
  const gpukit::gemm_plan plan = kernels.plan(arguments..., options);
  // gpukit remembers its own choice, while it would weigh a forced plan again.
  if (plan.scratch_bytes == 0) return kernels.run(arguments..., options);
  const scratch memory(plan.scratch_bytes);
  kernels.run(arguments..., options.plan(plan).scratch(memory.span()));
}

/// C, if there is one, has rows and the shape of D.
template <class Kernels, class Options>
void launch_product(Kernels kernels, const Options& options, product& terms, matrices& d) {
  const float beta = terms.c ? terms.beta : 0;
  matrices c = terms.c.value_or(d);
  merge_batches(terms.a, terms.b, c, d);
  for (std::int64_t i = 0; i < count_views(d); ++i) {
    plan_and_run(kernels, options, terms.alpha, any_view{terms.a, i}, any_view{terms.b, i}, beta, any_view{c, i},
                 any_view{d, i});
  }
}

/// Kernels with an epilogue or a gate are built only for the layouts of x·Wᵀ, to keep the build short.
bool has_fused_kernels(const matrices& a, const matrices& b) {
  return a.columns.size > 0 && layout_of(a) == layout::row_major && layout_of(b) == layout::col_major;
}

/// Whether C adds the same row to every row of D, as an epilogue can.
bool adds_bias(const product& terms) {
  const auto& batches = terms.c->batches;
  return terms.beta == 1 && terms.c->rows.step() == 0 &&
         std::all_of(batches.begin(), batches.end(), [](dimension level) { return level.step() == 0; });
}

/// A tensor that starts with a value for each column of D. The fused kernels always add one, so no C means zeros.
at::Tensor bias_for(const std::optional<matrices>& c, const matrices& d) {
  if (!c) return at::zeros({d.columns.size}, d.tensor.options());
  if (d.columns.size == 1 || c->columns.step() == 1) return c->tensor;
  return c->tensor.as_strided({d.columns.size}, {c->columns.step()}).contiguous();
}

void multiply_with_epilogue(product& terms, matrices& d, bool allow_tf32) {
  const at::Tensor bias = bias_for(std::exchange(terms.c, std::nullopt), d);
  with_element_type(d, [&](auto element) {
    using type = decltype(element);
    const auto launch_with = [&](auto activation) {
      const auto epilogue = op::chain(op::bias(static_cast<const type*>(bias.const_data_ptr())), activation);
      launch_product(gemm_kernels<type, layout::row_major, layout::col_major, bias_then<type, decltype(activation)>>{},
                     options_for(allow_tf32).epilogue(epilogue), terms, d);
    };
    switch (terms.activation) {
      case activation_kind::none: return launch_with(at_least{-std::numeric_limits<float>::infinity()});
      case activation_kind::relu: return launch_with(at_least{0});
      case activation_kind::gelu: return launch_with(op::gelu_erf{});
    }
  });
}

void multiply_then_activate(product& terms, matrices& d, bool allow_tf32) {
  if (terms.c) {
    terms.c->rows = {d.rows.size, terms.c->rows.step()};
    terms.c->columns = {d.columns.size, terms.c->columns.step()};
    // A C that is no row-major view starts in D, so that the sum is still rounded only once.
    if (!has_rows(*terms.c)) {
      as_tensor(d).copy_(as_tensor(*terms.c));
      terms.c = d;
    }
    // gpukit knows C to be D by its view, in which even the stride of a single row counts.
    if (is_same(*terms.c, d)) terms.c = d;
  }
  with_plain_kernels(terms.a, terms.b,
                     [&](auto kernels) { launch_product(kernels, options_for(allow_tf32), terms, d); });
  if (terms.activation == activation_kind::relu) d.tensor.relu_();
  if (terms.activation == activation_kind::gelu) at::gelu_(d.tensor);
}

/// Replaces an A that has no view by a row-major copy. A matrix that a batch repeats is copied once.
void ensure_view_of_a(matrices& a) {
  if (has_view(a)) return;
  for (dimension& level : a.batches) {
    if (level.stride == 0) level.size = 1;
  }
  a = matrices_of(as_tensor(a).contiguous());
}

/// The copy of a B is column-major, as the fused kernels need it.
void ensure_view_of_b(matrices& b) {
  if (has_view(b)) return;
  b = transposed(b);
  ensure_view_of_a(b);
  b = transposed(b);
}

matrices allocate_like(const matrices& d) { return matrices_of(at::empty(as_tensor(d).sizes(), d.tensor.options())); }

/// Lets `write` fill new memory, and copies that to `d`.
template <class Write>
void through_temporary(const matrices& d, const Write& write) {
  const matrices temporary = allocate_like(d);
  write(temporary);
  as_tensor(d).copy_(temporary.tensor);
}

/// (A·B + C)ᵀ is Bᵀ·Aᵀ + Cᵀ.
void transpose(product& terms) {
  terms.a = transposed(std::exchange(terms.b, transposed(terms.a)));
  if (terms.c) terms.c = transposed(*terms.c);
}

}  // namespace

void multiply(product terms, matrices d, bool allow_tf32) {
  if (d.tensor.numel() == 0) return;
  const c10::cuda::CUDAGuard guard(d.tensor.device());
  if (terms.beta == 0) terms.c.reset();
  const bool is_in_place = terms.c && is_same(*terms.c, d);
  if (!has_view(d) || may_overlap(terms.a, d) || may_overlap(terms.b, d) ||
      (terms.c && !is_in_place && may_overlap(*terms.c, d))) {
    return through_temporary(d, [&](const matrices& temporary) { multiply(terms, temporary, allow_tf32); });
  }

  if (!has_rows(d)) {
    transpose(terms);
    d = transposed(d);
  }
  ensure_view_of_a(terms.a);
  ensure_view_of_b(terms.b);
  const bool suits_epilogue = terms.c ? !is_in_place && adds_bias(terms) : terms.activation != activation_kind::none;
  if (suits_epilogue && has_fused_kernels(terms.a, terms.b)) return multiply_with_epilogue(terms, d, allow_tf32);
  multiply_then_activate(terms, d, allow_tf32);
}

void multiply_gated(matrices a, matrices gate, matrices up, matrices d, bool allow_tf32) {
  if (d.tensor.numel() == 0) return;
  const c10::cuda::CUDAGuard guard(d.tensor.device());
  ensure_view_of_a(a);
  ensure_view_of_b(gate);
  ensure_view_of_b(up);

  if (!has_fused_kernels(a, gate) || gate.rows.stride != up.rows.stride || gate.columns.stride != up.columns.stride) {
    matrices gate_sums = allocate_like(d);
    const matrices up_sums = allocate_like(d);
    multiply({a, gate}, gate_sums, allow_tf32);
    multiply({a, up}, up_sums, allow_tf32);
    at::Tensor out = as_tensor(d);
    at::mul_out(out, at::silu_(gate_sums.tensor), up_sums.tensor);
    return;
  }
  if (!has_rows(d) || may_overlap(a, d) || may_overlap(gate, d) || may_overlap(up, d)) {
    return through_temporary(d, [&](const matrices& temporary) { multiply_gated(a, gate, up, temporary, allow_tf32); });
  }

  merge_batches(a, gate, up, d);
  with_element_type(d, [&](auto element) {
    for (std::int64_t i = 0; i < count_views(d); ++i) {
      plan_and_run(gated_kernels<decltype(element)>{}, options_for(allow_tf32), any_view{a, i}, any_view{gate, i},
                   any_view{up, i}, any_view{d, i});
    }
  });
}

gpukit::gemm_plan plan_product(matrices a, matrices b, matrices d, bool allow_tf32) {
  const c10::cuda::CUDAGuard guard(d.tensor.device());
  merge_batches(a, b, d);
  gpukit::gemm_plan plan;
  with_plain_kernels(a, b, [&](auto kernels) {
    plan = kernels.plan(1, any_view{a}, any_view{b}, 0, any_view{d}, any_view{d}, options_for(allow_tf32));
  });
  return plan;
}

}  // namespace gpukit_torch
