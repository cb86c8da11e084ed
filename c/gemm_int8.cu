#include "gemm_kernels.hpp"

template void gpukit::c::run_gemm<std::int8_t>(const gemm_call& call);
