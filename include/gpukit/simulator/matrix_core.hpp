// The lane layouts of the 16x16x16 instructions for 64 lanes, as tables, so that they share no arithmetic with the
// atom that they check. A lane's group is lane / 16.
#pragma once

#include <array>
#include <gpukit/simulator/matrix_unit.hpp>
#include <gpukit/vendor/matrix_cores.hpp>

namespace gpukit::detail::simulator {

struct matrix_core_shape {
  static constexpr int m = 16;
  static constexpr int n = 16;
  static constexpr int k = 16;
  static constexpr int lane_count = 64;

  using by_group_and_element = std::array<std::array<int, 4>, 4>;
};

/// AMD's and MetaX's.
template <vendor::matrix_core_kind Kind>
struct matrix_core_layout : matrix_core_shape {
  static constexpr by_group_and_element runs{{{0, 1, 2, 3}, {4, 5, 6, 7}, {8, 9, 10, 11}, {12, 13, 14, 15}}};

  static cell a(int lane, int i) { return {lane & 15, runs[lane >> 4][i]}; }
  static cell b(int lane, int i) { return {runs[lane >> 4][i], lane & 15}; }
  static cell c(int lane, int i) { return b(lane, i); }
};

template <>
struct matrix_core_layout<vendor::matrix_core_kind::iluvatar> : matrix_core_shape {
  static constexpr by_group_and_element input_rows{{{0, 1, 8, 9}, {2, 3, 10, 11}, {4, 5, 12, 13}, {6, 7, 14, 15}}};
  static constexpr by_group_and_element sum_rows{{{0, 4, 8, 12}, {1, 5, 9, 13}, {2, 6, 10, 14}, {3, 7, 11, 15}}};

  static cell a(int lane, int i) { return {input_rows[lane >> 4][i], lane & 15}; }
  static cell b(int lane, int i) { return a(lane, i); }
  static cell c(int lane, int i) { return {sum_rows[lane >> 4][i], lane & 15}; }
};

}  // namespace gpukit::detail::simulator
