// A box is 128 bytes of each row of a warp tile. A warp's buffer in shared memory holds one, under TMA's swizzle, and
// turns wgmma's register layout into rows and back.
#pragma once

#include <cstdint>
#include <gpukit/arch/hopper/threads.hpp>
#include <gpukit/arch/hopper/tma.hpp>
#include <gpukit/element/traits.hpp>
#include <gpukit/matrix/view.hpp>
#include <gpukit/tile/hopper/geometry.hpp>

#if GPUKIT_HOPPER_HOST

namespace gpukit::tile::hopper {
inline namespace GPUKIT_RUNTIME {

/// What TMA needs to move a matrix's boxes. It lies among a kernel's __grid_constant__ parameters.
struct box_map {
  box_map() = default;

  /// With more `rows`, one TMA instruction moves the boxes of several warps, whose buffers lie in a row.
  template <class T>
  explicit box_map(const matrix_view<T, layout::row_major>& view, int rows = warp_tile_rows,
                   int columns = swizzle_row_bytes / sizeof(T))
      : map(ptx::make_tensor_map(view, {columns, rows})) {}

  ptx::tensor_map map{};
};

}  // namespace GPUKIT_RUNTIME

#if GPUKIT_HOPPER_DEVICE

/// Where a lane's part of each box lies, in a buffer and in a matrix, for a warp tile with up to `MaxColumns`. The
/// matrix is aligned to 16 bytes, and so are the ends of the window's own columns.
template <class T, int MaxColumns>
class box_layout {
 public:
  static constexpr bool is_wide = element_traits<T>::bits == 32;
  static_assert(is_wide || sizeof(T) == 2, "gpukit: a box holds elements of 16 or 32 bits");
  // A lane moves one 16-byte piece of a row in each pass.
  static constexpr int pieces = swizzle_row_bytes / 16;
  static constexpr int rows_per_pass = ptx::warp_size / pieces;
  static constexpr int passes = warp_tile_rows / rows_per_pass;

  static constexpr int columns = swizzle_row_bytes / sizeof(T);
  static constexpr int max_boxes = MaxColumns / columns;
  /// The registers in which a lane holds its part of a box: its elements in the order of its sums, packed.
  static constexpr int words = 4 * passes;
  static_assert(MaxColumns % columns == 0 && warp_tile_rows * swizzle_row_bytes == subtile_bytes);

  GPUKIT_DEVICE box_layout()
      : first_of_words_(is_wide ? piece_offset(ptx::lane() / 4, ptx::lane() % 4 / 2) + ptx::lane() % 2 * 8
                                : piece_offset(ptx::lane() % 16, ptx::lane() / 16)),
        first_of_rows_(piece_offset(ptx::lane() / pieces, ptx::lane() % pieces)) {}

  /// Moves to the warp tile that starts at row `first` of the window.
  GPUKIT_DEVICE void seek(const output_window& window, int first) {
    corner_ = {window.column, window.row + first, window.batch, window.outer_batch};
    const int row = first + own_row();
    const int column = own_column();
    own_ = 0;
    GPUKIT_UNROLL
    for (int pass = 0; pass < passes; ++pass) own_ |= unsigned{window.rows.has(row + pass * rows_per_pass)} << pass;
    GPUKIT_UNROLL
    for (int box = 0; box < max_boxes; ++box) own_ |= window.columns.has(column + box * columns) ? bit_of(box) : 0;
  }

  /// The warp tile's first element.
  [[nodiscard]] GPUKIT_DEVICE const ptx::box_corner& corner() const { return corner_; }

  /// Where in a buffer the lane's four words from `word` on go. For 16-bit elements, that is a row for stmatrix and
  /// ldmatrix. For 32-bit ones it is the place of two words, and the other two lie eight rows below.
  [[nodiscard]] GPUKIT_DEVICE unsigned offset_of_words(int word) const { return first_of_words_ ^ word * 8; }

  /// Where in a buffer the lane's piece of a pass lies.
  [[nodiscard]] GPUKIT_DEVICE unsigned offset_of_pass(int pass) const {
    return (first_of_rows_ ^ pass % 2 * rows_per_pass * 16) + pass * rows_per_pass * swizzle_row_bytes;
  }

  template <class Element>
  [[nodiscard]] GPUKIT_DEVICE Element* first_piece(const matrix_view<Element, layout::row_major>& matrix) const {
    return matrix.data +
           matrix.offset(corner_.line + own_row(), corner_.in_line + own_column(), corner_.batch, corner_.outer_batch);
  }

  /// Calls `move(pass, the piece in the matrix, whether it is the window's own)`. `first` is what first_piece gave.
  template <class Element, class Move>
  GPUKIT_DEVICE void for_each_piece(Element* first, std::int64_t leading_dimension, int box, const Move& move) const {
    const unsigned own_passes = (own_ & bit_of(box)) != 0 ? own_ : 0;
    Element* piece = first + box * columns;
    GPUKIT_UNROLL
    for (int pass = 0; pass < passes; ++pass, piece += rows_per_pass * leading_dimension) {
      move(pass, piece, (own_passes >> pass & 1) != 0);
    }
  }

  /// Whether all of the box is the window's own. The whole warp asks.
  [[nodiscard]] GPUKIT_DEVICE bool is_whole(int box) const {
    const unsigned whole = bit_of(box) | ((1U << passes) - 1);
    return ptx::in_every_lane((own_ & whole) == whole);
  }

 private:
  /// The swizzle also keeps the warp's writes and reads free of bank conflicts.
  GPUKIT_DEVICE static unsigned piece_offset(unsigned row, unsigned piece) {
    return row * swizzle_row_bytes + (piece ^ row % pieces) * 16;
  }

  GPUKIT_DEVICE static unsigned bit_of(int box) { return 1U << (passes + box); }

  // Of the lane's first piece, in the warp tile.
  GPUKIT_DEVICE static int own_row() { return static_cast<int>(ptx::lane() / pieces); }
  GPUKIT_DEVICE static int own_column() { return static_cast<int>(ptx::lane() % pieces * (columns / pieces)); }

  unsigned first_of_words_;
  unsigned first_of_rows_;
  ptx::box_corner corner_{};
  /// A bit for each pass in which this lane's row is the window's own, and one for each box in which its column is.
  unsigned own_ = 0;
};

#endif

}  // namespace gpukit::tile::hopper

#endif
