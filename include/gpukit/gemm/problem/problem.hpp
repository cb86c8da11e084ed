// A GEMM as the kernels see it: checked, not empty, and unless B is gated or rows are routed, with D
// row-major.
#pragma once

#include <cstdint>
#include <gpukit/element/traits.hpp>
#include <gpukit/gemm/problem/batch_fold.hpp>
#include <gpukit/gemm/problem/batch_levels.hpp>
#include <gpukit/gemm/problem/epilogues.hpp>
#include <gpukit/gemm/problem/gate.hpp>
#include <gpukit/gemm/problem/routing.hpp>
#include <gpukit/gemm/problem/scaling.hpp>
#include <gpukit/matrix/view.hpp>
#include <gpukit/runtime/non_finite.hpp>
#include <gpukit/runtime/numeric.hpp>
#include <type_traits>

namespace gpukit::detail {

/// A floating-point sum loses digits as it grows past its terms, so an accumulator may take only this much of K. That
/// many equal terms give a sum that is off by under 3e-4, or by about the rounding of a 16-bit C. Matrix units round
/// once for several products.
GPUKIT_HOST_DEVICE constexpr std::int64_t longest_sum(bool uses_matrix_unit, element_kind output) {
  const bool rounds_coarsely = output == element_kind::float16 || output == element_kind::bfloat16;
  return std::int64_t{16384} << (int{uses_matrix_unit} + int{rounds_coarsely});
}

/// What becomes of the sums: all that the epilogue knows of a problem. C and D have the problem's batch counts.
template <class Sum, class Output, class Epilogue, class Gate = no_gate, layout LayoutC = layout::row_major,
          layout LayoutD = layout::row_major>
struct gemm_result {
  using accumulator = Sum;
  using output = Output;
  static constexpr bool has_epilogue = !std::is_same_v<Epilogue, op::unchanged>;
  static constexpr bool is_gated = !std::is_same_v<Gate, no_gate>;
  /// The sums for each element of D.
  static constexpr int products = is_gated ? 2 : 1;
  /// Whether neighbours in a row can be read and written together.
  static constexpr bool is_row_major = LayoutC == layout::row_major && LayoutD == layout::row_major;

  matrix_view<const Output, LayoutC> c;
  matrix_view<Output, LayoutD> d;
  accumulator alpha;
  accumulator beta;
  Epilogue epilogue;
  Gate gate = {};
  /// Only an epilogue can tell a folded batch from one matrix.
  std::conditional_t<has_epilogue, batch_fold, op::unchanged> fold = {};

  /// The host decides this, since a kernel that is built with fast math takes a subnormal beta for 0.
  bool beta_is_zero = detail::is_zero(beta);
  /// Above 1, a kernel leaves each part of K's raw sum in `partial_sums`, and another kernel finishes them.
  int splits = 1;
  accumulator* partial_sums = nullptr;

  [[nodiscard]] GPUKIT_HOST_DEVICE std::int64_t m() const { return d.rows; }
  [[nodiscard]] GPUKIT_HOST_DEVICE std::int64_t n() const { return d.columns; }
  [[nodiscard]] GPUKIT_HOST_DEVICE std::int64_t batches() const { return detail::count_matrices(d); }

  /// Counts through both levels. No kernel takes more matrices than an int counts.
  [[nodiscard]] GPUKIT_DEVICE int whole_batch(int batch, int outer_batch) const {
    return outer_batch * static_cast<int>(d.batch_count) + batch;
  }

  [[nodiscard]] GPUKIT_HOST_DEVICE bool reads_c() const { return !beta_is_zero; }

  [[nodiscard]] GPUKIT_HOST_DEVICE bool has_folded_columns() const {
    if constexpr (has_epilogue) {
      return fold.side == folded_side::columns;
    } else {
      return false;
    }
  }

  /// Each part of K has a packed array like D for each product.
  [[nodiscard]] GPUKIT_DEVICE accumulator& partial_sum(int split, int product, position at) const {
    return partial_sums[(((split * products + product) * batches() + at.batch) * m() + at.row) * n() + at.column];
  }
};

/// A level of batches that shares an operand has a count of 1 and a stride of 0 in that operand. A gathered operand has
/// its source's pointer and strides. With groups along M, only B is a batch, and a tile's batch is its group.
template <class Input, layout LayoutA, layout LayoutB, class Result, class Scaling = no_scaling<Input>,
          class Routing = no_routing>
struct gemm_problem : Result {
  using input = Input;
  using b_input = typename Scaling::b_input;
  using scaling_type = Scaling;
  static constexpr bool is_scaled = Scaling::is_scaled;
  using routing_type = Routing;
  using result = Result;
  static constexpr layout layout_a = LayoutA;
  static constexpr layout layout_b = LayoutB;

  [[nodiscard]] GPUKIT_HOST_DEVICE std::int64_t k() const { return a.columns; }

  /// The B of one of the products: for a gated B, first the gate and then up.
  [[nodiscard]] GPUKIT_HOST_DEVICE matrix_view<const b_input, LayoutB> b_of(int product) const {
    matrix_view<const b_input, LayoutB> view = b;
    if (product > 0) view.data = up;
    return view;
  }

  /// The matrix in which A's elements lie.
  [[nodiscard]] matrix_view<const Input, LayoutA> source_of_a() const {
    matrix_view<const Input, LayoutA> view = a;
    if constexpr (Routing::gathers_rows_of_a) view.rows = routing.of_a.last_row + std::int64_t{1};
    return view;
  }

  matrix_view<const Input, LayoutA> a;
  matrix_view<const b_input, LayoutB> b;
  const b_input* up = nullptr;
  Scaling scaling = {};
  Routing routing = {};
};

}  // namespace gpukit::detail
