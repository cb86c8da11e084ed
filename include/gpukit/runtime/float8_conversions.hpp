// NVIDIA's conversions of FP8, whose mantissa has three bits or two. They would stand in arch/, but the element types
// need them and lie below it.
#pragma once

#include <gpukit/compat/standard.hpp>
#include <gpukit/runtime/backend.hpp>

// cvt knows FP8 from sm_89 on, and older toolkits have it only for sm_90.
#if GPUKIT_PTX_ARCH >= 900 || (GPUKIT_PTX_ARCH >= 890 && GPUKIT_NVIDIA_TOOLKIT >= 12010)
#define GPUKIT_CONVERTS_FLOAT8 1

namespace gpukit::detail {

template <int Mantissa>
GPUKIT_DEVICE std::uint16_t cvt_to_float8_pair(float low, float high) {
  std::uint16_t pair = 0;
  if constexpr (Mantissa == 3) {
    asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(high), "f"(low));
  } else {
    asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(high), "f"(low));
  }
  return pair;
}

template <int Mantissa>
GPUKIT_DEVICE float cvt_from_float8(std::uint8_t bits) {
  float value = 0;
  if constexpr (Mantissa == 3) {
    asm("{ .reg .b32 both; .reg .b16 low, high; cvt.rn.f16x2.e4m3x2 both, %1; mov.b32 {low, high}, both;"
        "cvt.f32.f16 %0, low; }"
        : "=f"(value)
        : "h"(std::uint16_t{bits}));
  } else {  // the top byte of a half
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(static_cast<std::uint16_t>(bits << 8)));
  }
  return value;
}

template <int Mantissa>
GPUKIT_DEVICE std::uint32_t cvt_to_half_pair(std::uint16_t pair) {
  std::uint32_t both = 0;
  if constexpr (Mantissa == 3) {
    asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(both) : "h"(pair));
  } else {
    asm("cvt.rn.f16x2.e5m2x2 %0, %1;" : "=r"(both) : "h"(pair));
  }
  return both;
}

}  // namespace gpukit::detail

#else
#define GPUKIT_CONVERTS_FLOAT8 0
#endif
