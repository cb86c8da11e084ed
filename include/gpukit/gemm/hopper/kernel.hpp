// The Hopper GEMM. In each persistent block one thread has the copy engine fill a ring of stages, and one or two
// warpgroups multiply them.
#pragma once

#include <gpukit/arch/dependent_launch.hpp>
#include <gpukit/gemm/hopper/arguments.hpp>
#include <gpukit/gemm/hopper/box_store.hpp>
#include <gpukit/gemm/hopper/patch_store.hpp>
#include <gpukit/gemm/hopper/prefetch.hpp>
#include <gpukit/vendor/nvidia.hpp>

#if GPUKIT_HOPPER_HOST

namespace gpukit::detail::hopper {

#if GPUKIT_HOPPER_DEVICE

/// Returns once the barriers are ready. A pair needs the other block's at once; blocks that split K need each other's
/// only for their sums, and meet later.
template <class Form>
GPUKIT_DEVICE void wait_for_barriers(cluster_shape cluster) {
  if (cluster.is_pair()) {
    arrive_in_cluster();
    wait_for_cluster();
  }
  synchronize_threads<(Form::tile().consumer_warps() + 1) * warp_size>();
}

/// For a single thread.
template <class Form, class Arguments>
GPUKIT_DEVICE void load_tiles(const Arguments& given) {
  producer_end<Form> pipeline{shared_layout<Form>(given)};
  for (const assignment tile : schedule<Form>(given)) {
    if (tile.is_first) {
      wait_for_prior_kernels<vendor::nvidia>();
      // The next kernel needs a microsecond to start. Any sooner, and it only gets in this one's way.
      if (given.is_short) let_next_kernel_start<vendor::nvidia>();
    }
    const int a_batch = tile.batch * given.a_batch_step;
    const int b_batch = tile.batch * given.b_batch_step;
    GPUKIT_NO_UNROLL
    for (int step = 0; step < tile.steps.count; ++step) {
      const int k = (tile.steps.first + step) * Form::step_length;
      const stage next = pipeline.wait_until_empty();
      arrive_expecting(next.full, given.loaded_bytes);
      a_tile<Form>::load(next.a, given.a_map, {tile.row, k, a_batch}, given.tile_rows, given.cluster.n > 1, next.full);
      b_tile<Form>::load(next.b, given.b_map, {tile.column, k, b_batch}, Form::tile().n, given.cluster.m > 1,
                         next.full);
    }
  }
  if (!given.is_short) let_next_kernel_start<vendor::nvidia>();
  if (given.cluster.is_pair()) pipeline.wait_until_all_empty();
}

template <class Form, class Arguments>
GPUKIT_DEVICE void produce(const Arguments& given) {
  if (elect_one_lane()) {
    prefetch_map(given.a_map);
    prefetch_map(given.b_map);
  }
  wait_for_barriers<Form>(given.cluster);
  // The consumers' meeting counts this warp too. A warp that has arrived must wait before it exits, or the rest hang.
  if (given.cluster.split > 1) arrive_in_cluster();
  if (elect_one_lane()) load_tiles<Form>(given);
  synchronize_warp();
  if (given.cluster.split > 1) wait_for_cluster();
}

template <class Form, class Arguments>
GPUKIT_DEVICE void consume(const Arguments& given, unsigned warp) {
  const shared_layout<Form> memory(given);
  if (elect_one_lane()) memory.initialize_barriers(warp, given.cluster);
  wait_for_barriers<Form>(given.cluster);
  consumer_end<Form> pipeline(memory, given.cluster);
  box_store<Form> boxes(given, memory.warp_buffer(warp), warp);

  for (const assignment tile : schedule<Form>(given)) {
    if (tile.is_first) {
      prefetch_for_first_tile<Form>(given, tile);
      wait_for_prior_kernels<vendor::nvidia>();
    }
    if (given.problem.reads_c()) prefetch_c<Form>(given.problem, tile);
    const patch_store<Form> patches(given, memory, tile, warp);
    const bool leaves_in_boxes = boxes.can_take(tile);

    accumulator<Form> sums;
    GPUKIT_NO_UNROLL
    for (int step = 0; step < tile.steps.count; ++step) {
      sums.multiply_add(pipeline.wait_until_full(), warp, step > 0);
      sums.wait_for_previous_step();
      if (step > 0) pipeline.release_oldest();
      if (boxes.has_boxes()) boxes.store_next_box();
    }
    boxes.store_remaining_boxes();
    sums.wait_for_all_steps();
    pipeline.release_oldest();

    if (leaves_in_boxes) {
      boxes.take(sums, tile);
    } else {
      boxes.wait_for_buffer();
      patches.store(sums);
      boxes.forget();
    }
  }
  boxes.wait_for_buffer();
}

template <class Form, class Arguments>
GPUKIT_DEVICE void run_block(const Arguments& given) {
  constexpr tile_shape tile = Form::tile();
  constexpr int producer_registers = 40;
  constexpr int consumer_registers = 232;
  static_assert(producer_registers + 2 * consumer_registers <= 504, "more compiles, and hangs");
  const unsigned warp = warp_index();
  if (warp >= tile.consumer_warps()) {
    if constexpr (tile.borrows_registers()) shrink_registers_to<producer_registers>();
    if (warp == tile.consumer_warps()) produce<Form>(given);
  } else {
    if constexpr (tile.borrows_registers()) grow_registers_to<consumer_registers>();
    consume<Form>(given, warp);
  }
}

#endif

/// Empty in every pass but sm_90a's; the planner picks it only where that code was loaded.
template <class Problem, int TileM, int TileN>
static __global__ void __launch_bounds__((tile_shape{TileM, TileN}.threads()), 1)
    gemm_kernel([[maybe_unused]] const GPUKIT_GRID_CONSTANT kernel_arguments<Problem> given) {
#if GPUKIT_HOPPER_DEVICE
  run_block<kernel_form<Problem, TileM, TileN>>(given);
#endif
}

}  // namespace gpukit::detail::hopper

#endif
