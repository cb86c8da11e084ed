#include "gemm_kernels.hpp"

namespace gpukit_torch {

template struct gated_kernels<float>;

}  // namespace gpukit_torch
