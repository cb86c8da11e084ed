#include "gemm_kernels.hpp"

template void gpukit::c::run_gemm<float>(const gemm_call& call);
