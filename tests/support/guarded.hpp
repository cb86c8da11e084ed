#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <gpukit/runtime.hpp>
#include <vector>

#include "catch.hpp"

namespace test {

/// All ones: a NaN in every floating-point type, and -1 in the signed integers.
template <class T>
T poison() {
  T value;
  std::memset(static_cast<void*>(&value), 0xff, sizeof value);
  return value;
}

template <class T>
bool same_bits(const T& left, const T& right) {
  return std::memcmp(static_cast<const void*>(&left), static_cast<const void*>(&right), sizeof(T)) == 0;
}

/// A device array between two stretches of poison, starting `offset` elements past an aligned address.
template <class T>
class guarded {
 public:
  explicit guarded(const std::vector<T>& values, std::int64_t offset = 0)
      : start_(guard + offset), size_(static_cast<std::int64_t>(values.size())) {
    std::vector<T> whole(start_ + size_ + guard, poison<T>());
    std::copy(values.begin(), values.end(), whole.begin() + start_);
    buffer_ = gpukit::device_buffer<T>(whole);
  }

  /// Poisoned inside too, for an output.
  static guarded poisoned(std::int64_t count, std::int64_t offset = 0) {
    return guarded(std::vector<T>(count, poison<T>()), offset);
  }

  T* data() { return buffer_.data() + start_; }
  [[nodiscard]] std::int64_t size() const { return size_; }

  /// The elements. Fails the test if anything around them was written.
  [[nodiscard]] std::vector<T> read(gpukit::stream_ref stream = {}) const {
    const std::vector<T> whole = buffer_.to_vector(stream);
    const auto first = whole.begin() + start_;
    const auto is_poison = [](const T& value) { return same_bits(value, poison<T>()); };
    REQUIRE(std::all_of(whole.begin(), first, is_poison));
    REQUIRE(std::all_of(first + size_, whole.end(), is_poison));
    return {first, first + size_};
  }

 private:
  static constexpr std::int64_t guard = 256;

  std::int64_t start_;
  std::int64_t size_;
  gpukit::device_buffer<T> buffer_;
};

}  // namespace test
