// The compiled configs of the Hopper kernel, and how a plan divides up a block's shared memory.
// It is plain arithmetic, since the planner and the kernel both use it.
#pragma once

#include <array>
#include <cstdint>
#include <gpukit/element/traits.hpp>
#include <gpukit/gemm/plan/plan.hpp>
#include <gpukit/tile/gather.hpp>
#include <gpukit/tile/hopper/geometry.hpp>

namespace gpukit::detail::hopper {

using namespace tile::hopper;

/// A step along K is one swizzle row: 64 halves or 32 floats. So a K-major operand is one panel, and any other, which
/// has 16-bit elements, is a series of panels of this size.
inline constexpr int panel_width = 64;
inline constexpr int panel_bytes = panel_width * swizzle_row_bytes;
/// A tile's sides are multiples of this.
inline constexpr int tile_grain = 16;

/// Some tiles of over 128 columns may have half of that grain: see `is_linear_layer`.
inline constexpr int fine_grain = 8;

/// An epilogue takes far longer to compile than the main loop, so one kernel with an epilogue serves every layout.
constexpr bool serves_every_layout(bool has_epilogue, int products, int input_bytes) {
  return has_epilogue && products == 1 && input_bytes == 2;
}

/// Finer widths fill a wave better, and a config for decoding starts sooner, but both are more to compile. So only
/// this, the commonest call, has them.
GPUKIT_HOST_DEVICE constexpr bool is_linear_layer(bool is_plain, int input_bytes, bool are_k_major) {
  return is_plain && input_bytes == 2 && are_k_major;
}

/// Whether a wide tile's spare registers take all of its results. Else they take half of its sums.
GPUKIT_HOST_DEVICE constexpr bool results_fit_registers(int output_bytes, bool has_epilogue, int products) {
  return output_bytes == 2 && !has_epilogue && products == 1;
}

/// The operands of this many steps push a C that was prefetched before them out of L2 again.
GPUKIT_HOST_DEVICE constexpr int steps_that_evict_c(bool holds_all_of_c) { return holds_all_of_c ? 8 : 12; }

/// Beside the totals of a scaled tile up to this width, there are registers for the sums of a whole step.
inline constexpr int widest_overlapped_tile = 192;

/// For a store warp, each consumer warp has up to this many buffers.
inline constexpr int most_buffers = 4;

/// A group's rows of A are loaded in slices of this many.
inline constexpr int slice_rows = 32;
/// Gathered rows are shared out among this many warps.
inline constexpr int gathering_warps = 4;

/// What a block keeps at the start of its shared memory for the scheduler.
inline constexpr int reserved_bytes = 1024;

/// The most shared memory for each of two blocks on an SM.
inline constexpr int half_sm_shared_bytes = 115712;

/// One kernel, for the tiles of `m` rows or up to 48 fewer, and of `min_n` to `max_n` columns.
struct tile_config {
  int m;
  int min_n;
  int max_n;
  /// For 8-bit operands with scales.
  bool is_scaled = false;
  /// For an A with gathered rows.
  bool gathers = false;
  /// The two warpgroups take whole tiles in turn.
  bool is_ping_pong = false;
  /// D is one row of tiles, and each block has a single one.
  bool is_for_decoding = false;

  [[nodiscard]] constexpr gemm_plan widest_plan() const {
    return {gemm_kernel::hopper, m, max_n, 1, 1, 1, 1, is_ping_pong};
  }

  [[nodiscard]] constexpr bool runs(const gemm_plan& plan) const {
    return round_up(plan.tile_m, group_rows) == m && min_n <= plan.tile_n && plan.tile_n <= max_n &&
           plan.ping_pong == is_ping_pong;
  }

  [[nodiscard]] GPUKIT_HOST_DEVICE constexpr int consumer_groups() const { return m / group_rows; }
  [[nodiscard]] GPUKIT_HOST_DEVICE constexpr int consumer_warps() const { return m / warp_tile_rows; }

  /// Only of these tiles does TMA store the results while the next is summed. Smaller ones gain nothing, since their
  /// loads set the pace and go on meanwhile, and the code for it would slow their start.
  [[nodiscard]] GPUKIT_HOST_DEVICE constexpr bool is_wide() const { return m == 128 && max_n > 128 && !is_ping_pong; }
  /// Whether those results wait in registers. Larger tiles have none to spare, and nor have scaled ones.
  [[nodiscard]] GPUKIT_HOST_DEVICE constexpr bool holds_results() const { return is_wide() && !is_scaled; }
  /// Whether a large tile's results wait in shared memory for a store warp. A gate or gathered rows leave no warp for
  /// that.
  [[nodiscard]] GPUKIT_HOST_DEVICE constexpr bool has_store_warp(int products) const {
    return borrows_registers() && is_scaled && products == 1 && !gathers;
  }

  /// A kernel holds a loop for each multiple of this as the width of its wgmma. One that serves every layout holds four
  /// of each, so to compile sooner it has fewer, and some of its tiles multiply 16 columns that are not stored.
  [[nodiscard]] GPUKIT_HOST_DEVICE constexpr int product_grain(bool serves_every_layout, bool has_fine_widths) const {
    return serves_every_layout || is_ping_pong ? 2 * tile_grain
           : is_wide() && has_fine_widths      ? fine_grain
                                               : tile_grain;
  }

  /// The steps in a stage. In decoding, a wait for each would keep the consumers from catching up with a burst of
  /// loads.
  [[nodiscard]] GPUKIT_HOST_DEVICE constexpr int stage_steps() const { return is_for_decoding ? 2 : 1; }

  /// A stage starts with this much for scales: a float for each row and column, up to the alignment of a tile.
  [[nodiscard]] GPUKIT_HOST_DEVICE constexpr int scale_bytes() const {
    return is_scaled ? round_up(4 * (m + max_n), tile_alignment) : 0;
  }

  /// Whether the consumers need registers from the producer, which must then be a whole warpgroup.
  [[nodiscard]] GPUKIT_HOST_DEVICE constexpr bool borrows_registers() const { return m * max_n > 128 * 128; }

  /// Small tiles are for short calls, which the code for drawing them from a counter would slow. Scaled ones have no
  /// product running meanwhile, and lose 1%.
  [[nodiscard]] GPUKIT_HOST_DEVICE constexpr bool may_draw_tiles() const { return borrows_registers() && !is_scaled; }

  /// One producer loads A, one the B of each product, and one the scales.
  [[nodiscard]] GPUKIT_HOST_DEVICE constexpr int producers(int products) const {
    return gathers ? gathering_warps : 1 + products + int{is_scaled};
  }
  [[nodiscard]] GPUKIT_HOST_DEVICE constexpr int threads(int products) const {
    return count_threads(m, producers(products) + int{has_store_warp(products)}, borrows_registers());
  }
};

/// Whether this file has the configs that borrow registers. Without setmaxnreg they would spill.
#ifdef GPUKIT_SMALL_TILES
constexpr bool has_large_tiles = false;
#else
constexpr bool has_large_tiles = has_setmaxnreg;
#endif

/// Each config costs every user compile time, so the rarer input types and gates get fewer.
template <class Input, bool IsGated = false, bool IsScaled = false, bool HasLargeTiles = has_large_tiles,
          bool HasPingPong = true>
constexpr auto tile_configs() {
  constexpr tile_config short_tile{64, 32, 128, IsScaled};
  constexpr tile_config square_tile{128, 32, 128, IsScaled};
  constexpr tile_config wide_tile{128, 136, 256, IsScaled};
  constexpr tile_config tall_tile{192, is_float8<Input> ? 96 : 64, is_float8<Input> ? 128 : 192, IsScaled};
  if constexpr (!HasLargeTiles) {
    return std::array{short_tile, square_tile};
  } else if constexpr (IsGated || !(is_16_bit_float<Input> || is_float8<Input>)) {
    return std::array{short_tile, square_tile, wide_tile};
  } else if constexpr (HasPingPong && is_16_bit_float<Input>) {
    return std::array{short_tile, square_tile, wide_tile, tall_tile, tile_config{128, 128, 192, false, false, true}};
  } else {
    return std::array{short_tile, square_tile, wide_tile, tall_tile};
  }
}

/// Groups along K get the configs of a gate, and so do gathered rows that have scales or no groups. Ping-pong leaves an
/// epilogue too few registers, and stores only rows.
template <class Problem, bool HasLargeTiles = has_large_tiles>
constexpr auto configs_for() {
  using routing = typename Problem::routing_type;
  constexpr bool has_fewer = Problem::is_gated ||
                             (routing::gathers_rows_of_a && (Problem::is_scaled || !routing::is_grouped)) ||
                             routing::grouped_along == gemm_side::k;
  auto configs = tile_configs<typename Problem::input, has_fewer, Problem::is_scaled, HasLargeTiles,
                              !Problem::has_epilogue && Problem::is_row_major && !routing::is_routed>();
  for (tile_config& config : configs) config.gathers = routing::gathers_rows_of_a;
  return configs;
}

/// The side along which an operand's lines run, in a kernel that is compiled for one layout or for both.
enum class major_side : std::uint8_t { k, mn, either };

/// The layout that the kernel needs of A, or with `is_b` of B. Routed rows must be lines, and wgmma transposes only
/// 16-bit elements.
template <class Routing>
constexpr major_side needed_major(bool is_b, bool wgmma_transposes) {
  if (Routing::grouped_along == gemm_side::k) return major_side::mn;
  return !wgmma_transposes || (Routing::is_routed && !is_b) ? major_side::k : major_side::either;
}

/// What a stage holds of an operand: `extent` rows of A or columns of B.
struct operand_extent {
  int extent;
  bool is_k_major;

  /// `side` is the matrix's. Rows or columns that it lacks are not loaded, since they would only reach sums that are
  /// never stored.
  static constexpr operand_extent of(std::int64_t side, int tile, bool is_k_major) {
    return {static_cast<int>(round_up(smaller<std::int64_t>(side, tile), 8)), is_k_major};
  }

  [[nodiscard]] constexpr int panels() const { return ceil_div(extent, panel_width); }
  [[nodiscard]] constexpr int stage_bytes() const {
    return is_k_major ? extent * swizzle_row_bytes : panels() * panel_bytes;
  }
};

/// The stages come first. Behind them is the split-K buffer, which receives the partial sums of the cluster's other
/// blocks. Or there is a buffer for each warp's C if it `has_c_buffers`, and then one or more for its results.
struct shared_memory_plan : memory_plan {
  constexpr shared_memory_plan(tile_config config, operand_extent a, operand_extent b, int cluster_split,
                               int total_bytes, bool has_c_buffers = false, int boxes_for_store_warp = 0)
      : b_offset(config.scale_bytes() + a.stage_bytes()),
        c_buffer_offset(has_c_buffers ? config.consumer_warps() * subtile_bytes : 0) {
    const int step_bytes = b_offset + b.stage_bytes();
    stage_bytes = config.stage_steps() * step_bytes;
    const int usable_shared_bytes = total_bytes - barrier_area_bytes - tile_alignment;
    // wgmma reads whole tiles, so past the end of a stage that holds less. There must be memory for it to read.
    const int overrun =
        larger(config.scale_bytes() + config.m * swizzle_row_bytes, b_offset + config.max_n * swizzle_row_bytes) -
        step_bytes;
    const auto stages_beside = [&](int bytes) {
      return smaller((usable_shared_bytes - larger(bytes, overrun)) / stage_bytes, max_stages);
    };
    if (cluster_split > 1) {
      const int subtiles = ceil_div(a.extent, warp_tile_rows) * ceil_div(b.extent, subtile_columns);
      // A separate buffer saves waiting for the other blocks' last step, but a large one would leave too few stages.
      buffer_reuses_stages = subtiles > 24;
      stages = stages_beside(buffer_reuses_stages ? 0 : round_up(subtiles, cluster_split) * subtile_bytes);
    } else {
      const int slot = config.consumer_warps() * subtile_bytes;
      const auto stages_with = [&](int count) { return stages_beside((count + int{has_c_buffers}) * slot); };
      if (config.holds_results() && stages_with(2) >= smaller(stages_with(1), 5)) buffers = 2;
      // Results that are not held must all find room at once, or the tensor cores wait for the stores.
      if (boxes_for_store_warp > 0) buffers = has_c_buffers ? 2 : smaller(boxes_for_store_warp, most_buffers);
      buffer_stride = buffers > 1 ? slot : 0;
      stages = stages_with(buffers);
    }
    buffer_offset = buffer_reuses_stages ? 0 : stages * stage_bytes + c_buffer_offset;
  }

  int b_offset;
  int c_buffer_offset;
};

}  // namespace gpukit::detail::hopper
