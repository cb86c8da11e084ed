// Turns a batch that shares an operand into one product, which loads that operand once and fills its tiles.
#pragma once

#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <gpukit/copy/dispatch.hpp>
#include <gpukit/gemm/plan/scratch_layout.hpp>
#include <gpukit/gemm/problem/batch_fold.hpp>
#include <gpukit/runtime/non_finite.hpp>
#include <optional>
#include <type_traits>

namespace gpukit::detail {

/// The rows of all matrices of a batch as one matrix, if they are evenly spaced in that order.
template <class T, layout Layout>
std::optional<matrix_view<T, Layout>> stacked(const matrix_view<T, Layout>& batch, bool interleaves) {
  const std::int64_t rows = batch.rows * batch.batch_count;
  const std::int64_t row_stride = batch.offset(1, 0);
  const std::int64_t stride = interleaves || batch.rows == 1 ? batch.batch_stride : row_stride;
  const bool is_even = batch.rows == 1 || (interleaves ? row_stride == batch.batch_count * stride
                                                       : batch.batch_stride == batch.rows * stride);
  const matrix_view<T, Layout> whole{batch.data, rows, batch.columns,
                                     batch.is_row_major ? stride : batch.leading_dimension};
  const bool is_view = whole.offset(1, 0) == stride && whole.leading_dimension >= whole.line_length();
  return is_even && is_view ? std::optional(whole) : std::nullopt;
}

/// Room in scratch for a batch, with strides that let it be stacked.
template <class T, layout Layout>
matrix_view<std::remove_const_t<T>, Layout> stackable_like(const matrix_view<T, Layout>& batch, void* scratch) {
  const std::int64_t line = batch.is_row_major ? batch.columns : batch.rows * batch.batch_count;
  matrix_view<std::remove_const_t<T>, Layout> room{static_cast<std::remove_const_t<T>*>(scratch), batch.rows,
                                                   batch.columns, padded_line_length(line, sizeof(T)),
                                                   batch.batch_count};
  room.batch_stride = room.offset(batch.rows, 0);
  return room;
}

/// A problem and what it folds into. Where the strides allow no fold but the matrices are small beside the shared one,
/// the other operand, or C, or both pass through scratch.
template <class Problem>
class folding {
 public:
  folding(const Problem& problem, std::size_t l2_bytes, std::size_t scratch_limit) : problem_(problem) {
    const bool shares_b = problem.b.batch_count == 1;
    if (shares_b == (problem.a.batch_count == 1) || problem.c.empty() || problem.k() == 0) return;
    if ((shares_b ? problem.m() : problem.n()) > INT_MAX / problem.c.batch_count) return;
    fold_.side = shares_b ? folded_side::rows : folded_side::columns;
    bool folds = false;
    along_fold([&](const auto& operand, const auto& c) { folds = choose(operand, c, l2_bytes, scratch_limit); });
    if (!folds) fold_ = {};
  }

  [[nodiscard]] std::size_t scratch_bytes() const { return operand_bytes_ + c_bytes_; }
  [[nodiscard]] bool copies_a() const { return operand_bytes_ > 0 && fold_.side == folded_side::rows; }
  [[nodiscard]] bool copies_b() const { return operand_bytes_ > 0 && fold_.side == folded_side::columns; }

  /// For planning, `scratch` may be null.
  [[nodiscard]] Problem folded(unsigned char* scratch = nullptr) const {
    Problem whole = along_fold([&](auto& operand, auto& c) {
      if (operand_bytes_ > 0) operand = detail::stackable_like(operand, scratch);
      if (c_bytes_ > 0) c = detail::stackable_like(c, scratch != nullptr ? scratch + operand_bytes_ : nullptr);
      operand = *detail::stacked(operand, fold_.is_interleaved);
      c = *detail::stacked(c, fold_.is_interleaved);
    });
    if constexpr (Problem::has_epilogue) whole.fold = fold_;
    return whole;
  }

  /// Calls `copy(from, to)` for what has to be in scratch before the product.
  template <class Copy>
  void copy_in(unsigned char* scratch, const Copy& copy) const {
    along_fold([&](const auto& operand, const auto& c) {
      if (operand_bytes_ > 0) copy(operand, detail::stackable_like(operand, scratch));
      if (c_bytes_ > 0 && !is_zero(problem_.beta)) copy(c, detail::stackable_like(c, scratch + operand_bytes_));
    });
  }

  template <class Copy>
  void copy_out(unsigned char* scratch, const Copy& copy) const {
    along_fold([&](const auto& /*operand*/, const auto& c) {
      if (c_bytes_ > 0) copy(detail::stackable_like(c, scratch + operand_bytes_), c);
    });
  }

 private:
  /// Calls `use(operand, c)` on the batched operand and C, both with the folded side as their rows. Returns the problem
  /// with the views as `use` has left them.
  template <class Use>
  Problem along_fold(const Use& use) const {  // NOLINT(modernize-use-nodiscard): most uses change nothing
    Problem changed = problem_;
    if (fold_.side == folded_side::rows) use(changed.a, changed.c);
    if (fold_.side == folded_side::columns) {
      auto b = gpukit::transposed(changed.b);
      auto c = gpukit::transposed(changed.c);
      use(b, c);
      changed.b = gpukit::transposed(b);
      changed.c = gpukit::transposed(c);
    }
    return changed;
  }

  /// False if the batch is better left as it is.
  template <class Operand, class C>
  bool choose(const Operand& operand, const C& c, std::size_t l2_bytes, std::size_t scratch_limit) {
    for (const bool interleaves : {false, true}) {
      if (!detail::stacked(operand, interleaves) || !detail::stacked(c, interleaves)) continue;
      fold_ = {fold_.side, interleaves, fast_divisor(static_cast<int>(interleaves ? c.batch_count : c.rows))};
      return true;
    }
    // Taller matrices fill their tiles as they are. The copies must cost much less than the loads that they save.
    constexpr int tallest = 64;
    if (c.rows > tallest) return false;
    const double operand_bytes = bytes_to_stack(operand);
    const double c_bytes = bytes_to_stack(c);
    const double saved_bytes = static_cast<double>(c.batch_count - 1) * static_cast<double>(c.columns) *
                               static_cast<double>(operand.columns * sizeof *operand.data);
    if (2 * saved_bytes < static_cast<double>(l2_bytes) || saved_bytes < 8 * (operand_bytes + c_bytes) ||
        operand_bytes + c_bytes > static_cast<double>(scratch_limit)) {
      return false;
    }
    operand_bytes_ = static_cast<std::size_t>(operand_bytes);
    c_bytes_ = static_cast<std::size_t>(c_bytes);
    fold_.inner = fast_divisor(static_cast<int>(c.rows));
    return true;
  }

  /// In whole cache lines, and 0 for a batch that can be stacked where it is.
  template <class View>
  static double bytes_to_stack(const View& batch) {
    if (detail::stacked(batch, false)) return 0;
    const auto whole = *detail::stacked(detail::stackable_like(batch, nullptr), false);
    const double bytes = static_cast<double>(whole.lines()) * static_cast<double>(whole.leading_dimension);
    return std::ceil(bytes * sizeof *batch.data / 128) * 128;
  }

  const Problem& problem_;
  batch_fold fold_;
  std::size_t operand_bytes_ = 0;
  std::size_t c_bytes_ = 0;
};

}  // namespace gpukit::detail
