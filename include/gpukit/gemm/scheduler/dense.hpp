// The Hopper kernel's scheduler for one matrix or a batch. With n clusters in the grid, each takes every nth tile of
// the order.
#pragma once

#include <gpukit/gemm/scheduler/work_tile.hpp>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::detail::hopper {

/// This block's part of the cluster's tile in that row and column of tiles, in the first matrix.
template <class Arguments>
GPUKIT_DEVICE output_window window_at(const Arguments& given, int tile_row, int tile_column,
                                      const cluster_place& place) {
  const tiling& tiles = given.tiles;
  const int row = (tile_row * given.cluster.along_m.count + place.row()) * tiles.rows;
  const int column = (tile_column * given.cluster.along_n.count + place.column()) * tiles.columns;
  const int moved_row = smaller(row, tiles.last_row);
  const int moved_column = smaller(column, tiles.last_column);
  return {moved_row,
          moved_column,
          0,
          {row - moved_row, smaller(static_cast<int>(given.result.m()) - moved_row, tiles.rows)},
          {column - moved_column, smaller(static_cast<int>(given.result.n()) - moved_column, tiles.columns)}};
}

template <class Arguments>
class dense_scheduler {
 public:
  static constexpr bool knows_last = true;

  /// A producer calls this before it makes its end of the ring.
  GPUKIT_DEVICE static void set_up() {}

  template <class Ring>
  GPUKIT_DEVICE dense_scheduler(const Arguments& given, const Ring& /*ring*/)
      : given_(given),
        index_(given.grid.first_tile +
               given.cluster.size.divide(static_cast<int>(blockIdx.x) - given.grid.prefetch_blocks).quotient),
        tile_(find_tile()) {}

  /// A warp calls this as late as it can before its first stage. This scheduler needs nothing of the ring before.
  template <class Ring>
  GPUKIT_DEVICE static void wait_until_ready(const Ring& ring) {
    ring.wait_until_ready();
  }

  /// Every cluster has a first tile. Saying so spares a kernel's start the test.
  [[nodiscard]] GPUKIT_DEVICE bool has_tile() const { return has_tile_; }
  [[nodiscard]] GPUKIT_DEVICE work_tile tile() const { return tile_; }

  /// Finding the next tile takes several hundred clocks.
  GPUKIT_DEVICE void advance() {
    index_ += given_.grid.clusters;
    has_tile_ = index_ < given_.grid.end_tile;
    if (has_tile_) tile_ = find_tile();
  }

 private:
  [[nodiscard]] GPUKIT_DEVICE work_tile find_tile() const {
    const tiling& tiles = given_.tiles;
    const cluster_place place(given_.cluster);
    const tile::index found = tiles.order[index_];
    output_window window = hopper::window_at(given_, found.row, found.column, place);
    const division batch = tiles.inner_batches.divide(found.batch);
    window.batch = batch.remainder;
    window.outer_batch = batch.quotient;
    return {window, found.split, tiles.steps[found.split * given_.cluster.parts.value() + place.part()],
            index_ < given_.grid.first_tile + given_.grid.clusters,
            index_ + given_.grid.clusters >= given_.grid.end_tile};
  }

  const Arguments& given_;
  int index_;
  work_tile tile_;
  bool has_tile_ = true;
};

}  // namespace gpukit::detail::hopper

#endif
