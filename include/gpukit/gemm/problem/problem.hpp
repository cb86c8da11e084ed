// A GEMM as the kernels see it: checked, not empty, and with C row-major.
#pragma once

#include <cstdint>
#include <gpukit/element/traits.hpp>
#include <gpukit/gemm/problem/batch_fold.hpp>
#include <gpukit/gemm/problem/epilogues.hpp>
#include <gpukit/matrix/view.hpp>
#include <gpukit/runtime/numeric.hpp>
#include <type_traits>

namespace gpukit::detail {

/// A floating-point sum loses digits as it grows past its terms, so an accumulator may take only this much of K. That
/// many equal terms give a sum that is off by under 3e-4, or by about the rounding of a 16-bit C. Matrix units round
/// once for several products.
constexpr std::int64_t longest_sum(bool uses_matrix_unit, element_kind output) {
  const bool rounds_coarsely = output == element_kind::float16 || output == element_kind::bfloat16;
  return std::int64_t{16384} << (int{uses_matrix_unit} + int{rounds_coarsely});
}

/// What becomes of the sums: all that the epilogue knows of a problem.
template <class Sum, class Output, class Epilogue>
struct gemm_result {
  using accumulator = Sum;
  using output = Output;
  static constexpr bool has_epilogue = !std::is_same_v<Epilogue, op::unchanged>;

  matrix_view<Output, layout::row_major> c;
  accumulator alpha;
  accumulator beta;
  Epilogue epilogue;
  /// Only an epilogue can tell a folded batch from one matrix.
  std::conditional_t<has_epilogue, batch_fold, op::unchanged> fold = {};

  /// Above 1, a kernel leaves each part of K's raw sum in `partial_sums`, and another kernel finishes them.
  int splits = 1;
  accumulator* partial_sums = nullptr;

  [[nodiscard]] GPUKIT_HOST_DEVICE std::int64_t m() const { return c.rows; }
  [[nodiscard]] GPUKIT_HOST_DEVICE std::int64_t n() const { return c.columns; }

  [[nodiscard]] GPUKIT_DEVICE bool reads_c() const { return beta != accumulator{0}; }

  [[nodiscard]] GPUKIT_HOST_DEVICE bool has_folded_columns() const {
    if constexpr (has_epilogue) {
      return fold.side == folded_side::columns;
    } else {
      return false;
    }
  }

  [[nodiscard]] GPUKIT_DEVICE accumulator& partial_sum(int split, position at) const {
    return partial_sums[((split * c.batch_count + at.batch) * m() + at.row) * n() + at.column];
  }
};

/// An operand that the batch shares has a batch stride of 0. C's batch count is the problem's.
template <class Input, class Output, layout LayoutA, layout LayoutB, class Epilogue>
struct gemm_problem : gemm_result<accumulator_for<Input>, Output, Epilogue> {
  using input = Input;
  using result = gemm_result<accumulator_for<Input>, Output, Epilogue>;
  static constexpr layout layout_a = LayoutA;
  static constexpr layout layout_b = LayoutB;

  [[nodiscard]] GPUKIT_HOST_DEVICE std::int64_t k() const { return a.columns; }

  matrix_view<const Input, LayoutA> a;
  matrix_view<const Input, LayoutB> b;
};

}  // namespace gpukit::detail
