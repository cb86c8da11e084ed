// Runs products whose arguments have been checked, for any strides.
#pragma once

#include <gpukit/gemm.hpp>
#include <optional>

#include "arguments.hpp"
#include "matrices.hpp"

namespace gpukit_torch {

/// activation(alpha·A·B + beta·C). C and the batches of A and B broadcast.
struct product {
  matrices a;
  matrices b;
  std::optional<matrices> c = std::nullopt;
  activation_kind activation = activation_kind::none;
  float alpha = 1;
  float beta = 1;
};

/// Writes the product to `d`, which may overlap any input.
void multiply(product terms, matrices d, bool allow_tf32);

/// Writes silu(A·gate) × (A·up) to `d`, which may overlap any input.
void multiply_gated(matrices a, matrices gate, matrices up, matrices d, bool allow_tf32);

/// The plan of A·B, where A and B have views and D has rows.
gpukit::gemm_plan plan_product(matrices a, matrices b, matrices d, bool allow_tf32);

}  // namespace gpukit_torch
