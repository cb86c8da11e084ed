// The operators and intrinsics that half and bfloat16 have alike. Each rounds its result once.
#pragma once

#include <cmath>
#include <simcc/math.hpp>
#include <utility>

namespace gpukit::detail::simulator {

#define GPUKIT_FLOAT16_OPERATOR(op)                                                                   \
  template <class Format>                                                                             \
  float16<Format> operator op(float16<Format> a, float16<Format> b) {                                 \
    return float{a} op float{b};                                                                      \
  }                                                                                                   \
  template <class Format>                                                                             \
  float16_pair<Format> operator op(float16_pair<Format> a, operand<float16_pair<Format>> b) {         \
    return {a.x op b.x, a.y op b.y};                                                                  \
  }                                                                                                   \
  template <class Format>                                                                             \
  float16_pair<Format>& operator op## = (float16_pair<Format> & a, operand<float16_pair<Format>> b) { \
    return a = a op b;                                                                                \
  }
GPUKIT_FLOAT16_OPERATOR(+)
GPUKIT_FLOAT16_OPERATOR(-)
GPUKIT_FLOAT16_OPERATOR(*)
GPUKIT_FLOAT16_OPERATOR(/)
#undef GPUKIT_FLOAT16_OPERATOR

#define GPUKIT_FLOAT16_COMPARISON(op)                                \
  template <class Format>                                            \
  bool operator op(float16_pair<Format> a, float16_pair<Format> b) { \
    return a.x op b.x && a.y op b.y;                                 \
  }
GPUKIT_FLOAT16_COMPARISON(==)
GPUKIT_FLOAT16_COMPARISON(!=)
GPUKIT_FLOAT16_COMPARISON(<)
GPUKIT_FLOAT16_COMPARISON(>)
GPUKIT_FLOAT16_COMPARISON(<=)
GPUKIT_FLOAT16_COMPARISON(>=)
#undef GPUKIT_FLOAT16_COMPARISON

#define GPUKIT_FLOAT16_STEP(op, step)                                    \
  template <class Format>                                                \
  float16<Format>& operator op(float16<Format>& value) {                 \
    return value += step;                                                \
  }                                                                      \
  template <class Format>                                                \
  float16<Format> operator op(float16<Format>& value, int /*postfix*/) { \
    return std::exchange(value, value + step);                           \
  }
GPUKIT_FLOAT16_STEP(++, 1.0F)
GPUKIT_FLOAT16_STEP(--, -1.0F)
#undef GPUKIT_FLOAT16_STEP

/// The bits of a number, as __half_raw has them.
template <class Format>
struct float16_bits {
  float16_bits() = default;
  float16_bits(unsigned short bits) : x(bits) {}
  template <class Number, std::enable_if_t<std::is_same_v<Number, float16<Format>>, int> = 0>
  float16_bits(Number value) : x(simcc::same_bits<unsigned short>(value)) {}
  operator float16<Format>() const { return simcc::same_bits<float16<Format>>(x); }

  unsigned short x;
};

template <class Format>
float16<Format> operator-(float16<Format> value) {
  return -float{value};
}
template <class Format>
float16_pair<Format> operator-(float16_pair<Format> pair) {
  return {-pair.x, -pair.y};
}

/// Where a float cannot hold the value it gets an odd last bit, so that rounding it again is as rounding once.
inline float rounded_to_odd(double value) {
  const float toward_zero = __double2float_rz(value);
  return toward_zero == value ? toward_zero : float_from(bits_of(toward_zero) | 1);
}

/// The neighbour of `value` in the direction of `limit`.
template <class T>
T rounded_toward(float value, float limit) {
  const T nearest = value;
  if (!(nearest < value && limit > nearest) && !(nearest > value && limit < nearest)) return nearest;
  const int step = std::fabs(nearest) < std::fabs(value) ? 1 : -1;
  return simcc::same_bits<T>(static_cast<std::uint16_t>(simcc::same_bits<std::uint16_t>(nearest) + step));
}

}  // namespace gpukit::detail::simulator

#define GPUKIT_FLOAT16_UNARY(T, Pair, name, pair_name, expression) \
  inline T name(T value) {                                         \
    const float x = value;                                         \
    return expression;                                             \
  }                                                                \
  inline Pair pair_name(Pair pair) { return {name(pair.x), name(pair.y)}; }

#define GPUKIT_FLOAT16_BINARY(T, Pair, Result, name, pair_name, expression) \
  inline Result name(T left, T right) {                                     \
    const float a = left;                                                   \
    const float b = right;                                                  \
    return expression;                                                      \
  }                                                                         \
  inline Pair pair_name(Pair a, Pair b) { return {T(name(a.x, b.x)), T(name(a.y, b.y))}; }

#define GPUKIT_FLOAT16_TEST(T, Pair, name, op)                          \
  GPUKIT_FLOAT16_BINARY(T, Pair, bool, __h##name, __h##name##2, a op b) \
  inline bool __hb##name##2(Pair a, Pair b) { return a op b; }

#define GPUKIT_FLOAT16_INTEGERS(T, word, name, Integer)                                                       \
  inline T __##name##2##word##_rn(Integer value) { return gpukit::simcc::simulator::rounded_to_odd(value); }  \
  inline Integer __##word##2##name##_rn(T value) { return gpukit::simcc::saturated<Integer>(rintf(value)); }  \
  inline Integer __##word##2##name##_rz(T value) { return gpukit::simcc::saturated<Integer>(truncf(value)); } \
  inline Integer __##word##2##name##_ru(T value) { return gpukit::simcc::saturated<Integer>(ceilf(value)); }  \
  inline Integer __##word##2##name##_rd(T value) { return gpukit::simcc::saturated<Integer>(floorf(value)); }

/// `word` is the type's part in the names of its conversions.
#define GPUKIT_FLOAT16_INTRINSICS(T, Pair, word)                                                                      \
  GPUKIT_FLOAT16_UNARY(T, Pair, __hneg, __hneg2, -x)                                                                  \
  GPUKIT_FLOAT16_UNARY(T, Pair, __habs, __habs2, fabsf(x))                                                            \
  GPUKIT_FLOAT16_UNARY(T, Pair, hsqrt, h2sqrt, sqrtf(x))                                                              \
  GPUKIT_FLOAT16_UNARY(T, Pair, hrsqrt, h2rsqrt, 1 / sqrtf(x))                                                        \
  GPUKIT_FLOAT16_UNARY(T, Pair, hrcp, h2rcp, 1 / x)                                                                   \
  GPUKIT_FLOAT16_UNARY(T, Pair, hexp, h2exp, expf(x))                                                                 \
  GPUKIT_FLOAT16_UNARY(T, Pair, hexp2, h2exp2, exp2f(x))                                                              \
  GPUKIT_FLOAT16_UNARY(T, Pair, hexp10, h2exp10, exp10f(x))                                                           \
  GPUKIT_FLOAT16_UNARY(T, Pair, hlog, h2log, logf(x))                                                                 \
  GPUKIT_FLOAT16_UNARY(T, Pair, hlog2, h2log2, log2f(x))                                                              \
  GPUKIT_FLOAT16_UNARY(T, Pair, hlog10, h2log10, log10f(x))                                                           \
  GPUKIT_FLOAT16_UNARY(T, Pair, hsin, h2sin, sinf(x))                                                                 \
  GPUKIT_FLOAT16_UNARY(T, Pair, hcos, h2cos, cosf(x))                                                                 \
  GPUKIT_FLOAT16_UNARY(T, Pair, htanh, h2tanh, tanhf(x))                                                              \
  GPUKIT_FLOAT16_UNARY(T, Pair, hfloor, h2floor, floorf(x))                                                           \
  GPUKIT_FLOAT16_UNARY(T, Pair, hceil, h2ceil, ceilf(x))                                                              \
  GPUKIT_FLOAT16_UNARY(T, Pair, htrunc, h2trunc, truncf(x))                                                           \
  GPUKIT_FLOAT16_UNARY(T, Pair, hrint, h2rint, rintf(x))                                                              \
  GPUKIT_FLOAT16_BINARY(T, Pair, T, __hadd, __hadd2, a + b)                                                           \
  GPUKIT_FLOAT16_BINARY(T, Pair, T, __hsub, __hsub2, a - b)                                                           \
  GPUKIT_FLOAT16_BINARY(T, Pair, T, __hmul, __hmul2, (a * b))                                                         \
  GPUKIT_FLOAT16_BINARY(T, Pair, T, __hdiv, __h2div, a / b)                                                           \
  GPUKIT_FLOAT16_BINARY(T, Pair, T, __hadd_rn, __hadd2_rn, a + b)                                                     \
  GPUKIT_FLOAT16_BINARY(T, Pair, T, __hsub_rn, __hsub2_rn, a - b)                                                     \
  GPUKIT_FLOAT16_BINARY(T, Pair, T, __hmul_rn, __hmul2_rn, (a * b))                                                   \
  GPUKIT_FLOAT16_BINARY(T, Pair, T, __hadd_sat, __hadd2_sat, __saturatef(a + b))                                      \
  GPUKIT_FLOAT16_BINARY(T, Pair, T, __hsub_sat, __hsub2_sat, __saturatef(a - b))                                      \
  GPUKIT_FLOAT16_BINARY(T, Pair, T, __hmul_sat, __hmul2_sat, __saturatef((a * b)))                                    \
  GPUKIT_FLOAT16_BINARY(T, Pair, T, __hmax, __hmax2, fmaxf(a, b))                                                     \
  GPUKIT_FLOAT16_BINARY(T, Pair, T, __hmin, __hmin2, fminf(a, b))                                                     \
  GPUKIT_FLOAT16_BINARY(T, Pair, T, __hmax_nan, __hmax2_nan, std::isunordered(a, b) ? NAN : fmaxf(a, b))              \
  GPUKIT_FLOAT16_BINARY(T, Pair, T, __hmin_nan, __hmin2_nan, std::isunordered(a, b) ? NAN : fminf(a, b))              \
  GPUKIT_FLOAT16_BINARY(T, Pair, bool, __hne, __hne2, std::islessgreater(a, b))                                       \
  GPUKIT_FLOAT16_TEST(T, Pair, eq, ==)                                                                                \
  GPUKIT_FLOAT16_TEST(T, Pair, lt, <)                                                                                 \
  GPUKIT_FLOAT16_TEST(T, Pair, gt, >)                                                                                 \
  GPUKIT_FLOAT16_TEST(T, Pair, le, <=)                                                                                \
  GPUKIT_FLOAT16_TEST(T, Pair, ge, >=)                                                                                \
  GPUKIT_FLOAT16_INTEGERS(T, word, int, int)                                                                          \
  GPUKIT_FLOAT16_INTEGERS(T, word, uint, unsigned)                                                                    \
  GPUKIT_FLOAT16_INTEGERS(T, word, short, short)                                                                      \
  GPUKIT_FLOAT16_INTEGERS(T, word, ushort, unsigned short)                                                            \
  inline T __hfma(T a, T b, T c) { return gpukit::simcc::simulator::rounded_to_odd(double{a} * b + c); }              \
  inline T __hfma_sat(T a, T b, T c) { return __saturatef(__hfma(a, b, c)); }                                         \
  inline T __hfma_relu(T a, T b, T c) { return __hmax_nan(__hfma(a, b, c), 0); }                                      \
  inline Pair __hfma2(Pair a, Pair b, Pair c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }              \
  inline Pair __hfma2_relu(Pair a, Pair b, Pair c) { return __hmax2_nan(__hfma2(a, b, c), {0, 0}); }                  \
  inline bool __hisnan(T value) { return std::isnan(float{value}); }                                                  \
  inline int __hisinf(T value) { return __builtin_isinf_sign(float{value}); }                                         \
  inline T __double2##word(double value) { return gpukit::simcc::simulator::rounded_to_odd(value); }                  \
  inline T __float2##word##_rz(float value) { return gpukit::simcc::simulator::rounded_toward<T>(value, 0); }         \
  inline T __float2##word##_ru(float value) { return gpukit::simcc::simulator::rounded_toward<T>(value, INFINITY); }  \
  inline T __float2##word##_rd(float value) { return gpukit::simcc::simulator::rounded_toward<T>(value, -INFINITY); } \
  inline short __##word##_as_short(T value) { return gpukit::simcc::same_bits<short>(value); }                        \
  inline unsigned short __##word##_as_ushort(T value) { return __##word##_as_short(value); }                          \
  inline T __short_as_##word(short bits) { return gpukit::simcc::same_bits<T>(bits); }                                \
  inline T __ushort_as_##word(unsigned short bits) { return gpukit::simcc::same_bits<T>(bits); }                      \
  inline Pair make_##word##2(T low, T high) { return {low, high}; }                                                   \
  inline Pair __halves2##word##2(T low, T high) { return {low, high}; }                                               \
  inline Pair __##word##2##word##2(T value) { return {value, value}; }                                                \
  inline Pair __floats2##word##2_rn(float low, float high) { return {low, high}; }                                    \
  inline Pair __float22##word##2_rn(float2 pair) { return {pair.x, pair.y}; }                                         \
  inline float2 __##word##22float2(Pair pair) { return {pair.x, pair.y}; }                                            \
  inline T __low2##word(Pair pair) { return pair.x; }                                                                 \
  inline T __high2##word(Pair pair) { return pair.y; }                                                                \
  inline Pair __low2##word##2(Pair pair) { return {pair.x, pair.x}; }                                                 \
  inline Pair __high2##word##2(Pair pair) { return {pair.y, pair.y}; }                                                \
  inline Pair __lows2##word##2(Pair a, Pair b) { return {a.x, b.x}; }                                                 \
  inline Pair __highs2##word##2(Pair a, Pair b) { return {a.y, b.y}; }                                                \
  inline Pair __lowhigh2highlow(Pair pair) { return {pair.y, pair.x}; }
