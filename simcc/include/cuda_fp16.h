#pragma once

#include <cuda_runtime.h>

#include <simcc/float16.hpp>

using half = __half;
using half2 = __half2;
using __half_raw = gpukit::simcc::simulator::float16_bits<gpukit::simcc::simulator::half_format>;

GPUKIT_FLOAT16_INTRINSICS(__half, __half2, half)

#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
