// What a problem knows of its operands' scales. Only the main loops see this: they give the epilogue scaled sums.
#pragma once

#include <cstdint>
#include <gpukit/matrix/scale_table.hpp>

namespace gpukit::detail {

template <class BInput>
struct no_scaling {
  using b_input = BInput;
  static constexpr bool is_scaled = false;
};

/// For FP8, with or without scales, and for int8 with them.
template <class BInput, bool HasBlocks>
struct operand_scaling {
  using b_input = BInput;
  static constexpr bool is_scaled = true;
  static constexpr bool has_blocks = HasBlocks;

  /// Of A, of B or the gate, and of up. Each has K along its rows, as A does.
  scale_table<const float> tables[3];
  bool accumulates_fast;
};

/// How the Hopper kernel's main loop sums.
enum class summing : std::uint8_t {
  unscaled,
  /// The tensor cores sum all of K, and the scales come at the end.
  at_once,
  /// The same, but each step's sums are added to a total in float.
  promoted,
  /// Each step's sums are scaled as they are added. B has a scale for each group of columns, or for each column.
  by_groups,
  by_columns,
  /// The blocks do not line up with its steps and groups, so it cannot.
  irregular
};

/// Past this many products of int8, a sum may not fit an int32.
inline constexpr std::int64_t longest_int8_sum = INT32_MAX / (128 * 128);

/// The Hopper kernel loads a scale for each row of A and column of B, or for each group of this many.
inline constexpr int scale_group = 16;
/// One of its steps takes this much of K.
inline constexpr int scaled_step = 128;

template <class BInput>
summing summing_for(const no_scaling<BInput>& /*scaling*/, std::int64_t /*k*/) {
  return summing::unscaled;
}

template <class BInput, bool HasBlocks>
summing summing_for(const operand_scaling<BInput, HasBlocks>& scaling, std::int64_t k) {
  const auto& [a, b, up] = scaling.tables;
  const auto fits = [](const scale_table<const float>& table) {
    return (table.rows.is_constant() || table.rows.block == 1 || table.rows.block % scale_group == 0) &&
           (table.columns.is_constant() || (HasBlocks && table.columns.block % scaled_step == 0));
  };
  if (!fits(a) || !fits(b) || !fits(up) || (b.rows.block == 1) != (up.rows.block == 1)) return summing::irregular;
  if (HasBlocks) return b.rows.block == 1 ? summing::by_columns : summing::by_groups;
  const bool promotes = is_float8<BInput> ? !scaling.accumulates_fast : k > longest_int8_sum;
  return promotes ? summing::promoted : summing::at_once;
}

}  // namespace gpukit::detail
