// The fast way out, for 16-bit results. A warp rounds its sums into half as many registers, which frees them for the
// next tile, and then hands the results to the copy engine one box at a time, between that tile's steps.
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
    const unsigned line = lane() % 16 * width * 2;
    first_piece_ = buffer + line + (lane() / 16 ^ line / 128 % (width / 8)) * 16;
  }

  /// The copy engine clips a box to C, and what a tile repeats is written twice with the same bits. But an epilogue
  /// must see each element of C once, and nothing else.
  [[nodiscard]] GPUKIT_DEVICE bool can_take(const assignment& tile) const {
    if (!is_possible || tile.column + Form::tile().n > given_.boxed_columns) return false;
    if (first_row_ >= given_.tile_rows || first_row_ + patch_rows <= tile.repeated_rows) return false;
    return !Form::problem::has_epilogue || (tile.repeated_columns == 0 && first_row_ >= tile.repeated_rows &&
                                            tile.row + first_row_ + patch_rows <= given_.problem.m());
  }

  /// The results of a block's last tile leave at once.
  GPUKIT_DEVICE void take(const accumulator<Form>& sums, const assignment& tile) {
    if constexpr (is_possible) {
      corner_ = {tile.column, tile.row + first_row_, tile.batch};
      GPUKIT_UNROLL
      for (int box = 0; box < boxes; ++box) {
        if (box < rounded_boxes) {
          round(&sums.sums[box * sums_per_box], box);
        } else {
          GPUKIT_UNROLL
          for (int index = 0; index < sums_per_box; ++index)
            unrounded_[box][index] = sums.sums[box * sums_per_box + index];
        }
      }
      next_box_ = 0;
      if (tile.is_last || rounded_boxes < boxes) fill_buffer();
      if (tile.is_last) store_remaining_boxes();
    }
  }

  /// For a tile that leaves another way. Tells the compiler that the last tile's registers were free meanwhile.
  GPUKIT_DEVICE void forget() {
    GPUKIT_UNROLL
    for (int index = 0; index < boxes * sums_per_box; ++index) {
      pairs_[index / sums_per_box][index % sums_per_box / 2] = 0;
      unrounded_[index / sums_per_box][index % sums_per_box] = 0;
    }
  }

  GPUKIT_DEVICE void store_remaining_boxes() {
    GPUKIT_NO_UNROLL
    while (has_boxes()) store_next_box();
  }

  [[nodiscard]] GPUKIT_DEVICE bool has_boxes() const { return is_possible && next_box_ < boxes; }

  GPUKIT_DEVICE void store_next_box() {
    const unsigned slot = stored_++ % slots;
    wait_for_slot();
    with_constant<boxes>(next_box_, [&](int box) {
      if constexpr (rounded_boxes < boxes) {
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
    if constexpr (is_possible) {
      wait_for_store_reads<0>();
      synchronize_warp();
    }
  }

 private:
  static constexpr bool is_possible = sizeof(typename Form::output) == 2;

  static constexpr int width = panel_width(Form::tile().n);
  static constexpr int boxes = Form::tile().n / width;
  static constexpr int sums_per_box = width / 2;
  static constexpr int box_bytes = 16 * width * 2;
  /// The boxes that the warp's buffer holds.
  static constexpr int slots = Form::tile().staging_bytes_per_warp() / box_bytes;

  static constexpr int boxes_at_once = smaller(boxes, slots);
  /// An epilogue takes long. So only the boxes that fill the buffer get theirs at once, and the sums of the others wait
  /// as they are, in as many registers as the whole tile would take when rounded.
  static constexpr int rounded_boxes = Form::problem::has_epilogue ? boxes_at_once : boxes;

  GPUKIT_DEVICE void round(const typename Form::sum* sums, int box) {
    const auto& problem = given_.problem;

    const std::int64_t row = corner_.line + lane() / 4;
    const std::int64_t column = corner_.in_line + lane() % 4 * 2;
    const auto result = [&](int index) {
      const position at{row + index / 2 % 2 * 8, column + (box * width + index / 4 * 8 + index % 2), corner_.batch};
      return problem.apply_epilogue_unrounded(problem.alpha * sums[index], at);
    };
    GPUKIT_UNROLL
    for (int pair = 0; pair < sums_per_box / 2; ++pair) {
      pairs_[box][pair] = pack_pair<typename Form::output>(result(2 * pair), result(2 * pair + 1));
    }
  }

  /// Sends off the first boxes, which share one fence.
  GPUKIT_DEVICE void fill_buffer() {
    wait_for_buffer();
    GPUKIT_UNROLL
    for (int box = 0; box < boxes_at_once; ++box) write(box, box);
    publish();
    if (elect_one_lane()) {
      GPUKIT_UNROLL
      for (int box = 0; box < boxes_at_once; ++box) send(box, box);
    }
    next_box_ = boxes_at_once;
    stored_ = boxes_at_once;
  }

  GPUKIT_DEVICE static void wait_for_slot() {
    wait_for_store_reads<slots - 1>();
    synchronize_warp();
  }

  GPUKIT_DEVICE void write(int box, unsigned slot) const {
    GPUKIT_UNROLL
    for (int square = 0; square < width / 16; ++square) {
      store_matrices((first_piece_ ^ square * 32) + slot * box_bytes, &pairs_[box][square * 4]);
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
  std::uint32_t pairs_[boxes][sums_per_box / 2];
  typename Form::sum unrounded_[boxes][sums_per_box];
};

}  // namespace gpukit::detail::hopper

#endif
