// The Hopper GEMM. In each persistent block one thread has the copy engine fill a ring of stages, and up to three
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

template <class Form, class Arguments>
GPUKIT_DEVICE void produce(const Arguments& given, const shared_layout<Form>& memory, const schedule<Form>& tiles) {
  producer_end<Form> pipeline(memory);
  wait_for_prior_kernels<vendor::nvidia>();
  let_next_kernel_start<vendor::nvidia>();

  for (const assignment tile : tiles) {
    const int a_batch = given.problem.a.batch_stride != 0 ? tile.batch : 0;
    const int b_batch = given.problem.b.batch_stride != 0 ? tile.batch : 0;
    GPUKIT_NO_UNROLL
    for (int step = 0; step < tile.steps.count; ++step) {
      const int k = (tile.steps.first + step) * Form::step_length;
      const stage next = pipeline.wait_until_empty();
      arrive_expecting(next.full, given.loaded_bytes);
      a_tile<Form>::load(next.a, given.a_map, {tile.row, k, a_batch}, given.cluster.n > 1, next.full);
      b_tile<Form>::load(next.b, given.b_map, {tile.column, k, b_batch}, given.cluster.m > 1, next.full);
    }
  }
  if (given.cluster.is_pair()) pipeline.wait_until_all_empty();
}

template <class Form, class Arguments>
GPUKIT_DEVICE void consume(const Arguments& given, const shared_layout<Form>& memory, const schedule<Form>& tiles,
                           int warp) {
  const shared_address buffer = memory.output() + warp * Form::tile().staging_bytes_per_warp();
  consumer_end<Form> pipeline(memory, given.cluster);
  box_store<Form> boxes(given, buffer, warp);
  const patch_store<Form> patches(given, memory, buffer, warp);
  prefetch_first_steps<Form>(given, *tiles);
  wait_for_prior_kernels<vendor::nvidia>();

  for (const assignment tile : tiles) {
    if (given.problem.reads_c()) prefetch_c<Form>(given.problem, tile);
    accumulator<Form> sums;
    GPUKIT_NO_UNROLL
    for (int step = 0; step < tile.steps.count; ++step) {
      sums.multiply_add(pipeline.wait_until_full(), warp, step > 0);
      sums.wait_for_previous_step();
      if (step > 0) pipeline.release_oldest();
      boxes.store_one_box();
    }
    boxes.store_remaining_boxes();
    sums.wait_for_all_steps();
    pipeline.release_oldest();

    if (boxes.can_take(tile)) {
      boxes.take(sums, tile);
    } else {
      boxes.wait_for_buffer();
      patches.store(sums, tile);
      boxes.forget();
    }
  }
  boxes.store_remaining_boxes();
  boxes.wait_for_buffer();
}

template <class Form, class Arguments>
GPUKIT_DEVICE void run_block(const Arguments& given) {
  constexpr tile_shape tile = Form::tile();
  const int warp = warp_index();
  const bool is_producer = warp == tile.consumer_warps();
  const shared_layout<Form> memory(given);
  if (is_producer) {
    if (elect_one_lane()) {
      prefetch_map(given.a_map);
      prefetch_map(given.b_map);
      if (given.boxed_columns > 0) prefetch_map(given.c_map);
    }
    memory.initialize_barriers(given.cluster);
  }
  // A pair needs each other's barriers at once; blocks that split K only when they exchange their sums.
  if (given.cluster.size() > 1) arrive_in_cluster();
  const schedule<Form> tiles(given);
  if (given.cluster.is_pair()) wait_for_cluster();
  __syncthreads();

  if (warp < tile.consumer_warps()) {
    if constexpr (tile.borrows_registers()) grow_registers_to<tile.consumer_registers()>();
    hopper::consume(given, memory, tiles, warp);
  } else {
    if constexpr (tile.borrows_registers()) shrink_registers_to<tile.producer_registers()>();
    if (is_producer && elect_one_lane()) hopper::produce(given, memory, tiles);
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
