// Writes a warp tile of results to a row-major matrix a box at a time: 128 bytes of each of its rows. On the way, the
// warp's buffer in shared memory turns wgmma's register layout into rows.
#pragma once

#include <cstdint>
#include <gpukit/arch/hopper/global_memory.hpp>
#include <gpukit/arch/hopper/threads.hpp>
#include <gpukit/arch/hopper/tma.hpp>
#include <gpukit/element/traits.hpp>
#include <gpukit/matrix/view.hpp>
#include <gpukit/tile/hopper/geometry.hpp>

#if GPUKIT_HOPPER_HOST

namespace gpukit::tile::hopper {
inline namespace GPUKIT_RUNTIME {

/// What box_writer needs to send boxes in the background. It lies among a kernel's __grid_constant__ parameters.
struct destination_map {
  destination_map() = default;
  template <class T>
  explicit destination_map(const matrix_view<T, layout::row_major>& view)
      : map(ptx::make_tensor_map(view, {swizzle_row_bytes / int{sizeof(T)}, warp_tile_rows})) {}

  ptx::tensor_map map{};
};

#if GPUKIT_HOPPER_DEVICE

/// The matrix is aligned to 16 bytes, and so are the ends of the columns that are written. `streams` is for a matrix
/// that cannot stay in L2, whose stores should not push other data out.
template <class Output, int MaxColumns>
class box_writer {
  static constexpr bool is_wide = element_traits<Output>::bits == 32;
  static_assert(is_wide || element_traits<Output>::bits == 16, "gpukit: a box holds elements of 16 or 32 bits");
  // A lane sends one 16-byte piece of a row in each pass.
  static constexpr int pieces = swizzle_row_bytes / 16;
  static constexpr int rows_per_pass = ptx::warp_size / pieces;
  static constexpr int passes = warp_tile_rows / rows_per_pass;

 public:
  static constexpr int columns = swizzle_row_bytes / sizeof(Output);
  static constexpr int max_boxes = MaxColumns / columns;
  /// The registers in which a lane holds its part of a box: its sums in their order, rounded and packed.
  static constexpr int words = 4 * passes;
  static_assert(MaxColumns % columns == 0 && warp_tile_rows * swizzle_row_bytes == subtile_bytes);

  GPUKIT_DEVICE box_writer(const matrix_view<Output, layout::row_major>& matrix, ptx::shared_address buffer)
      : matrix_(matrix),
        buffer_(buffer),
        staged_piece_(is_wide ? piece_offset(ptx::lane() / 4, ptx::lane() % 4 / 2) + ptx::lane() % 2 * 8
                              : piece_offset(ptx::lane() % 16, ptx::lane() / 16)),
        sent_piece_(piece_offset(ptx::lane() / pieces, ptx::lane() % pieces)) {}

  /// Moves to the warp tile that starts at row `first` of the window.
  GPUKIT_DEVICE void seek(const output_window& window, int first) {
    const auto row = static_cast<int>(first + ptx::lane() / pieces);
    const auto column = static_cast<int>(ptx::lane() % pieces * (columns / pieces));
    corner_ = {window.column, window.row + first, window.batch};
    to_ = matrix_.data + matrix_.offset(window.row + row, window.column + column, window.batch);
    own_ = 0;
    GPUKIT_UNROLL
    for (int pass = 0; pass < passes; ++pass) own_ |= unsigned{window.rows.has(row + pass * rows_per_pass)} << pass;
    GPUKIT_UNROLL
    for (int box = 0; box < max_boxes; ++box) own_ |= window.columns.has(column + box * columns) ? bit_of(box) : 0;
  }

  /// The warp tile's first element.
  [[nodiscard]] GPUKIT_DEVICE int row() const { return corner_.line; }
  [[nodiscard]] GPUKIT_DEVICE int column() const { return corner_.in_line; }
  [[nodiscard]] GPUKIT_DEVICE int batch() const { return corner_.batch; }

  /// Returns once TMA no longer reads any of the buffers. A block must not exit before.
  GPUKIT_DEVICE static void release_buffers() {
    ptx::tma_store_wait_read<0>();
    ptx::synchronize_warp();
  }

  /// Returns once TMA no longer reads the buffer that the next box goes into.
  GPUKIT_DEVICE static void release_buffer(const memory_plan& plan) {
    if (plan.second_buffer > 0) {
      ptx::tma_store_wait_read<1>();
    } else {
      ptx::tma_store_wait_read<0>();
    }
  }

  /// Puts a box into a buffer that has been released. One of the two calls below must follow.
  GPUKIT_DEVICE void stage(const std::uint32_t* results) const {
    ptx::synchronize_warp();
    GPUKIT_UNROLL
    for (int piece = 0; piece < pieces; piece += 2) {
      const ptx::shared_address to = buffer_ + slot_ + (staged_piece_ ^ piece * 16);
      if constexpr (is_wide) {
        ptx::st_shared_v2(to, results + 2 * piece);
        ptx::st_shared_v2(to + 8 * swizzle_row_bytes, results + 2 * piece + 2);
      } else {
        ptx::stmatrix(to, results + 2 * piece);
      }
    }
  }

  /// Sends the staged box with the warp's own stores, which end sooner than TMA's.
  GPUKIT_DEVICE void send(int box, bool streams) const {
    ptx::synchronize_warp();
    uint4 values[passes];
    GPUKIT_UNROLL
    for (int pass = 0; pass < passes; ++pass) {
      const unsigned piece = (sent_piece_ ^ pass % 2 * rows_per_pass * 16) + pass * rows_per_pass * swizzle_row_bytes;
      values[pass] = ptx::ld_shared_v4(buffer_ + slot_ + piece);
    }
    const unsigned own_passes = (own_ & bit_of(box)) != 0 ? own_ : 0;
    const ptx::cache_policy policy = ptx::store_policy(streams);
    Output* to = to_ + box * columns;
    GPUKIT_UNROLL
    for (int pass = 0; pass < passes; ++pass, to += rows_per_pass * matrix_.leading_dimension) {
      ptx::st_global_v4_if((own_passes >> pass & 1) != 0, to, values[pass], policy);
    }
  }

  /// Sends the staged box with TMA, which does not hold the warp up when memory is busy. TMA takes only whole boxes.
  GPUKIT_DEVICE void send_in_background(int box, bool streams, const destination_map& to, const memory_plan& plan) {
    const unsigned whole = bit_of(box) | ((1U << passes) - 1);
    if (!ptx::in_every_lane((own_ & whole) == whole)) return send(box, streams);
    ptx::fence_proxy_async();
    ptx::synchronize_warp();
    if (ptx::elect_one()) {
      ptx::tma_store(to.map, {corner_.in_line + box * columns, corner_.line, corner_.batch}, buffer_ + slot_,
                     ptx::store_policy(streams));
    }
    ptx::synchronize_warp();
    slot_ = plan.second_buffer - slot_;
  }

 private:
  /// Where a piece lies under TMA's swizzle, which also keeps the warp's writes and reads free of bank conflicts.
  GPUKIT_DEVICE static unsigned piece_offset(unsigned row, unsigned piece) {
    return row * swizzle_row_bytes + (piece ^ row % pieces) * 16;
  }

  GPUKIT_DEVICE static unsigned bit_of(int box) { return 1U << (passes + box); }

  const matrix_view<Output, layout::row_major>& matrix_;
  ptx::shared_address buffer_;
  int slot_ = 0;
  // This lane's first places in a buffer.
  unsigned staged_piece_;
  unsigned sent_piece_;
  ptx::box_corner corner_{};
  Output* to_ = nullptr;
  /// A bit for each pass in which this lane's row is the window's own, and one for each box in which its column is.
  unsigned own_ = 0;
};

#endif

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::tile::hopper

#endif
