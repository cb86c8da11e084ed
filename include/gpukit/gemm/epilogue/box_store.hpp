// The Hopper kernel's store path for aligned tiles. A warp moves its results to spare registers, which frees the
// accumulator for the next tile, and stores them between that tile's steps, a TMA box at a time. If beta is not 0, the
// same registers then take in that tile's C, so neither the loads nor the stores hold up the tensor cores.
#pragma once

#include <cstdint>
#include <gpukit/gemm/epilogue/box_finisher.hpp>
#include <gpukit/gemm/epilogue/prefetch.hpp>
#include <gpukit/gemm/epilogue/store_warp.hpp>
#include <gpukit/gemm/scheduler/work_tile.hpp>
#include <gpukit/tile/hopper/with_constant.hpp>
#include <type_traits>

namespace gpukit::detail::hopper {

/// How results reach D.
struct output_rules {
  /// Tiles that end at or before this column can be written 16 bytes at a time.
  int vector_columns = 0;
  /// Tiles that end at or before this column can leave through box_store: they are aligned, and their sums cover all of
  /// K.
  int boxed_columns = 0;
  /// How far a warp's buffer for C lies before that for its results. They may be the same.
  int c_buffer_offset = 0;
  /// D cannot stay in L2.
  bool streams = false;
  /// As in gemm_description.
  bool adds_to_d = false;
  fast_divisor subtiles_per_warp;
};

#if GPUKIT_HOPPER_DEVICE

/// The step before which a tile's first move comes, and the steps from one to the next.
struct move_times {
  int first;
  int spacing;
};

/// For a problem that has a column-major C or D, and so no boxes.
struct no_box_store {
  template <class... Ignored>
  GPUKIT_DEVICE explicit no_box_store(const Ignored&... /*arguments*/) {}

  GPUKIT_DEVICE static int count_takeable(const work_tile& /*tile*/) { return 0; }
  GPUKIT_DEVICE static void begin_steps(const work_tile& /*tile*/) {}
  GPUKIT_DEVICE static void end_steps(const work_tile& /*tile*/) {}
  GPUKIT_DEVICE static void seek(const work_tile& /*tile*/) {}
  GPUKIT_DEVICE static void take(const void* /*sums*/, const work_tile& /*tile*/, int /*columns*/) {}
  template <class Store>
  GPUKIT_DEVICE static void make_way_for(const work_tile& /*tile*/, const Store& store) {
    store();
  }
  GPUKIT_DEVICE static move_times time_moves(const work_tile& /*tile*/) { return {}; }
  GPUKIT_DEVICE static bool has_more() { return false; }
  GPUKIT_DEVICE static void move_next(const work_tile& /*tile*/) {}
};

template <class Config>
class box_store {
 public:
  using sum = typename Config::sum;

  GPUKIT_DEVICE box_store(const typename Config::arguments& given, const block_memory& memory, unsigned warp)
      : given_(given),
        first_row_(static_cast<int>(warp * warp_tile_rows)),
        finisher_(given, memory, warp),
        handover_(memory) {}

  /// How many columns of the warp tile this path can store, from the left.
  [[nodiscard]] GPUKIT_DEVICE int count_takeable(const work_tile& tile) const {
    return finisher::count_boxed(given_, tile, first_row_);
  }

  /// Comes before a tile's steps. Where there are moves, the first of them starts to read C, so that the tensor cores
  /// do not wait for that.
  GPUKIT_DEVICE void begin_steps(const work_tile& tile) {
    if constexpr (has_moves) {
      next_read_ = reads_c() ? -1 : max_boxes;
    } else if (reads_c() && start_reading_c(tile)) {
      fetch_c(tile, 0);
    }
  }

  /// Comes while a tile's last product runs. It prefetches the C that the registers do not hold, unless that has been
  /// done or the next tile's moves have time to wait for it.
  GPUKIT_DEVICE void end_steps(const work_tile& tile) {
    if (!tile.is_first && !has_store_warp) seek(tile);
    if (!reads_c()) return;
    const bool holds_c = c_slot_count > 0 && count_takeable(tile) > 0;
    if (holds_c ? holds_sums && (reads_c_soon(tile) || tile.is_last) : !reads_c_soon(tile)) {
      prefetch(tile, {holds_c ? c_slot_count * writer::columns : 0, max_columns});
    }
  }

  /// Moves to the next warp tile. No boxes may be left of the one before.
  GPUKIT_DEVICE void seek(const work_tile& tile) { finisher_.seek(tile, first_row_); }

  /// Takes the columns that count_takeable gave. They leave at once if there are no steps to hide them behind.
  GPUKIT_DEVICE void take(const sum* sums, const work_tile& tile, int columns) {
    if constexpr (has_store_warp) {
      if (hopper::goes_to_store_warp(given_, tile)) {
        return hopper::hand_over_boxes<Config>(given_, finisher_, handover_, sums, tile, first_row_, columns > 0);
      }
      seek(tile);
    }
    if (columns > 0) take_into_registers(sums, tile);
  }

  /// Takes all of a tile where `grid_shape::hands_over_tiles`.
  GPUKIT_DEVICE void hand_over(const sum* sums) {
    hopper::hand_over_tile(finisher_, handover_, sums, given_.result.alpha == 1);
  }

  /// Calls `store()`, in which another path has the warp's buffer and the spare registers. It comes before `take`.
  template <class Store>
  GPUKIT_DEVICE void make_way_for(const work_tile& tile, const Store& store) {
    release_buffers(tile);
    store();
    forget();
  }

  /// Moves come early in a long tile, but eight of them must fit where sums wait for their C. With no slots, the one
  /// move comes once the producers have asked for all of the tile's operands, which C would hold up.
  [[nodiscard]] GPUKIT_DEVICE move_times time_moves(const work_tile& tile) const {
    const int steps = tile.steps.count;
    if (!can_hold) return {steps - 3, 2};
    const int spacing = smaller(holds_sums && reads_c() ? larger(steps >> 3, 1) : (steps >> 3) + 1, 8);
    return {tile.is_first ? 0 : 1, spacing};
  }

  [[nodiscard]] GPUKIT_DEVICE bool has_more() const { return has_results() || has_reads(); }

  /// Between the steps of `tile`: stores a box of the tile before, and reads one of this tile's C into a slot that is
  /// free. Sums that are held still need C's buffer for their own tile.
  GPUKIT_DEVICE void move_next(const work_tile& tile) {
    if (holds_sums && has_results()) {
      store_next();
      if (has_results()) return;
    }
    if (has_reads()) read_next(tile);
    if (!holds_sums && has_results()) store_next();
  }

 private:
  using result = typename Config::result;
  using word = std::uint32_t;
  using finisher = box_finisher<Config>;
  using writer = typename finisher::writer;
  static constexpr int max_columns = finisher::max_columns;
  static constexpr int sums_per_box = finisher::sums_per_box;
  static constexpr int max_boxes = writer::max_boxes;

  static constexpr bool has_store_warp = Config::has_store_warp;
  /// The spare registers hold a whole warp tile of 16-bit results. With 32-bit results, or a gate or an epilogue that
  /// takes long, half of the boxes leave at once and the sums of the others wait as they are. Each slot of those
  /// registers holds one such box, and later C's box with the slot's number.
  static constexpr bool can_hold = Config::tile().holds_results();
  static constexpr bool holds_sums =
      !results_fit_registers(sizeof(typename Config::output), result::has_epilogue, result::products);
  /// Small tiles are for short calls, whose start the code for moves would slow. A scaled main loop has no pauses.
  static constexpr bool has_moves = Config::tile().borrows_registers() && !Config::tile().is_scaled;
  static constexpr int slot_count = can_hold && holds_sums ? max_boxes / 2 : max_boxes;
  static constexpr int slot_words = holds_sums ? sums_per_box : writer::words;
  /// A gate needs the slots to pair its sums up, so its C waits in L2, as that of a config without slots does.
  static constexpr int c_slot_count = can_hold && !result::is_gated ? slot_count : 0;

  [[nodiscard]] GPUKIT_DEVICE bool reads_c() const { return given_.result.reads_c(); }
  [[nodiscard]] GPUKIT_DEVICE int boxes() const { return finisher_.boxes(); }
  [[nodiscard]] GPUKIT_DEVICE word* held(int slot) { return &held_[slot * slot_words]; }
  [[nodiscard]] GPUKIT_DEVICE bool has_results() const { return can_hold && next_store_ < boxes(); }

  /// Even the narrowest tile has half of the boxes.
  [[nodiscard]] GPUKIT_DEVICE bool has_reads() const {
    return has_moves && next_read_ < (can_hold && !holds_sums ? boxes() : c_slot_count);
  }

  /// C is prefetched when its reading starts only if few steps are left then. The moves of more leave each box time to
  /// arrive.
  GPUKIT_DEVICE static bool reads_c_soon(const work_tile& tile) {
    return (has_moves && !can_hold) || tile.steps.count < steps_that_evict_c(can_hold && !holds_sums);
  }

  GPUKIT_DEVICE void prefetch(const work_tile& tile, index_range columns) const {
    hopper::prefetch_c<max_columns>(given_.result.c, tile, first_row_, columns);
  }

  /// Returns whether the tile's C comes in boxes.
  [[nodiscard]] GPUKIT_DEVICE bool start_reading_c(const work_tile& tile) const {
    const bool is_boxed = count_takeable(tile) > 0;
    if (tile.is_first) finisher_.set_up_reading();
    if (reads_c_soon(tile)) {
      prefetch(tile, {0, is_boxed && c_slot_count > 0 ? c_slot_count * writer::columns : max_columns});
    }
    return is_boxed;
  }

  GPUKIT_DEVICE void fetch_c(const work_tile& tile, int index) const {
    finisher_.fetch_c({tile.column, tile.row + first_row_, tile.batch, tile.outer_batch}, index);
  }

  GPUKIT_DEVICE void read_next(const work_tile& tile) {
    if (next_read_ >= 0) {
      finisher_.wait_for_c();
      tile::hopper::with_constant<c_slot_count>(next_read_, [&](int slot) { finisher_.read_c(held(slot)); });
    } else if (!start_reading_c(tile)) {
      next_read_ = max_boxes;
    }
    fetch_c(tile, ++next_read_);
  }

  /// TMA must be done with the warp's buffers before they are used in another way, and before the block exits.
  GPUKIT_DEVICE void release_buffers(const work_tile& tile) const {
    if (can_hold && !tile.is_first) writer::release_buffers();
    if (has_store_warp) handover_.wait_for_buffers();
  }

  /// Unpinned, the values would be set before the branch that leads here, in a second set of registers beside C.
  template <class Value>
  GPUKIT_DEVICE void set_held(const Value& value_at) {
    GPUKIT_UNROLL
    for (int index = 0; index < slot_count * slot_words; ++index) pin_register(held_[index] = value_at(index));
  }

  /// Tells the compiler that the spare registers are free.
  GPUKIT_DEVICE void forget() {
    if constexpr (can_hold) set_held([](int /*index*/) { return word{0}; });
  }

  /// The tensor cores wait for this, and an alpha of 1 saves up to two thirds of it.
  template <beta_is Beta, bool AlphaIsOne>
  GPUKIT_DEVICE void hold_results(const sum* sums) {
    GPUKIT_UNROLL
    for (int index = 0; index < slot_count; ++index) {
      const auto results =
          finisher_.template finish<Beta, 1, AlphaIsOne>(index, sums + index * sums_per_box, held(index));
      hopper::copy_registers<slot_words>(results.words, held(index));
    }
    next_store_ = 0;
  }

  template <beta_is Beta>
  GPUKIT_DEVICE void take_as_results(const sum* sums, bool holds) {
    if (holds) return given_.result.alpha == 1 ? hold_results<Beta, true>(sums) : hold_results<Beta, false>(sums);
    GPUKIT_UNROLL
    for (int index = 0; index < slot_count && finisher_.has_box(index); ++index) {
      finisher_.template store<Beta>(index, sums + index * sums_per_box, held(index));
    }
    forget();
  }

  /// Four boxes of 32-bit results are worth a second copy of their code, in which TMA stores them.
  template <beta_is Beta>
  GPUKIT_DEVICE void store_first_half(const sum* sums, bool holds) {
    constexpr bool may_use_tma = writer::is_wide && !result::has_epilogue;
    if (may_use_tma && holds && finisher_.is_whole(0) && finisher_.is_whole(slot_count - 1)) {
      GPUKIT_UNROLL
      for (int index = 0; index < slot_count; ++index) {
        finisher_.template stage_in_turn<Beta>(index, sums + index * sums_per_box, held(index));
        finisher_.send_in_background(index);
      }
    } else {
      GPUKIT_UNROLL
      for (int index = 0; index < slot_count; ++index) {
        finisher_.template store<Beta>(index, sums + index * sums_per_box, held(index));
      }
    }
  }

  template <beta_is Beta>
  GPUKIT_DEVICE void take_in_halves(const sum* sums, bool holds) {
    if constexpr (c_slot_count > 0) {
      store_first_half<Beta>(sums, holds);
    } else {
      finisher_.template store_boxes<Beta, 0, slot_count>(sums);
    }
    if (holds) {
      set_held([&](int index) { return detail::bit_cast<word>(sums[slot_count * sums_per_box + index]); });
      next_store_ = slot_count;
      return;
    }
    finisher_.template store_boxes<Beta, slot_count, max_boxes>(sums);
    forget();
  }

  GPUKIT_DEVICE void take_into_registers(const sum* sums, const work_tile& tile) {
    const bool holds = can_hold && !tile.is_last && tile.steps.count > 1;
    if (!holds || holds_sums) release_buffers(tile);
    detail::with_kind_of_beta(given_.result, [&](auto beta) GPUKIT_INLINED {
      if constexpr (!can_hold) {
        finisher_.template store_boxes<decltype(beta)::value, 0, max_boxes>(sums);
      } else if constexpr (holds_sums) {
        take_in_halves<decltype(beta)::value>(sums, holds);
      } else {
        take_as_results<decltype(beta)::value>(sums, holds);
      }
    });
  }

  GPUKIT_DEVICE void store_next() {
    if constexpr (holds_sums) {
      finisher_.template stage_in_turn<beta_is::unknown, writer::is_wide ? 2 : 1>(next_store_, held(0), nullptr);
      // With the sums moved up a slot, the code above exists once.
      hopper::copy_registers<(slot_count - 1) * slot_words>(held_ + slot_words, held_);
    } else {
      finisher_.release_buffer();
      tile::hopper::with_constant<slot_count>(next_store_, [&](int slot) { finisher_.stage(held(slot)); });
    }
    finisher_.send_in_background_if_whole(next_store_++);
  }

  const typename Config::arguments& given_;
  int first_row_;
  finisher finisher_;
  box_handover handover_;
  int next_store_ = max_boxes;
  /// The box of C that is on its way, or -1 before the first.
  int next_read_ = max_boxes;
  // Only the elements of this array that are used take registers. Without a first value, they would be copied at each
  // tile.
  word held_[slot_count * slot_words]{};
};

#endif

}  // namespace gpukit::detail::hopper
