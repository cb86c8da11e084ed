#include <cmath>
#include <cstdint>
#include <cstring>
#include <gpukit/runtime.hpp>
#include <gpukit/runtime/fast_divisor.hpp>

#include "support/catch.hpp"

namespace {

template <class T>
float from_bits(int bits) {
  const auto narrow = static_cast<std::uint16_t>(bits);
  T value;
  std::memcpy(static_cast<void*>(&value), &narrow, sizeof value);
  return value;
}

}  // namespace

TEST_CASE("fast_divisor agrees with division") {
  for (const int divisor : {1, 2, 3, 7, 132, 641, 65535, 65536, 65537, (1 << 30) + 1, INT32_MAX}) {
    const int last_multiple = INT32_MAX / divisor * divisor;
    for (const int dividend : {0, 1, divisor - 1, divisor, last_multiple - 1, last_multiple, INT32_MAX}) {
      CAPTURE(dividend, divisor);
      const auto [quotient, remainder] = gpukit::detail::fast_divisor(divisor).divide(dividend);
      REQUIRE((quotient == dividend / divisor && remainder == dividend % divisor));
    }
  }
}

TEST_CASE("the simulator's 16-bit floats have IEEE's values") {
  CHECK(from_bits<gpukit::half>(0x0001) == 0x1p-24F);
  CHECK(from_bits<gpukit::half>(0xc100) == -2.5F);
  CHECK(from_bits<gpukit::half>(0x7bff) == 65504);
  CHECK(from_bits<gpukit::bfloat16>(0xc020) == -2.5F);
  CHECK(std::isinf(gpukit::half(65520.0F)));
}

TEMPLATE_TEST_CASE("the simulator's 16-bit floats round to nearest, ties to even", "", gpukit::half, gpukit::bfloat16) {
  const auto rounded = [](float value) { return static_cast<float>(TestType(value)); };
  int wrong = 0;
  for (int bits = 0; std::isfinite(from_bits<TestType>(bits + 1)); ++bits) {
    const float low = from_bits<TestType>(bits);
    const float high = from_bits<TestType>(bits + 1);
    const float tie = low + (high - low) / 2;
    wrong += rounded(-low) != -low || rounded(tie) != (bits % 2 == 0 ? low : high) ||
             rounded(std::nextafter(tie, low)) != low || rounded(std::nextafter(tie, high)) != high;
  }
  CHECK(wrong == 0);
  CHECK(std::isnan(rounded(NAN)));
}
