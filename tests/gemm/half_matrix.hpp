#pragma once

#include <cstdint>
#include <gpukit/matrix.hpp>
#include <vector>

#include "support/guarded.hpp"

namespace test {

/// A packed row-major matrix of halves, written and read as floats.
class half_matrix {
 public:
  template <class Element>
  static half_matrix of(std::int64_t rows, std::int64_t columns, const Element& element) {
    std::vector<gpukit::half> values(rows * columns);
    for (std::int64_t index = 0; index < rows * columns; ++index) {
      values[index] = gpukit::detail::convert<gpukit::half>(element(index / columns, index % columns));
    }
    return {rows, columns, values};
  }

  static half_matrix filled(std::int64_t rows, std::int64_t columns, float value) {
    return {rows, columns, std::vector<gpukit::half>(rows * columns, gpukit::half(value))};
  }

  static half_matrix poisoned(std::int64_t rows, std::int64_t columns) {
    return {rows, columns, std::vector<gpukit::half>(rows * columns, poison<gpukit::half>())};
  }

  auto view() { return gpukit::row_major(elements_.data(), rows_, columns_); }

  [[nodiscard]] std::vector<float> read(gpukit::stream_ref stream = {}) const {
    const std::vector<gpukit::half> values = elements_.read(stream);
    return {values.begin(), values.end()};
  }

  [[nodiscard]] bool holds_only(float value, gpukit::stream_ref stream = {}) const {
    return read(stream) == std::vector<float>(elements_.size(), value);
  }

 private:
  half_matrix(std::int64_t rows, std::int64_t columns, const std::vector<gpukit::half>& values)
      : rows_(rows), columns_(columns), elements_(values) {}

  std::int64_t rows_;
  std::int64_t columns_;
  guarded<gpukit::half> elements_;
};

}  // namespace test
