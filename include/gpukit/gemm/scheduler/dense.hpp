// The Hopper kernel's scheduler for one matrix or a batch. With n clusters in the grid, each takes every nth tile of
// the order.
#pragma once

#include <gpukit/gemm/scheduler/work_tile.hpp>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::detail::hopper {

template <class Arguments>
class dense_scheduler {
 public:
  GPUKIT_DEVICE explicit dense_scheduler(const Arguments& given)
      : given_(given),
        index_(given.grid.first_tile +
               given.cluster.size.divide(static_cast<int>(blockIdx.x) - given.grid.prefetch_blocks).quotient),
        tile_(find_tile()) {}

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
    const int row = (found.row * given_.cluster.along_m.count + place.row()) * tiles.rows;
    const int column = (found.column * given_.cluster.along_n.count + place.column()) * tiles.columns;
    const int moved_row = smaller(row, tiles.last_row);
    const int moved_column = smaller(column, tiles.last_column);
    const division batch = tiles.inner_batches.divide(found.batch);
    return {{moved_row,
             moved_column,
             batch.remainder,
             {row - moved_row, smaller(static_cast<int>(given_.result.m()) - moved_row, tiles.rows)},
             {column - moved_column, smaller(static_cast<int>(given_.result.n()) - moved_column, tiles.columns)},
             batch.quotient},
            found.split,
            tiles.steps[found.split * given_.cluster.parts.value() + place.part()],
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
