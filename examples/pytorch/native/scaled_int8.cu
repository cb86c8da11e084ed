#include "scaled_kernels.hpp"

namespace gpukit_torch {

template struct scaled_kernels<std::int8_t, std::int8_t, gpukit::bfloat16, false>;
template struct scaled_kernels<std::int8_t, std::int8_t, float, true>;

}  // namespace gpukit_torch
