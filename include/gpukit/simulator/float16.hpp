// The two 16-bit floating-point formats, for a CPU that has no GPU toolkit to define them.
#pragma once

#include <cstdint>

namespace gpukit::detail::simulator {

inline std::uint32_t bits_of(float value) {
  std::uint32_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof bits);
  return bits;
}

inline float float_from(std::uint32_t bits) {
  float value = 0;
  __builtin_memcpy(&value, &bits, sizeof value);
  return value;
}

/// Divides by 2^shift, rounding to nearest and ties to even.
constexpr std::uint32_t round_off(std::uint32_t bits, int shift) {
  return (bits + (1U << (shift - 1)) - 1 + (bits >> shift & 1)) >> shift;
}

struct half_format {
  static constexpr std::uint32_t exponent_gap = (127U - 15U) << 23;

  static std::uint32_t encode(float value) {
    const std::uint32_t sign = bits_of(value) >> 16 & 0x8000;
    const std::uint32_t magnitude = bits_of(value) & 0x7fffffff;
    if (magnitude > 0x7f800000) return 0x7fff;
    if (magnitude >= bits_of(65520.0F)) return sign | 0x7c00;
    if (magnitude >= bits_of(0x1p-14F)) return sign | round_off(magnitude - exponent_gap, 13);
    if (magnitude <= bits_of(0x1p-25F)) return sign;
    return sign | round_off((magnitude & 0x7fffff) | 0x800000, 126 - static_cast<int>(magnitude >> 23));
  }

  static float decode(std::uint32_t bits) {
    const std::uint32_t sign = (bits & 0x8000) << 16;
    const std::uint32_t magnitude = bits & 0x7fff;
    if (magnitude >= 0x7c00) return float_from(sign | 0x7f800000 | magnitude << 13);
    if (magnitude >= 0x0400) return float_from(sign | ((magnitude << 13) + exponent_gap));
    return float_from(sign | bits_of(static_cast<float>(magnitude) * 0x1p-24F));
  }
};

struct bfloat16_format {
  static std::uint32_t encode(float value) {
    return (bits_of(value) & 0x7fffffff) > 0x7f800000 ? 0x7fff : round_off(bits_of(value), 16);
  }

  static float decode(std::uint32_t bits) { return float_from(bits << 16); }
};

/// Converts to and from float as the toolkits' types do; arithmetic happens in float.
template <class Format>
class float16 {
 public:
  float16() = default;
  float16(float value) : bits_(static_cast<std::uint16_t>(Format::encode(value))) {}
  operator float() const { return Format::decode(bits_); }

  // As templates, these leave the type trivially copyable.
  template <class = void>
  float16(const volatile float16& other) : bits_(other.bits_) {}
  template <class = void>
  void operator=(float16 other) volatile {  // NOLINT(misc-unconventional-assign-operator): a result would be a read
    bits_ = other.bits_;
  }
  operator float() const volatile { return Format::decode(bits_); }

  float16& operator+=(float other) { return *this = *this + other; }
  float16& operator-=(float other) { return *this = *this - other; }
  float16& operator*=(float other) { return *this = *this * other; }
  float16& operator/=(float other) { return *this = *this / other; }

 private:
  std::uint16_t bits_;
};

template <class Format>
struct alignas(4) float16_pair {
  float16_pair() = default;
  float16_pair(float16<Format> x, float16<Format> y) : x(x), y(y) {}

  float16<Format> x;
  float16<Format> y;
};

}  // namespace gpukit::detail::simulator
