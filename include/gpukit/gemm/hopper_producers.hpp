// What the Hopper kernel's warps do that are not consumers. They come in this order: the producers of A, of B or the
// gate, of up, of the scales and of A's further slices, and then the store warp.
#pragma once

#include <gpukit/gemm/epilogue/store_warp.hpp>
#include <gpukit/gemm/mainloop/hopper.hpp>
#include <gpukit/gemm/mainloop/row_loaders.hpp>
#include <gpukit/gemm/mainloop/scale_loader.hpp>
#include <gpukit/gemm/scheduler/dense.hpp>
#include <gpukit/gemm/scheduler/grouped.hpp>
#include <type_traits>

#if GPUKIT_HOPPER_HOST

namespace gpukit::detail::hopper {

/// A bit for each producer that needs all of its warp: those that use cp.async, and B's if it finds the groups' tiles.
GPUKIT_HOST_DEVICE constexpr unsigned whole_producers(tile_config config, int products, bool is_grouped) {
  const unsigned after_b = (1U << config.producers(products)) - (2U << products);
  return unsigned{config.gathers} | unsigned{is_grouped} << 1 | after_b;
}

#if GPUKIT_HOPPER_DEVICE

template <class Config>
using scheduler_for = std::conditional_t<Config::routing::is_grouped, grouped_scheduler<Config>,
                                         dense_scheduler<typename Config::arguments>>;

/// Calls `load(ring, steps)` for each of the block's tiles, and then `finish(ring)`.
template <class Config, class Scheduler, class Loader, class Load, class Finish>
GPUKIT_DEVICE void produce(const typename Config::arguments& given, const block_memory& memory, Loader& loader,
                           const Load& load, const Finish& finish) {
  producer<typename Config::roles> ring(memory, given.cluster);
  for (Scheduler work(given, ring); work.has_tile(); work.advance()) {
    const auto tile = work.tile();
    loader.seek(tile);
    if (tile.is_first) work.wait_until_ready(ring);
    load(ring, tile.steps.count);
  }
  // The next kernel needs a microsecond to start. Launched any sooner, it would only get in this one's way.
  gpukit::pdl_launch_dependents<vendor::nvidia>();
  finish(ring);
}

template <class Config, class Loader>
GPUKIT_DEVICE void produce_by_tma(const typename Config::arguments& given, const block_memory& memory, Loader loader) {
  hopper::produce<Config, scheduler_for<Config>>(
      given, memory, loader, [&](auto& ring, int steps) GPUKIT_INLINED { loader.load(ring, steps); },
      [&](auto& ring) { ring.finish(loader.is_multicast()); });
}

/// No thread may exit with copies in flight.
template <class Config, class Loader>
GPUKIT_DEVICE void produce_by_copies(const typename Config::arguments& given, const block_memory& memory,
                                     Loader loader) {
  hopper::produce<Config, scheduler_for<Config>>(
      given, memory, loader, [&](auto& ring, int steps) GPUKIT_INLINED { loader.load(ring, steps); },
      [](auto& ring) {
        detail::commit_async_copies<vendor::nvidia>();
        detail::wait_for_async_copies<vendor::nvidia>();
        ring.finish(false);
      });
}

/// The whole warp finds the tiles, and one of its threads loads B.
template <class Config>
GPUKIT_DEVICE void produce_as_leader(const typename Config::arguments& given, const block_memory& memory) {
  operand_loader<Config> loader(given, 1);
  group_leader<Config>::set_up();
  hopper::produce<Config, group_leader<Config>>(
      given, memory, loader,
      [&](auto& ring, int steps) GPUKIT_INLINED {
        if (elect_one()) loader.load(ring, steps);
        synchronize_warp();
      },
      [&](auto& ring) {
        if (elect_one()) ring.finish(loader.is_multicast());
      });
}

template <class Config>
GPUKIT_DEVICE void run_store_warp(const typename Config::arguments& given, const block_memory& memory) {
  box_sender<typename Config::roles> sender(memory);
  const producer<typename Config::roles> ring(memory, given.cluster);
  scheduler_for<Config> work(given, ring);
  work.wait_until_ready(ring);
  while (work.has_tile() && given.memory.buffers > 1) {
    const work_tile tile = work.tile();
    work.advance();
    if (work.has_tile()) hopper::send_boxes<Config>(given, memory, sender, tile);
  }
}

template <class Config>
GPUKIT_DEVICE void run_other_warp(const typename Config::arguments& given, const block_memory& memory,
                                  unsigned number) {
  constexpr unsigned operands = Config::arguments::operands;
  constexpr unsigned first_further_slice = operands + unsigned{Config::tile().is_scaled};
  if constexpr (Config::has_store_warp) {
    if (number == Config::roles::producer_warps) return hopper::run_store_warp<Config>(given, memory);
  }
  if constexpr (Config::tile().is_scaled) {
    if (number == operands) return hopper::produce_by_copies<Config>(given, memory, scale_loader<Config>(given));
  }
  if constexpr (Config::tile().gathers) {
    if (number == 0 || number >= first_further_slice) {
      const unsigned slice = number == 0 ? 0 : number - first_further_slice + 1;
      return hopper::produce_by_copies<Config>(given, memory, gathering_loader<Config>(given, slice));
    }
  } else if constexpr (Config::routing::grouped_along == gemm_side::outer) {
    if (number == 0) return hopper::produce_by_tma<Config>(given, memory, slice_loader<Config>(given));
  }
  if constexpr (Config::routing::is_grouped) {
    if (number == 1) return hopper::produce_as_leader<Config>(given, memory);
  }
  if constexpr (Config::routing::grouped_along != gemm_side::outer || Config::result::is_gated) {
    hopper::produce_by_tma<Config>(given, memory, operand_loader<Config>(given, number));
  }
}

#endif

}  // namespace gpukit::detail::hopper

#endif
