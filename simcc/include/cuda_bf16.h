#pragma once

#include <cuda_fp16.h>

using __nv_bfloat162 = gpukit::simcc::simulator::float16_pair<gpukit::simcc::simulator::bfloat16_format>;
using __nv_bfloat16_raw = gpukit::simcc::simulator::float16_bits<gpukit::simcc::simulator::bfloat16_format>;
using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;

GPUKIT_FLOAT16_INTRINSICS(__nv_bfloat16, __nv_bfloat162, bfloat16)

inline __nv_bfloat16 __float2bfloat16_rn(float value) { return value; }
inline __nv_bfloat162 __float2bfloat162_rn(float value) { return {value, value}; }
inline float __low2float(__nv_bfloat162 pair) { return pair.x; }
inline float __high2float(__nv_bfloat162 pair) { return pair.y; }

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
