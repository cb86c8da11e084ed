#include "scaled_kernels.hpp"

namespace gpukit_torch {

template struct scaled_kernels<gpukit::float8_e4m3, gpukit::float8_e4m3, gpukit::bfloat16, false,
                               gpukit::op::bias<gpukit::bfloat16>>;
template struct scaled_kernels<gpukit::float8_e4m3, gpukit::float8_e4m3, gpukit::bfloat16, true,
                               gpukit::op::bias<gpukit::bfloat16>>;

}  // namespace gpukit_torch
