#pragma once

#include <cmath>
#include <cstdint>
#include <gpukit/gemm/problem/epilogues.hpp>
#include <gpukit/matrix.hpp>
#include <random>
#include <type_traits>
#include <vector>

#include "support/guarded.hpp"

namespace test {

/// How a matrix lies in memory, in elements.
struct placement {
  /// Added to each line. With `aligned`, after rounding it up to 16 elements.
  std::int64_t padding = 0;
  std::int64_t offset = 0;
  bool aligned = true;
  /// One matrix for the whole batch.
  bool shared = false;
};

/// A batch of matrices on the host, with poison in every gap between their elements.
template <class T>
class stored_matrix {
 public:
  stored_matrix(std::int64_t rows, std::int64_t columns, std::int64_t batches, bool is_row_major, placement place)
      : rows_(rows),
        columns_(columns),
        batches_(place.shared ? 1 : batches),
        is_row_major_(is_row_major),
        place_(place) {
    stride_ = gpukit::detail::round_up(is_row_major ? columns : rows, place.aligned ? 16 : 1) + place.padding;
    batch_stride_ = (is_row_major ? rows : columns) * stride_ + place.padding;
    elements_.assign(batches_ * batch_stride_, poison<T>());
  }

  /// Uniform in [-1, 1), or over the whole of int8.
  void randomize(std::mt19937_64& random) {
    const double scale = std::is_integral_v<T> ? 128 : 1;
    for_each([&](gpukit::position at) {
      const double value = (static_cast<double>(random() >> 11) * 0x1p-52 - 1) * scale;
      elements_[index(at)] = gpukit::detail::convert<T>(std::is_integral_v<T> ? std::floor(value) : value);
    });
  }

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::int64_t batch = 0; batch < batches_; ++batch) {
      for (std::int64_t row = 0; row < rows_; ++row) {
        for (std::int64_t column = 0; column < columns_; ++column) visit(gpukit::position{row, column, batch});
      }
    }
  }

  [[nodiscard]] std::int64_t index(gpukit::position at) const {
    return (place_.shared ? 0 : at.batch * batch_stride_) +
           (is_row_major_ ? at.row * stride_ + at.column : at.column * stride_ + at.row);
  }

  double operator[](gpukit::position at) const { return gpukit::detail::convert<double>(elements_[index(at)]); }

  [[nodiscard]] guarded<T> upload() const { return guarded<T>(elements_, place_.offset); }

  template <gpukit::layout Layout>
  gpukit::matrix_view<T, Layout> view(guarded<T>& uploaded) const {
    return {uploaded.data(), rows_, columns_, stride_, batches_, batch_stride_};
  }

 private:
  std::int64_t rows_;
  std::int64_t columns_;
  std::int64_t batches_;
  bool is_row_major_;
  placement place_;
  std::int64_t stride_;
  std::int64_t batch_stride_;
  std::vector<T> elements_;
};

}  // namespace test
