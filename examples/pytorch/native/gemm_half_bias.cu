#include "gemm_kernels.hpp"

namespace gpukit_torch {

template struct gemm_kernels<gpukit::half, layout::row_major, layout::col_major, bias_then<gpukit::half, at_least>>;
template struct gemm_kernels<gpukit::half, layout::row_major, layout::col_major,
                             bias_then<gpukit::half, gpukit::op::gelu_erf>>;

}  // namespace gpukit_torch
