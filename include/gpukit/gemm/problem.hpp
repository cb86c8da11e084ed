// A GEMM as the kernels see it: checked, not empty, and with C row-major.
#pragma once

#include <cstdint>
#include <gpukit/gemm/epilogue.hpp>
#include <gpukit/matrix/view.hpp>
#include <gpukit/runtime/numeric.hpp>
#include <gpukit/warp/atom.hpp>
#include <type_traits>

namespace gpukit::detail {

/// An operand that the batch shares has a batch stride of 0. C's batch count is the problem's.
template <class Input, class Output, layout LayoutA, layout LayoutB, class Epilogue>
struct gemm_problem {
  using input = Input;
  using output = Output;
  using accumulator = accumulator_for<Input>;
  static constexpr layout layout_a = LayoutA;
  static constexpr layout layout_b = LayoutB;
  static constexpr bool has_epilogue = !std::is_same_v<Epilogue, op::unchanged>;

  matrix_view<const Input, LayoutA> a;
  matrix_view<const Input, LayoutB> b;
  matrix_view<Output, layout::row_major> c;
  accumulator alpha;
  accumulator beta;
  Epilogue epilogue;

  /// Above 1, a kernel leaves each part of K's raw sum in `partial_sums`, and another kernel finishes them.
  int splits = 1;
  accumulator* partial_sums = nullptr;

  [[nodiscard]] GPUKIT_HOST_DEVICE std::int64_t m() const { return c.rows; }
  [[nodiscard]] GPUKIT_HOST_DEVICE std::int64_t n() const { return c.columns; }
  [[nodiscard]] GPUKIT_HOST_DEVICE std::int64_t k() const { return a.columns; }

  /// As in BLAS, C is not read when beta is 0: it may hold NaN.
  [[nodiscard]] GPUKIT_HOST_DEVICE bool reads_c() const { return beta != accumulator{0}; }

  [[nodiscard]] GPUKIT_DEVICE accumulator times_alpha(accumulator sum) const {
    return static_cast<accumulator>(wrapping(alpha) * wrapping(sum));
  }

  [[nodiscard]] GPUKIT_DEVICE accumulator plus_beta_times(accumulator scaled, accumulator old) const {
    return static_cast<accumulator>(wrapping(scaled) + wrapping(beta) * wrapping(old));
  }

  /// alpha·A·B + beta·C, from an element of A·B and the one that C held.
  [[nodiscard]] GPUKIT_DEVICE accumulator scale(accumulator sum, Output old) const {
    const accumulator scaled = times_alpha(sum);
    return reads_c() ? plus_beta_times(scaled, detail::convert<accumulator>(old)) : scaled;
  }

  /// `at` lies inside C. The epilogue is called on a copy, so its call operator need not be const.
  [[nodiscard]] GPUKIT_DEVICE accumulator apply_epilogue_unrounded(accumulator scaled, position at) const {
    return detail::convert<accumulator>(Epilogue(epilogue)(scaled, at));
  }

  [[nodiscard]] GPUKIT_DEVICE Output apply_epilogue(accumulator scaled, position at) const {
    return detail::convert<Output>(apply_epilogue_unrounded(scaled, at));
  }

  /// What goes into C at `at`, where A·B is `sum`.
  [[nodiscard]] GPUKIT_DEVICE Output result(accumulator sum, position at) const {
    return apply_epilogue(scale(sum, reads_c() ? c(at.row, at.column, at.batch) : Output{}), at);
  }

  [[nodiscard]] GPUKIT_DEVICE accumulator& partial_sum(int split, position at) const {
    return partial_sums[((split * c.batch_count + at.batch) * m() + at.row) * n() + at.column];
  }

 private:
  /// Unsigned, so that integers wrap round as the matrix units' do.
  GPUKIT_DEVICE static auto wrapping(accumulator value) {
    return static_cast<std::conditional_t<std::is_integral_v<accumulator>, std::uint32_t, accumulator>>(value);
  }
};

}  // namespace gpukit::detail
