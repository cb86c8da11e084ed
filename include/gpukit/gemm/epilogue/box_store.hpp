// The Hopper kernel's store path for aligned tiles. A warp moves its results to spare registers, which frees the
// accumulator for the next tile, and stores them between that tile's steps, a TMA box at a time. If beta is not 0, the
// same registers then take in that tile's C, so neither the loads nor the stores hold up the tensor cores.
#pragma once

#include <cstdint>
#include <gpukit/gemm/epilogue/box_finisher.hpp>
#include <gpukit/gemm/epilogue/prefetch.hpp>
#include <gpukit/gemm/scheduler/dense.hpp>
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
  /// D cannot stay in L2.
  bool streams = false;
  /// Tested through this flag, the code for a beta of 0 is laid out first, and is reached with no jump.
  bool beta_is_zero = true;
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
  GPUKIT_DEVICE static void start_reading_c(const work_tile& /*tile*/) {}
  GPUKIT_DEVICE static void end_steps(const work_tile& /*tile*/) {}
  GPUKIT_DEVICE static void seek(const work_tile& /*tile*/) {}
  GPUKIT_DEVICE static void take(const void* /*sums*/, const work_tile& /*tile*/, int /*columns*/) {}
  template <class Store>
  GPUKIT_DEVICE static void make_way_for(const work_tile& /*tile*/, const Store& store) {
    store();
  }
  GPUKIT_DEVICE static move_times time_moves(int steps) { return {steps, steps}; }
  GPUKIT_DEVICE static bool has_more() { return false; }
  GPUKIT_DEVICE static void move_next(const work_tile& /*tile*/) {}
};

template <class Config>
class box_store {
 public:
  using sum = typename Config::sum;

  GPUKIT_DEVICE box_store(const typename Config::arguments& given, const block_memory& memory, unsigned warp)
      : given_(given), first_row_(static_cast<int>(warp * warp_tile_rows)), finisher_(given, memory, warp) {}

  /// How many columns of the warp tile this path can store, from the left. The writer leaves out what is not the tile's
  /// own, but an epilogue must not even see that. While C fills the spare registers, no other path has room to run.
  [[nodiscard]] GPUKIT_DEVICE int count_takeable(const work_tile& tile) const {
    const int columns = boxes() * writer::columns;
    const bool is_own = tile.rows.has_all(first_row_, warp_tile_rows) && tile.columns.has_all(0, columns) &&
                        (!reads_c() || columns == tile.columns.end);
    const bool can_write = tile.column + tile.columns.end <= given_.output.boxed_columns;
    return can_write && (is_own || !result::has_epilogue) ? columns : 0;
  }

  /// Comes before a tile's steps, if beta is not 0.
  GPUKIT_DEVICE void start_reading_c(const work_tile& tile) {
    const bool is_boxed = count_takeable(tile) > 0;
    next_read_ = is_boxed ? 0 : max_boxes;
    if (is_short(tile))
      prefetch(tile, {0, is_boxed && c_slot_count > 0 ? c_slot_count * writer::columns : max_columns});
    if (is_boxed && !awaits_c_buffer()) fetch_c(tile);
  }

  /// Comes while a tile's last product runs. It prefetches the C that the registers do not hold, unless that has been
  /// done or the next tile's moves have time to wait for it.
  GPUKIT_DEVICE void end_steps(const work_tile& tile) {
    if (!tile.is_first) seek(tile);
    if (!reads_c()) return;
    const bool holds_c = c_slot_count > 0 && count_takeable(tile) > 0;
    if (holds_c ? holds_sums && (is_short(tile) || tile.is_last) : !is_short(tile)) {
      prefetch(tile, {holds_c ? c_slot_count * writer::columns : 0, max_columns});
    }
  }

  /// Moves to the next warp tile. No boxes may be left of the one before.
  GPUKIT_DEVICE void seek(const work_tile& tile) { finisher_.seek(tile, first_row_); }

  /// Takes the columns that count_takeable gave. They leave at once if there are no steps to hide them behind.
  GPUKIT_DEVICE void take(const sum* sums, const work_tile& tile, int columns) {
    if (columns == 0) return;
    const bool holds = can_hold && !tile.is_last && tile.steps.count > 1;
    if (!holds) release_buffers(tile);
    detail::with_kind_of_beta<result>(given_.output.beta_is_zero, [&](auto beta) GPUKIT_INLINED {
      if constexpr (!can_hold) {
        finisher_.template store_boxes<decltype(beta)::value, 0, max_boxes>(sums, false);
      } else if constexpr (holds_sums) {
        take_in_halves<decltype(beta)::value>(sums, holds);
      } else {
        take_as_results<decltype(beta)::value>(sums, holds);
      }
    });
  }

  /// Calls `store()`, in which another path has the warp's buffer and the spare registers. It comes before `take`.
  template <class Store>
  GPUKIT_DEVICE void make_way_for(const work_tile& tile, const Store& store) {
    release_buffers(tile);
    store();
    forget();
  }

  /// Results leave early in a long tile. Boxes of C are spread over all of it, which gives each time to arrive.
  [[nodiscard]] GPUKIT_DEVICE move_times time_moves(int steps) const {
    if (!reads_c()) return {1, smaller((steps >> 3) + 1, 8)};
    const int spacing = larger(steps / (holds_sums ? 2 * slot_count : slot_count), 1);
    return {(spacing + 1) >> 1, spacing};
  }

  [[nodiscard]] GPUKIT_DEVICE bool has_more() const { return has_results() || has_reads(); }

  /// Between the steps of `tile`: stores a box of the tile before, and reads one of this tile's C once its slot is
  /// free.
  GPUKIT_DEVICE void move_next(const work_tile& tile) {
    if (c_slot_count == 0 || has_results()) {
      store_next();
      if (holds_sums) {
        if (next_read_ == 0 && !has_results()) fetch_c(tile);
        return;
      }
    }
    if (has_reads()) {
      tile::hopper::with_constant<slot_count>(next_read_++, [&](int slot) { finisher_.read_c(held(slot)); });
      fetch_c(tile);
    }
  }

 private:
  using result = typename Config::result;
  using word = std::uint32_t;
  using finisher = box_finisher<Config>;
  using writer = typename finisher::writer;
  static constexpr int max_columns = finisher::max_columns;
  static constexpr int sums_per_box = finisher::sums_per_box;
  static constexpr int max_boxes = writer::max_boxes;

  /// The spare registers hold a whole warp tile of 16-bit results. With 32-bit results, or a gate or an epilogue that
  /// takes long, half of the boxes leave at once and the sums of the others wait as they are. Each slot of those
  /// registers holds one such box, and later C's box with the slot's number.
  static constexpr bool can_hold = Config::tile().holds_results();
  static constexpr bool holds_sums =
      std::is_same_v<typename Config::output, sum> || result::has_epilogue || result::is_gated;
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
    return c_slot_count > 0 && next_read_ < (holds_sums ? slot_count : boxes());
  }

  /// Sums that are held still need their own tile's C.
  [[nodiscard]] GPUKIT_DEVICE bool awaits_c_buffer() const { return holds_sums && has_results(); }

  /// Only in a short tile is C prefetched before the steps. A longer one's operands would push it out of L2 again.
  GPUKIT_DEVICE static bool is_short(const work_tile& tile) { return tile.steps.count < 12; }

  GPUKIT_DEVICE void prefetch(const work_tile& tile, index_range columns) const {
    hopper::prefetch_c<max_columns>(given_.result.c, tile, first_row_, columns);
  }

  /// Where results leave while C arrives, the finisher still stands at the tile before.
  GPUKIT_DEVICE void fetch_c(const work_tile& tile) {
    if constexpr (can_hold && !holds_sums) {
      typename finisher::place at;
      at.seek(tile, first_row_);
      finisher_.fetch_c(at, next_read_);
    } else {
      if (next_read_ == 0) seek(tile);
      finisher_.fetch_c(next_read_);
    }
  }

  /// TMA must be done with the warp's buffers before they are used in another way, and before the block exits.
  GPUKIT_DEVICE static void release_buffers(const work_tile& tile) {
    if (can_hold && !tile.is_first) writer::release_buffers();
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

  template <beta_is Beta>
  GPUKIT_DEVICE void take_as_results(const sum* sums, bool holds) {
    const auto finish = [&](int index) {
      return finisher_.template finish<Beta>(index, sums + index * sums_per_box, held(index));
    };
    if (holds) {
      GPUKIT_UNROLL
      for (int index = 0; index < slot_count; ++index)
        hopper::copy_registers<slot_words>(finish(index).words, held(index));
      next_store_ = 0;
      return;
    }
    GPUKIT_UNROLL
    for (int index = 0; index < slot_count && finisher_.has_box(index); ++index) {
      finisher_.stage(finish(index).words);
      finisher_.send(index, false);
    }
    forget();
  }

  template <beta_is Beta>
  GPUKIT_DEVICE void take_in_halves(const sum* sums, bool holds) {
    if constexpr (c_slot_count > 0) {
      GPUKIT_UNROLL
      for (int index = 0; index < slot_count; ++index)
        finisher_.template store<Beta>(index, sums + index * sums_per_box, held(index), holds);
    } else {
      finisher_.template store_boxes<Beta, 0, slot_count>(sums, holds);
    }
    if (holds) {
      set_held([&](int index) { return detail::bit_cast<word>(sums[slot_count * sums_per_box + index]); });
      next_store_ = slot_count;
      return;
    }
    finisher_.template store_boxes<Beta, slot_count, max_boxes>(sums, false);
    forget();
  }

  GPUKIT_DEVICE void store_next() {
    if constexpr (writer::is_wide) {
      tile::hopper::with_constant<slot_count>(next_store_ - slot_count, [&](int slot) GPUKIT_INLINED {
        finisher_.template store<beta_is::unknown, result::has_epilogue ? 2 : 4>(slot_count + slot, held(slot), nullptr,
                                                                                 true);
      });
    } else if constexpr (holds_sums) {
      finisher_.template store<beta_is::unknown>(next_store_, held(0), nullptr, true);
      // With the sums moved up a slot, the code above exists once.
      hopper::copy_registers<(slot_count - 1) * slot_words>(held_ + slot_words, held_);
    } else {
      finisher_.release_buffer();
      tile::hopper::with_constant<slot_count>(next_store_, [&](int slot) { finisher_.stage(held(slot)); });
      finisher_.send(next_store_, true);
    }
    ++next_store_;
  }

  const typename Config::arguments& given_;
  int first_row_;
  finisher finisher_;
  int next_store_ = max_boxes;
  int next_read_ = max_boxes;
  // Only the elements of this array that are used take registers. Without a first value, they would be copied at each
  // tile.
  word held_[slot_count * slot_words]{};
};

#endif

}  // namespace gpukit::detail::hopper
