#include "scaled_kernels.hpp"

namespace gpukit_torch {

template struct scaled_kernels<gpukit::float8_e4m3, gpukit::float8_e4m3, gpukit::half, false>;
template struct scaled_kernels<gpukit::float8_e4m3, gpukit::float8_e4m3, gpukit::half, true>;

}  // namespace gpukit_torch
