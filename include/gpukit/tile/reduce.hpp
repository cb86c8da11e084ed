// Reductions along the rows of a register tile. Every lane of the warp makes each call.
#pragma once

#include <gpukit/arch/shuffle.hpp>
#include <gpukit/tile/registers.hpp>

namespace gpukit::tile {
inline namespace GPUKIT_RUNTIME {

/// The first half of reduce_rows: each lane combines its own elements of a row. A loop can go on combining such partial
/// results, and call reduce_across_lanes once at its end.
template <class Block, class T, int Columns, class Operator>
GPUKIT_DEVICE per_row<Block, T> reduce_in_lanes(const registers<Block, T, Columns>& of, const Operator& combine) {
  static_assert(Columns > 1, "gpukit::tile: this tile has only one value for each row already");
  per_row<Block, T> partial;
  per_row<Block, bool> has_any;
  GPUKIT_UNROLL
  for (int index = 0; index < of.count; ++index) {
    const int row = of.row_number(index);
    partial.values[row] = has_any.values[row] ? combine(partial.values[row], of.values[index]) : of.values[index];
    has_any.values[row] = true;
  }
  return partial;
}

/// The second half. The lanes of a row all get the same bits, if the operator commutes.
template <class Block, class T, class Operator>
GPUKIT_DEVICE per_row<Block, T> reduce_across_lanes(per_row<Block, T> partial, const Operator& combine) {
  using atom = typename Block::atom;
  static_assert(sizeof(T) <= sizeof(typename Block::sum), "gpukit::tile: a reduced value is no larger than a sum");
  if constexpr (Block::shuffles_rows) {
    GPUKIT_UNROLL
    for (int distance = 1; distance < atom::lanes_per_row; distance *= 2) {
      GPUKIT_UNROLL
      for (int row = 0; row < partial.count; ++row) {
        T& value = partial.values[row];
        value = combine(value, detail::shuffle_xor<typename Block::vendor>(value, distance));
      }
    }
  } else {
    // Where the layout is unknown, each element of an atom stands for a lane.
    constexpr int width = atom::lanes_per_row > 0 ? atom::lanes_per_row : atom::n;
    const detail::atom_cells<atom> cells(Block::lane());
    auto* const rows = reinterpret_cast<T*>(Block::buffer());
    int index = 0;
    detail::synchronize_warp();
    partial.for_each([&](int row, int /*column*/, T value) {
      const int place = atom::lanes_per_row > 0 ? Block::lane() % width : cells.columns[index++ % atom::rows_per_lane];
      rows[row % Block::warp_rows * width + place] = value;
    });
    detail::synchronize_warp();
    partial.for_each([&](int row, int /*column*/, T& value) {
      const T* const all = rows + row % Block::warp_rows * width;
      value = all[0];
      for (int place = 1; place < width; ++place) value = combine(value, all[place]);
    });
  }
  return partial;
}

/// Combines the elements of each row, in a fixed order.
template <class Block, class T, int Columns, class Operator>
GPUKIT_DEVICE per_row<Block, T> reduce_rows(const registers<Block, T, Columns>& of, const Operator& combine) {
  return tile::reduce_across_lanes(tile::reduce_in_lanes(of, combine), combine);
}

/// For skipping work that would change nothing. It is true if `holds` is for any of this thread's rows, and may be if
/// it is for another of the warp's.
template <class Block>
GPUKIT_DEVICE bool any(const per_row<Block, bool>& holds) {
  bool found = false;
  GPUKIT_UNROLL
  for (int row = 0; row < holds.count; ++row) found |= holds.values[row];
  return detail::in_any_lane_or_this<typename Block::vendor>(found);
}

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::tile
