// The Hopper GEMM, a persistent and warp-specialised kernel. It joins a scheduler, the main loop and the epilogue, on
// the public tiles. docs/gemm.md has a diagram.
#pragma once

#include <gpukit/gemm/epilogue/box_store.hpp>
#include <gpukit/gemm/epilogue/prefetch.hpp>
#include <gpukit/gemm/epilogue/subtile_store.hpp>
#include <gpukit/gemm/hopper_producers.hpp>
#include <gpukit/gemm/mainloop/hopper.hpp>
#include <gpukit/gemm/mainloop/hopper_scaled.hpp>
#include <gpukit/gemm/mainloop/ping_pong.hpp>
#include <gpukit/gemm/scheduler/prefetch_range.hpp>
#include <gpukit/tile/hopper/roles.hpp>
#include <type_traits>

#if GPUKIT_HOPPER_HOST

namespace gpukit::detail::hopper {
inline namespace GPUKIT_RUNTIME {

/// What the kernels of a problem are compiled for.
template <class Input, class Result, major_side A, major_side B, class Scaling, class Routing>
struct kernel_types {
  using input = Input;
  using scaling = Scaling;
  using routing = Routing;
  using result = Result;
  static constexpr major_side a_major = A;
  static constexpr major_side b_major = B;
};

template <class Problem>
constexpr major_side major_side_for(bool is_k_major) {
  if (!Problem::routing_type::is_routed &&
      serves_every_layout(Problem::has_epilogue, Problem::products, sizeof(typename Problem::input))) {
    return major_side::either;
  }
  return is_k_major ? major_side::k : major_side::mn;
}

template <class Problem>
using types_of = kernel_types<typename Problem::input, typename Problem::result,
                              hopper::major_side_for<Problem>(Problem::layout_a == layout::row_major),
                              hopper::major_side_for<Problem>(Problem::layout_b == layout::col_major),
                              typename Problem::scaling_type, typename Problem::routing_type>;

/// A block's first read of each 64 bytes of its arguments takes over 100 clocks, so what it needs at one time starts at
/// such a boundary and lies together. A and B are known only through their tensor maps.
template <class Result, bool IsScaled, class Routing>
struct kernel_arguments {
  static constexpr int operands = 1 + Result::products;

  source_maps maps[operands];
  /// This map and C's are empty unless TMA moves boxes of that matrix.
  box_map d_map;
  grid_shape grid;
  cluster_shape cluster;
  memory_plan memory;
  source sources[operands];
  alignas(64) tiling tiles;
  alignas(64) Result result;
  output_rules output;
  alignas(64) prefetch_range<operands> range;
  first_lines first_of_b = {};
  std::conditional_t<IsScaled, scale_sources<operands>, op::unchanged> scales = {};
  std::conditional_t<Routing::is_grouped, group_schedule, op::unchanged> groups = {};
  std::conditional_t<Routing::gathers_rows_of_a, row_source, op::unchanged> gathered = {};
  unsigned* counter = nullptr;
  box_map c_map = {};
  /// Where tiles are handed over, this is for the last box of each, which may be narrower.
  std::conditional_t<IsScaled, box_map, op::unchanged> last_d_map = {};
};

/// One compiled config of the kernel.
template <class Types, int M, int MinN, int MaxN, bool IsPingPong, bool IsForDecoding>
struct kernel_config : Types {
  GPUKIT_HOST_DEVICE static constexpr tile_config tile() {
    return {M, MinN, MaxN, Types::scaling::is_scaled, Types::routing::gathers_rows_of_a, IsPingPong, IsForDecoding};
  }

  using typename Types::input;
  using typename Types::result;
  using typename Types::routing;
  using arguments = kernel_arguments<result, tile().is_scaled, routing>;
  using output = typename result::output;
  using sum = typename result::accumulator;
  using block = tile::block_shape<tile::hopper_backend<input, typename Types::scaling::b_input>, M>;
  using accumulator = tile::accumulator<block, MaxN>;
  static constexpr bool has_store_warp = tile().has_store_warp(result::products) && result::is_row_major;
  static constexpr bool may_hand_over_tiles = has_store_warp && !result::has_epilogue && !routing::is_grouped;
  using roles =
      tile::hopper::roles<M, tile().producers(result::products), tile().borrows_registers(),
                          whole_producers(tile(), result::products, routing::is_grouped), has_store_warp,
                          tile().gathers || (routing::grouped_along == gemm_side::outer && !tile().is_scaled)>;

  static constexpr bool d_has_batches = routing::grouped_along != gemm_side::outer;
  /// Small tiles of the plainest kind leave registers for a second block.
  static constexpr int blocks_per_sm =
      M == group_rows && !result::is_gated && !tile().is_scaled && !routing::is_routed ? 2 : 1;
  static constexpr int step_length = swizzle_row_bytes / sizeof(input);
  static constexpr int stage_length = tile().stage_steps() * step_length;
};

}  // namespace GPUKIT_RUNTIME

#if GPUKIT_HOPPER_DEVICE

/// Returns a tile's sums once its stages are released. It calls `meanwhile()` when that holds up the tensor cores
/// least. The `earlier` tiles are summed and handed over before.
template <class Config, class Epilogue, class Meanwhile>
GPUKIT_DEVICE auto run_main_loop(const typename Config::arguments& given, consumer<typename Config::roles>& ring,
                                 [[maybe_unused]] Epilogue& epilogue, const work_tile& tile,
                                 [[maybe_unused]] int earlier, unsigned warp, const Meanwhile& meanwhile) {
  if constexpr (Config::tile().is_scaled) {
    const scaled_main_loop<Config> loop(given, ring, warp);
    const bool is_idle = hopper::is_idle<Config>(tile, static_cast<int>(warp / warps_per_group));
    GPUKIT_NO_UNROLL
    for (;; --earlier) {
      const auto results = hopper::pair_products<Config>(given, loop.sum(tile.steps.count, is_idle && earlier == 0));
      ring.release_latest();
      if constexpr (Config::may_hand_over_tiles) {
        if (earlier > 0) {
          epilogue.hand_over(results.values);
          continue;
        }
      }
      meanwhile();
      return results;
    }
  } else if constexpr (Config::routing::grouped_along == gemm_side::k) {
    typename Config::accumulator sums(tile::uninitialized{}, warp);
    long_group<Config> runs;
    runs.start(given, sums, ring, epilogue, tile, static_cast<int>(warp / warps_per_group));
    meanwhile();
    auto results = sums.wait();
    ring.release_latest();
    runs.add_earlier(results);
    return results;
  } else {
    typename Config::accumulator sums(tile::uninitialized{}, warp);
    hopper::start_steps<Config>(given, sums, ring, epilogue, tile, static_cast<int>(warp / warps_per_group));
    meanwhile();
    const auto results = hopper::pair_products<Config>(given, sums.wait());
    ring.release_latest();
    return results;
  }
}

template <class Config>
GPUKIT_DEVICE void consume_together(const typename Config::arguments& given, const block_memory& memory,
                                    unsigned warp) {
  const auto row = static_cast<int>(warp * warp_tile_rows);
  consumer<typename Config::roles> ring(memory, given.cluster);
  using result = typename Config::result;
  std::conditional_t<result::is_row_major, box_store<Config>, no_box_store> boxes(given, memory, warp);

  scheduler_for<Config> work(given, ring);
  int earlier = 0;
  if constexpr (Config::may_hand_over_tiles) earlier = given.grid.hands_over_tiles ? work.skip_to_last() : 0;
  while (work.has_tile()) {
    work_tile tile = work.tile();
    const auto subtiles = hopper::prepare_subtile_store<Config>(given, memory, tile, warp);
    if (tile.is_first) {
      boxes.seek(tile);
      work.wait_until_ready(ring);
      gpukit::pdl_wait<vendor::nvidia>();
    }
    boxes.begin_steps(tile);
    if (warp == 0 && !given.result.has_folded_columns()) {
      hopper::prefetch_epilogue_inputs(given.result.epilogue, tile, memory);
    }

    // A short kernel skips the store addresses and the next tile in one jump, since each jump waits for its
    // instructions.
    const bool is_alone = tile.is_first && tile.is_last && !given.result.reads_c();
    const auto results = hopper::run_main_loop<Config>(given, ring, boxes, tile, earlier, warp, [&]() GPUKIT_INLINED {
      if (is_alone) return;
      work.advance([&]() GPUKIT_INLINED {
        tile.is_last = !work.has_tile();
        boxes.end_steps(tile);
      });
    });
    if (result::has_epilogue && warp == 0) finish_epilogue_prefetches();

    const int boxed_columns = boxes.count_takeable(tile);
    if (boxed_columns == 0 || (result::has_epilogue && boxed_columns < tile.columns.end)) {
      boxes.make_way_for(tile, [&]() GPUKIT_INLINED {
        subtiles().store(hopper::for_subtiles<Config>(results).values, row, boxed_columns);
      });
    }
    boxes.take(results.values, tile, boxed_columns);
    if (is_alone) return;
  }
}

template <class Config>
GPUKIT_DEVICE void consume(const typename Config::arguments& given, const block_memory& memory, unsigned warp) {
  using roles = typename Config::roles;
  constexpr bool is_ping_pong = Config::tile().is_ping_pong;
  if (warp == roles::consumer_warps - 2) scheduler_for<Config>::set_up(given);  // it has the fewest other barriers
  consumer<roles>::set_up(memory, given.cluster, warp, is_ping_pong ? int{warps_per_group} : roles::consumer_warps);
  if constexpr (Config::tile().is_for_decoding) {
    decoding_scheduler<Config>::prefetch(given);
  } else if (!Config::routing::is_routed && given.grid.consumers_prefetch) {
    hopper::prefetch_first_tiles<Config>(given.range, given.tiles.steps, roles::consumer_warps * warp_size, gridDim.x,
                                         [] { return false; });
  }
  if constexpr (is_ping_pong) {
    ping_pong_consumer<Config>(given, memory, warp).template run<scheduler_for<Config>>();
  } else {
    hopper::consume_together<Config>(given, memory, warp);
  }
}

#endif

/// The kernel is empty in every compiler pass but sm_90a's. The planner picks it only where that code was loaded.
template <class Types, int M, int MinN, int MaxN, bool IsPingPong, bool IsForDecoding>
static __global__ void __launch_bounds__(
    (kernel_config<Types, M, MinN, MaxN, IsPingPong, IsForDecoding>::roles::threads),
    (kernel_config<Types, M, MinN, MaxN, IsPingPong, IsForDecoding>::blocks_per_sm))
    gemm_kernel([[maybe_unused]] const GPUKIT_GRID_CONSTANT
                    kernel_arguments<typename Types::result, Types::scaling::is_scaled, typename Types::routing>
                        given) {
#if GPUKIT_HOPPER_DEVICE
  using config = kernel_config<Types, M, MinN, MaxN, IsPingPong, IsForDecoding>;
  const unsigned warp = config::roles::find_warp();  // under the latency of the first argument
  const block_memory memory(given.memory, reserved_bytes);
  if (Types::routing::is_routed || IsForDecoding || blockIdx.x >= static_cast<unsigned>(given.grid.prefetch_blocks)) {
    config::roles::run(
        warp, [&]() GPUKIT_INLINED { hopper::consume<config>(given, memory, warp); },
        [&](unsigned number) {
          if constexpr (config::tile().gathers) {
            hopper::run_gathering_warp<config>(given, memory, number);
          } else {
            hopper::run_loading_warp<config>(given, memory, number);
          }
        });
  } else {
    hopper::run_prefetch_block<config>(given, memory);
  }
#endif
}

}  // namespace gpukit::detail::hopper

#endif
