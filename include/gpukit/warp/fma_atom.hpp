#pragma once

#include <gpukit/compat/standard.hpp>
#include <gpukit/warp/atom.hpp>
#include <gpukit/warp/operand_tile.hpp>

namespace gpukit::warp {
inline namespace GPUKIT_RUNTIME {

/// Ordinary multiply-adds: every type, on any chip. The lanes form a grid, and each sums a 4x4 outer product.
template <class Vendor, class Input>
struct fma_atom {
  using accumulator = detail::accumulator_for<Input>;

  static constexpr bool is_supported = detail::is_gemm_input<Vendor, Input>;
  static constexpr int min_architecture = 0;
  static constexpr bool is_in_this_pass = true;
  static constexpr bool copies_asynchronously = false;

  static constexpr int side = 4;
  static constexpr int lanes_across = Vendor::warp_size >= 32 ? 8 : detail::smaller(Vendor::warp_size, 4);
  static constexpr int m = Vendor::warp_size / lanes_across * side;
  static constexpr int n = lanes_across * side;
  static constexpr int k = 1;

  /// Widened and transposed on the way in, which is done once for each element and not once for each use.
  template <int Extent, int Depth, bool /*KMajor*/>
  using operand_tile = detail::padded_tile<accumulator, Extent, Depth, false, side>;

  struct fragment {
    accumulator values[side];
  };
  struct sums {
    accumulator values[side][side];
  };

  static constexpr int sums_per_lane = side * side;
  static constexpr int rows_per_lane = side;
  static constexpr int lanes_per_row = lanes_across;
  GPUKIT_DEVICE static constexpr int row_number(int index) { return index / side; }
  GPUKIT_DEVICE static accumulator& sum_at(sums& c, int index) { return c.values[index / side][index % side]; }

  template <class Tile>
  GPUKIT_DEVICE static fragment load_a(const Tile& tile, int row, int depth, int lane) {
    return load(tile, row + lane / lanes_across * side, depth);
  }

  template <class Tile>
  GPUKIT_DEVICE static fragment load_b(const Tile& tile, int column, int depth, int lane) {
    return load(tile, column + lane % lanes_across * side, depth);
  }

  GPUKIT_DEVICE static void multiply_add(sums& c, const fragment& a, const fragment& b) {
    GPUKIT_UNROLL
    for (int j = 0; j < side; ++j) {
      GPUKIT_UNROLL
      for (int turn = 0; turn < side; ++turn) {
        const int i = j % 2 == 0 ? turn : side - 1 - turn;  // a zigzag keeps one operand in the reuse cache
        if constexpr (std::is_integral_v<accumulator>) {    // unsigned, so that the sum may wrap
          c.values[i][j] = static_cast<accumulator>(static_cast<unsigned>(c.values[i][j]) +
                                                    static_cast<unsigned>(a.values[i] * b.values[j]));
        } else {
          c.values[i][j] += a.values[i] * b.values[j];
        }
      }
    }
  }

  template <class Sums, class Visit>
  GPUKIT_DEVICE static void for_each(Sums& c, int lane, const Visit& visit) {
    GPUKIT_UNROLL
    for (int i = 0; i < side; ++i) {
      GPUKIT_UNROLL
      for (int j = 0; j < side; ++j) {
        visit(lane / lanes_across * side + i, lane % lanes_across * side + j, c.values[i][j]);
      }
    }
  }

 private:
  template <class Tile>
  GPUKIT_DEVICE static fragment load(const Tile& tile, int outer, int depth) {
    const auto* const first = tile.at(outer, depth);
    fragment loaded;
    GPUKIT_UNROLL
    for (int i = 0; i < side; ++i)
      loaded.values[i] = detail::convert<accumulator>(first[Tile::is_k_major ? i * Tile::pitch : i]);
    return loaded;
  }
};

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::warp
