// The Hopper kernel's store path for aligned tiles. A warp moves its results to spare registers, which frees the
// accumulator for the next tile, and stores them between that tile's steps, a TMA box at a time. If beta is not 0, the
// same registers then take in that tile's C, so neither the loads nor the stores hold up the tensor cores.
#pragma once

#include <cstdint>
#include <gpukit/gemm/epilogue/finish.hpp>
#include <gpukit/gemm/epilogue/prefetch.hpp>
#include <gpukit/gemm/scheduler/dense.hpp>
#include <gpukit/tile/hopper/box_reader.hpp>
#include <gpukit/tile/hopper/box_writer.hpp>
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
  fast_divisor subtiles_per_warp;
};

#if GPUKIT_HOPPER_DEVICE

/// A lane's elements of a box, for `finish`: pairs of columns, in two rows by turns.
template <int Width>
struct box_places {
  static constexpr int width = Width;
  static constexpr int count = Width;
  static constexpr int group = 4;
  static constexpr bool may_have_folded_columns = false;
  static constexpr bool may_have_zero_alpha = false;

  GPUKIT_DEVICE position operator[](int index) const {
    return {first.row + index / 2 % 2 * 8, first.column + (index / 4 * 8 + index % 2), first.batch};
  }

  position first;
};

/// For a problem that has a column-major C or D, and so no boxes.
struct no_box_store {
  template <class... Ignored>
  GPUKIT_DEVICE explicit no_box_store(const Ignored&... /*arguments*/) {}

  GPUKIT_DEVICE static int count_takeable(const work_tile& /*tile*/) { return 0; }
  GPUKIT_DEVICE static void start_reading_c(const work_tile& /*tile*/) {}
  GPUKIT_DEVICE static void seek(const work_tile& /*tile*/) {}
  GPUKIT_DEVICE static void take(const void* /*sums*/, const work_tile& /*tile*/, int /*columns*/) {}
  template <class Store>
  GPUKIT_DEVICE static void make_way_for(const work_tile& /*tile*/, const Store& store) {
    store();
  }
  GPUKIT_DEVICE static int steps_between_moves(int steps) { return steps; }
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
        writer_(given.result.d, memory.buffer(warp)),
        c_buffer_(memory.buffer(warp) + Config::roles::consumer_warps * subtile_bytes) {}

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
    const bool is_held = can_hold && is_boxed;
    if (!is_held || c_slots == 0) {
      prefetch(tile, {0, max_columns});
    } else if (is_hurried(tile)) {
      prefetch(tile, {0, slots * writer::columns});
    }
    if (is_boxed && !has_results()) fetch_first(tile);
    next_read_ = is_held ? 0 : max_boxes;
  }

  /// Moves to the next warp tile. No boxes may be left of the one before.
  GPUKIT_DEVICE void seek(const work_tile& tile) { writer_.seek(tile, first_row_); }

  /// Takes the columns that count_takeable gave. They leave at once if there are no steps to hide them behind.
  GPUKIT_DEVICE void take(const sum* sums, const work_tile& tile, int columns) {
    if (columns == 0) return;
    const bool holds = can_hold && !tile.is_last && tile.steps.count > 1;
    if (!holds) release_buffers(tile);
    if constexpr (can_hold && holds_sums) {
      finish_boxes<0, first_held>(sums, holds);
      if (holds) return hold_sums(sums + first_held * sums_per_box);
      finish_boxes<first_held, max_boxes>(sums, false);
    } else {
      finish_boxes<0, max_boxes>(sums, holds);
    }
    if (!holds) return forget();
    next_store_ = 0;
  }

  /// Calls `store()`, in which another path has the warp's buffer and the spare registers. It comes before `take`.
  template <class Store>
  GPUKIT_DEVICE void make_way_for(const work_tile& tile, const Store& store) {
    release_buffers(tile);
    store();
    forget();
  }

  /// Results leave early in a long tile. Boxes of C are spread over all of it, which gives each time to arrive.
  [[nodiscard]] GPUKIT_DEVICE int steps_between_moves(int steps) const {
    return reads_c() ? larger(steps / (2 * slots), 1) : smaller((steps >> 3) + 1, 8);
  }

  [[nodiscard]] GPUKIT_DEVICE bool has_more() const { return has_results() || (c_slots > 0 && next_read_ < reads()); }

  /// Between the steps of `tile`: stores a box of the tile before, or once they are gone, reads one of this tile's C.
  GPUKIT_DEVICE void move_next(const work_tile& tile) {
    if (c_slots == 0 || has_results()) {
      store_next();
      if (!has_results() && next_read_ == 0) fetch_first(tile);
      return;
    }
    reader().wait();
    tile::hopper::with_constant<slots>(
        next_read_, [&](int slot) { reader().template read<writer::words>(0, &held_[slot * slot_words]); });
    fetch_after(next_read_);
    if (++next_read_ == reads() && holds_sums && (is_hurried(tile) || tile.is_last)) {
      prefetch(tile, {slots * writer::columns, max_columns});
    }
  }

 private:
  using result = typename Config::result;
  using output = typename Config::output;
  using word = std::uint32_t;
  static constexpr int max_columns = Config::tile().max_n / result::products;
  using writer = box_writer<output, max_columns>;
  /// A lane's elements of a box.
  static constexpr int box_size = writer::columns / 2;
  static constexpr int sums_per_box = box_size * result::products;
  static constexpr int max_boxes = writer::max_boxes;

  /// The spare registers hold a whole warp tile of 16-bit results. With 32-bit results, or a gate or an epilogue that
  /// takes long, half of the boxes leave at once and the sums of the others wait as they are. Each slot of those
  /// registers holds one such box, and later C's box with the slot's number.
  static constexpr bool can_hold = Config::tile().holds_results();
  static constexpr bool holds_sums = std::is_same_v<output, sum> || result::has_epilogue || result::is_gated;
  static constexpr int slots = can_hold && holds_sums ? max_boxes / 2 : max_boxes;
  static constexpr int slot_words = holds_sums ? sums_per_box : writer::words;
  /// A gate needs the slots to pair its sums up, so its C waits in L2, as that of a config without slots does.
  static constexpr int c_slots = can_hold && !result::is_gated ? slots : 0;
  static constexpr int first_held = max_boxes - slots;

  [[nodiscard]] GPUKIT_DEVICE bool reads_c() const { return given_.result.reads_c(); }
  [[nodiscard]] GPUKIT_DEVICE bool has_results() const { return can_hold && next_store_ < boxes(); }

  [[nodiscard]] GPUKIT_DEVICE int boxes() const {
    return (given_.tiles.columns + (result::has_epilogue ? 0 : writer::columns - 1)) / unsigned{writer::columns};
  }

  /// The boxes of C that are read during the steps. Even the narrowest tile has at least half of the boxes.
  [[nodiscard]] GPUKIT_DEVICE int reads() const { return holds_sums ? slots : boxes(); }

  /// Whether the moves follow each other sooner than device memory answers. Only then does C wait in L2, from which a
  /// longer tile's operands would push it again.
  GPUKIT_DEVICE static bool is_hurried(const work_tile& tile) { return tile.steps.count < 8 * slots; }

  GPUKIT_DEVICE void prefetch(const work_tile& tile, index_range columns) const {
    hopper::prefetch_c<max_columns>(given_.result.c, tile, first_row_, columns);
  }

  [[nodiscard]] GPUKIT_DEVICE box_reader<output, max_columns> reader() const {
    return {writer_, given_.result.c, c_buffer_};
  }

  GPUKIT_DEVICE void fetch_first(const work_tile& tile) {
    seek(tile);
    reader().fetch(0);
  }

  GPUKIT_DEVICE void fetch_after(int index) const {
    if (index + 1 < boxes()) reader().fetch(index + 1);
  }

  /// TMA must be done with the warp's buffers before they are used in another way, and before the block exits.
  GPUKIT_DEVICE static void release_buffers(const work_tile& tile) {
    if (can_hold && !tile.is_first) writer::release_buffers();
  }

  /// Tells the compiler that the spare registers are free. Unpinned, the zeros would be set before the branch that
  /// leads here, in a second set of registers beside C.
  GPUKIT_DEVICE void forget() {
    if constexpr (can_hold) {
      GPUKIT_UNROLL
      for (int index = 0; index < slots * slot_words; ++index) {
        pin_register(held_[index] = 0);
      }
    }
  }

  template <int Count, class From, class To>
  GPUKIT_DEVICE static void copy_words(const From* from, To* to) {
    GPUKIT_UNROLL
    for (int index = 0; index < Count; ++index) to[index] = detail::bit_cast<To>(from[index]);
  }

  /// One of `Parts` equal parts of the lane's results in a box, from that part's sums.
  template <int Parts, bool HoldsC>
  [[nodiscard]] GPUKIT_DEVICE auto finish_part(int index, int number, const sum* sums) const {
    using part = pack<output, box_size / Parts>;
    const box_corner& corner = writer_.corner();
    const int column = index * writer::columns + number * (writer::columns / Parts);
    const position first{corner.line + std::int64_t{lane() / 4}, corner.in_line + std::int64_t{lane() % 4 * 2} + column,
                         given_.result.whole_batch(corner.batch, corner.outer_batch)};
    return detail::finish(given_.result, sums, box_places<part::size>{first}, [&] {
      part c;
      if constexpr (HoldsC) {
        copy_words<part::word_count>(&held_[index * slot_words + number * part::word_count], c.words);
      } else {
        if (number == 0) reader().wait();
        reader().template read<part::word_count>(number * part::word_count, c.words);
        if (number == Parts - 1 && index + 1 < max_boxes) fetch_after(index);
      }
      return c;
    });
  }

  template <int Parts, bool HoldsC>
  GPUKIT_DEVICE void stage_part(int index, int number, const sum* sums, bool in_background) const {
    const auto results = finish_part<Parts, HoldsC>(index, number, sums);
    if (number == 0 && in_background) writer::release_buffer(given_.memory);
    writer_.template stage<writer::words / Parts>(results.words, number * (writer::words / Parts));
  }

  /// Smaller parts take fewer registers, and larger ones hide more latency.
  template <int Parts, bool HoldsC, class Sum>
  GPUKIT_DEVICE void stage_box(int index, const Sum* sums, bool in_background) const {
    GPUKIT_UNROLL
    for (int number = 0; number < Parts; ++number) {
      sum part[sums_per_box / Parts];
      copy_words<sums_per_box / Parts>(sums + number * (sums_per_box / Parts), part);
      stage_part<Parts, HoldsC>(index, number, part, in_background);
    }
  }

  /// The same as a loop, for a box from `First` to `End` that is known only at run time. `sums` start with those of box
  /// `First`. Each copy of an epilogue costs its user compile time, and this makes few.
  template <int Parts, int First, int End, class Sum>
  GPUKIT_DEVICE void stage_any_box(int index, const Sum* sums, bool in_background) const {
    constexpr int count = sums_per_box / Parts;
    GPUKIT_NO_UNROLL
    for (int number = 0; number < Parts; ++number) {
      sum part[count];
      tile::hopper::with_width<0, (End - First) * Parts - 1, 1>((index - First) * Parts + number, [&](auto chosen) {
        copy_words<count>(sums + decltype(chosen)::value * count, part);
      });
      stage_part<Parts, false>(index, number, part, in_background);
    }
  }

  template <int First, int End>
  GPUKIT_DEVICE void finish_boxes(const sum* sums, bool holds) {
    constexpr bool holds_c = First < c_slots;
    if constexpr (result::has_epilogue && !holds_c) {
      GPUKIT_NO_UNROLL
      for (int index = First; index < smaller(boxes(), End); ++index) {
        stage_any_box<smaller(sums_per_box / 16, 4), First, End>(index, &sums[First * sums_per_box], holds);
        send(index, holds);
      }
    } else {
      GPUKIT_UNROLL
      for (int index = First; index < End; ++index) {
        if (index >= Config::tile().min_n / result::products / writer::columns && index >= boxes()) break;
        if constexpr (holds_sums || !can_hold) {
          stage_box<result::is_gated ? 4 : 1, holds_c>(index, &sums[index * sums_per_box], holds);
        } else {
          copy_words<writer::words>(finish_part<1, true>(index, 0, &sums[index * sums_per_box]).words,
                                    &held_[index * slot_words]);
          if (holds) continue;
          writer_.stage(&held_[index * slot_words]);
        }
        send(index, holds);
      }
    }
  }

  GPUKIT_DEVICE void hold_sums(const sum* sums) {
    GPUKIT_UNROLL
    for (int index = 0; index < slots * slot_words; ++index) {
      pin_register(held_[index] = detail::bit_cast<word>(sums[index]));
    }
    next_store_ = first_held;
  }

  GPUKIT_DEVICE void store_next() {
    if constexpr (result::has_epilogue) {
      stage_any_box<4, first_held, max_boxes>(next_store_, held_, true);
    } else if constexpr (holds_sums) {
      tile::hopper::with_constant<slots>(next_store_ - first_held, [&](int slot) GPUKIT_INLINED {
        stage_box<4, false>(first_held + slot, &held_[slot * slot_words], true);
      });
    } else {
      writer::release_buffer(given_.memory);
      tile::hopper::with_constant<slots>(next_store_, [&](int slot) { writer_.stage(&held_[slot * slot_words]); });
    }
    send(next_store_++, true);
  }

  GPUKIT_DEVICE void send(int index, bool in_background) {
    if (in_background) {
      writer_.send_in_background(index, given_.output.streams, given_.d_map, given_.memory);
    } else {
      writer_.send(index, given_.output.streams);
    }
  }

  const typename Config::arguments& given_;
  int first_row_;
  writer writer_;
  shared_address c_buffer_;
  int next_store_ = max_boxes;
  int next_read_ = max_boxes;
  // Only the elements of this array that are used take registers. Without a first value, they would be copied at each
  // tile.
  word held_[slots * slot_words]{};
};

#endif

}  // namespace gpukit::detail::hopper
