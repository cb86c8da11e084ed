// Sixteen bytes of C at a time, to and from the accumulator's type.
#pragma once

#include <cstdint>
#include <gpukit/runtime/hopper.hpp>
#include <type_traits>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::detail::hopper {

/// Two floats as one register of 16-bit floats, `low` at the lower address.
template <class Output>
GPUKIT_DEVICE std::uint32_t pack_pair(float low, float high) {
  std::uint32_t pair = 0;
  if constexpr (std::is_same_v<Output, half>) {
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  } else {
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  }
  return pair;
}

template <class Output>
GPUKIT_DEVICE void unpack_pair(std::uint32_t pair, float& low, float& high) {
  if constexpr (std::is_same_v<Output, half>) {
    asm("{ .reg .b16 l, h; mov.b32 {l, h}, %2; cvt.f32.f16 %0, l; cvt.f32.f16 %1, h; }"
        : "=f"(low), "=f"(high)
        : "r"(pair));
  } else {
    low = __uint_as_float(pair << 16);
    high = __uint_as_float(pair & 0xffff0000);
  }
}

template <class T>
struct alignas(16) four_of {
  T values[4];
};

template <class Sum, class Output>
GPUKIT_DEVICE void load_sixteen_bytes(Sum* values, const Output* from) {
  using word = std::conditional_t<sizeof(Output) == 2, std::uint32_t, Sum>;
  const auto words = *reinterpret_cast<const four_of<word>*>(from);
  GPUKIT_UNROLL
  for (int index = 0; index < 4; ++index) {
    if constexpr (sizeof(Output) == 2) {
      unpack_pair<Output>(words.values[index], values[2 * index], values[2 * index + 1]);
    } else {
      values[index] = words.values[index];
    }
  }
}

template <class Sum, class Output>
GPUKIT_DEVICE void store_sixteen_bytes(Output* to, const Sum* values) {
  if constexpr (sizeof(Output) == 2) {
    const auto pair = [&](int index) { return pack_pair<Output>(values[2 * index], values[2 * index + 1]); };
    *reinterpret_cast<uint4*>(to) = {pair(0), pair(1), pair(2), pair(3)};
  } else {
    *reinterpret_cast<four_of<Sum>*>(to) = {{values[0], values[1], values[2], values[3]}};
  }
}

}  // namespace gpukit::detail::hopper

#endif
