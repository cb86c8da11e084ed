// What a problem knows of its operands' scales. Only the main loops see this: they give the epilogue scaled sums.
#pragma once

#include <cstdint>
#include <gpukit/matrix/scale_table.hpp>
#include <gpukit/runtime/numeric.hpp>

namespace gpukit::detail {

template <class BInput>
struct no_scaling {
  using b_input = BInput;
  static constexpr bool is_scaled = false;
  static constexpr bool has_blocks = false;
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
  /// Each step's sums are scaled as they are added. B's blocks are whole groups of columns, or they are not.
  by_groups,
  by_columns,
  /// The blocks do not line up with its steps, so it cannot.
  irregular
};

/// Past this many products of int8, a sum may not fit an int32.
inline constexpr std::int64_t longest_int8_sum = INT32_MAX / (128 * 128);

/// One of the Hopper kernel's steps takes this much of K.
inline constexpr int scaled_step = 128;

/// With scales for blocks, the Hopper kernel loads one for each column of B, or for each group of this many. The fewer
/// groups a tile of `columns` has, the fewer products of scales a step needs.
GPUKIT_HOST_DEVICE constexpr int group_of_blocks(int columns) { return smaller(columns & -columns, 128); }

/// Whether each group of B's columns has one scale.
template <class Scaling>
bool has_groups_of(const Scaling& scaling, int columns) {
  const auto fits = [&](const scale_axis& axis) { return axis.is_constant() || axis.block % columns == 0; };
  return fits(scaling.tables[1].rows) && fits(scaling.tables[2].rows);
}

template <class BInput>
summing summing_for(const no_scaling<BInput>& /*scaling*/, std::int64_t /*k*/) {
  return summing::unscaled;
}

template <class BInput, bool HasBlocks>
summing summing_for(const operand_scaling<BInput, HasBlocks>& scaling, std::int64_t k) {
  for (const scale_table<const float>& table : scaling.tables) {
    const bool has_whole_steps = table.columns.is_constant() || (HasBlocks && table.columns.block % scaled_step == 0);
    if (!has_whole_steps || table.rows.stride >= 1 << 30) return summing::irregular;
  }
  if (HasBlocks) return detail::has_groups_of(scaling, group_of_blocks(16)) ? summing::by_groups : summing::by_columns;
  const bool promotes = is_float8<BInput> ? !scaling.accumulates_fast : k > longest_int8_sum;
  return promotes ? summing::promoted : summing::at_once;
}

}  // namespace gpukit::detail
