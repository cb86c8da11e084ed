// Device memory that a trial owns.
#pragma once

#include <cstdint>
#include <gpukit/runtime.hpp>

#include "harness/random.hpp"

namespace bench::cases {

template <class T>
struct array {
  T* data;
  std::int64_t size;

  [[nodiscard]] double bytes() const { return static_cast<double>(size) * sizeof(T); }
  [[nodiscard]] array first(std::int64_t count) const { return {data, count}; }
};

/// Random elements, any of which the host can work out without a copy.
template <class T>
struct random_array : array<T> {
  std::uint64_t seed;
  float low;
  float high;

  double operator[](std::int64_t index) const {
    return gpukit::detail::convert<double>(uniform_element<T>(seed, index, low, high));
  }

  /// Of `count` elements from `start` on, as far as there are any.
  [[nodiscard]] double sum(std::int64_t start, std::int64_t count) const {
    double total = 0;
    for (std::int64_t index = start; index < start + count && index < this->size; ++index) total += (*this)[index];
    return total;
  }
};

}  // namespace bench::cases
