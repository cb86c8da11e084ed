// An order for the tiles of a matrix, in which blocks that run together share their operands.
#pragma once

#include <gpukit/runtime/error.hpp>
#include <gpukit/runtime/fast_divisor.hpp>
#include <gpukit/runtime/numeric.hpp>

namespace gpukit::tile {

/// How many tiles of `side` cover `length`.
template <class Integer>
GPUKIT_HOST_DEVICE constexpr Integer count(Integer length, int side) {
  return detail::ceil_div(length, static_cast<Integer>(side));
}

/// A tile's place, counted in tiles. `split` says which part of K it sums, for split-K.
struct index {
  int row;
  int column;
  int batch;
  int split;
};

/// Goes through a matrix in bands of `band_height` rows of tiles, column by column, and turns round at the end of each
/// band. The blocks that run together then cover a compact part of it, and share their operands through L2. If `rows`
/// and `band_height` are even, tiles 2i and 2i + 1 lie in one column.
class order {
 public:
  /// The sides count tiles, of which there may be up to 2^31 - 1.
  order(std::int64_t rows, std::int64_t columns, std::int64_t batches = 1, int band_height = 16, int splits = 1) {
    const double tiles =
        static_cast<double>(rows) * static_cast<double>(columns) * static_cast<double>(batches) * splits;
    detail::require(rows >= 0 && columns >= 0 && batches >= 0 && band_height > 0 && splits > 0 && tiles <= INT32_MAX,
                    "tile::order", batches, " batches of ", rows, "x", columns, " tiles in bands of ", band_height,
                    " are negative, or more than an int counts");
    count_ = static_cast<int>(tiles);
    if (count_ == 0) return;
    const auto divisor = [](std::int64_t value) { return detail::fast_divisor(static_cast<int>(value)); };
    const std::int64_t height = detail::smaller(rows, band_height);
    band_height_ = divisor(height);
    per_band_ = divisor(height * columns);
    per_batch_ = divisor(rows * columns);
    per_split_ = divisor(rows * columns * batches);
    last_band_height_ = divisor(detail::larger(rows % height, 1));
    full_bands_ = static_cast<int>(rows / height);
    columns_ = static_cast<int>(columns);
  }

  [[nodiscard]] GPUKIT_HOST_DEVICE constexpr int count() const { return count_; }

  GPUKIT_HOST_DEVICE constexpr index operator[](int number) const {
    // A block waits for its first tile, which mostly lies in the first band.
    if (number < per_band_.value()) {
      const auto [column, row] = band_height_.divide(number);
      return {row, column, 0, 0};
    }
    const detail::division in_split = per_split_.divide(number);
    const detail::division in_batch = per_batch_.divide(in_split.remainder);
    const auto [band, in_band] = per_band_.divide(in_batch.remainder);
    const detail::division in_full = band_height_.divide(in_band);
    const detail::division in_last = last_band_height_.divide(in_band);
    const auto [column, row] = band < full_bands_ ? in_full : in_last;
    return {band * band_height_.value() + row, band % 2 == 0 ? column : columns_ - 1 - column, in_batch.quotient,
            in_split.quotient};
  }

 private:
  detail::fast_divisor band_height_;
  detail::fast_divisor per_band_;
  detail::fast_divisor per_batch_;
  detail::fast_divisor per_split_;
  detail::fast_divisor last_band_height_;
  int full_bands_ = 0;
  int columns_ = 0;
  int count_;
};

}  // namespace gpukit::tile
