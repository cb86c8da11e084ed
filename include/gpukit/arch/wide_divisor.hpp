#pragma once

#include <cstdint>
#include <gpukit/runtime/backend.hpp>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

struct wide_division {
  std::int64_t quotient;
  std::int64_t remainder;
};

/// fast_divisor for 64 bits: divides any std::int64_t from 0 up by multiplying with a reciprocal.
class wide_divisor {
 public:
  explicit wide_divisor(std::int64_t divisor = 1) : divisor_(divisor) {
    while (std::uint64_t{1} << shift_ < static_cast<std::uint64_t>(divisor)) ++shift_;
    reciprocal_ =
        static_cast<std::uint64_t>((__uint128_t{1} << (63 + shift_)) / static_cast<std::uint64_t>(divisor)) + 1;
  }

  [[nodiscard]] GPUKIT_HOST_DEVICE std::int64_t value() const { return divisor_; }

  [[nodiscard]] GPUKIT_DEVICE wide_division divide(std::int64_t dividend) const {
    const std::uint64_t doubled = static_cast<std::uint64_t>(dividend) * 2;
#if defined(GPUKIT_SIMULATE) || defined(GPUKIT_HOST_ONLY)
    const auto high = static_cast<std::uint64_t>(__uint128_t{doubled} * reciprocal_ >> 64);
#else
    const std::uint64_t high = __umul64hi(doubled, reciprocal_);
#endif
    const auto quotient = static_cast<std::int64_t>(high >> shift_);
    return {quotient, dividend - quotient * divisor_};
  }

 private:
  std::int64_t divisor_;
  std::uint64_t reciprocal_ = 0;
  int shift_ = 0;
};

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
