// The tiled kernel: each block sums one block::gemm_tile, over all of K or one part of it.
#pragma once

#include <cstddef>
#include <gpukit/arch/architecture.hpp>
#include <gpukit/arch/dependent_launch.hpp>
#include <gpukit/arch/launch_bounds.hpp>
#include <gpukit/block/gemm_tile.hpp>
#include <gpukit/gemm/epilogue/band_store.hpp>
#include <gpukit/gemm/mainloop/tiled.hpp>
#include <gpukit/gemm/mainloop/tiled_scaled.hpp>
#include <gpukit/gemm/scheduler/tiled.hpp>
#include <gpukit/runtime/launch.hpp>
#include <type_traits>

namespace gpukit::detail {

// A file leaves out the configs that a better one replaces on every chip it is built for, unless it asks for them.
#if defined(GPUKIT_EVERY_KERNEL) || defined(GPUKIT_SIMULATE)
constexpr int oldest_served_architecture = 0;
#else
constexpr int oldest_served_architecture = lowest_architecture;
#endif

inline namespace GPUKIT_RUNTIME {

/// One compiled config of the kernel. `Blocks` of them are to fit an SM.
template <class Vendor, class Input, class Atom, int M, int N, int K, int Threads, int Stages, int Blocks>
struct tiled_config {
  using atom = Atom;
  using tile = block::gemm_tile<Vendor, Input, M, N, K, Threads, Atom>;
  static constexpr int blocks = Blocks;

  template <class Problem>
  using scheduler =
      std::conditional_t<Problem::routing_type::is_grouped,
                         tiled_group_scheduler<M, N / Problem::products, Problem::routing_type::grouped_along>,
                         tiled_scheduler<M, N / Problem::products, K>>;

  template <layout LayoutA, layout LayoutB>
  using pipeline = typename tile::template pipeline<LayoutA, LayoutB, Stages>;

  template <layout LayoutA, layout LayoutB>
  using band = output_band<tile, sizeof(pipeline<LayoutA, LayoutB>)>;

  template <layout LayoutA, layout LayoutB>
  static constexpr std::size_t shared_bytes =
      larger(sizeof(pipeline<LayoutA, LayoutB>), sizeof(band<LayoutA, LayoutB>));
};

template <class Config, bool IsLong, class Problem>
GPUKIT_DEVICE void compute_tile(const Problem& problem, const tiled_work& work) {
  using tile_type = typename Config::tile;
  using pipeline = typename Config::template pipeline<Problem::layout_a, Problem::layout_b>;

  std::conditional_t<Problem::is_scaled, scaled_tile<tile_type>, tile_type> tile;
  if constexpr (Problem::is_scaled) {
    tile.sum(*dynamic_shared<pipeline>(), problem, work);
  } else {
    detail::sum_tile<IsLong>(tile, *dynamic_shared<pipeline>(), problem, work);
  }
  band_store<decltype(tile), output_band<decltype(tile), sizeof(pipeline)>, Problem>(problem, work).store(tile);
}

}  // namespace GPUKIT_RUNTIME

/// A long K has a kernel of its own, because its runs would cost the usual one registers and a few percent. A
/// scaled one always has runs.
template <class Vendor, class Config, class Problem, bool IsLong>
static __global__ void GPUKIT_LAUNCH_BOUNDS(Config::tile::threads, Config::blocks)
    tiled_gemm(const Problem problem, const typename Config::template scheduler<Problem> scheduler) {
  constexpr bool is_grouped = Problem::routing_type::is_grouped;
  if constexpr (is_grouped) gpukit::pdl_wait<Vendor>();
  const tiled_work work = scheduler.own_work(problem);
  gpukit::pdl_wait<Vendor>();
  gpukit::pdl_launch_dependents<Vendor>();
  if (is_grouped && work.inner_batch < 0) return;
  if constexpr (Config::atom::is_in_this_pass) {
    detail::compute_tile<Config, IsLong>(problem, work);
  } else if constexpr (Config::atom::min_architecture == 0) {
    // The host cannot tell which AMD chips lack matrix cores, so the planner may send one here.
    using input = typename Problem::input;
    using stand_in = tiled_config<Vendor, input, warp::fma_atom<Vendor, input>, Config::tile::m, Config::tile::n, 8,
                                  Config::tile::threads, 2, Config::blocks>;
    static_assert(stand_in::template shared_bytes<Problem::layout_a, Problem::layout_b> <=
                  Config::template shared_bytes<Problem::layout_a, Problem::layout_b>);
    detail::compute_tile<stand_in, IsLong>(problem, work);
  }
}

template <class Vendor, class Config, class Problem>
static void launch_tiled_config(const Problem& problem, stream_ref stream) {
  const typename Config::template scheduler<Problem> scheduler(problem);
  constexpr std::size_t shared_bytes = Config::template shared_bytes<Problem::layout_a, Problem::layout_b>;
  constexpr bool rounds = std::is_floating_point_v<typename Problem::accumulator> && !Problem::is_scaled;
  const bool is_long =
      scheduler.longest_part() > longest_sum(Config::atom::k > 1, element_traits<typename Problem::output>::kind);
  // Beside the Hopper kernel this one seldom runs, and is not worth compiling an epilogue or routed rows twice for.
  constexpr bool is_always_long = (Problem::has_epilogue || Problem::routing_type::is_routed) &&
                                  is_16_bit_float<typename Problem::input> && oldest_served_architecture >= 90;
  detail::launch_dependent<Vendor>(
      is_long ? tiled_gemm<Vendor, Config, Problem, rounds> : tiled_gemm<Vendor, Config, Problem, is_always_long>,
      {scheduler.blocks(), Config::tile::threads, shared_bytes, stream}, problem, scheduler);
}

}  // namespace gpukit::detail
