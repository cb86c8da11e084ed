// Turns a plan into a launch of the Hopper kernel.
#pragma once

#include <climits>
#include <cstddef>
#include <gpukit/gemm/description.hpp>
#include <gpukit/gemm/hopper/kernel.hpp>
#include <gpukit/gemm/plan.hpp>
#include <gpukit/runtime/launch.hpp>
#include <utility>

#if GPUKIT_HOPPER_HOST

namespace gpukit::detail::hopper {

template <class Problem, std::size_t... Index>
static auto kernel_table(std::index_sequence<Index...> /*indices*/) {
  constexpr auto tiles = tile_shapes<sizeof(typename Problem::input)>();
  return std::array{&gemm_kernel<Problem, tiles[Index].m, tiles[Index].n>...};
}

template <class Problem>
static auto* kernel_for(tile_shape tile) {
  constexpr auto tiles = tile_shapes<sizeof(typename Problem::input)>();
  std::size_t index = 0;
  while (tiles.at(index).m != tile.m || tiles.at(index).n != tile.n) ++index;
  return kernel_table<Problem>(std::make_index_sequence<tiles.size()>{}).at(index);
}

/// Every form takes a whole multiprocessor, so one of them answers for all.
template <class Problem>
static cluster_capacity count_clusters(int multiprocessors) {
  constexpr tile_shape tile = tile_shapes<sizeof(typename Problem::input)>().back();
  const auto* const kernel = reinterpret_cast<const void*>(kernel_for<Problem>(tile));
  cluster_capacity clusters{0, multiprocessors};
  for (int size = 2; size <= max_cluster_size; ++size) {
    clusters.at(size) = count_resident_clusters(kernel, tile.threads(), block_shared_bytes, size);
  }
  return clusters;
}

/// An operand's map, and the bytes of it that arrive in a stage.
struct operand_source {
  tensor_map map;
  int bytes;
};

/// `view` has K along its rows, as A does. `sharers` blocks each load a part of the tile.
/// It `is_streamed` if each element is loaded once.
template <class T, layout Layout>
operand_source describe_operand(const matrix_view<T, Layout>& view, int extent, int sharers, bool is_streamed) {
  constexpr int step_length = step_bytes / sizeof(T);
  if (Layout == layout::col_major) {
    return {make_tensor_map(view, {panel_width(extent), step_length / sharers}), extent * step_bytes};
  }
  // Lines that no tile has are left as they are in the stage: they only reach sums that are never stored.
  const int lines = sharers > 1 ? extent : static_cast<int>(smaller<std::int64_t>(extent, view.rows));
  return {make_tensor_map(view, {step_length, lines / sharers, is_streamed}), lines * step_bytes};
}

/// Tiles that end at or before this column of C can be written in pieces of 16 bytes.
template <class Problem>
int count_vector_columns(const Problem& problem) {
  const bool has_whole_vectors = problem.n() * sizeof(typename Problem::output) % 16 == 0;
  if (problem.splits > 1) return has_whole_vectors ? INT_MAX : 0;  // the partial sums are packed
  if (detail::alignment_of(problem.c) < 16) return 0;
  return has_whole_vectors ? INT_MAX : static_cast<int>(problem.n());
}

/// The same for the copy engine's boxes.
template <class Problem>
int count_boxed_columns(const Problem& problem, cluster_shape cluster) {
  if (problem.reads_c() || cluster.split * problem.splits > 1) return 0;
  return smaller(hopper::count_vector_columns(problem),
                 Problem::has_epilogue ? static_cast<int>(problem.n()) : INT_MAX);
}

/// Where a tile starts that ends with the matrix, or as near as 16-byte alignment allows.
inline int last_start(std::int64_t extent, int tile) { return static_cast<int>(round_up(larger(extent - tile, 0), 8)); }

/// The fewest clusters that need no more waves than all of them would. Those that split K take one tile each.
inline int count_launched_clusters(int tiles, cluster_shape cluster, const cluster_capacity& capacity) {
  return cluster.split > 1 ? tiles : ceil_div(tiles, ceil_div(tiles, capacity.at(cluster.size())));
}

template <class Problem>
kernel_arguments<Problem> make_arguments(const Problem& problem, const gemm_plan& plan, const gemm_device& device) {
  const tile_shape tile = tile_shape::holding(plan.tile_m, plan.tile_n);
  const cluster_shape cluster{plan.cluster_m, plan.cluster_n, plan.cluster_split};
  const int boxed_columns = hopper::count_boxed_columns(problem, cluster);
  const auto count = [](std::int64_t extent, int each) { return static_cast<int>(ceil_div(extent, each)); };
  const int rows = count(problem.m(), plan.tile_m * cluster.m);
  const int columns = count(problem.n(), tile.n * cluster.n);
  const int steps = count(problem.k(), step_bytes / sizeof(typename Problem::input));
  const operand_source a = hopper::describe_operand(problem.a, plan.tile_m, cluster.n, columns == 1);
  const operand_source b = hopper::describe_operand(gpukit::transposed(problem.b), tile.n, cluster.m, rows == 1);
  // Bands of 1024 rows are as fast as taller ones on large shapes, and faster on small ones.
  const int band_height = 1024 / (tile.m * cluster.m);
  const tile_order order(rows, columns, static_cast<int>(problem.c.batch_count), plan.scratch_split, band_height);
  return {a.map,
          b.map,
          boxed_columns > 0
              ? make_tensor_map(problem.c, {box_width(tile.n, sizeof(typename Problem::output)), patch_rows})
              : tensor_map{},
          order,
          {steps, cluster.split * plan.scratch_split},
          cluster,
          fast_divisor(cluster.size()),
          count_launched_clusters(order.count(), cluster, device.clusters),
          plan.tile_m,
          last_start(problem.m(), plan.tile_m),
          last_start(problem.n(), tile.n),
          tile.stages(cluster.split),
          tile.output_bytes(cluster.split),
          int{problem.a.batch_stride != 0},
          int{problem.b.batch_stride != 0},
          a.bytes + b.bytes,
          steps <= 4,
          problem.c.batch_count * problem.m() * problem.n() * sizeof(typename Problem::output) > device.l2_bytes,
          boxed_columns,
          hopper::count_vector_columns(problem),
          problem};
}

template <class Problem>
static void launch(const Problem& problem, const gemm_plan& plan, const gemm_device& device, stream_ref stream) {
  const tile_shape tile = tile_shape::holding(plan.tile_m, plan.tile_n);
  const kernel_arguments<Problem> given = hopper::make_arguments(problem, plan, device);
  detail::launch_with<vendor::nvidia>(
      {true, given.cluster.size()}, kernel_for<Problem>(tile),
      {given.clusters * given.cluster.size(), tile.threads(), block_shared_bytes, stream}, given);
}

}  // namespace gpukit::detail::hopper

#endif
