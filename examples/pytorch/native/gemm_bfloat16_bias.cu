#include "gemm_kernels.hpp"

namespace gpukit_torch {

template struct gemm_kernels<gpukit::bfloat16, layout::row_major, layout::col_major,
                             bias_then<gpukit::bfloat16, at_least>>;
template struct gemm_kernels<gpukit::bfloat16, layout::row_major, layout::col_major,
                             bias_then<gpukit::bfloat16, gpukit::op::gelu_erf>>;

}  // namespace gpukit_torch
