// The vendor's BLAS, through cuBLAS's names, which Iluvatar and MetaX offer too. The build says if there is one.
#pragma once

#ifdef GPUKIT_BENCH_BLAS
#include <cublas_v2.h>
#endif

#include <memory>
#include <stdexcept>

#include "cases/case.hpp"

namespace bench::cases {

#ifdef GPUKIT_BENCH_BLAS

inline void check_blas(cublasStatus_t status, const char* call) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  if (status == CUBLAS_STATUS_ALLOC_FAILED) trial::skip("too little memory for the vendor's BLAS");
  throw std::runtime_error(gpukit::detail::join(call, " failed with status ", static_cast<int>(status)));
}

/// C = A·B for row-major squares, with fp32 sums.
template <class T>
void measure_blas(trial& here, const figure& rate, int n, const T* a, const T* b, T* c) {
  cublasHandle_t created = nullptr;
  check_blas(cublasCreate(&created), "cublasCreate");
  const std::shared_ptr<std::remove_pointer_t<cublasHandle_t>> handle(created, cublasDestroy);
  const cudaDataType type = std::is_same_v<T, float> ? CUDA_R_32F : CUDA_R_16F;
  // Old toolkits use the matrix unit only on request, and new ones take that request as leave to round floats.
  const cublasGemmAlgo_t algorithm = type == CUDA_R_32F ? CUBLAS_GEMM_DEFAULT : CUBLAS_GEMM_DEFAULT_TENSOR_OP;
  const float one = 1;
  const float zero = 0;
  here.measure(rate.by("cuBLAS").along("cublasGemmEx"), [&](stream_ref stream) {
    check_blas(cublasSetStream(created, stream.get()), "cublasSetStream");
    // Column-major, so it computes Bᵀ·Aᵀ. The sums' type is spelled as CUDA 10.2 spells it.
    check_blas(cublasGemmEx(created, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, type, n, a, type, n, &zero, c, type, n,
                            CUDA_R_32F, algorithm),
               "cublasGemmEx");
  });
}

#else

template <class T>
void measure_blas(trial& here, const figure& /*rate*/, int /*n*/, const T* /*a*/, const T* /*b*/, T* /*c*/) {
  here.note("no BLAS in this build, so gpukit stands alone");
}

#endif

}  // namespace bench::cases
