// Turns a batch that shares an operand into one product, which loads that operand once and fills its tiles.
#pragma once

#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <gpukit/gemm/plan/scratch_layout.hpp>
#include <gpukit/gemm/problem/batch_fold.hpp>
#include <gpukit/gemm/problem/batch_levels.hpp>
#include <optional>
#include <tuple>
#include <type_traits>

namespace gpukit::detail {

/// The rows of all matrices of the inner level as one matrix, if they are evenly spaced in that order. The outer level
/// becomes its batch.
template <class T, layout Layout>
std::optional<matrix_view<T, Layout>> stacked(const matrix_view<T, Layout>& batch, bool interleaves) {
  const std::int64_t rows = batch.rows * batch.batch_count;
  const std::int64_t row_stride = batch.offset(1, 0);
  const std::int64_t stride = interleaves || batch.rows == 1 ? batch.batch_stride : row_stride;
  const bool is_even = batch.rows == 1 || (interleaves ? row_stride == batch.batch_count * stride
                                                       : batch.batch_stride == batch.rows * stride);
  const matrix_view<T, Layout> whole{batch.data,
                                     rows,
                                     batch.columns,
                                     batch.is_row_major ? stride : batch.leading_dimension,
                                     batch.outer_batch_count,
                                     batch.outer_batch_stride};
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
  room.outer_batch_count = batch.outer_batch_count;
  if (room.outer_batch_count > 1) {
    room.outer_batch_stride =
        (batch.is_row_major ? batch.rows * batch.batch_count : batch.columns) * room.leading_dimension;
  }
  return room;
}

/// A problem and what it folds into. Of two levels of batches, one is folded. Where the strides allow no fold but the
/// matrices are small beside the shared one, the other operand, or C and D, or all pass through scratch. Scaled
/// and routed operands are left as they are, since their blocks or their indices would not line up.
template <class Problem>
class batch_folding {
 public:
  batch_folding(const Problem& problem, std::size_t l2_bytes, std::size_t scratch_limit) : problem_(problem) {
    if (problem.d.empty() || problem.k() == 0 || problem.d.batch_count == 1 || problem.d.batch_count > INT_MAX) return;
    for (const bool folds_outer_level : {false, true}) {
      folds_outer_level_ = folds_outer_level;
      if (choose_side() && choose_order(l2_bytes, scratch_limit)) return;
    }
    fold_ = {};
  }

  [[nodiscard]] std::size_t scratch_bytes() const { return operand_bytes_ + output_bytes_; }
  [[nodiscard]] bool copies_a() const { return operand_bytes_ > 0 && fold_.side == folded_side::rows; }
  [[nodiscard]] bool copies_b() const { return operand_bytes_ > 0 && fold_.side == folded_side::columns; }

  /// For planning, `scratch` may be null.
  [[nodiscard]] Problem folded(unsigned char* scratch = nullptr) const {
    Problem whole = along_fold([&](auto& operand, auto& c, auto& d) {
      if (operand_bytes_ > 0) operand = detail::stackable_like(operand, scratch);
      if (output_bytes_ > 0) {
        unsigned char* const room = scratch != nullptr ? scratch + operand_bytes_ : nullptr;
        c = detail::stackable_like(c, room);
        d = detail::stackable_like(d, room);
      }
      operand = *detail::stacked(operand, fold_.is_interleaved);
      if (problem_.reads_c()) c = *detail::stacked(c, fold_.is_interleaved);
      d = *detail::stacked(d, fold_.is_interleaved);
    });
    if constexpr (Problem::has_epilogue) whole.fold = fold_;
    return whole;
  }

  /// Calls `copy(from, to)` for what has to be in scratch before the product.
  template <class Copy>
  void copy_in(unsigned char* scratch, const Copy& copy) const {
    if (scratch_bytes() == 0) return;
    along_fold([&](const auto& operand, const auto& c, const auto& /*d*/) {
      if (operand_bytes_ > 0) copy(operand, detail::stackable_like(operand, scratch));
      if (output_bytes_ > 0 && problem_.reads_c()) copy(c, detail::stackable_like(c, scratch + operand_bytes_));
    });
  }

  template <class Copy>
  void copy_out(unsigned char* scratch, const Copy& copy) const {
    if (output_bytes_ == 0) return;
    along_fold([&](const auto& /*operand*/, const auto& /*c*/, const auto& d) {
      copy(detail::stackable_like(d, scratch + operand_bytes_).as_const(), d);
    });
  }

 private:
  /// The level to be folded is the inner one of this.
  template <class View>
  [[nodiscard]] View folded_level_first(const View& view) const {
    return folds_outer_level_ ? detail::with_levels_swapped(view) : view;
  }

  /// Calls `use(operand, c, d)` on the batched operand, C and D, each with the folded side as its rows and the folded
  /// level as its inner one. Returns the problem with the views as `use` has left them.
  template <class Use>
  Problem along_fold(const Use& use) const {  // NOLINT(modernize-use-nodiscard): most uses change nothing
    Problem changed = problem_;
    if (fold_.side == folded_side::none) return changed;
    auto c = folded_level_first(changed.c);
    auto d = folded_level_first(changed.d);
    // The shared operand has only the level that is kept.
    const auto kept_level_first = [&](auto view) { return detail::with_levels_swapped(folded_level_first(view)); };
    if (fold_.side == folded_side::rows) {
      changed.a = folded_level_first(changed.a);
      changed.b = kept_level_first(changed.b);
      use(changed.a, c, d);
    } else {
      auto across =
          std::tuple{gpukit::transposed(folded_level_first(changed.b)), gpukit::transposed(c), gpukit::transposed(d)};
      std::apply(use, across);
      changed.a = kept_level_first(changed.a);
      changed.b = gpukit::transposed(std::get<0>(across));
      c = gpukit::transposed(std::get<1>(across));
      d = gpukit::transposed(std::get<2>(across));
    }
    changed.c = c;
    changed.d = d;
    return changed;
  }

  /// False unless the level shares just one operand. A gate's pairs lie along N, so nothing else is folded into it.
  bool choose_side() {
    const bool shares_a = folded_level_first(problem_.a).batch_count == 1;
    const bool shares_b = folded_level_first(problem_.b).batch_count == 1;
    const auto inner = static_cast<int>(problem_.d.batch_count);
    fold_.side = shares_b ? folded_side::rows : folded_side::columns;
    fold_.folded_step = folds_outer_level_ ? inner : 1;
    fold_.kept_step = folds_outer_level_ ? 1 : inner;
    return !Problem::is_scaled && !Problem::routing_type::is_routed && shares_a != shares_b &&
           (shares_b || !Problem::is_gated) &&
           (shares_b ? problem_.m() : problem_.n()) <= INT_MAX / folded_level_first(problem_.d).batch_count;
  }

  /// False if the batch is better left as it is.
  bool choose_order(std::size_t l2_bytes, std::size_t scratch_limit) {
    bool folds = false;
    along_fold([&](const auto& operand, const auto& c, const auto& d) {
      folds = stack_in_place(operand, c, d) || stack_in_scratch(operand, c, d, l2_bytes, scratch_limit);
      fold_.inner = fast_divisor(static_cast<int>(fold_.is_interleaved ? d.batch_count : d.rows));
    });
    return folds;
  }

  template <class Operand, class C, class D>
  bool stack_in_place(const Operand& operand, const C& c, const D& d) {
    const auto all_stack = [&](bool interleaves) {
      return detail::stacked(operand, interleaves) && (!problem_.reads_c() || detail::stacked(c, interleaves)) &&
             detail::stacked(d, interleaves);
    };
    fold_.is_interleaved = !all_stack(false) && all_stack(true);
    return all_stack(fold_.is_interleaved);
  }

  /// Taller matrices fill their tiles as they are. The copies must cost much less than the loads that they save.
  template <class Operand, class C, class D>
  bool stack_in_scratch(const Operand& operand, const C& c, const D& d, std::size_t l2_bytes, std::size_t limit) {
    constexpr int tallest = 64;
    if (d.rows > tallest || C::is_row_major != D::is_row_major) return false;  // C and D would share their room
    const double operand_bytes = bytes_to_stack(operand);
    const double output_bytes = larger(bytes_to_stack(d), problem_.reads_c() ? bytes_to_stack(c) : 0);
    const double saved_bytes = static_cast<double>((d.batch_count - 1) * d.outer_batch_count * Problem::products) *
                               static_cast<double>(d.columns) *
                               static_cast<double>(operand.columns * sizeof *operand.data);
    if (2 * saved_bytes < static_cast<double>(l2_bytes) || saved_bytes < 8 * (operand_bytes + output_bytes) ||
        operand_bytes + output_bytes > static_cast<double>(limit)) {
      return false;
    }
    operand_bytes_ = static_cast<std::size_t>(operand_bytes);
    output_bytes_ = static_cast<std::size_t>(output_bytes);
    return true;
  }

  /// In whole cache lines, and 0 for a batch that can be stacked where it is.
  template <class View>
  static double bytes_to_stack(const View& batch) {
    if (detail::stacked(batch, false)) return 0;
    const auto whole = *detail::stacked(detail::stackable_like(batch, nullptr), false);
    const double elements =
        static_cast<double>(whole.lines() * whole.batch_count) * static_cast<double>(whole.leading_dimension);
    return std::ceil(elements * sizeof *batch.data / 128) * 128;
  }

  const Problem& problem_;
  bool folds_outer_level_ = false;
  batch_fold fold_;
  std::size_t operand_bytes_ = 0;
  std::size_t output_bytes_ = 0;
};

}  // namespace gpukit::detail
