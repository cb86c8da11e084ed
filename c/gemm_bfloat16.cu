#include "gemm_kernels.hpp"

template void gpukit::c::run_gemm<gpukit::bfloat16>(const gemm_call& call);
