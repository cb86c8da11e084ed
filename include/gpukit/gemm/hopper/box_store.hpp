// The fast way out, for 16-bit results. A warp rounds its sums into half as many registers, which frees them for the
// next tile, and then hands the results to the copy engine one box at a time, between that tile's steps.
#pragma once

#include <cstdint>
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

  GPUKIT_DEVICE box_store(const arguments& given, shared_address buffer, int warp)
      : given_(given), buffer_(buffer), warp_(warp) {}

  /// The copy engine clips a box to C, but an epilogue must not even see what lies outside.
  [[nodiscard]] GPUKIT_DEVICE bool can_take(const assignment& tile) const {
    if (!is_possible || tile.column + Form::tile().n > given_.boxed_columns) return false;
    return !Form::problem::has_epilogue || tile.row + Form::tile().m <= given_.problem.m();
  }

  GPUKIT_DEVICE void take(const accumulator<Form>& sums, const assignment& tile) {
    if constexpr (is_possible) {
      const auto& problem = given_.problem;
      GPUKIT_UNROLL
      for (int slab = 0; slab < slabs; ++slab) {
        const std::int64_t row = tile.row + sums.first_row(warp_, slab) + lane() / 4;
        const std::int64_t column = tile.column + lane() % 4 * 2;
        const auto result = [&](int index) {
          const position at{row + index / 2 % 2 * 8, column + (index / 4 * 8 + index % 2), tile.batch};
          return problem.apply_epilogue_unrounded(problem.alpha * sums.sums[slab][index], at);
        };
        GPUKIT_UNROLL
        for (int pair = 0; pair < pairs_per_slab; ++pair) {
          pairs_[slab * pairs_per_slab + pair] =
              pack_pair<typename Form::output>(result(2 * pair), result(2 * pair + 1));
        }
      }
      corner_ = {tile.column, tile.row, tile.batch};
      if constexpr (Form::tile().overlaps_stores()) {
        next_box_ = 0;
      } else {
        GPUKIT_UNROLL
        for (int box = 0; box < boxes; ++box) store(box);
      }
    }
  }

  /// For a tile that leaves another way. Tells the compiler that the last tile's registers were free meanwhile.
  GPUKIT_DEVICE void forget() {
    GPUKIT_UNROLL
    for (std::uint32_t& pair : pairs_) pair = 0;
  }

  GPUKIT_DEVICE void store_one_box() {
    if (has_boxes()) store(next_box_++);
  }

  GPUKIT_DEVICE void store_remaining_boxes() {
    GPUKIT_NO_UNROLL
    while (has_boxes()) store(next_box_++);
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
  static constexpr int slabs = accumulator<Form>::slabs;
  static constexpr int pairs_per_slab = accumulator<Form>::per_slab / 2;
  static constexpr int width = panel_width(Form::tile().n);
  static constexpr int boxes_per_slab = Form::tile().n / width;
  static constexpr int boxes = slabs * boxes_per_slab;
  static constexpr int box_bytes = 16 * width * 2;
  static constexpr int slots = Form::tile().staging_bytes_per_warp() / box_bytes;

  [[nodiscard]] GPUKIT_DEVICE bool has_boxes() const {
    return is_possible && Form::tile().overlaps_stores() && next_box_ < boxes;
  }

  GPUKIT_DEVICE void store(int box) {
    const shared_address slot = buffer_ + stored_++ % slots * box_bytes;
    wait_for_store_reads<slots - 1>();
    synchronize_warp();
    // The swizzle exchanges a line's 16-byte pieces, by the number of the 128 bytes that the line lies in.
    const int line = lane() % 16 * width * 2;
    const int swizzle = line / 128 % (width / 8);
    with_constant<boxes>(box, [&](int chosen) {
      GPUKIT_UNROLL
      for (int square = 0; square < width / 16; ++square) {
        const int piece = (2 * square + lane() / 16) ^ swizzle;
        store_matrices(slot + line + piece * 16, &pairs_[chosen * width / 4 + square * 4]);
      }
    });
    publish_to_copy_engine();
    synchronize_warp();
    const int row = corner_.line + accumulator<Form>::first_row(warp_, slabs > 1 ? box / boxes_per_slab : 0);
    const int column = corner_.in_line + (slabs > 1 ? box % boxes_per_slab : box) * width;
    if (elect_one_lane()) store_box(given_.c_map, {column, row, corner_.batch}, slot);
  }

  const arguments& given_;
  shared_address buffer_;
  int warp_;
  box_corner corner_{};
  int next_box_ = boxes;
  unsigned stored_ = 0;
  std::uint32_t pairs_[slabs * pairs_per_slab];
};

}  // namespace gpukit::detail::hopper

#endif
