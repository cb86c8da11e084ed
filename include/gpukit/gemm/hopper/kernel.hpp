// The Hopper GEMM. In each persistent block one thread has the copy engine fill a ring of stages, and one to three
// warpgroups multiply them.
#pragma once

#include <gpukit/arch/dependent_launch.hpp>
#include <gpukit/gemm/hopper/arguments.hpp>
#include <gpukit/gemm/hopper/box_store.hpp>
#include <gpukit/gemm/hopper/output_prefetch.hpp>
#include <gpukit/gemm/hopper/patch_store.hpp>
#include <gpukit/vendor/nvidia.hpp>

#if GPUKIT_HOPPER_HOST

namespace gpukit::detail::hopper {

#if GPUKIT_HOPPER_DEVICE

/// Returns once the barriers are ready. Blocks that share loads need each other's at once; those that split K need
/// them only for their sums, and meet later.
template <class Form>
GPUKIT_DEVICE void wait_for_barriers(const cluster_shape& cluster) {
  if (cluster.shares_loads()) {
    arrive_in_cluster();
    wait_for_cluster();
  }
  synchronize_threads<(Form::tile().consumer_warps() + 1) * warp_size>();
}

/// For the one thread that is left of its warp.
template <class Form>
GPUKIT_DEVICE void produce(const typename Form::arguments& given, const shared_layout& memory) {
  using a_loader = operand_loader<Form::tile().m, Form::a_is_k_major>;
  using b_loader = operand_loader<Form::tile().most_n, Form::b_is_k_major>;
  a_loader::prefetch_maps(given.a, given.a_maps);
  b_loader::prefetch_maps(given.b, given.b_maps);
  const cluster_place place(given.cluster);
  producer_end pipeline(memory);

  for (schedule<Form> work(given); work.has_tile(); work.advance()) {
    const assignment tile = work.tile();
    const a_loader a(given.a, given.a_maps, place.sharers_of_a(), tile.row, tile.batch);
    const b_loader b(given.b, given.b_maps, place.sharers_of_b(), tile.column, tile.batch);
    if (tile.is_first) {
      wait_for_barriers<Form>(given.cluster);
      if (given.cluster.splits_k()) arrive_in_cluster();  // the consumers' meeting counts this thread too
    }
    bool is_starting = tile.is_first;
    const int end = (tile.steps.first + tile.steps.count) * Form::step_length;
    GPUKIT_NO_UNROLL
    for (int k = tile.steps.first * Form::step_length; k < end; k += Form::step_length) {
      const auto stage = pipeline.wait_until_empty();
      arrive_expecting(stage.full, given.a.bytes + given.b.bytes);
      // Inside the loop, so that the compiler leaves none of the loop's set-up for after the wait.
      if (is_starting) wait_for_prior_kernels<vendor::nvidia>();
      is_starting = false;
      a.load(stage.a, k, stage.full);
      b.load(stage.b, k, stage.full);
    }
  }
  // The next kernel needs a microsecond to start. Any sooner, and it only gets in this one's way.
  let_next_kernel_start<vendor::nvidia>();
  if (given.cluster.shares_loads()) pipeline.wait_until_all_empty();
  if (given.cluster.splits_k()) wait_for_cluster();  // a thread that has arrived must wait, or the rest hang
}

/// Returns when a tile's last step has started. On the way it stores the boxes that are left of the tile before; the
/// warpgroups take turns at that, so one keeps the tensor cores busy. A group with only other tiles' rows rests.
template <class Form>
GPUKIT_DEVICE void start_steps(accumulator<Form>& sums, consumer_end& pipeline, box_store<Form>& boxes,
                               const assignment& tile, int columns, int group) {
  const bool has_rows = tile.rows.has_any(group * group_rows, group_rows);
  const int steps = tile.steps.count;
  const int steps_per_box = smaller((steps >> 3) + 1, 8);
  int step = 0;
  GPUKIT_NO_UNROLL
  for (int pause = 1 + group * (steps_per_box >> 1); step < steps || boxes.has_boxes(); pause += steps_per_box) {
    const int end = boxes.has_boxes() ? smaller(pause, steps) : steps;
    with_width<Form::tile().least_n, Form::tile().most_n>(columns, [&](auto width) {
      GPUKIT_NO_UNROLL
      for (; step < end; ++step) {
        const auto stage = pipeline.wait_until_full();
        if (has_rows) sums.template multiply_add<width>(stage, step > 0);
        sums.wait_for_previous_step();
        if (step > 0) pipeline.release_previous();
      }
    });
    if (boxes.has_boxes()) boxes.store_next_box();
  }
}

template <class Form>
GPUKIT_DEVICE void consume(const typename Form::arguments& given, const shared_layout& memory, unsigned warp) {
  constexpr int warps = Form::tile().consumer_warps();
  if (elect_one_lane()) memory.initialize_barriers<warps>(warp, given.cluster);
  wait_for_barriers<Form>(given.cluster);
  if (given.grid.is_own_scout) prefetch_lead<Form>(given.lead, given.tiles.steps, warps * warp_size, gridDim.x);

  const auto group = static_cast<int>(warp / warps_per_group);
  const auto row = static_cast<int>(warp * strip_rows);
  consumer_end pipeline(memory, cluster_place(given.cluster), group * group_rows);
  box_store<Form> boxes(given, memory.output_patch(warp));

  for (schedule<Form> work(given); work.has_tile();) {
    const assignment tile = work.tile();
    if (given.problem.reads_c()) prefetch_c<Form>(given.problem.c, tile);
    const patch_store<Form> patches(given, memory, tile, warp);
    if (tile.is_first) {
      boxes.aim(tile, row);
      wait_for_prior_kernels<vendor::nvidia>();
    }
    if (warp == 0) prefetch_epilogue_inputs(given.problem.epilogue, tile, memory.unread_line());

    accumulator<Form> sums;
    start_steps(sums, pipeline, boxes, tile, given.tiles.columns, group);
    // These two take no time from the tensor cores while the last step runs.
    if (!tile.is_first) boxes.aim(tile, row);
    work.advance();
    sums.wait_for_all_steps();
    pipeline.release_current();

    const int boxed_columns = boxes.count_takeable(tile, row);
    if (boxed_columns == 0 || (Form::problem::has_epilogue && boxed_columns < tile.columns.end)) {
      boxes.release_buffer(tile);
      patches.store(sums.sums, row, boxed_columns);
    }
    boxes.take(sums.sums, tile, boxed_columns);
  }
  if constexpr (Form::problem::has_epilogue) finish_epilogue_prefetches();
}

template <class Form>
GPUKIT_DEVICE void run_block(const typename Form::arguments& given) {
  constexpr tile_form form = Form::tile();
  constexpr int consumer_registers = form.consumer_groups() == 3 ? 160 : 240;
  constexpr int producer_registers = form.consumer_groups() == 3 ? 32 : 24;
  constexpr int launched_registers = 65536 / form.threads() / 8 * 8;
  static_assert(!form.borrows_registers() || producer_registers + form.consumer_groups() * consumer_registers <=
                                                 (form.consumer_groups() + 1) * launched_registers,
                "more compiles, and hangs");
  const unsigned warp = warp_index();
  const shared_layout memory(given.memory);
  if (blockIdx.x < static_cast<unsigned>(given.grid.scouts)) {
    let_next_kernel_start<vendor::nvidia>();
    prefetch_lead<Form>(given.lead, given.tiles.steps, form.threads(), given.grid.scouts);
  } else if (warp >= form.consumer_warps()) {
    if constexpr (form.borrows_registers()) shrink_registers_to<producer_registers>();
    if (warp > form.consumer_warps() || !elect_one_lane()) end_thread();
    produce<Form>(given, memory);
  } else {
    if constexpr (form.borrows_registers()) grow_registers_to<consumer_registers>();
    consume<Form>(given, memory, warp);
  }
}

#endif

/// Empty in every pass but sm_90a's; the planner picks it only where that code was loaded.
template <class Problem, int M, int LeastN, int MostN>
static __global__ void __launch_bounds__((tile_form{M, LeastN, MostN}.threads()), 1)
    gemm_kernel([[maybe_unused]] const GPUKIT_GRID_CONSTANT kernel_arguments<Problem> given) {
#if GPUKIT_HOPPER_DEVICE
  run_block<kernel_form<Problem, M, LeastN, MostN>>(given);
#endif
}

}  // namespace gpukit::detail::hopper

#endif
