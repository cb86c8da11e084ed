// The work of one persistent block: every so-manyth tile of the order.
#pragma once

#include <cstdint>
#include <gpukit/arch/hopper/threads.hpp>
#include <gpukit/gemm/hopper/arguments.hpp>
#include <gpukit/runtime/hopper.hpp>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::detail::hopper {

/// One tile of C, by its first element, and the part of K to sum for it.
struct assignment {
  int row;
  int column;
  /// The copy engine fills in what lies outside a matrix four times slower than it loads, so a tile at the edge is
  /// moved back inside. This many of its rows and columns then belong to other tiles.
  int repeated_rows;
  int repeated_columns;
  int batch;
  int split;
  step_range steps;
  /// Among this block's tiles.
  bool is_first;
  bool is_last;
};

template <class Form>
class schedule {
 public:
  using arguments = kernel_arguments<typename Form::problem>;

  struct sentinel {};

  GPUKIT_DEVICE explicit schedule(const arguments& given)
      : given_(given), index_(given.cluster_size.divide(static_cast<int>(blockIdx.x)).quotient) {}

  // It is its own iterator.
  [[nodiscard]] GPUKIT_DEVICE schedule begin() const { return *this; }
  [[nodiscard]] GPUKIT_DEVICE sentinel end() const { return {}; }
  GPUKIT_DEVICE bool operator!=(sentinel /*end*/) const { return index_ < given_.order.count(); }
  GPUKIT_DEVICE void operator++() { index_ += given_.clusters; }

  GPUKIT_DEVICE assignment operator*() const {
    const cluster_shape cluster = given_.cluster;
    const auto along = [](int blocks, int index) { return index * blocks + (blocks > 1 ? rank_in_cluster() : 0); };
    const tile_index tile = given_.order[index_];
    const int row = along(cluster.m, tile.row) * given_.tile_rows;
    const int column = along(cluster.n, tile.column) * Form::tile().n;
    const int moved_row = smaller(row, given_.last_row);
    const int moved_column = smaller(column, given_.last_column);
    return {moved_row,
            moved_column,
            row - moved_row,
            column - moved_column,
            tile.batch,
            tile.split,
            given_.steps[along(cluster.split, tile.split)],
            index_ < given_.clusters,
            index_ + given_.clusters >= given_.order.count()};
  }

 private:
  const arguments& given_;
  int index_;
};

}  // namespace gpukit::detail::hopper

#endif
