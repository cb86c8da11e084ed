// Rounds neighbouring values into a pack. From Ampere on, one instruction rounds two floats to 16 bits each,
// and from Ada on to 8.
#pragma once

#include <gpukit/arch/pack.hpp>
#include <gpukit/compat/standard.hpp>
#include <gpukit/element/float8.hpp>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

template <class To, int Size, class From>
GPUKIT_DEVICE pack<To, Size> rounded_pack(const From* values) {
  pack<To, Size> rounded{};
#if GPUKIT_PTX_ARCH >= 800
  if constexpr (is_16_bit_float<To> && std::is_same_v<From, float> && Size > 1) {
    GPUKIT_UNROLL
    for (int word = 0; word < Size / 2; ++word, values += 2) {
      if constexpr (std::is_same_v<To, half>) {
        asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(rounded.words[word]) : "f"(values[1]), "f"(values[0]));
      } else {
        asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(rounded.words[word]) : "f"(values[1]), "f"(values[0]));
      }
    }
  } else
#endif
      if constexpr (is_float8<To> && std::is_same_v<From, float> && Size > 1) {
    GPUKIT_UNROLL
    for (std::uint32_t& word : rounded.words) {
      word = To::encode_pair(values[0], values[1]) | std::uint32_t{To::encode_pair(values[2], values[3])} << 16;
      values += 4;
    }
  } else {
    GPUKIT_UNROLL
    for (int index = 0; index < Size; ++index) rounded.set(index, detail::convert<To>(values[index]));
  }
  return rounded;
}

/// The other way, which loses nothing.
template <int Mantissa, int Size>
GPUKIT_DEVICE pack<half, Size> widened_pack(const pack<float8<Mantissa>, Size>& values) {
  pack<half, Size> widened{};
  GPUKIT_UNROLL
  for (int first = 0; first < Size; first += 2) {
#if GPUKIT_CONVERTS_FLOAT8
    widened.words[first / 2] =
        detail::cvt_to_half_pair<Mantissa>(static_cast<std::uint16_t>(values.words[first / 4] >> first % 4 * 8));
#else
    widened.set(first, detail::convert<half>(values[first]));
    widened.set(first + 1, detail::convert<half>(values[first + 1]));
#endif
  }
  return widened;
}

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
