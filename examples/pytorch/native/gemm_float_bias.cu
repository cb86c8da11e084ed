#include "gemm_kernels.hpp"

namespace gpukit_torch {

template struct gemm_kernels<float, layout::row_major, layout::col_major, bias_then<float, at_least>>;
template struct gemm_kernels<float, layout::row_major, layout::col_major, bias_then<float, gpukit::op::gelu_erf>>;

}  // namespace gpukit_torch
