// What the Hopper kernel's warps do that are not consumers. They come in this order: the producers of A, of B or the
// gate, of up and of the scales, and then the store warp. Where A is gathered, each of four warps takes a share of its
// rows beside that work, and there is no store warp.
#pragma once

#include <gpukit/gemm/epilogue/store_warp.hpp>
#include <gpukit/gemm/mainloop/hopper.hpp>
#include <gpukit/gemm/mainloop/row_loaders.hpp>
#include <gpukit/gemm/mainloop/scale_loader.hpp>
#include <gpukit/gemm/scheduler/decoding.hpp>
#include <gpukit/gemm/scheduler/dense.hpp>
#include <gpukit/gemm/scheduler/grouped.hpp>
#include <type_traits>

#if GPUKIT_HOPPER_HOST

namespace gpukit::detail::hopper {

/// A bit for each producer that needs all of its warp: those that use cp.async, and B's if it finds the groups' tiles.
GPUKIT_HOST_DEVICE constexpr unsigned whole_producers(tile_config config, int products, bool is_grouped) {
  if (config.gathers) return (1U << gathering_warps) - 1;
  return unsigned{is_grouped} << 1 | unsigned{config.is_scaled} << (1 + products);
}

#if GPUKIT_HOPPER_DEVICE

template <class Config>
using scheduler_for = std::conditional_t<
    Config::routing::is_grouped, grouped_scheduler<Config>,
    std::conditional_t<Config::tile().is_for_decoding, decoding_scheduler<Config>, dense_scheduler<Config>>>;

/// Small tiles load their scales for blocks without patience: the first step waits for those, which a short call feels.
template <class Config>
using patient_scheduler_for = std::conditional_t<Config::routing::is_grouped || (Config::scaling::has_blocks &&
                                                                                 !Config::tile().borrows_registers()),
                                                 scheduler_for<Config>, patient_scheduler<Config>>;

/// A loader has `seek(tile)`, `load(ring, steps)` and `finish(ring)`.
template <class Config, class Scheduler = scheduler_for<Config>, class Loader>
GPUKIT_DEVICE void produce(const typename Config::arguments& given, const block_memory& memory, Loader loader,
                           bool leads = false) {
  producer<typename Config::roles> ring(memory, given.cluster);
  for (Scheduler work(given, ring, leads); work.has_tile(); work.advance()) {
    const auto tile = work.tile();
    loader.seek(tile);
    if (tile.is_first) work.wait_until_ready(ring);
    if constexpr (std::is_same_v<Scheduler, group_leader<Config>>) {
      // Together with the start of a tile, the search for it would take so long that the ring ran dry.
      const int late_steps = smaller(tile.steps.count - 1, 8);
      loader.load(ring, tile.steps.count - late_steps);
      work.look_ahead();
      loader.load(ring, late_steps);
    } else {
      if constexpr (!Config::routing::is_grouped) work.look_ahead();
      loader.load(ring, tile.steps.count);
    }
  }
  // The next kernel needs a microsecond to start. Launched any sooner, it would only get in this one's way.
  if (given.grid.overlaps_next) gpukit::pdl_launch_dependents<vendor::nvidia>();
  loader.finish(ring);
}

/// B's loader in the warp that finds the groups' tiles, of which it takes one thread.
template <class Config>
struct leaders_loader : operand_loader<Config> {
  using operand_loader<Config>::operand_loader;

  GPUKIT_DEVICE void load(producer<typename Config::roles>& ring, int steps) {
    if (elect_one()) operand_loader<Config>::load(ring, steps);
    synchronize_warp();
  }

  GPUKIT_DEVICE void finish(producer<typename Config::roles>& ring) const {
    if (elect_one()) operand_loader<Config>::finish(ring);
  }
};

template <class Config>
GPUKIT_DEVICE void run_store_warp(const typename Config::arguments& given, const block_memory& memory) {
  box_sender<typename Config::roles> sender(memory);
  const producer<typename Config::roles> ring(memory, given.cluster);
  patient_scheduler_for<Config> work(given, ring);
  while (work.has_tile() && given.memory.buffers > 1) {
    const work_tile tile = work.tile();
    work.advance();
    if (!work.has_tile()) return;
    if constexpr (Config::may_hand_over_tiles) {
      if (given.grid.hands_over_tiles) {
        hopper::send_tile<Config>(given, memory, sender, tile);
        continue;
      }
    }
    hopper::send_boxes<Config>(given, memory, sender, tile);
  }
}

template <class Config>
GPUKIT_DEVICE void run_gathering_warp(const typename Config::arguments& given, const block_memory& memory,
                                      unsigned number) {
  constexpr unsigned operands = Config::arguments::operands;
  const auto beside = [&](auto other) { return gathering_loader<Config, decltype(other)>(given, number, other); };
  if constexpr (Config::tile().is_scaled) {
    if (number == operands) return hopper::produce<Config>(given, memory, beside(scale_loader<Config>(given)));
  }
  if (number == 0 || number >= operands) return hopper::produce<Config>(given, memory, beside(no_loader{}));
  const auto loader = beside(operand_loader<Config>(given, number));
  if constexpr (Config::routing::is_grouped) {
    if (number == 1) return hopper::produce<Config, group_leader<Config>>(given, memory, loader);
  }
  if constexpr (!Config::routing::is_grouped || operands > 2)
    hopper::produce<Config>(given, memory, loader, number == 1 && lane() == 0);
}

template <class Config>
GPUKIT_DEVICE void run_loading_warp(const typename Config::arguments& given, const block_memory& memory,
                                    unsigned number) {
  constexpr bool has_slices = Config::routing::grouped_along == gemm_side::outer;
  if constexpr (Config::has_store_warp) {
    if (number == Config::roles::producer_warps) return hopper::run_store_warp<Config>(given, memory);
  }
  if constexpr (Config::tile().is_scaled) {
    if (number == Config::arguments::operands)
      return hopper::produce<Config, patient_scheduler_for<Config>>(given, memory, scale_loader<Config>(given));
  }
  if constexpr (has_slices) {
    if (number == 0) return hopper::produce<Config>(given, memory, slice_loader<Config>(given));
  }
  if constexpr (Config::routing::is_grouped) {
    if (number == 1)
      return hopper::produce<Config, group_leader<Config>>(given, memory, leaders_loader<Config>(given, 1));
  }
  if constexpr (!has_slices || Config::result::is_gated) {
    hopper::produce<Config>(given, memory, operand_loader<Config>(given, number), number == 1);
  }
}

#endif

}  // namespace gpukit::detail::hopper

#endif
