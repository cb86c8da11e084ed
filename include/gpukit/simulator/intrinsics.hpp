// CUDA's names for bit counts, conversions and mathematics. The fast forms are as accurate as the C library's here.
#pragma once

#include <math.h>  // NOLINT(modernize-deprecated-headers): kernels call sqrt and isnan without std::

#include <algorithm>
#include <cstdint>
#include <gpukit/simulator/float16.hpp>
#include <type_traits>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): CUDA's spelling

// The C library declares these names but does not define them.
#define __expf expf
#define __logf logf
#define __log2f log2f
#define __powf powf
#define __sinf sinf
#define __cosf cosf

namespace gpukit::detail::simulator::cuda_words {

using __half = float16<half_format>;
using __nv_bfloat16 = float16<bfloat16_format>;

inline float __half2float(__half value) { return value; }
inline __half __float2half(float value) { return value; }
inline __half __float2half_rn(float value) { return value; }
inline float __bfloat162float(__nv_bfloat16 value) { return value; }
inline __nv_bfloat16 __float2bfloat16(float value) { return value; }

using __half2 = float16_pair<half_format>;
inline __half2 __float2half2_rn(float value) { return {value, value}; }
inline float __low2float(__half2 pair) { return pair.x; }
inline float __high2float(__half2 pair) { return pair.y; }
template <class = void>  // it gives way to simcc's, which rounds once
__half2 __hfma2(__half2 left, __half2 right, __half2 addend) {
  return {fmaf(left.x, right.x, addend.x), fmaf(left.y, right.y, addend.y)};
}

inline unsigned __float_as_uint(float value) { return bits_of(value); }
inline int __float_as_int(float value) { return static_cast<int>(bits_of(value)); }
inline float __uint_as_float(unsigned bits) { return float_from(bits); }
inline float __int_as_float(int bits) { return float_from(static_cast<std::uint32_t>(bits)); }

inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
inline int __ffs(int bits) { return __builtin_ffs(bits); }
inline int __ffsll(long long bits) { return __builtin_ffsll(bits); }
inline int __clz(int bits) { return bits == 0 ? 32 : __builtin_clz(static_cast<unsigned>(bits)); }
inline int __clzll(long long bits) { return bits == 0 ? 64 : __builtin_clzll(static_cast<unsigned long long>(bits)); }

inline float __fdividef(float dividend, float divisor) { return dividend / divisor; }
inline float __fmaf_rn(float left, float right, float addend) { return fmaf(left, right, addend); }
inline float __saturatef(float value) { return fminf(fmaxf(value, 0), 1); }

template <class T>
T __ldg(const T* address) {
  return *address;
}

// Templates, so that they give way to the C and C++ libraries' functions of the same names.

template <class T>
float rsqrtf(T value) {
  return 1 / sqrtf(value);
}
template <class T>
auto rsqrt(T value) {
  return 1 / sqrt(value);
}
template <class Left, class Right, class T = std::common_type_t<Left, Right>>
std::enable_if_t<std::is_arithmetic_v<T>, T> min(Left left, Right right) {
  if constexpr (std::is_floating_point_v<T>) return fmin(left, right);
  return std::min<T>(left, right);
}
template <class Left, class Right, class T = std::common_type_t<Left, Right>>
std::enable_if_t<std::is_arithmetic_v<T>, T> max(Left left, Right right) {
  if constexpr (std::is_floating_point_v<T>) return fmax(left, right);
  return std::max<T>(left, right);
}

}  // namespace gpukit::detail::simulator::cuda_words

// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
