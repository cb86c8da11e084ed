// The fast way out. A warp moves its results to spare registers, which frees the sums for the next tile, and then hands
// them to the copy engine one box at a time, between that tile's steps.
#pragma once

#include <cstdint>
#include <gpukit/arch/hopper/global_memory.hpp>
#include <gpukit/arch/hopper/tma.hpp>
#include <gpukit/gemm/epilogue.hpp>
#include <gpukit/gemm/hopper/accumulator.hpp>
#include <gpukit/gemm/hopper/schedule.hpp>
#include <gpukit/runtime/hopper.hpp>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::detail::hopper {

template <class Form>
class box_store {
 public:
  using arguments = kernel_arguments<typename Form::problem>;

  GPUKIT_DEVICE box_store(const arguments& given, shared_address buffer, unsigned warp)
      : given_(given), buffer_(buffer), first_row_(static_cast<int>(warp * patch_rows)) {
    // The swizzle exchanges a line's 16-byte pieces, by the number of the 128 bytes that the line lies in.
    const unsigned line = (is_wide ? lane() / 4 : lane() % 16) * line_bytes;
    const unsigned piece = is_wide ? lane() % 4 / 2 : lane() / 16;
    first_piece_ = buffer + line + (piece ^ line / 128 % (line_bytes / 16)) * 16 + (is_wide ? lane() % 2 * 8 : 0);
  }

  /// The copy engine clips a box to C, and what a tile repeats is written twice with the same bits. But an epilogue
  /// must see each element of C once, and nothing else.
  [[nodiscard]] GPUKIT_DEVICE bool can_take(const assignment& tile) const {
    if (tile.column + Form::tile().n > given_.boxed_columns) return false;
    if (first_row_ >= given_.tile_rows || first_row_ + patch_rows <= tile.repeated_rows) return false;
    return !Form::problem::has_epilogue || (tile.repeated_columns == 0 && first_row_ >= tile.repeated_rows &&
                                            tile.row + first_row_ + patch_rows <= given_.problem.m());
  }

  /// The results of a block's last tile leave at once.
  GPUKIT_DEVICE void take(const accumulator<Form>& sums, const assignment& tile) {
    corner_ = {tile.column, tile.row + first_row_, tile.batch};
    GPUKIT_UNROLL
    for (int box = 0; box < boxes; ++box) {
      if (box < rounded_boxes) {
        round(&sums.sums[box * sums_per_box], box);
      } else {
        GPUKIT_UNROLL
        for (int index = 0; index < sums_per_box; ++index) {
          unrounded_[box][index] = sums.sums[box * sums_per_box + index];
        }
      }
    }
    next_box_ = 0;
    if (tile.is_last || !holds_whole_tile) store_first_boxes();
    if (tile.is_last) store_remaining_boxes();
  }

  /// For a tile that leaves another way. Tells the compiler that the last tile's registers were free meanwhile.
  GPUKIT_DEVICE void forget() {
    GPUKIT_UNROLL
    for (int index = 0; index < boxes * sums_per_box; ++index) {
      words_[index / sums_per_box][index % words_per_box] = 0;
      unrounded_[index / sums_per_box][index % sums_per_box] = 0;
    }
  }

  GPUKIT_DEVICE void store_remaining_boxes() {
    GPUKIT_NO_UNROLL
    while (has_boxes()) store_next_box();
  }

  [[nodiscard]] GPUKIT_DEVICE bool has_boxes() const { return next_box_ < boxes; }

  GPUKIT_DEVICE void store_next_box() {
    const unsigned slot = stored_++ % slots;
    wait_for_slot();
    with_constant<boxes>(next_box_, [&](int box) {
      if constexpr (!holds_whole_tile) {
        if (box < rounded_boxes) return;  // those have left
        round(unrounded_[box], box);
      }
      write(box, slot);
    });
    publish();
    if (elect_one_lane()) send(next_box_, slot);
    ++next_box_;
  }

  /// Returns once the copy engine no longer reads the warp's buffer.
  GPUKIT_DEVICE static void wait_for_buffer() {
    wait_for_store_reads<0>();
    synchronize_warp();
  }

 private:
  using output = typename Form::output;
  static constexpr bool is_wide = sizeof(output) == 4;
  static constexpr int width = box_width(Form::tile().n, sizeof(output));
  static constexpr int line_bytes = width * sizeof(output);
  static constexpr int box_bytes = patch_rows * line_bytes;
  static constexpr int boxes = Form::tile().n / width;
  static constexpr int sums_per_box = width / 2;
  static constexpr int words_per_box = box_bytes / warp_size / 4;
  /// The boxes that the warp's buffer holds.
  static constexpr int slots = Form::tile().staging_bytes_per_warp() / box_bytes;
  static constexpr int boxes_at_once = smaller(boxes, slots);

  /// The spare registers hold a whole tile of 16-bit results. With 32-bit results, or an epilogue that takes long, the
  /// first boxes leave at once and the sums of the others wait as they are.
  static constexpr int spare_registers = 64;
  static constexpr int rounded_boxes =
      is_wide || Form::problem::has_epilogue ? larger(boxes_at_once, boxes - spare_registers / sums_per_box) : boxes;
  static constexpr bool holds_whole_tile = rounded_boxes == boxes;

  GPUKIT_DEVICE void round(const typename Form::sum* sums, int box) {
    const auto& problem = given_.problem;
    const std::int64_t row = corner_.line + lane() / 4;
    const std::int64_t column = corner_.in_line + lane() % 4 * 2;
    const auto result = [&](int index) {
      const position at{row + index / 2 % 2 * 8, column + (box * width + index / 4 * 8 + index % 2), corner_.batch};
      return problem.apply_epilogue_unrounded(problem.alpha * sums[index], at);
    };
    GPUKIT_UNROLL
    for (int word = 0; word < words_per_box; ++word) {
      if constexpr (is_wide) {
        words_[box][word] = bits_of(result(word));
      } else {
        words_[box][word] = pack_pair<output>(result(2 * word), result(2 * word + 1));
      }
    }
  }

  /// Those that fill the buffer share one fence.
  GPUKIT_DEVICE void store_first_boxes() {
    constexpr int count = holds_whole_tile ? boxes_at_once : rounded_boxes;
    wait_for_buffer();
    GPUKIT_UNROLL
    for (int box = 0; box < boxes_at_once; ++box) write(box, box);
    publish();
    if (elect_one_lane()) {
      GPUKIT_UNROLL
      for (int box = 0; box < boxes_at_once; ++box) send(box, box);
    }
    GPUKIT_UNROLL
    for (int box = boxes_at_once; box < count; ++box) {
      wait_for_slot();
      write(box, box % slots);
      publish();
      if (elect_one_lane()) send(box, box % slots);
    }
    next_box_ = count;
    stored_ = count;
  }

  GPUKIT_DEVICE static void wait_for_slot() {
    wait_for_store_reads<slots - 1>();
    synchronize_warp();
  }

  GPUKIT_DEVICE void write(int box, unsigned slot) const {
    GPUKIT_UNROLL
    for (int piece = 0; piece < line_bytes / 16; piece += 2) {
      const shared_address to = (first_piece_ ^ piece * 16) + slot * box_bytes;
      const std::uint32_t* const words = &words_[box][2 * piece];
      if constexpr (is_wide) {
        store_two(to, words);
        store_two(to + 8 * line_bytes, words + 2);
      } else {
        store_matrices(to, words);
      }
    }
  }

  GPUKIT_DEVICE static void publish() {
    publish_to_copy_engine();
    synchronize_warp();
  }

  GPUKIT_DEVICE void send(int box, unsigned slot) const {
    store_box(given_.c_map, {corner_.in_line + box * width, corner_.line, corner_.batch}, buffer_ + slot * box_bytes,
              given_.streams_c);
  }

  const arguments& given_;
  shared_address buffer_;
  int first_row_;
  shared_address first_piece_;
  box_corner corner_{};
  int next_box_ = boxes;
  unsigned stored_ = 0;
  // Only the elements that are used take registers.
  std::uint32_t words_[boxes][words_per_box];
  typename Form::sum unrounded_[boxes][sums_per_box];
};

}  // namespace gpukit::detail::hopper

#endif
