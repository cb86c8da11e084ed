// Each type, pair of layouts and epilogue takes nvcc seconds, so several files share them out and build in parallel.
#pragma once

#include "kernels.hpp"

namespace gpukit_torch {

template <class T, layout LayoutA, layout LayoutB, class Epilogue>
gpukit::gemm_plan gemm_kernels<T, LayoutA, LayoutB, Epilogue>::plan(float alpha, a_view a, b_view b, float beta,
                                                                    c_view c, d_view d, const options_type& options) {
  return gpukit::plan_gemm(alpha, a, b, beta, c, d, options);
}

template <class T, layout LayoutA, layout LayoutB, class Epilogue>
void gemm_kernels<T, LayoutA, LayoutB, Epilogue>::run(float alpha, a_view a, b_view b, float beta, c_view c, d_view d,
                                                      const options_type& options) {
  gpukit::gemm(alpha, a, b, beta, c, d, options);
}

template <class T>
gpukit::gemm_plan gated_kernels<T>::plan(a_view a, b_view gate, b_view up, d_view d,
                                         const gpukit::gemm_options& options) {
  return gpukit::plan_gemm(a, gpukit::gated(gate, up), d, options);
}

template <class T>
void gated_kernels<T>::run(a_view a, b_view gate, b_view up, d_view d, const gpukit::gemm_options& options) {
  gpukit::gemm(a, gpukit::gated(gate, up), d, options);
}

}  // namespace gpukit_torch
