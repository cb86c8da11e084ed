#pragma once

#include <cstdint>
#include <gpukit/runtime/backend.hpp>

namespace gpukit::detail {

struct division {
  int quotient;
  int remainder;
};

/// Divides any int from 0 up by multiplying with a reciprocal that the host worked out. GPUs have no divider.
class fast_divisor {
 public:
  constexpr explicit fast_divisor(int divisor = 1) : divisor_(divisor) {
    while (std::int64_t{1} << (shift_ - 31) < divisor) ++shift_;
    reciprocal_ = static_cast<std::uint32_t>((std::uint64_t{1} << shift_) / static_cast<std::uint64_t>(divisor) + 1);
  }

  [[nodiscard]] GPUKIT_HOST_DEVICE constexpr int value() const { return divisor_; }

  [[nodiscard]] GPUKIT_HOST_DEVICE constexpr division divide(int dividend) const {
    const auto quotient = static_cast<int>(std::uint64_t{static_cast<std::uint32_t>(dividend)} * reciprocal_ >> shift_);
    return {quotient, dividend - quotient * divisor_};
  }

 private:
  int divisor_;
  int shift_ = 31;
  std::uint32_t reciprocal_ = 0;
};

}  // namespace gpukit::detail
