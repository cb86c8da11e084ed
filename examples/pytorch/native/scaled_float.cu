#include "scaled_kernels.hpp"

namespace gpukit_torch {

template struct scaled_kernels<gpukit::float8_e4m3, gpukit::float8_e4m3, float, true>;
template struct scaled_kernels<gpukit::float8_e4m3, gpukit::float8_e5m2, float, true>;
template struct scaled_kernels<gpukit::float8_e5m2, gpukit::float8_e5m2, float, true>;

}  // namespace gpukit_torch
