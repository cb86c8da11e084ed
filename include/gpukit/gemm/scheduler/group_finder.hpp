// Numbers the tiles of a grouped GEMM, whose groups only the device knows. Both kernels' schedulers use this.
#pragma once

#include <climits>
#include <cstdint>
#include <gpukit/runtime/fast_divisor.hpp>
#include <gpukit/runtime/numeric.hpp>

namespace gpukit::detail {

/// Along M, a group has as many rows of tiles as it needs. Along K, all of its tiles count as one row.
struct group_tiling {
  group_tiling() = default;

  /// The groups cut a side of `length`. `tile_rows` is 0 along K.
  group_tiling(const std::int32_t* ends, int groups, std::int64_t length, int tile_rows, std::int64_t tiles_in_row)
      : ends(ends),
        groups(groups),
        length(static_cast<int>(smaller(length, INT_MAX))),
        is_along_k(tile_rows == 0),
        tile_rows(larger(tile_rows, 1)),
        tiles_in_row(static_cast<int>(tiles_in_row)) {}

  /// The most rows of tiles that groups along M can have.
  static std::int64_t most_tile_rows(std::int64_t groups, std::int64_t length, std::int64_t tile_rows) {
    const std::int64_t started = smaller(groups, length);
    return started == 0 ? 0 : started + (length - started) / tile_rows;
  }

  const std::int32_t* ends = nullptr;
  int groups = 0;
  int length = 0;
  bool is_along_k = false;
  fast_divisor tile_rows;
  fast_divisor tiles_in_row;
  /// Groups of at least this length are long. The long and the short ones are numbered apart.
  int long_length = 0;
};

struct alignas(16) group_tile {
  /// Negative past the last tile.
  int group = -1;
  /// The tile's first row, or along K the group's.
  int first = 0;
  /// Of the group.
  int end = 0;
  /// The tile's place in its row of tiles.
  int column = 0;
};

/// Each of 32 threads knows a run of the groups, and finds the tiles that lie in it.
class group_finder {
 public:
  static constexpr int searchers = 32;
  /// The shared memory in which they add up their runs.
  struct sums {
    int ends[searchers - 1];
    int tile_rows[searchers - 1];
    /// How many have been numbered.
    int tiles;
  };

  GPUKIT_DEVICE explicit group_finder(const group_tiling& tiling) : tiling_(tiling) {}

  /// Numbers the tiles of the long groups, or of the short ones. All threads that `synchronize()` waits for call this,
  /// after the PDL wait. Those of the lowest ranks search.
  template <class Synchronize>
  GPUKIT_DEVICE void survey(bool takes_long, int rank, sums& shared, const Synchronize& synchronize) {
    takes_long_ = takes_long;
    const int run = ceil_div(tiling_.groups, searchers);
    group_ = smaller(rank * run, tiling_.groups);
    const int end_group = smaller(group_ + run, tiling_.groups);
    const auto combine_earlier = [&](int* values, int own, const auto& combine) {
      if (rank < searchers - 1) values[rank] = own;
      synchronize();
      int total = 0;
      GPUKIT_NO_UNROLL
      for (int first = 0; first < searchers; first += 8) {  // a producer has registers for few at a time
        GPUKIT_UNROLL
        for (int other = first; other < first + 8; ++other) {
          if (other < smaller(rank, searchers - 1)) total = combine(total, values[other]);
        }
      }
      return total;
    };

    int end = 0;
    for (int group = group_; group < end_group; ++group) end = end_of(group, end);
    start_ = combine_earlier(shared.ends, end, [](int left, int right) { return larger(left, right); });
    int rows = 0;
    for (int group = group_, start = start_; group < end_group; ++group, start = end) {
      end = end_of(group, start);
      rows += count_tile_rows(end - start);
    }
    first_row_ = combine_earlier(shared.tile_rows, rows, [](int left, int right) { return left + right; });
    end_row_ = first_row_ + rows;
    if (rank == searchers - 1) shared.tiles = end_row_ * tiling_.tiles_in_row.value();
    synchronize();
  }

  [[nodiscard]] GPUKIT_DEVICE bool takes_long() const { return takes_long_; }

  /// One of the threads calls `found(the tile with that number)`, if there is one. The numbers must not fall.
  template <class Found>
  GPUKIT_DEVICE void find(int number, const Found& found) {
    const auto [row, column] = tiling_.tiles_in_row.divide(number);
    if (row >= end_row_) return;
    GPUKIT_NO_UNROLL
    for (; row >= first_row_; ++group_) {
      const int end = end_of(group_, start_);
      const int rows = count_tile_rows(end - start_);
      if (row < first_row_ + rows) {
        return found(tiling_.is_along_k ? group_tile{group_, start_, end, column}
                                        : in_band(row - first_row_, column, rows, end));
      }
      first_row_ += rows;
      start_ = end;
    }
  }

 private:
  static constexpr int band_height = 8;

  [[nodiscard]] GPUKIT_DEVICE int end_of(int group, int start) const {
    return larger(smaller(tiling_.ends[group], tiling_.length), start);
  }

  [[nodiscard]] GPUKIT_DEVICE int count_tile_rows(int length) const {
    if ((length >= tiling_.long_length) != takes_long_) return 0;
    return tiling_.is_along_k ? 1 : length > 0 ? tiling_.tile_rows.divide(length - 1).quotient + 1 : 0;
  }

  /// Tiles go down the columns of a band of rows, so that those which share B run together.
  [[nodiscard]] GPUKIT_DEVICE group_tile in_band(int row, int column, int rows, int end) const {
    const int band = row / band_height * band_height;
    const auto height = static_cast<unsigned>(smaller(rows - band, band_height));
    const auto place = static_cast<unsigned>((row - band) * tiling_.tiles_in_row.value() + column);
    return {group_, start_ + (band + static_cast<int>(place % height)) * tiling_.tile_rows.value(), end,
            static_cast<int>(place / height)};
  }

  const group_tiling& tiling_;
  bool takes_long_ = true;
  // The part of the run that is left: its first group, where that starts, and its rows of tiles.
  int group_ = 0;
  int start_ = 0;
  int first_row_ = 0;
  int end_row_ = 0;
};

}  // namespace gpukit::detail
