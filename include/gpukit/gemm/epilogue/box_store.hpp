// The Hopper kernel's store path for aligned tiles with beta = 0. A warp moves its results to spare registers, which
// frees the accumulator for the next tile, and stores them between that tile's steps, a TMA box at a time.
#pragma once

#include <cstdint>
#include <gpukit/gemm/epilogue/finish.hpp>
#include <gpukit/gemm/scheduler/dense.hpp>
#include <gpukit/tile/hopper/box_writer.hpp>
#include <gpukit/tile/hopper/with_constant.hpp>
#include <type_traits>

namespace gpukit::detail::hopper {

/// How results reach C.
struct output_rules {
  /// Tiles that end at or before this column can be written 16 bytes at a time.
  int vector_columns = 0;
  /// Tiles that end at or before this column can leave through box_store: they are aligned, and need nothing added to
  /// their sums.
  int boxed_columns = 0;
  /// C cannot stay in L2.
  bool streams = false;
  fast_divisor subtiles_per_warp;
};

#if GPUKIT_HOPPER_DEVICE

template <class Config>
class box_store {
 public:
  using sum = typename Config::sum;

  GPUKIT_DEVICE box_store(const typename Config::arguments& given, shared_address buffer)
      : given_(given), writer_(given.result.c, buffer) {}

  /// How many columns this path can store, from the left, of the warp tile that starts at row `first` of the tile. The
  /// writer leaves out what is not the tile's own, but an epilogue must not even see that.
  [[nodiscard]] GPUKIT_DEVICE int count_takeable(const work_tile& tile, int first) const {
    const int columns = boxes() * writer::columns;
    const bool is_own = tile.rows.has_all(first, warp_tile_rows) && tile.columns.has_all(0, columns);
    const bool can_write = tile.column + tile.columns.end <= given_.output.boxed_columns;
    return can_write && (is_own || !has_epilogue) ? columns : 0;
  }

  /// Moves to the next warp tile. No boxes may be left of the one before.
  GPUKIT_DEVICE void seek(const work_tile& tile, int first) { writer_.seek(tile, first); }

  /// Takes the columns that count_takeable gave. They leave at once if there are no steps to hide them behind.
  GPUKIT_DEVICE void take(const sum* sums, const work_tile& tile, int columns) {
    if (columns == 0) return forget();
    if (!can_hold || tile.is_last || tile.steps.count == 1) {
      release_buffers(tile);
      store_first<max_boxes>(sums, false);
      return forget();
    }
    store_first<first_held>(sums, true);
    GPUKIT_UNROLL
    for (int box = first_held; box < max_boxes; ++box) {
      if constexpr (holds_sums) {
        GPUKIT_UNROLL
        for (int index = 0; index < sums_per_box; ++index) held_[box][index] = sums[box * sums_per_box + index];
      } else {
        round(&sums[box * sums_per_box], box, held_[box]);
      }
    }
    next_box_ = first_held;
  }

  [[nodiscard]] GPUKIT_DEVICE bool has_more() const { return can_hold && next_box_ < boxes(); }

  GPUKIT_DEVICE void store_more() {
    writer::release_buffer(given_.memory);
    tile::hopper::with_constant<max_boxes>(next_box_, [&](int box) {
      if (box < first_held) return;  // those boxes were stored at once
      if constexpr (holds_sums) {
        std::uint32_t words[writer::words];
        round(held_[box], box, words);
        writer_.stage(words);
      } else {
        writer_.stage(held_[box]);
      }
    });
    send_in_background(next_box_++);
  }

  /// TMA must be done with the warp's buffers before they are used in another way, and before the block exits.
  GPUKIT_DEVICE static void release_buffers(const work_tile& tile) {
    if (can_hold && !tile.is_first) writer::release_buffers();
  }

 private:
  using writer = box_writer<typename Config::output, Config::tile().max_n>;
  using output = typename Config::output;
  static constexpr bool has_epilogue = Config::problem::has_epilogue;
  static constexpr int sums_per_box = writer::columns / 2;
  static constexpr int max_boxes = writer::max_boxes;

  /// The spare registers hold a whole warp tile of 16-bit results. With 32-bit results, or an epilogue that takes long,
  /// the first boxes leave at once and the sums of the others wait as they are.
  static constexpr bool can_hold = Config::tile().holds_results();
  static constexpr int spare_registers = 64;
  static constexpr bool holds_sums = std::is_same_v<output, sum> || has_epilogue;
  static constexpr int held_per_box = holds_sums ? sums_per_box : writer::words;
  static constexpr int first_held = larger(max_boxes - spare_registers / held_per_box, 0);

  [[nodiscard]] GPUKIT_DEVICE int boxes() const {
    return (given_.tiles.columns + (has_epilogue ? 0 : writer::columns - 1)) / unsigned{writer::columns};
  }

  /// Tells the compiler that the spare registers are free.
  GPUKIT_DEVICE void forget() {
    GPUKIT_UNROLL
    for (int index = 0; index < max_boxes * held_per_box; ++index) {
      held_[index / held_per_box][index % held_per_box] = 0;
    }
  }

  template <int Count>
  GPUKIT_DEVICE void store_first(const sum* sums, bool in_background) {
    GPUKIT_UNROLL
    for (int box = 0; box < Count; ++box) {
      if (box >= Config::tile().min_n / writer::columns && box >= boxes()) break;
      std::uint32_t words[writer::words];
      round(&sums[box * sums_per_box], box, words);
      if (in_background) writer::release_buffer(given_.memory);
      writer_.stage(words);
      if (in_background) {
        send_in_background(box);
      } else {
        writer_.send(box, given_.output.streams);
      }
    }
  }

  GPUKIT_DEVICE void send_in_background(int box) {
    writer_.send_in_background(box, given_.output.streams, given_.c_map, given_.memory);
  }

  /// A lane's sums are pairs of columns, in two rows by turns.
  GPUKIT_DEVICE void round(const sum* sums, int box, std::uint32_t* words) const {
    const std::int64_t row = writer_.row() + std::int64_t{lane() / 4};
    const std::int64_t column = writer_.column() + std::int64_t{lane() % 4 * 2};
    GPUKIT_UNROLL
    for (int pair = 0; pair < sums_per_box / 2; ++pair) {
      const position at{row + pair % 2 * 8, column + (box * writer::columns + pair / 2 * 8), writer_.batch()};
      const auto results = detail::finish<2, known::no_beta_or_folded_columns>(given_.result, sums + 2 * pair, at);
      GPUKIT_UNROLL
      for (const std::uint32_t word : results.words) *words++ = word;
    }
  }

  const typename Config::arguments& given_;
  writer writer_;
  int next_box_ = max_boxes;
  // Only the elements of this array that are used take registers. Without a first value, they would be copied at each
  // tile.
  std::conditional_t<holds_sums, sum, std::uint32_t> held_[max_boxes][held_per_box]{};
};

#endif

}  // namespace gpukit::detail::hopper
