// The Hopper GEMM, a persistent and warp-specialised kernel. It joins a scheduler, the main loop and the epilogue, on
// the public tiles. docs/gemm.md has a diagram.
#pragma once

#include <gpukit/gemm/epilogue/box_store.hpp>
#include <gpukit/gemm/epilogue/prefetch.hpp>
#include <gpukit/gemm/epilogue/subtile_store.hpp>
#include <gpukit/gemm/mainloop/hopper.hpp>
#include <gpukit/gemm/scheduler/prefetch_range.hpp>
#include <gpukit/tile/hopper/roles.hpp>

#if GPUKIT_HOPPER_HOST

namespace gpukit::detail::hopper {
inline namespace GPUKIT_RUNTIME {

/// A block's first read of each 64 bytes of its arguments takes over 100 clocks, so what it needs at one time starts at
/// such a boundary and lies together. A and B are known only through their tensor maps.
template <class Problem>
struct kernel_arguments {
  source_maps maps[producer_warps];
  /// TMA stores C only where a block has several tiles. Elsewhere this map is empty.
  destination_map c_map;
  grid_shape grid;
  cluster_shape cluster;
  memory_plan memory;
  source sources[producer_warps];
  alignas(64) tiling tiles;
  alignas(64) typename Problem::result result;
  output_rules output;
  alignas(64) prefetch_range range;
};

/// One compiled config of the kernel.
template <class Problem, int M, int MinN, int MaxN>
struct kernel_config {
  GPUKIT_HOST_DEVICE static constexpr tile_config tile() { return {M, MinN, MaxN}; }

  using problem = Problem;
  using arguments = kernel_arguments<Problem>;
  using input = typename Problem::input;
  using output = typename Problem::output;
  using sum = typename Problem::accumulator;
  using block = tile::block_shape<tile::hopper_backend<input>, M>;
  using accumulator = tile::accumulator<block, MaxN>;
  using roles = tile::hopper::roles<M, producer_warps, tile().borrows_registers()>;

  static constexpr int step_length = swizzle_row_bytes / sizeof(input);
  static constexpr bool a_is_k_major = Problem::layout_a == layout::row_major;
  static constexpr bool b_is_k_major = Problem::layout_b == layout::col_major;
};

}  // namespace GPUKIT_RUNTIME

#if GPUKIT_HOPPER_DEVICE

template <class Config, class Scheduler>
GPUKIT_DEVICE void produce(const typename Config::arguments& given, const block_memory& memory, unsigned operand) {
  operand_loader<Config> loader(given, operand);
  producer<typename Config::roles> ring(memory, given.cluster);
  for (Scheduler work(given); work.has_tile(); work.advance()) {
    const work_tile tile = work.tile();
    loader.seek(tile);
    if (tile.is_first) ring.wait_until_ready();
    loader.load(ring, tile.steps.count);
  }
  // The next kernel needs a microsecond to start. Launched any sooner, it would only get in this one's way.
  gpukit::pdl_launch_dependents<vendor::nvidia>();
  ring.finish(loader.is_multicast());
}

template <class Config, class Scheduler>
GPUKIT_DEVICE void consume(const typename Config::arguments& given, const block_memory& memory, unsigned warp) {
  consumer<typename Config::roles>::set_up(memory, given.cluster, warp);
  if (given.grid.consumers_prefetch) {
    hopper::prefetch_first_tiles<Config>(given.range, given.tiles.steps, Config::roles::consumer_warps * warp_size,
                                         gridDim.x);
  }
  const auto row = static_cast<int>(warp * warp_tile_rows);
  consumer<typename Config::roles> ring(memory, given.cluster);
  box_store<Config> boxes(given, memory.buffer(warp));

  for (Scheduler work(given); work.has_tile();) {
    const work_tile tile = work.tile();
    if (given.result.reads_c()) hopper::prefetch_c<Config>(given.result.c, tile);
    const subtile_store<Config> subtiles(given, memory, tile, warp);
    if (tile.is_first) {
      boxes.seek(tile, row);
      ring.wait_until_ready();
      gpukit::pdl_wait<vendor::nvidia>();
    }
    if (warp == 0 && !given.result.has_folded_columns()) {
      hopper::prefetch_epilogue_inputs(given.result.epilogue, tile, memory);
    }

    typename Config::accumulator sums(tile::uninitialized{}, warp);
    hopper::start_steps<Config>(given, sums, ring, boxes, tile, static_cast<int>(warp / warps_per_group));
    // The store addresses and the next tile are worked out while the last product runs, so the tensor cores do not
    // wait.
    if (!tile.is_first) boxes.seek(tile, row);
    work.advance();
    const auto results = sums.wait();
    ring.release_latest();
    if (Config::problem::has_epilogue && warp == 0) finish_epilogue_prefetches();

    const int boxed_columns = boxes.count_takeable(tile, row);
    if (boxed_columns == 0 || (Config::problem::has_epilogue && boxed_columns < tile.columns.end)) {
      boxes.release_buffers(tile);
      subtiles.store(results.values, row, boxed_columns);
    }
    boxes.take(results.values, tile, boxed_columns);
  }
}

#endif

/// The kernel is empty in every compiler pass but sm_90a's. The planner picks it only where that code was loaded.
template <class Problem, int M, int MinN, int MaxN>
static __global__ void __launch_bounds__((tile_config{M, MinN, MaxN}.threads()), 1)
    gemm_kernel([[maybe_unused]] const GPUKIT_GRID_CONSTANT kernel_arguments<Problem> given) {
#if GPUKIT_HOPPER_DEVICE
  using config = kernel_config<Problem, M, MinN, MaxN>;
  using scheduler = dense_scheduler<kernel_arguments<Problem>>;
  const unsigned warp = config::roles::find_warp();  // under the latency of the first argument
  const block_memory memory(given.memory);
  if (blockIdx.x >= static_cast<unsigned>(given.grid.prefetch_blocks)) {
    config::roles::run(
        warp, [&] { hopper::consume<config, scheduler>(given, memory, warp); },
        [&](unsigned operand) { hopper::produce<config, scheduler>(given, memory, operand); });
  } else {
    gpukit::pdl_launch_dependents<vendor::nvidia>();
    hopper::prefetch_first_tiles<config>(given.range, given.tiles.steps, config::roles::threads,
                                         given.grid.prefetch_blocks);
  }
#endif
}

}  // namespace gpukit::detail::hopper

#endif
