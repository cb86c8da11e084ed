// Moves register tiles from shared and global memory, and to global memory.
#pragma once

#include <gpukit/arch/rounding.hpp>
#include <gpukit/arch/shuffle.hpp>
#include <gpukit/tile/global.hpp>
#include <gpukit/tile/hopper/box_writer.hpp>
#include <gpukit/tile/registers.hpp>

namespace gpukit {
namespace detail {

/// The part of a matrix from `at` on, in one batch. Lanes load and store each other's elements, so what the warp has
/// done to the matrix so far comes first.
template <class T, layout Layout>
GPUKIT_DEVICE matrix_view<T, Layout> rest_from(const matrix_view<T, Layout>& view, tile::corner at) {
  detail::synchronize_warp();
  if (view.empty() || at.row >= view.rows || at.column >= view.columns) return {};
  detail::check_corner(view, at);
  return {&view(at.row, at.column, at.batch, at.outer_batch), view.rows - at.row, view.columns - at.column,
          view.leading_dimension};
}

/// In the layout of mma.sync a lane holds pairs of columns. This stores them as pairs, if `to` holds the whole tile and
/// is aligned for that. Returns whether it does.
template <class Output, class Block, class T, int Columns>
GPUKIT_DEVICE bool store_pairs(const matrix_view<Output, layout::row_major>& to,
                               const tile::registers<Block, T, Columns>& from) {
  if (to.rows < Block::rows || to.columns < Columns || to.leading_dimension % 2 != 0 ||
      !detail::is_aligned(to.data, 2 * sizeof(Output)))
    return false;
  int index = 0;
  from.for_each([&](int row, int column, const T& value) {
    if (index++ % 2 == 0) detail::store_pack(&to(row, column), detail::rounded_pack<Output, 2>(&value));
  });
  return true;
}

#if GPUKIT_HOPPER_DEVICE
/// Stores whole rows of 128 bytes, if `to` is aligned for that. Returns whether it is.
template <class Output, class Block, class T, int Columns>
GPUKIT_DEVICE bool store_boxes(const matrix_view<Output, layout::row_major>& to,
                               const tile::registers<Block, T, Columns>& from) {
  using writer = tile::hopper::box_writer<Output, Columns>;
  constexpr int piece = 16 / sizeof(Output);
  const auto columns = static_cast<int>(smaller(to.columns, Columns));
  if (!detail::is_aligned(to.data, 16) || to.leading_dimension % piece != 0 || columns % piece != 0) return false;
  writer boxes(to, hopper::address_of(Block::buffer()));
  boxes.seek({0, 0, 0, {0, static_cast<int>(smaller(to.rows, Block::rows))}, {0, columns}}, Block::first_warp_row());
  GPUKIT_UNROLL
  for (int box = 0; box < writer::max_boxes; ++box) {
    boxes.stage(detail::rounded_pack<Output, writer::columns / 2>(&from.values[box * writer::columns / 2]).words);
    boxes.send(box, false);
  }
  return true;
}
#endif

}  // namespace detail

namespace tile {
inline namespace GPUKIT_RUNTIME {

/// A shared tile's elements, in the type of the sums.
template <class Block, int Rows, int Columns, layout Layout>
GPUKIT_DEVICE registers<Block, typename Block::sum, Columns> load(shared<Block, Rows, Columns, Layout> from) {
  static_assert(Rows == Block::rows, "gpukit::tile: a register tile has the block's rows");
  registers<Block, typename Block::sum, Columns> loaded{uninitialized{}};
  loaded.for_each(
      [&](int row, int column, auto& value) { value = detail::convert<typename Block::sum>(from(row, column)); });
  return loaded;
}

/// The tile of a matrix that starts at `at`, in the type of the sums, with zeros outside the matrix.
template <class Block, int Columns, class T, layout Layout>
GPUKIT_DEVICE registers<Block, typename Block::sum, Columns> load(const matrix_view<T, Layout>& from, corner at) {
  const matrix_view<T, Layout> rest = detail::rest_from(from, at);
  registers<Block, typename Block::sum, Columns> loaded;
  loaded.for_each([&](int row, int column, auto& value) {
    if (row < rest.rows && column < rest.columns) value = detail::convert<typename Block::sum>(rest(row, column));
  });
  return loaded;
}

/// Converts a register tile to the matrix's type and writes it at `at`, as far as the matrix reaches.
template <class Output, layout Layout, class Block, class T, int Columns>
GPUKIT_DEVICE void store(const matrix_view<Output, Layout>& to, corner at, const registers<Block, T, Columns>& from) {
  static_assert(!std::is_const_v<Output>, "gpukit::tile::store: the view is of const elements");
  const matrix_view<Output, Layout> rest = detail::rest_from(to, at);
  if (rest.empty()) return;
  constexpr int bits = element_traits<Output>::bits;
  if constexpr (Layout == layout::row_major && !std::is_const_v<Output> && (bits == 16 || bits == 32)) {
    if constexpr (Block::is_hopper && Columns * bits % 1024 == 0) {
#if GPUKIT_HOPPER_DEVICE
      if (detail::store_boxes(rest, from)) return;
#endif
    } else if constexpr (Block::has_column_pairs && Columns > 1) {
      if (detail::store_pairs(rest, from)) return;
    }
  }
  const auto rows = static_cast<int>(detail::smaller(rest.rows, Block::rows));
  const auto columns = static_cast<int>(detail::smaller(rest.columns, Columns));
  from.for_each([&](int row, int column, T value) {
    if constexpr (!std::is_const_v<Output>) {
      if (row < rows && column < columns) rest(row, column) = detail::convert<Output>(value);
    }
  });
}

}  // namespace GPUKIT_RUNTIME
}  // namespace tile
}  // namespace gpukit
