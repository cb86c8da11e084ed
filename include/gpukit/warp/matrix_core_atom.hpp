#pragma once

#include <gpukit/arch/matrix_core.hpp>
#include <gpukit/runtime/warp_rule.hpp>
#include <gpukit/warp/atom.hpp>
#include <gpukit/warp/operand_tile.hpp>

namespace gpukit::warp {
inline namespace GPUKIT_RUNTIME {

/// The matrix cores of the 64-lane chips, for half and bfloat16. Lane l holds four elements of each matrix, in column
/// l mod 16; except that AMD and MetaX hold A by rows.
template <class Vendor, class Input>
struct matrix_core_atom {
  using accumulator = float;

  static constexpr bool is_supported = Vendor::matrix_cores != vendor::matrix_core_kind::none &&
                                       detail::is_16_bit_float<Input> && detail::can_run_warps_of<Vendor>;
  static constexpr int min_architecture = 0;
  static constexpr bool is_in_this_pass = detail::pass_has_matrix_cores<Input>;
  static constexpr bool copies_asynchronously = false;

  static constexpr int m = 16;
  static constexpr int n = 16;
  static constexpr int k = 16;

  template <int Extent, int Depth, bool KMajor>
  using operand_tile = detail::padded_tile<Input, Extent, Depth, KMajor, 8>;

  using fragment = detail::pack<Input, 4>;
  struct sums {
    float values[4];
  };

  static constexpr int sums_per_lane = 4;
  static constexpr int rows_per_lane = 4;
  static constexpr int lanes_per_row = 16;
  GPUKIT_DEVICE static constexpr int row_number(int index) { return index; }
  GPUKIT_DEVICE static accumulator& sum_at(sums& c, int index) { return c.values[index]; }

  template <class Tile>
  GPUKIT_DEVICE static fragment load_a(const Tile& tile, int row, int depth, int lane) {
    if constexpr (is_iluvatar) {
      return gather(lane, [&](int i, int j) { return *tile.at(row + i, depth + j); });
    } else {
      return load_b(tile, row, depth, lane);
    }
  }

  template <class Tile>
  GPUKIT_DEVICE static fragment load_b(const Tile& tile, int column, int depth, int lane) {
    if constexpr (Tile::is_k_major && !is_iluvatar) {
      return detail::load_pack<4>(tile.at(column + lane % 16, depth + lane / 16 * 4));
    } else {
      return gather(lane, [&](int i, int j) { return *tile.at(column + j, depth + i); });
    }
  }

  GPUKIT_DEVICE static void multiply_add(sums& c, const fragment& a, const fragment& b) {
    detail::matrix_core_multiply_add<Vendor::matrix_cores, Input>(c.values, a.words, b.words);
  }

  template <class Sums, class Visit>
  GPUKIT_DEVICE static void for_each(Sums& c, int lane, const Visit& visit) {
    GPUKIT_UNROLL
    for (int i = 0; i < 4; ++i) visit(is_iluvatar ? lane / 16 + 4 * i : lane / 16 * 4 + i, lane % 16, c.values[i]);
  }

 private:
  static constexpr bool is_iluvatar = Vendor::matrix_cores == vendor::matrix_core_kind::iluvatar;

  /// The lane's part of the matrix whose elements are `element(row, column)`.
  template <class Element>
  GPUKIT_DEVICE static fragment gather(int lane, const Element& element) {
    fragment loaded{};
    GPUKIT_UNROLL
    for (int i = 0; i < 4; ++i) {
      loaded.set(i, element(is_iluvatar ? lane / 16 * 2 + i % 2 + i / 2 * 8 : lane / 16 * 4 + i, lane % 16));
    }
    return loaded;
  }
};

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::warp
