#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <gpukit/simulator/mma_sync.hpp>
#include <gpukit/simulator/wmma.hpp>

namespace gpukit::detail::simulator::wmma {

inline float __float_to_tf32(float value) { return float_from(round_to_tf32(bits_of(value))); }

}  // namespace gpukit::detail::simulator::wmma

namespace nvcuda {
namespace wmma = gpukit::detail::simulator::wmma;
}
