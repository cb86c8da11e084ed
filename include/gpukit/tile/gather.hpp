// Where the rows of a gathered matrix lie in its source.
#pragma once

#include <gpukit/compat/standard.hpp>
#include <gpukit/runtime/numeric.hpp>

namespace gpukit::detail {

/// A side of an operand that is A, or B transposed.
enum class gemm_side : std::uint8_t { none, outer, k };

template <gemm_side Side>
struct gather {
  static constexpr gemm_side side = Side;

  /// The source's row for a row of the operand. Whatever is asked, and whatever the indices hold, it reads one of the
  /// indices and gives one of the source's rows.
  [[nodiscard]] GPUKIT_DEVICE int operator[](std::int64_t row) const {
    return larger(smaller(indices[smaller(row, count - 1)], last_row), 0);
  }

  /// Turns a place in the operand into one in the source.
  GPUKIT_DEVICE void find_in_source(std::int64_t& outer, std::int64_t& k) const {
    std::int64_t& row = Side == gemm_side::outer ? outer : k;
    row = (*this)[row];
  }

  /// The gather of the part of the operand that starts there.
  [[nodiscard]] GPUKIT_DEVICE gather from(std::int64_t outer, std::int64_t k) const {
    const std::int64_t first = Side == gemm_side::outer ? outer : k;
    return {indices + first, count - first, last_row};
  }

  const std::int32_t* indices = nullptr;
  std::int64_t count = 0;
  int last_row = 0;
};

template <>
struct gather<gemm_side::none> {
  static constexpr gemm_side side = gemm_side::none;

  GPUKIT_DEVICE void find_in_source(std::int64_t& /*outer*/, std::int64_t& /*k*/) const {}
  [[nodiscard]] GPUKIT_DEVICE gather from(std::int64_t /*outer*/, std::int64_t /*k*/) const { return *this; }
};

using no_gather = gather<gemm_side::none>;

}  // namespace gpukit::detail
