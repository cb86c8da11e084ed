#include "gemm_kernels.hpp"

namespace gpukit_torch {

template struct gated_kernels<gpukit::bfloat16>;

}  // namespace gpukit_torch
