// A tile of inputs in shared memory.
#pragma once

#include <gpukit/arch/hopper/shared_memory.hpp>
#include <gpukit/matrix/view.hpp>
#include <gpukit/tile/backend.hpp>
#include <gpukit/warp/operand_tile.hpp>

namespace gpukit {
namespace detail {

/// The form in which TMA writes a tile and wgmma reads it. tile/hopper/geometry.hpp describes it.
template <class T, int Lines, int LineLength>
struct paneled_tile {
  using value_type = T;
  static constexpr unsigned panel_width = tile::hopper::swizzle_row_bytes / sizeof(T);
  static constexpr unsigned pitch = panel_width;

  [[nodiscard]] GPUKIT_DEVICE const T* at(unsigned line, unsigned along) const {
    return elements + (along / panel_width * Lines + line) * pitch +
           (along % panel_width ^ line % 8 * (16 / sizeof(T)));
  }

  T elements[Lines * round_up<int>(LineLength, panel_width)];
};

template <class Block, int Lines, int LineLength, class T = typename Block::input>
using tile_storage =
    std::conditional_t<Block::is_hopper, paneled_tile<T, Lines, LineLength>,
                       std::conditional_t<Block::atom::copies_asynchronously, swizzled_tile<T, Lines, LineLength, true>,
                                          padded_tile<T, Lines, LineLength, true, 16 / sizeof(T)>>>;

/// A stored tile as the atoms index their operands, which is by (outer, k).
template <class Storage, bool KMajor>
struct operand_view {
  static constexpr bool is_k_major = KMajor;
  static constexpr int pitch = Storage::pitch;

  [[nodiscard]] GPUKIT_DEVICE const typename Storage::value_type* at(int outer, int k, int more_outer = 0,
                                                                     int more_k = 0) const {
    return KMajor ? stored.at(outer + more_outer, k + more_k) : stored.at(k + more_k, outer + more_outer);
  }

  const Storage& stored;
};

GPUKIT_DEVICE const void* pointer_to(const unsigned char* place) { return place; }
#if GPUKIT_HOPPER_DEVICE
GPUKIT_DEVICE const void* pointer_to(tile::hopper::shared_place place) {
  return &hopper::shared_at<char>(place.address);
}
#endif

}  // namespace detail

namespace tile {
inline namespace GPUKIT_RUNTIME {

/// Names a tile that a stage holds, in the layout of the matrix that it was loaded from. It is as cheap to copy as a
/// pointer, and can be read until the stage is released.
template <class Block, int Rows, int Columns, layout Layout = layout::row_major>
struct shared {
  static constexpr int rows = Rows;
  static constexpr int columns = Columns;
  static constexpr bool is_row_major = Layout == layout::row_major;
  static constexpr int lines = is_row_major ? Rows : Columns;
  static constexpr int line_length = is_row_major ? Columns : Rows;
  using storage = detail::tile_storage<Block, lines, line_length>;

  [[nodiscard]] GPUKIT_DEVICE const storage& stored() const {
    return *static_cast<const storage*>(detail::pointer_to(place));
  }

  GPUKIT_DEVICE typename Block::input operator()(int row, int column) const {
    return is_row_major ? *stored().at(row, column) : *stored().at(column, row);
  }

  typename Block::backend::place place;
};

/// The same memory with rows and columns exchanged.
template <class Block, int Rows, int Columns, layout Layout>
GPUKIT_DEVICE shared<Block, Columns, Rows, detail::other_layout(Layout)> transposed(
    shared<Block, Rows, Columns, Layout> of) {
  return {of.place};
}

}  // namespace GPUKIT_RUNTIME
}  // namespace tile
}  // namespace gpukit
