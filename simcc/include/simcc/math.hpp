// The mathematical and integer intrinsics, beyond those that the simulator has in every build.
#pragma once

#include <cfenv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <simcc/language.hpp>

// The C library declares these names but does not define them.
#define __tanf tanf
#define __tanhf tanhf
#define __exp10f exp10f
#define __log10f log10f
#define __sincosf sincosf

namespace gpukit::simcc {

template <class To, class From>
To same_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  __builtin_memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

/// `compute(operands...)` in a rounding mode. The volatile copies keep the arithmetic between the changes of mode.
template <class Result, int Mode, class Compute, class... Operands>
Result rounded(const Compute& compute, Operands... operands) {
  if constexpr (Mode == FE_TONEAREST) return static_cast<Result>(compute(operands...));
  std::fesetround(Mode);
  const volatile auto result =
      static_cast<Result>([&](volatile Operands... copies) { return compute(copies...); }(operands...));
  std::fesetround(FE_TONEAREST);
  return result;
}

/// A GPU's conversions saturate. NaN gives 0, or from a double or to 64 bits the highest bit alone.
template <class Integer, class Real>
Integer saturated(Real whole) {
  using limits = std::numeric_limits<Integer>;
  if (std::isnan(whole)) return sizeof(Real) == 8 || sizeof(Integer) == 8 ? Integer{1} << (8 * sizeof(Integer) - 1) : 0;
  if (whole <= static_cast<Real>(limits::min())) return limits::min();
  return whole >= static_cast<Real>(limits::max()) ? limits::max() : static_cast<Integer>(whole);
}

template <class Unsigned>
Unsigned reversed(Unsigned bits) {
  Unsigned result = 0;
  for (unsigned bit = 0; bit < 8 * sizeof bits; ++bit) result = result << 1 | (bits >> bit & 1);
  return result;
}

constexpr std::uint64_t joined(unsigned low, unsigned high) { return std::uint64_t{high} << 32 | low; }

/// Exact at multiples of one half.
inline double sine_of_half_turns(double turns) {
  const double near = std::remainder(turns, 2.0);
  return std::sin(M_PI * (std::fabs(near) > 0.5 ? std::copysign(1.0, near) - near : near));
}

/// By bisection.
inline double inverse_of_erfc(double value) {
  if (std::isnan(value) || value <= 0 || value >= 2) return value == 0 ? INFINITY : value == 2 ? -INFINITY : NAN;
  double middle = 0;
  for (int step = 0; step < 64 && std::erfc(middle) != value; ++step) {
    middle += std::ldexp(std::erfc(middle) > value ? 16 : -16, -step);
  }
  return middle;
}

}  // namespace gpukit::simcc

#define GPUKIT_ROUNDED_ARITHMETIC(T, letter, mode, Mode)                              \
  inline T __##letter##add_##mode(T a, T b) {                                         \
    return gpukit::simcc::rounded<T, Mode>([](T x, T y) { return x + y; }, a, b);     \
  }                                                                                   \
  inline T __##letter##sub_##mode(T a, T b) { return __##letter##add_##mode(a, -b); } \
  inline T __##letter##mul_##mode(T a, T b) {                                         \
    return gpukit::simcc::rounded<T, Mode>([](T x, T y) { return x * y; }, a, b);     \
  }                                                                                   \
  inline T __##letter##div_##mode(T a, T b) {                                         \
    return gpukit::simcc::rounded<T, Mode>([](T x, T y) { return x / y; }, a, b);     \
  }                                                                                   \
  inline T __##letter##rcp_##mode(T a) { return __##letter##div_##mode(1, a); }       \
  inline T __##letter##sqrt_##mode(T a) {                                             \
    return gpukit::simcc::rounded<T, Mode>([](T x) { return std::sqrt(x); }, a);      \
  }

#define GPUKIT_ROUNDED_FMA(T, name, Mode)                                                             \
  inline T name(T a, T b, T c) {                                                                      \
    return gpukit::simcc::rounded<T, Mode>([](T x, T y, T z) { return std::fma(x, y, z); }, a, b, c); \
  }

#define GPUKIT_ROUNDED_CONVERSIONS(Real, name, Integer, mode, Mode, to_whole)      \
  inline Integer __##Real##2##name##_##mode(Real value) {                          \
    return gpukit::simcc::saturated<Integer>(std::to_whole(value));                \
  }                                                                                \
  inline Real __##name##2##Real##_##mode(Integer value) {                          \
    return gpukit::simcc::rounded<Real, Mode>([](Integer x) { return x; }, value); \
  }

#define GPUKIT_ROUNDING_MODE(mode, Mode, to_whole)                                  \
  GPUKIT_ROUNDED_ARITHMETIC(float, f, mode, Mode)                                   \
  GPUKIT_ROUNDED_ARITHMETIC(double, d, mode, Mode)                                  \
  GPUKIT_ROUNDED_FMA(double, __fma_##mode, Mode)                                    \
  GPUKIT_ROUNDED_CONVERSIONS(float, int, int, mode, Mode, to_whole)                 \
  GPUKIT_ROUNDED_CONVERSIONS(float, uint, unsigned, mode, Mode, to_whole)           \
  GPUKIT_ROUNDED_CONVERSIONS(float, ll, long long, mode, Mode, to_whole)            \
  GPUKIT_ROUNDED_CONVERSIONS(float, ull, unsigned long long, mode, Mode, to_whole)  \
  GPUKIT_ROUNDED_CONVERSIONS(double, int, int, mode, Mode, to_whole)                \
  GPUKIT_ROUNDED_CONVERSIONS(double, uint, unsigned, mode, Mode, to_whole)          \
  GPUKIT_ROUNDED_CONVERSIONS(double, ll, long long, mode, Mode, to_whole)           \
  GPUKIT_ROUNDED_CONVERSIONS(double, ull, unsigned long long, mode, Mode, to_whole) \
  inline float __double2float_##mode(double value) {                                \
    return gpukit::simcc::rounded<float, Mode>([](double x) { return x; }, value);  \
  }

GPUKIT_ROUNDING_MODE(rn, FE_TONEAREST, rint)
GPUKIT_ROUNDING_MODE(rz, FE_TOWARDZERO, trunc)
GPUKIT_ROUNDING_MODE(ru, FE_UPWARD, ceil)
GPUKIT_ROUNDING_MODE(rd, FE_DOWNWARD, floor)
GPUKIT_ROUNDED_FMA(float, __fmaf_rz, FE_TOWARDZERO)
GPUKIT_ROUNDED_FMA(float, __fmaf_ru, FE_UPWARD)
GPUKIT_ROUNDED_FMA(float, __fmaf_rd, FE_DOWNWARD)
#undef GPUKIT_ROUNDING_MODE
#undef GPUKIT_ROUNDED_CONVERSIONS
#undef GPUKIT_ROUNDED_FMA
#undef GPUKIT_ROUNDED_ARITHMETIC

inline float __frsqrt_rn(float value) { return static_cast<float>(1 / std::sqrt(double{value})); }

// Templates, so that they give way to a C library or a program that has the same names.
#define GPUKIT_REAL_FUNCTION(name, parameters, expression) \
  template <class = void>                                  \
  double name parameters(double) {                         \
    return expression;                                     \
  }                                                        \
  template <class = void>                                  \
  float name##f parameters(float) {                        \
    return static_cast<float>(expression);                 \
  }
#define GPUKIT_ONE(T) (T x)
#define GPUKIT_TWO(T) (T x, T y)
#define GPUKIT_THREE(T) (T x, T y, T z)
GPUKIT_REAL_FUNCTION(sinpi, GPUKIT_ONE, gpukit::simcc::sine_of_half_turns(x))
GPUKIT_REAL_FUNCTION(cospi, GPUKIT_ONE, gpukit::simcc::sine_of_half_turns(0.5 - std::fabs(std::remainder(x, 2.0))))
GPUKIT_REAL_FUNCTION(rcbrt, GPUKIT_ONE, 1 / std::cbrt(double{x}))
GPUKIT_REAL_FUNCTION(normcdf, GPUKIT_ONE, std::erfc(-x* M_SQRT1_2) / 2)
GPUKIT_REAL_FUNCTION(erfcinv, GPUKIT_ONE, gpukit::simcc::inverse_of_erfc(x))
GPUKIT_REAL_FUNCTION(erfinv, GPUKIT_ONE, gpukit::simcc::inverse_of_erfc(1.0 - x))
GPUKIT_REAL_FUNCTION(normcdfinv, GPUKIT_ONE, -M_SQRT2* gpukit::simcc::inverse_of_erfc(2.0 * x))
GPUKIT_REAL_FUNCTION(fdivide, GPUKIT_TWO, x / y)
GPUKIT_REAL_FUNCTION(rhypot, GPUKIT_TWO, 1 / std::hypot(double{x}, y))
GPUKIT_REAL_FUNCTION(norm3d, GPUKIT_THREE, std::hypot(double{x}, y, z))
GPUKIT_REAL_FUNCTION(rnorm3d, GPUKIT_THREE, 1 / std::hypot(double{x}, y, z))
#undef GPUKIT_ONE
#undef GPUKIT_TWO
#undef GPUKIT_THREE
#undef GPUKIT_REAL_FUNCTION

template <class Real>
void sincospi(double turns, Real* sine, Real* cosine) {
  *sine = static_cast<Real>(sinpi(turns));
  *cosine = static_cast<Real>(cospi(turns));
}
inline void sincospif(float turns, float* sine, float* cosine) { sincospi(turns, sine, cosine); }

inline long long __double_as_longlong(double value) { return gpukit::simcc::same_bits<long long>(value); }
inline double __longlong_as_double(long long bits) { return gpukit::simcc::same_bits<double>(bits); }
inline int __double2hiint(double value) { return static_cast<int>(__double_as_longlong(value) >> 32); }
inline int __double2loint(double value) { return static_cast<int>(__double_as_longlong(value)); }
inline double __hiloint2double(int high, int low) {
  return gpukit::simcc::same_bits<double>(gpukit::simcc::joined(low, high));
}

#ifdef __CUDACC__  // as templates they would lose to std::min and std::max, which keep a NaN
inline float min(float a, float b) { return fminf(a, b); }
inline float max(float a, float b) { return fmaxf(a, b); }
inline double min(double a, double b) { return fmin(a, b); }
inline double max(double a, double b) { return fmax(a, b); }
#endif
inline long long llmin(long long a, long long b) { return a < b ? a : b; }
inline long long llmax(long long a, long long b) { return a < b ? b : a; }
inline unsigned umin(unsigned a, unsigned b) { return a < b ? a : b; }
inline unsigned umax(unsigned a, unsigned b) { return a < b ? b : a; }
inline unsigned __brev(unsigned bits) { return gpukit::simcc::reversed(bits); }
inline unsigned long long __brevll(unsigned long long bits) { return gpukit::simcc::reversed(bits); }
inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
inline int __mul24(int a, int b) {
  const auto low_bits = [](unsigned bits) {
    return static_cast<std::int64_t>((bits & 0xffffff) ^ 0x800000) - 0x800000;
  };
  return static_cast<int>(low_bits(a) * low_bits(b));
}
inline int __mulhi(int a, int b) { return static_cast<int>(std::int64_t{a} * b >> 32); }
inline unsigned __umulhi(unsigned a, unsigned b) { return static_cast<unsigned>(std::uint64_t{a} * b >> 32); }
inline long long __mul64hi(long long a, long long b) { return static_cast<long long>(__int128_t{a} * b >> 64); }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return static_cast<unsigned long long>(__uint128_t{a} * b >> 64);
}
inline unsigned __usad(unsigned a, unsigned b, unsigned sum) { return sum + umax(a, b) - umin(a, b); }
inline unsigned __sad(int a, int b, unsigned sum) { return sum + static_cast<unsigned>(std::abs(std::int64_t{a} - b)); }
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return static_cast<unsigned>(gpukit::simcc::joined(low, high) << (shift & 31) >> 32);
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return static_cast<unsigned>(gpukit::simcc::joined(low, high) >> (shift & 31));
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
  unsigned result = 0;
  for (int byte = 0; byte < 4; ++byte) {
    result |= (gpukit::simcc::joined(low, high) >> 8 * (selectors >> 4 * byte & 7) & 0xff) << 8 * byte;
  }
  return result;
}

inline int __dp4a(char4 a, char4 b, int sum) { return sum + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
inline unsigned __dp4a(uchar4 a, uchar4 b, unsigned sum) { return sum + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
inline int __dp4a(int a, int b, int sum) {
  return __dp4a(gpukit::simcc::same_bits<char4>(a), gpukit::simcc::same_bits<char4>(b), sum);
}
inline unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
  return __dp4a(gpukit::simcc::same_bits<uchar4>(a), gpukit::simcc::same_bits<uchar4>(b), sum);
}

#define GPUKIT_ON_BYTES(name, Byte, expression)                      \
  inline unsigned name(unsigned left, unsigned right) {              \
    unsigned result = 0;                                             \
    for (int shift = 0; shift < 32; shift += 8) {                    \
      const int a = +static_cast<Byte>(left >> shift);               \
      const int b = +static_cast<Byte>(right >> shift);              \
      result |= static_cast<unsigned>((expression) & 0xff) << shift; \
    }                                                                \
    return result;                                                   \
  }
GPUKIT_ON_BYTES(__vadd4, std::uint8_t, a + b)
GPUKIT_ON_BYTES(__vsub4, std::uint8_t, a - b)
GPUKIT_ON_BYTES(__vaddus4, std::uint8_t, min(a + b, 255))
GPUKIT_ON_BYTES(__vsubus4, std::uint8_t, max(a - b, 0))
GPUKIT_ON_BYTES(__vaddss4, std::int8_t, max(-128, min(a + b, 127)))
GPUKIT_ON_BYTES(__vsubss4, std::int8_t, max(-128, min(a - b, 127)))
GPUKIT_ON_BYTES(__vminu4, std::uint8_t, min(a, b))
GPUKIT_ON_BYTES(__vmaxu4, std::uint8_t, max(a, b))
GPUKIT_ON_BYTES(__vabsdiffu4, std::uint8_t, std::abs(a - b))
GPUKIT_ON_BYTES(__vcmpeq4, std::uint8_t, a == b ? 0xff : 0)
GPUKIT_ON_BYTES(__vcmpne4, std::uint8_t, a != b ? 0xff : 0)
#undef GPUKIT_ON_BYTES
