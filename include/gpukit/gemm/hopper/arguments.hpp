// What the host tells the Hopper kernel.
#pragma once

#include <gpukit/gemm/hopper/tiles.hpp>
#include <gpukit/gemm/tile_order.hpp>
#include <gpukit/runtime/fast_divisor.hpp>
#include <gpukit/runtime/hopper.hpp>

#if GPUKIT_HOPPER_HOST

namespace gpukit::detail::hopper {

/// One compiled form of the kernel.
template <class Problem, int TileM, int TileN>
struct kernel_form {
  using problem = Problem;
  using input = typename Problem::input;
  using output = typename Problem::output;
  using sum = typename Problem::accumulator;

  GPUKIT_HOST_DEVICE static constexpr tile_shape tile() { return {TileM, TileN}; }

  static_assert(tile().inbox_bytes(max_cluster_size) <= tile().stages_beside(0) * tile().stage_bytes());

  static constexpr int step_length = step_bytes / sizeof(input);
  static constexpr bool a_is_k_major = Problem::layout_a == layout::row_major;
  static constexpr bool b_is_k_major = Problem::layout_b == layout::col_major;
};

/// A cluster is a pair of blocks that share an operand, or blocks that split K, or a single block.
struct cluster_shape {
  int m;
  int n;
  int split;

  [[nodiscard]] GPUKIT_HOST_DEVICE bool is_pair() const { return m * n > 1; }
  [[nodiscard]] GPUKIT_HOST_DEVICE int size() const { return m * n * split; }
};

template <class Problem>
struct kernel_arguments {
  tensor_map a_map;
  tensor_map b_map;
  tensor_map c_map;
  /// Over the clusters' tiles.
  tile_order order;
  step_partition steps;
  cluster_shape cluster;
  fast_divisor cluster_size;
  /// In the grid.
  int clusters;
  /// The rows of C in a tile: fewer than the form has if that shares them out more evenly.
  int tile_rows;
  /// No tile starts after these.
  int last_row;
  int last_column;
  int stages;
  int output_bytes;
  /// 0 for an operand that the batch shares, else 1.
  int a_batch_step;
  int b_batch_step;
  /// What arrives in a stage: less than it holds if an operand has fewer lines than a tile.
  int loaded_bytes;
  /// So few steps that the time goes into starting.
  bool is_short;
  /// C cannot stay in L2, so it should not push the operands out.
  bool streams_c;
  /// Tiles that end at or before these columns can leave through c_map, and 16 bytes at a time.
  int boxed_columns;
  int vector_columns;
  Problem problem;
};

}  // namespace gpukit::detail::hopper

#endif
