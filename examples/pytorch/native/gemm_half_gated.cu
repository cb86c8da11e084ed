#include "gemm_kernels.hpp"

namespace gpukit_torch {

template struct gated_kernels<gpukit::half>;

}  // namespace gpukit_torch
