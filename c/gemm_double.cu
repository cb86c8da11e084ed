#include "gemm_kernels.hpp"

template void gpukit::c::run_gemm<double>(const gemm_call& call);
