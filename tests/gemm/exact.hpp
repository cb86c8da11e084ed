// GEMMs of small whole numbers, with two levels of batches. Their sums are exact, so every plan must give the bits of
// the true result rounded once.
#pragma once

#include <algorithm>
#include <cstdint>
#include <gpukit/gemm.hpp>
#include <vector>

#include "support/catch.hpp"
#include "support/guarded.hpp"

namespace test {

/// How two levels of batches lie in memory.
struct levels {
  std::int64_t inner = 1;
  std::int64_t outer = 1;
  bool shares_inner = false;
  bool shares_outer = false;
  /// Added to each line, after rounding it up to 16 elements.
  std::int64_t padding = 0;
  /// The elements after each batch of the inner level.
  std::int64_t gap = 16;
};

/// Matrices on the host and on the device, with poison between their elements.
template <class T, gpukit::layout Layout>
class exact_batch {
 public:
  /// `value(position)` sees the batch of the stored matrix, which is 0 along a level that shares one.
  template <class Value>
  exact_batch(std::int64_t rows, std::int64_t columns, levels given, const Value& value)
      : shape_(shape_of(rows, columns, given)), elements_(values_of(value)), on_device_(elements_) {}

  [[nodiscard]] std::int64_t stored_batch(std::int64_t batch) const {
    return (shape_.batch_stride != 0 ? batch % shape_.batch_count : 0) +
           (shape_.outer_batch_stride != 0 ? batch - batch % shape_.batch_count : 0);
  }

  gpukit::matrix_view<T, Layout> view() {
    auto view = shape_;
    view.data = on_device_.data();
    return view;
  }

  void restore() { on_device_ = guarded<T>(elements_); }

  /// How many elements on the device differ from those of a batch with the same shape.
  [[nodiscard]] std::int64_t count_differences(const exact_batch& other) const {
    const std::vector<T> found = on_device_.read();
    std::int64_t wrong = 0;
    for (std::size_t index = 0; index < found.size(); ++index) {
      const bool is_equal =
          gpukit::detail::convert<double>(found[index]) == gpukit::detail::convert<double>(other.elements_[index]);
      wrong += is_equal || same_bits(found[index], other.elements_[index]) ? 0 : 1;
    }
    return wrong;
  }

 private:
  static gpukit::matrix_view<T, Layout> shape_of(std::int64_t rows, std::int64_t columns, levels given) {
    gpukit::matrix_view<T, Layout> shape{nullptr, rows, columns, 0, given.inner, 0, given.outer};
    shape.leading_dimension = gpukit::detail::round_up(shape.line_length(), 16) + given.padding;
    const std::int64_t size = shape.lines() * shape.leading_dimension;
    if (!given.shares_inner) shape.batch_stride = size;
    if (!given.shares_outer) shape.outer_batch_stride = size * (given.shares_inner ? 1 : given.inner) + given.gap;
    return shape;
  }

  template <class Value>
  [[nodiscard]] std::vector<T> values_of(const Value& value) const {
    const std::int64_t last = shape_.offset(0, 0, shape_.batch_count - 1, shape_.outer_batch_count - 1);
    std::vector<T> values(last + shape_.lines() * shape_.leading_dimension, poison<T>());
    for (std::int64_t batch = 0; batch < shape_.batch_count * shape_.outer_batch_count; ++batch) {
      if (stored_batch(batch) != batch) continue;
      T* const matrix = &values[shape_.offset(0, 0, batch % shape_.batch_count, batch / shape_.batch_count)];
      for (std::int64_t row = 0; row < shape_.rows; ++row) {
        for (std::int64_t column = 0; column < shape_.columns; ++column) {
          matrix[shape_.offset(row, column)] = gpukit::detail::convert<T>(value(gpukit::position{row, column, batch}));
        }
      }
    }
    return values;
  }

  gpukit::matrix_view<T, Layout> shape_;
  std::vector<T> elements_;
  guarded<T> on_device_;
};

/// The values of A, B and C. A's rows repeat after 11 and B's columns after 13, so there are few sums to work out.
class exact_values {
 public:
  explicit exact_values(std::int64_t k) {
    for (int index = 0; index < 11 * 13; ++index) {
      for (std::int64_t step = 0; step < k; ++step) {
        sums_[index % 11][index / 11] += a({index % 11, step, 0}) * b({step, index / 11, 0});
      }
    }
  }

  static double a(gpukit::position at) {
    return static_cast<double>(((at.row + 3 * at.batch) * 31 + at.column * at.column) % 11 % 3 - 1);
  }
  static double b(gpukit::position at) {
    const std::int64_t column = at.column + 5 * at.batch;
    return static_cast<double>((at.row * 17 + column * (column + at.row % 7)) % 13 % 5 - 2);
  }
  static double c(gpukit::position at) {
    return static_cast<double>((at.row * 7 + at.column * 3 + at.batch) % 251 - 125);
  }

  [[nodiscard]] double sum(std::int64_t row, std::int64_t batch_of_a, std::int64_t column,
                           std::int64_t batch_of_b) const {
    return sums_[(row + 3 * batch_of_a) % 11][(column + 5 * batch_of_b) % 13];
  }

 private:
  double sums_[11][13] = {};
};

/// An epilogue whose result tells where it was called.
struct add_position {
  template <class T>
  __host__ __device__ T operator()(T value, gpukit::position at) const {
    return value + static_cast<T>(at.row + 100 * at.column + 10000 * at.batch);
  }
};

}  // namespace test
