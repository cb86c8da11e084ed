// What the Hopper kernel's schedulers give its main loop and its epilogue, and what the host tells them.
#pragma once

#include <gpukit/gemm/problem/tile_config.hpp>
#include <gpukit/gemm/scheduler/split.hpp>
#include <gpukit/tile/hopper/cluster.hpp>
#include <gpukit/tile/order.hpp>

namespace gpukit::detail::hopper {

/// How D is cut into tiles, and K into parts.
struct tiling {
  step_partition steps;
  int rows;
  int columns;
  /// Of A and of B, for a kernel that takes either layout.
  bool is_k_major[2];
  /// Where the first tile starts.
  int first_row;
  int first_column;
  /// No tile starts after this row and this column. TMA fills in what lies outside a matrix four times slower than it
  /// loads, so a tile at the edge is moved back inside.
  int last_row;
  int last_column;
  fast_divisor inner_batches;
  /// The order counts a cluster's tiles as one. It comes last, since a tile of the first band needs only its start.
  tile::order order;
};

struct grid_shape {
  /// The grid's first blocks only prefetch the first K tiles into L2, on SMs that the others leave idle. When the prior
  /// kernel leaves SMs idle too, PDL starts these blocks while it still runs.
  int prefetch_blocks = 0;
  /// The clusters that compute tiles.
  int clusters = 0;
  /// In a very short kernel without such blocks, the consumer warps do that.
  bool consumers_prefetch = false;
  /// Whether the next kernel may start before this one has ended.
  bool overlaps_next = true;
  /// Whether the clusters draw their later tiles from a counter. They then have up to two blocks, and do not split K.
  bool draws_tiles = false;
  /// Whether the store warp alone knows where a block's tiles lie, but for the last. The consumers then only sum them
  /// and hand their results over, which is far quicker. Tiles at the edge are moved by whole boxes.
  bool hands_over_tiles = false;
  /// The part of the tile order that this launch computes.
  int first_tile = 0;
  int end_tile = 0;
};

/// One tile of D, whose window is what lies in D and in no other tile, and the part of K to sum for it.
struct work_tile : output_window {
  int split;
  step_range steps;
  /// Whether it is the first of this block's tiles.
  bool is_first;
  /// Whether it is known to be the last. That may show only when the next one is asked for.
  bool is_last;
};

}  // namespace gpukit::detail::hopper
