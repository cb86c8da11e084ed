#include "gemm_kernels.hpp"

template void gpukit::c::run_gemm<gpukit::half>(const gemm_call& call);
