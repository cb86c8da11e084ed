// A subtile of sums in shared memory, which a warp writes as wgmma holds it and reads along its rows.
#pragma once

#include <gpukit/arch/hopper/shared_memory.hpp>
#include <gpukit/arch/hopper/threads.hpp>
#include <gpukit/arch/pack.hpp>
#include <gpukit/tile/hopper/geometry.hpp>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::tile::hopper {

/// Its sums are those of its `copies`, which lie in a row at `start`, added in that order. With two `Products`, these
/// take turns in groups of eight columns, so the subtile covers half as many columns of the output.
template <class Sum, int Products = 1>
struct subtile {
  static constexpr int columns = subtile_columns / Products;

  /// A lane's `Width` columns of rows r and r + 8, for one product after the other.
  template <int Width>
  struct row_pair {
    Sum upper[Products * Width];
    Sum lower[Products * Width];
    int row;
    int column;
    bool has_upper;
    bool has_lower;
  };

  /// For each eight columns, each lane holds two columns of rows r and r + 8. This is where those four sums lie. Lanes
  /// are shuffled so that reading along rows is free of bank conflicts too.
  GPUKIT_DEVICE static unsigned offset(unsigned eighth, unsigned holder) {
    return (eighth * ptx::warp_size + (holder ^ (eighth + (eighth & 2) * 2))) * 16;
  }

  /// Deals out to the lanes what lies in the window's own rows and columns, and calls `visit(row_pair<Width>&)`.
  template <int Width, class Visit>
  GPUKIT_DEVICE void for_each_pair(const output_window& window, const Visit& visit) const {
    constexpr int lanes_per_row = columns / Width;
    const unsigned own_column = ptx::lane() % lanes_per_row * Width;
    GPUKIT_NO_UNROLL
    for (unsigned first_row = 0; first_row < 8; first_row += ptx::warp_size / lanes_per_row) {
      const unsigned own_row = first_row + ptx::lane() / lanes_per_row;
      if (lanes_per_row < 4 && own_row >= 8) break;
      row_pair<Width> pair;
      pair.row = row + static_cast<int>(own_row);
      pair.column = column + static_cast<int>(own_column);
      pair.has_upper = window.rows.has(pair.row);
      pair.has_lower = window.rows.has(pair.row + 8);
      if (!(pair.has_upper || pair.has_lower) || !window.columns.has(pair.column)) continue;

      const auto gather = [&](int copy, auto combine) {
        GPUKIT_UNROLL
        for (int sum = 0; sum < Products * Width; sum += 2) {
          const unsigned first = offset(own_column / 8 * Products + sum / Width, own_row * 4 + own_column % 8 / 2);
          const auto four =
              ptx::shared_at<detail::pack<Sum, 4>>(start + copy * subtile_bytes + (first ^ sum % Width * 8));
          GPUKIT_UNROLL
          for (int index = 0; index < 2; ++index) {
            combine(pair.upper[sum + index], four[index]);
            combine(pair.lower[sum + index], four[2 + index]);
          }
        }
      };
      gather(0, [](Sum& total, Sum part) { total = part; });
      GPUKIT_NO_UNROLL
      for (int copy = 1; copy < copies; ++copy) gather(copy, [](Sum& total, Sum part) { total += part; });
      visit(pair);
    }
  }

  /// One sum, by its place in the subtile.
  [[nodiscard]] GPUKIT_DEVICE Sum at(unsigned own_row, unsigned own_column, int product = 0) const {
    const unsigned in_top_row = offset(own_column / 8 * Products + product, own_column % 8 / 2) + own_column % 2 * 4;
    const ptx::shared_address from = start + (in_top_row ^ (own_row & 7) * 64) + (own_row & 8);
    Sum total = ptx::shared_at<Sum>(from);
    GPUKIT_NO_UNROLL
    for (int copy = 1; copy < copies; ++copy) total += ptx::shared_at<Sum>(from + copy * subtile_bytes);
    return total;
  }

  ptx::shared_address start;
  int copies;
  /// The place of its first element in the tile.
  int row;
  int column;
};

}  // namespace gpukit::tile::hopper

#endif
