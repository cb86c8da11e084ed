// Turns a plan into a launch of the Hopper kernel.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <gpukit/gemm/hopper_kernel.hpp>
#include <gpukit/gemm/hopper_setup.hpp>
#include <gpukit/gemm/plan/description.hpp>
#include <gpukit/gemm/plan/plan.hpp>
#include <gpukit/gemm/scheduler/stream_counter.hpp>
#include <gpukit/runtime/launch.hpp>
#include <utility>

#if GPUKIT_HOPPER_HOST

namespace gpukit::detail::hopper {

template <class Problem, bool IsForDecoding, std::size_t... Index>
static auto kernel_table(std::index_sequence<Index...> /*indices*/) {
  constexpr auto configs = configs_for<Problem>();
  return std::array{&gemm_kernel<types_of<Problem>, configs[Index].m, configs[Index].min_n, configs[Index].max_n,
                                 configs[Index].is_ping_pong, IsForDecoding>...};
}

/// The config that runs a plan, and its kernel. The one for decoding is a variant of the first.
template <class Problem>
static auto kernel_for(const gemm_plan& plan, bool is_decoding = false) {
  constexpr auto configs = configs_for<Problem>();
  if constexpr (is_linear_layer(!Problem::is_gated && !Problem::routing_type::is_routed,
                                sizeof(typename Problem::input),
                                Problem::layout_a == layout::row_major && Problem::layout_b == layout::col_major)) {
    if (is_decoding) return std::pair{configs.front(), kernel_table<Problem, true>(std::index_sequence<0>{}).front()};
  }
  std::size_t index = 0;
  while (!configs.at(index).runs(plan)) ++index;
  return std::pair{configs.at(index),
                   kernel_table<Problem, false>(std::make_index_sequence<configs.size()>{}).at(index)};
}

/// Every config takes a whole SM, so the occupancy of one holds for all.
template <class Problem>
static cluster_capacity count_gemm_clusters() {
  const auto [config, kernel] = kernel_for<Problem>({gemm_kernel::hopper, 64, 64});
  return tile::hopper::count_clusters(kernel, config.threads(Problem::products));
}

/// Blocks share their operands through L2 only while they keep in step, and one that has fallen behind never catches
/// up. A new launch lines them up again, so no block is given more steps than this in one launch: some 13 ms with the
/// largest tile.
inline constexpr int most_steps_in_launch = 1 << 14;

template <class Vendor>
static __global__ void clear_counters(int* counters) {
  gpukit::pdl_launch_dependents<Vendor>();
  gpukit::pdl_wait<Vendor>();
  counters[threadIdx.x] = 0;
}

template <class Problem>
static void launch_part(const Problem& problem, const gemm_description& whole, const gemm_part& part,
                        const gemm_plan& plan, const gemm_device& device, [[maybe_unused]] int* counters,
                        stream_ref stream) {
  const setup<Problem> setup(problem, whole, part, plan, device);
  const work_division& work = setup.work();
  const auto [config, kernel] = kernel_for<Problem>(plan, work.is_decoding);
  auto given = setup.arguments_for(work.launched(config));
  const auto launch_grid = [&, kernel = kernel, threads = config.threads(Problem::products)](launch_extent blocks) {
    detail::launch_with<vendor::nvidia>({true, work.cluster_size, false, block_shared_bytes}, kernel,
                                        {blocks, threads, static_cast<std::size_t>(work.shared_bytes()), stream},
                                        given);
  };
  if (work.is_decoding) return launch_grid({work.cluster_size, work.columns});

  grid_shape& grid = given.grid;
  const int tiles = grid.end_tile;
  std::int64_t waves = plan.cluster_split > 1 ? 1 : larger(most_steps_in_launch / given.tiles.steps[0].count, 1);
  if constexpr (Problem::routing_type::is_grouped) {
    waves = tiles;
    if (counters != nullptr) {
      given.groups = setup.schedule_with(counters, grid.clusters);
      detail::launch_dependent<vendor::nvidia>(clear_counters<vendor::nvidia>, {1, 2, 0, stream}, counters);
    }
  } else if (setup.should_draw_tiles(config)) {
    given.counter = counter_of<vendor::nvidia>(stream);
    grid.draws_tiles = given.counter != nullptr;
  }
  for (; grid.first_tile < tiles; grid.first_tile = grid.end_tile) {
    grid.clusters = smaller(grid.clusters, tiles - grid.first_tile);
    grid.end_tile = static_cast<int>(smaller(grid.first_tile + waves * grid.clusters, tiles));
    launch_grid(grid.prefetch_blocks + grid.clusters * work.cluster_size);
    grid.prefetch_blocks = 0;
    grid.consumers_prefetch = false;
  }
}

/// The two `counters` are for groups, and may be null.
template <class Problem>
static void launch(const Problem& problem, const gemm_plan& plan, const gemm_device& device, int* counters,
                   stream_ref stream) {
  const gemm_description whole = detail::describe(problem);
  if (!plan.tail) return hopper::launch_part(problem, whole, {whole}, plan, device, counters, stream);
  const tail_cut cut(whole, device, plan);
  hopper::launch_part(problem, whole, cut.body, plan, device, counters, stream);
  hopper::launch_part(problem, whole, cut.tail, plan_of_tail(plan), device, counters, stream);
}

}  // namespace gpukit::detail::hopper

#endif
