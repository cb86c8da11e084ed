// The operator gpukit::sum.
#include <ATen/ops/empty.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/library.h>

#include <cstdint>

#include "device.hpp"
#include "kernels.hpp"

namespace gpukit_torch {
namespace {

constexpr const char* call = "gpukit_torch.sum";

/// Also the whole operator for torch.compile.
at::Tensor allocate_total(const at::Tensor& values) {
  return at::empty({}, values.options().dtype(values.is_floating_point() ? values.scalar_type() : at::kLong));
}

template <class T, class Total = T>
at::Tensor sum_as(const at::Tensor& values) {
  // The order of the elements does not matter, so only a view with gaps or repeats is copied.
  const at::Tensor dense = values.is_non_overlapping_and_dense() ? values : values.contiguous();
  at::Tensor total = allocate_total(values);
  const scratch memory(gpukit::reduce_scratch_bytes);
  run_sum(static_cast<const T*>(dense.const_data_ptr()), dense.numel(), static_cast<Total*>(total.data_ptr()),
          gpukit::reduce_options(current_stream()).scratch(memory.span()));
  return total;
}

at::Tensor sum(const at::Tensor& values) {
  check_is_on_gpu(call, "values", values);
  const c10::cuda::CUDAGuard guard(values.device());
  switch (values.scalar_type()) {
    case at::kHalf: return sum_as<gpukit::half>(values);
    case at::kBFloat16: return sum_as<gpukit::bfloat16>(values);
    case at::kFloat: return sum_as<float>(values);
    case at::kDouble: return sum_as<double>(values);
    case at::kInt: return sum_as<std::int32_t, std::int64_t>(values);
    case at::kLong: return sum_as<std::int64_t>(values);
    default:
      TORCH_CHECK_TYPE(false, call, ": values is ", values.scalar_type(),
                       ", not Half, BFloat16, Float, Double, Int or Long");
  }
}

}  // namespace

TORCH_LIBRARY_FRAGMENT(gpukit, library) {
  library.def("sum(Tensor values) -> Tensor");
  library.impl("sum", c10::DispatchKey::CompositeExplicitAutograd, sum);
  library.impl("sum", c10::DispatchKey::Meta, allocate_total);
}

}  // namespace gpukit_torch
