// gpukit's GEMM with its types erased, so that only the subject_*.cu files pay for compiling its kernels.
#pragma once

#include <functional>
#include <gpukit/gemm/plan/description.hpp>
#include <gpukit/gemm/plan/plan.hpp>
#include <optional>
#include <stdexcept>
#include <vector>

#include "versus/gemm/data.hpp"

namespace bench::gemm {

/// This program or this vendor cannot run the case.
struct unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct subject {
  gpukit::gemm_plan chosen_plan;
  /// Every plan that can be forced, cheapest estimate first.
  std::vector<gpukit::gemm_plan> plans;
  /// Enqueues one call. Without a plan, the call does its own planning, as a user's does.
  std::function<void(const operands&, const std::optional<gpukit::gemm_plan>&)> enqueue;
  /// What the plans were made from.
  gpukit::detail::gemm_description description;
  gpukit::detail::gemm_device device;
};

// Each is for the vendor that --vendor names. `on` is there for its alignment, on which plans depend.
subject half_subject(const gemm_case& problem, const operands& on, gpukit::stream_ref stream);
subject bias_gelu_subject(const gemm_case& problem, const operands& on, gpukit::stream_ref stream);
subject layer_subject(const gemm_case& problem, const operands& on, gpukit::stream_ref stream);
subject scaled_subject(const gemm_case& problem, const operands& on, gpukit::stream_ref stream);
subject other_type_subject(const gemm_case& problem, const operands& on, gpukit::stream_ref stream);

/// The one layout that a case other than plain half is compiled for. TF32 and bytes are at their best K-major.
/// A float C has the layout of a weight gradient, and SwiGLU that of a linear layer.
inline const char* usual_layout(const gemm_case& problem) {
  if (problem.has_float_output) return "crr";
  const bool is_k_major =
      problem.type == element::tf32 || problem.input_size() == 1 || problem.epilogue == fusion::swiglu;
  return is_k_major ? "rcr" : "rrr";
}

}  // namespace bench::gemm
