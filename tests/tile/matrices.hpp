// Random matrices in guarded device memory, with their elements kept as doubles for a reference.
#pragma once

#include <cmath>
#include <cstdint>
#include <gpukit/matrix.hpp>
#include <limits>
#include <random>
#include <type_traits>
#include <vector>

#include "support/guarded.hpp"

namespace test {

/// Where a matrix lies. Lines are rounded up to 16 elements, and then get `padding` more.
struct placement {
  int offset = 0;
  int padding = 0;
};

/// A batch of matrices on the host.
struct plain_matrix {
  int rows;
  int columns;
  std::vector<double> elements;

  [[nodiscard]] double operator()(int row, int column, int batch = 0) const {
    return elements[(batch * rows + row) * columns + column];
  }
};

/// Everything between its lines is poison, so reading there spoils a result and writing there is seen.
template <class T, gpukit::layout Layout>
class random_matrix {
 public:
  random_matrix(int rows, int columns, int batches, placement place, std::mt19937& random)
      : values{rows, columns, {}}, view{shape(rows, columns, batches, place)}, memory_(fill(random), place.offset) {
    view.data = view.empty() ? nullptr : memory_.data();
  }

  /// The elements as they are now on the device.
  [[nodiscard]] plain_matrix read() const {
    std::vector<T> whole = memory_.read();
    plain_matrix now{values.rows, values.columns, {}};
    for_each_offset([&](std::int64_t offset) {
      now.elements.push_back(gpukit::detail::convert<double>(whole[offset]));
      whole[offset] = poison<T>();
    });
    REQUIRE(std::all_of(whole.begin(), whole.end(), [](const T& value) { return same_bits(value, poison<T>()); }));
    return now;
  }

  plain_matrix values;
  gpukit::matrix_view<T, Layout> view;

 private:
  static gpukit::matrix_view<T, Layout> shape(int rows, int columns, int batches, placement place) {
    gpukit::matrix_view<T, Layout> shaped{nullptr, rows, columns, 0, batches, 0};
    shaped.leading_dimension = gpukit::detail::round_up(shaped.line_length(), 16) + place.padding;
    shaped.batch_stride = shaped.lines() * shaped.leading_dimension;
    return shaped;
  }

  template <class Visit>
  void for_each_offset(const Visit& visit) const {
    for (int batch = 0; batch < view.batch_count; ++batch) {
      for (int row = 0; row < view.rows; ++row) {
        for (int column = 0; column < view.columns; ++column) visit(view.offset(row, column, batch));
      }
    }
  }

  std::vector<T> fill(std::mt19937& random) {
    std::vector<T> whole(view.batch_count * view.batch_stride, poison<T>());
    std::uniform_real_distribution<double> uniform(-1, 1);
    for_each_offset([&](std::int64_t offset) {
      whole[offset] =
          gpukit::detail::convert<T>(std::is_integral_v<T> ? std::floor(128 * uniform(random)) : uniform(random));
      values.elements.push_back(gpukit::detail::convert<double>(whole[offset]));
    });
    return whole;
  }

  guarded<T> memory_;
};

/// An element of A·B, and the sum of its terms' magnitudes, which rounding errors scale with.
struct dot_product {
  double value = 0;
  double magnitude = 0;

  dot_product(const plain_matrix& a, const plain_matrix& b, int row, int column, int batch = 0) {
    for (int k = 0; k < a.columns; ++k) {
      const double term = a(row, k, batch) * b(k, column, batch);
      value += term;
      magnitude += std::abs(term);
    }
  }
};

/// The error allowed in a sum of up to a few hundred terms, relative to their magnitudes. 0 for integers.
template <class Accumulator>
constexpr double sum_tolerance = 16 * static_cast<double>(std::numeric_limits<Accumulator>::epsilon());
constexpr double tf32_tolerance = 0x1p-10;

/// How many elements of `got` fail `is_right(value, row, column, batch)`.
template <class IsRight>
int count_wrong(const plain_matrix& got, const IsRight& is_right) {
  int wrong = 0;
  for (int index = 0; index < static_cast<int>(got.elements.size()); ++index) {
    const int line = index / got.columns;
    wrong += is_right(got.elements[index], line % got.rows, index % got.columns, line / got.rows) ? 0 : 1;
  }
  return wrong;
}

}  // namespace test
