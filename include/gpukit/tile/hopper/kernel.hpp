// Runs a tile kernel on the hopper_backend. Blocks are persistent. One producer thread runs `load`, as far ahead as
// there are stages, and into the next work item too.
#pragma once

#include <gpukit/arch/dependent_launch.hpp>
#include <gpukit/tile/hopper/roles.hpp>
#include <gpukit/tile/pipeline.hpp>
#include <gpukit/tile/stages.hpp>

#if GPUKIT_HOPPER_HOST

namespace gpukit::detail {

template <class Block>
using roles_for = tile::hopper::roles<Block::rows, 1, has_setmaxnreg && (Block::rows > tile::hopper::group_rows)>;

#if GPUKIT_HOPPER_DEVICE

/// The stage that a kernel's `load` gets.
template <class Block>
struct stage_for_tma {
  template <int Rows, int Columns, layout Layout>
  GPUKIT_DEVICE void load(const tile::global<Block, Rows, Columns, Layout>& from, tile::corner at) {
    using shared = tile::shared<Block, Rows, Columns, Layout>;
    from.check(at);
    constexpr int panels = ceil_div<int>(shared::line_length, shared::storage::panel_width);
    tile::hopper::loader<typename Block::input, panels, shared::lines> loader(from.plan().source, from.plan().maps);
    loader.seek(shared::is_row_major ? at.row : at.column, shared::is_row_major ? at.column : at.row, at.batch,
                at.outer_batch);
    if (loader.is_multicast()) {
      loader.template load<true>(stage);
    } else {
      loader.template load<false>(stage);
    }
    bytes += loader.bytes();
  }

  tile::hopper::empty_stage stage;
  int bytes = 0;
};

template <class Roles>
struct consumer_ring : tile::hopper::consumer<Roles>, Roles::turns {
  GPUKIT_DEVICE consumer_ring(const tile::hopper::block_memory& memory, const tile::hopper::cluster_shape& cluster,
                              unsigned warp)
      : tile::hopper::consumer<Roles>(memory, cluster), Roles::turns(warp) {}

  /// One lane releases the stage for all, and the others may have been reading it.
  GPUKIT_DEVICE void release(bool holds_another) {
    hopper::synchronize_warp();
    if (holds_another) {
      this->release_previous();
    } else {
      this->release_latest();
    }
  }
};

/// Calls `visit(work item)` for the block's own. `draw(word)` gives the number of the next under a dynamic schedule,
/// and passes it through that word of shared memory. `find` may read what the kernel before has written, so it comes
/// after the PDL wait.
template <class Kernel, class Draw, class Visit>
GPUKIT_DEVICE void for_each_work_item(const Kernel& kernel, bool is_dynamic, const Draw& draw, const Visit& visit) {
  gpukit::pdl_wait<vendor::nvidia>();
  unsigned word = 0;
  GPUKIT_NO_UNROLL
  for (auto number = static_cast<int>(blockIdx.x); number < kernel.pipeline.work_items();) {
    visit(kernel.find(number));
    number = is_dynamic ? draw(word++ % tile::hopper::max_stages) : number + static_cast<int>(gridDim.x);
  }
}

template <class Block, class Kernel>
GPUKIT_DEVICE void run_hopper_block(const Kernel& kernel, unsigned* drawn) {
  using roles = roles_for<Block>;
  const tile::hopper::block_memory memory(kernel.pipeline.memory(), tile::pipeline<Block>::buffer_bytes);
  const tile::hopper::cluster_shape& cluster = kernel.pipeline.cluster_shape();
  const unsigned warp = roles::find_warp();
  const auto consume = [&] {
    consumer_ring<roles>::set_up(memory, cluster, warp);
    consumer_ring<roles> ring(memory, cluster, warp);
    ring.wait_until_ready();
    const auto receive = [&](unsigned word) {
      ring.next();
      const unsigned number = hopper::same_in_warp(memory.spare_word(word));
      ring.release(false);
      return static_cast<int>(number);
    };
    detail::for_each_work_item(kernel, drawn != nullptr, receive, [&](const auto& work) {
      tile::stages<Block, consumer_ring<roles>> steps(ring, work.steps);
      kernel.compute(work, steps);
      steps.check_finished();
    });
  };
  const auto produce = [&](unsigned /*number*/) {
    tile::hopper::producer<roles> ring(memory, cluster);
    ring.wait_until_ready();
    // A number travels as a step that loads nothing.
    const auto draw = [&](unsigned word) {
      const unsigned number = gridDim.x + atomicAdd(drawn, 1U);
      const tile::hopper::empty_stage stage = ring.next();
      memory.spare_word(word) = number;
      stage.expect(0);
      return static_cast<int>(number);
    };
    detail::for_each_work_item(kernel, drawn != nullptr, draw, [&](const auto& work) {
      GPUKIT_NO_UNROLL
      for (int step = 0; step < work.steps; ++step) {
        stage_for_tma<Block> next{ring.next()};
        kernel.load(work, step, next);
        next.stage.expect(next.bytes);
      }
    });
    gpukit::pdl_launch_dependents<vendor::nvidia>();
    ring.finish(cluster.size.value() > 1);
  };
  roles::run(warp, consume, produce);
}

#endif

/// The kernel is empty in every compiler pass but sm_90a's, and is launched only where that code was loaded.
/// `drawn` is null, or counts the work items that a dynamic schedule has dealt out after each block's first.
template <class Block, class Kernel>
static __global__ void __launch_bounds__(roles_for<Block>::threads, 1)
    hopper_tile_kernel([[maybe_unused]] const GPUKIT_GRID_CONSTANT Kernel kernel, [[maybe_unused]] unsigned* drawn) {
#if GPUKIT_HOPPER_DEVICE
  detail::run_hopper_block<Block>(kernel, drawn);
#endif
}

}  // namespace gpukit::detail

#endif
