// The two 8-bit floating-point formats of the OCP standard, with the bits of CUDA's and PyTorch's types.
#pragma once

#include <gpukit/compat/standard.hpp>
#include <gpukit/runtime/backend.hpp>
#include <gpukit/runtime/float8_conversions.hpp>

namespace gpukit {
namespace detail {
inline namespace GPUKIT_RUNTIME {

/// A sign, an exponent and `Mantissa` bits. With three, the greatest exponent holds numbers too, and there is no
/// infinity.
template <int Mantissa>
class float8 {
 public:
  static constexpr float greatest = Mantissa == 3 ? 448 : 57344;

  float8() = default;
  /// Rounds to the nearest, and ties to even. What is too large, even infinity, becomes the greatest number.
  GPUKIT_HOST_DEVICE float8(float value) : bits_(static_cast<std::uint8_t>(encode_pair(value, 0))) {}
  GPUKIT_HOST_DEVICE operator float() const { return decode(bits_); }

  /// The bits of two values, with the first in the low byte.
  GPUKIT_HOST_DEVICE static std::uint16_t encode_pair(float low, float high) {
#if GPUKIT_CONVERTS_FLOAT8
    return detail::cvt_to_float8_pair<Mantissa>(low, high);
#else
    return static_cast<std::uint16_t>(encode(low) | encode(high) << 8);
#endif
  }

 private:
  static constexpr int bias = Mantissa == 3 ? 7 : 15;
  /// The bits of a float's mantissa that do not fit.
  static constexpr int dropped = 23 - Mantissa;
  static constexpr std::uint32_t exponent_gap = std::uint32_t{127 - bias} << 23;
  static constexpr std::uint32_t bits_of_greatest = Mantissa == 3 ? 0x7e : 0x7b;
  static constexpr std::uint32_t float_infinity = 0x7f800000;

  template <class To, class From>
  GPUKIT_HOST_DEVICE static To same_bits(From value) {
    To result;
    __builtin_memcpy(&result, &value, sizeof result);
    return result;
  }

  GPUKIT_HOST_DEVICE static std::uint32_t encode(float value) {
    const auto bits = same_bits<std::uint32_t>(value);
    const std::uint32_t sign = bits >> 24 & 0x80;
    std::uint32_t magnitude = bits & 0x7fffffff;
    if (magnitude > float_infinity) return 0x7f;
    // A subnormal result drops as many more bits as its exponent falls short.
    const int shortfall = 128 - bias - static_cast<int>(magnitude >> 23);
    if (shortfall > Mantissa + 1) return sign;
    const int shift = shortfall > 0 ? dropped + shortfall : dropped;
    magnitude = shortfall > 0 ? (magnitude & 0x7fffff) | 0x800000 : magnitude - exponent_gap;
    const std::uint32_t rounded = (magnitude + (1U << (shift - 1)) - 1 + (magnitude >> shift & 1)) >> shift;
    return sign | (rounded < bits_of_greatest ? rounded : bits_of_greatest);
  }

  GPUKIT_HOST_DEVICE static float decode(std::uint8_t bits) {
#if GPUKIT_CONVERTS_FLOAT8
    return detail::cvt_from_float8<Mantissa>(bits);
#else
    constexpr float least = Mantissa == 3 ? 0x1p-9F : 0x1p-16F;
    const std::uint32_t magnitude = bits & 0x7fU;
    std::uint32_t wide = (magnitude << dropped) + exponent_gap;
    if (magnitude < 1U << Mantissa) wide = same_bits<std::uint32_t>(static_cast<float>(magnitude) * least);
    if (magnitude > bits_of_greatest) wide = magnitude == 0x7c ? float_infinity : 0x7fffffff;
    return same_bits<float>((bits & 0x80U) << 24 | wide);
#endif
  }

  std::uint8_t bits_;
};

template <class T>
inline constexpr bool is_float8 = false;
template <int Mantissa>
inline constexpr bool is_float8<float8<Mantissa>> = true;

}  // namespace GPUKIT_RUNTIME
}  // namespace detail

inline namespace GPUKIT_RUNTIME {

using float8_e4m3 = detail::float8<3>;
using float8_e5m2 = detail::float8<2>;

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit
