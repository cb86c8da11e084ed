// Turns patches of sums in shared memory into elements of C, of any type and alignment and with any beta.
#pragma once

#include <cstdint>
#include <gpukit/arch/hopper/global_memory.hpp>
#include <gpukit/arch/hopper/shared_memory.hpp>
#include <gpukit/arch/hopper/threads.hpp>
#include <gpukit/gemm/epilogue.hpp>
#include <gpukit/gemm/hopper/schedule.hpp>
#include <gpukit/runtime/hopper.hpp>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::detail::hopper {

/// A patch is written as wgmma holds it: for each eight columns, each lane has two columns of rows r and r + 8.
/// This is where those four sums lie. Lanes are shuffled so that reading along rows is free of bank conflicts too.
GPUKIT_DEVICE unsigned patch_offset(unsigned eighth, unsigned holder) {
  return (eighth * warp_size + (holder ^ (eighth + (eighth & 2) * 2))) * 16;
}

/// Made before a tile's steps, while the warp would only wait: what is left for after them delays the kernel's end.
template <class Form>
class patch_writer {
 public:
  using problem_type = typename Form::problem;

  GPUKIT_DEVICE patch_writer(const kernel_arguments<problem_type>& given, const assignment& tile)
      : problem_(given.problem),
        tile_(tile),
        rows_(smaller(static_cast<int>(problem_.m()) - tile.row, given.tile_rows)),
        columns_(static_cast<int>(problem_.n()) - tile.column),
        has_vectors_(tile.column + Form::tile().n <= given.vector_columns),
        corner_(problem_.c.data + problem_.c.offset(tile.row, tile.column, tile.batch)) {}

  /// Of the tile, inside C.
  [[nodiscard]] GPUKIT_DEVICE int rows() const { return rows_; }

  /// Writes the patch whose first element is at (`row`, `column`) in the tile. Its sums are those of the `copies`
  /// patches in a row at `start`, added in that order.
  GPUKIT_DEVICE void write(shared_address start, int copies, int row, int column) const {
    if (row >= rows_ || row + patch_rows <= tile_.repeated_rows) return;
    if (has_vectors_) {
      GPUKIT_NO_UNROLL
      for (int pass = 0; pass < passes; ++pass) write_vectors(start, copies, row, column, pass);
    } else {
      write_elements(start, copies, row, column);
    }
  }

 private:
  using sum = typename Form::sum;
  using output = typename Form::output;
  static constexpr int width = 16 / sizeof(output);
  static constexpr int lanes_per_row = patch_columns / width;
  static constexpr int passes = 8 * lanes_per_row / warp_size;

  [[nodiscard]] GPUKIT_DEVICE position place(int row, int column) const {
    return {tile_.row + row, tile_.column + column, tile_.batch};
  }

  [[nodiscard]] GPUKIT_DEVICE bool has_column(int column) const {
    return column < columns_ && column >= tile_.repeated_columns;
  }

  /// A lane takes 16 bytes of rows r and r + 8.
  GPUKIT_DEVICE void write_vectors(shared_address start, int copies, int row, int column, int pass) const {
    const unsigned own_row = lane() / lanes_per_row + pass * (8 / passes);
    const unsigned own_column = lane() % lanes_per_row * width;
    row += static_cast<int>(own_row);
    column += static_cast<int>(own_column);
    const bool has_upper = row < rows_ && row >= tile_.repeated_rows;
    const bool has_lower = row + 8 < rows_;
    if (!(has_upper || has_lower) || !has_column(column)) return;

    sum sums[2][width];
    const unsigned first = patch_offset(own_column / 8, own_row * 4 + own_column % 8 / 2);
    const auto gather = [&](int copy, auto combine) {
      GPUKIT_UNROLL
      for (int holder = 0; holder < width / 2; ++holder) {
        const auto four = shared_at<four_of<sum>>(start + copy * patch_bytes + (first ^ holder * 16));
        GPUKIT_UNROLL
        for (int index = 0; index < 4; ++index) combine(sums[index / 2][2 * holder + index % 2], four.values[index]);
      }
    };
    gather(0, [](sum& total, sum part) { total = part; });
    GPUKIT_NO_UNROLL
    for (int copy = 1; copy < copies; ++copy) gather(copy, [](sum& total, sum part) { total += part; });

    if (problem_.splits > 1) {
      sum* const to = &problem_.partial_sum(tile_.split, place(row, column));
      GPUKIT_UNROLL
      for (int index = 0; index < width; index += 4) {
        if (has_upper) store_sixteen_bytes(to + index, &sums[0][index]);
        if (has_lower) store_sixteen_bytes(to + 8 * problem_.n() + index, &sums[1][index]);
      }
      return;
    }

    output* const upper = corner_ + row * problem_.c.leading_dimension + column;
    output* const lower = upper + 8 * problem_.c.leading_dimension;
    GPUKIT_UNROLL
    for (int index = 0; index < 2 * width; ++index) sums[index / width][index % width] *= problem_.alpha;
    if (problem_.reads_c()) {
      sum old[2][width];
      load_sixteen_bytes(old[0], has_upper ? upper : lower);
      load_sixteen_bytes(old[1], has_lower ? lower : upper);
      GPUKIT_UNROLL
      for (int index = 0; index < 2 * width; ++index) {
        sums[index / width][index % width] += problem_.beta * old[index / width][index % width];
      }
    }
    if (has_upper) finish(upper, sums[0], place(row, column));
    if (has_lower) finish(lower, sums[1], place(row + 8, column));
  }

  GPUKIT_DEVICE void finish(output* to, sum (&scaled)[width], position at) const {
    GPUKIT_UNROLL
    for (int index = 0; index < width; ++index) {
      scaled[index] = problem_.apply_epilogue_unrounded(scaled[index], {at.row, at.column + index, at.batch});
    }
    store_sixteen_bytes(to, scaled);
  }

  /// A lane takes a column, so that accesses are contiguous at any alignment.
  GPUKIT_DEVICE void write_elements(shared_address start, int copies, int row, int column) const {
    column += static_cast<int>(lane());
    if (!has_column(column)) return;
    const int end = smaller(rows_ - row, patch_rows);
    const unsigned in_top_line = patch_offset(lane() / 8, lane() % 8 / 2) + lane() % 2 * 4;
    const std::int64_t stride = problem_.c.leading_dimension;
    int line = row < tile_.repeated_rows ? 8 : 0;  // tiles move by multiples of eight
    output* to = corner_ + (row + line) * stride + column;
    sum* partial = problem_.splits > 1 ? &problem_.partial_sum(tile_.split, place(row + line, column)) : nullptr;
    GPUKIT_NO_UNROLL
    for (; line < end; ++line, to += stride) {
      const shared_address from = start + (in_top_line ^ (line & 7) * 64) + (line & 8);
      sum total = shared_at<sum>(from);
      GPUKIT_NO_UNROLL
      for (int copy = 1; copy < copies; ++copy) total += shared_at<sum>(from + copy * patch_bytes);
      if (partial != nullptr) {
        *partial = total;
        partial += problem_.n();
      } else {
        *to = problem_.apply_epilogue(problem_.scale(total, problem_.reads_c() ? *to : output{}),
                                      place(row + line, column));
      }
    }
  }

  const problem_type& problem_;
  const assignment& tile_;
  int rows_;
  int columns_;
  bool has_vectors_;
  output* corner_;
};

}  // namespace gpukit::detail::hopper

#endif
