// The special-function unit's instructions, good to about 2^-22 in float, and the C library's elsewhere.
#pragma once

#include <cmath>
#include <gpukit/runtime/backend.hpp>
#include <type_traits>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

template <class T>
GPUKIT_DEVICE T fast_exp2(T value) {
  if constexpr (std::is_same_v<T, float>) {
#if GPUKIT_PTX_ARCH
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(value));
    return value;
#else
    return ::exp2f(value);
#endif
  } else {
    return ::exp2(value);
  }
}

template <class T>
GPUKIT_DEVICE T fast_reciprocal(T value) {
#if GPUKIT_PTX_ARCH
  if constexpr (std::is_same_v<T, float>) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(value));
    return value;
  } else
#endif
    return T{1} / value;
}

/// Ties go to the even one.
template <class T>
GPUKIT_DEVICE T nearest_whole(T value) {
  if constexpr (std::is_same_v<T, float>) {
    return ::rintf(value);
  } else {
    return ::rint(value);
  }
}

template <class T>
GPUKIT_DEVICE T erfc_of(T value) {
  if constexpr (std::is_same_v<T, float>) {
    return ::erfcf(value);
  } else {
    return ::erfc(value);
  }
}

/// Promised only to 2^-11.
GPUKIT_DEVICE float fast_tanh(float value) {
#if GPUKIT_PTX_ARCH >= 750
  asm("tanh.approx.f32 %0, %0;" : "+f"(value));
  return value;
#else
  return 1 - 2 * fast_reciprocal(1 + fast_exp2(2.88539008F * value));
#endif
}

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
