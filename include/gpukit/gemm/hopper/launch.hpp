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
template <class T, layout Layout>
operand_source describe_operand(const matrix_view<T, Layout>& view, int extent, int sharers) {
  constexpr int step_length = step_bytes / sizeof(T);
  if (Layout == layout::col_major) {
    return {make_tensor_map(view, {panel_width(extent), step_length / sharers}), extent * step_bytes};
  }
  // Lines that no tile has are left as they are in the stage: they only reach sums that are never stored.
  const int lines = sharers > 1 ? extent : static_cast<int>(smaller<std::int64_t>(extent, view.rows));
  return {make_tensor_map(view, {step_length, lines / sharers}), lines * step_bytes};
}

template <class Problem>
int count_boxed_columns(const Problem& problem, const gemm_plan& plan) {
  const bool is_plain = !problem.reads_c() && plan.cluster_split == 1 && plan.scratch_split == 1;
  if (sizeof(typename Problem::output) != 2 || !is_plain || !detail::fits_copy_engine(problem.c)) return 0;
  const bool may_overhang = problem.n() % 8 == 0 && !Problem::has_epilogue;
  return may_overhang ? INT_MAX : static_cast<int>(problem.n());
}

template <class Problem>
kernel_arguments<Problem> make_arguments(const Problem& problem, const gemm_plan& plan) {
  const tile_shape tile{plan.tile_m, plan.tile_n};
  const operand_source a = hopper::describe_operand(problem.a, tile.m, plan.cluster_n);
  const operand_source b = hopper::describe_operand(gpukit::transposed(problem.b), tile.n, plan.cluster_m);
  const int boxed_columns = hopper::count_boxed_columns(problem, plan);
  const auto count = [](std::int64_t extent, int each) { return static_cast<int>(ceil_div(extent, each)); };
  // The blocks that run together cover about 2048 rows and as many columns.
  const int band_height = larger(2048 / (tile.m * plan.cluster_m), 1);
  return {a.map,
          b.map,
          boxed_columns > 0 ? make_tensor_map(problem.c, {panel_width(tile.n), 16}) : tensor_map{},
          {count(problem.m(), tile.m * plan.cluster_m), count(problem.n(), tile.n * plan.cluster_n),
           static_cast<int>(problem.c.batch_count), plan.scratch_split, band_height},
          {count(problem.k(), step_bytes / sizeof(typename Problem::input)), plan.cluster_split * plan.scratch_split},
          {plan.cluster_m, plan.cluster_n, plan.cluster_split},
          fast_divisor(plan.cluster_split),
          tile.stages(plan.cluster_split),
          tile.output_bytes(plan.cluster_split),
          a.bytes + b.bytes,
          0,
          boxed_columns,
          detail::fits_copy_engine(problem.c),
          problem};
}

/// The fewest clusters that need no more waves than all of them would. Those that split K take one tile each.
inline int count_launched_clusters(int tiles, cluster_shape cluster, const cluster_capacity& capacity) {
  return cluster.split > 1 ? tiles : ceil_div(tiles, ceil_div(tiles, capacity.at(cluster.size())));
}

template <class Problem>
static void launch(const Problem& problem, const gemm_plan& plan, const cluster_capacity& capacity, stream_ref stream) {
  const tile_shape tile{plan.tile_m, plan.tile_n};
  const kernel_arguments<Problem> given = hopper::make_arguments(problem, plan);
  const int blocks = count_launched_clusters(given.order.count(), given.cluster, capacity) * given.cluster.size();
  detail::launch_with<vendor::nvidia>({true, given.cluster.size()}, kernel_for<Problem>(tile),
                                      {blocks, tile.threads(), block_shared_bytes, stream}, given);
}

}  // namespace gpukit::detail::hopper

#endif
