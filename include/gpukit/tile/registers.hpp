// A tile in the registers of a block's warps, laid out as the backend's products leave their sums.
#pragma once

#include <gpukit/tile/backend.hpp>

namespace gpukit {
namespace detail {

/// Where a lane's part of an atom lies in it.
template <class Atom>
struct atom_cells {
  GPUKIT_DEVICE explicit atom_cells(int lane) {
    typename Atom::sums any{};
    int index = 0;
    Atom::for_each(any, lane, [&](int row, int column, const auto& /*sum*/) {
      rows[Atom::row_number(index)] = row;
      columns[index++] = column;
    });
  }

  int rows[Atom::rows_per_lane];
  int columns[Atom::sums_per_lane];
};

}  // namespace detail

namespace tile {
inline namespace GPUKIT_RUNTIME {

/// Asks for values that are not set.
struct uninitialized {};

/// The block's rows by `Columns`. With one column, every lane that shares a row has a copy of its value.
template <class Block, class T, int Columns>
struct registers {
  using block = Block;
  using value_type = T;
  using atom = typename Block::atom;
  static constexpr int columns = Columns;

  static_assert(Columns == 1 || (Columns > 0 && Columns % atom::n == 0),
                "gpukit::tile: a register tile's columns must be whole atoms. Multiples of 32 suit every backend");

  static constexpr int atoms_down = Block::warp_rows / atom::m;
  static constexpr int atoms_across = detail::ceil_div(Columns, atom::n);
  /// How many values a thread holds.
  static constexpr int count = atoms_down * (Columns == 1 ? atom::rows_per_lane : atoms_across * atom::sums_per_lane);

  /// The number of the first value of an atom.
  GPUKIT_DEVICE static constexpr int first_of(int down, int across) {
    return (down * atoms_across + across) * atom::sums_per_lane;
  }

  /// The number, in a tile of one column, of the row in which value `index` lies.
  GPUKIT_DEVICE static constexpr int row_number(int index) {
    if (Columns == 1) return index;
    return index / first_of(1, 0) * atom::rows_per_lane + atom::row_number(index % atom::sums_per_lane);
  }

  GPUKIT_DEVICE explicit registers(T value = T{}) { fill(value); }
  GPUKIT_DEVICE explicit registers(uninitialized /*tag*/) {}

  GPUKIT_DEVICE void fill(T value) {
    GPUKIT_UNROLL
    for (int index = 0; index < count; ++index) values[index] = value;
  }

  /// Calls `visit(row, column, value)` for each value that this thread holds, in the tile's own coordinates.
  template <class Visit>
  GPUKIT_DEVICE void for_each(const Visit& visit) {
    visit_all(values, visit);
  }
  template <class Visit>
  GPUKIT_DEVICE void for_each(const Visit& visit) const {
    visit_all(values, visit);
  }

  /// Sets every element for which `keeps(row, column)` is false to `value`.
  template <class Keeps>
  GPUKIT_DEVICE void mask(const Keeps& keeps, T value) {
    for_each([&](int row, int column, T& each) { each = keeps(row, column) ? each : value; });
  }

  T values[count];

 private:
  template <class Value, class Visit>
  GPUKIT_DEVICE static void visit_all(Value* own, const Visit& visit) {
    const detail::atom_cells<atom> cells(Block::lane());
    GPUKIT_UNROLL
    for (int index = 0; index < count; ++index) {
      const int number = row_number(index);
      const int row =
          Block::first_warp_row() + number / atom::rows_per_lane * atom::m + cells.rows[number % atom::rows_per_lane];
      const int column =
          index / atom::sums_per_lane % atoms_across * atom::n + cells.columns[index % atom::sums_per_lane];
      visit(row, Columns == 1 ? 0 : column, own[index]);
    }
  }
};

/// A value for each row.
template <class Block, class T = typename Block::sum>
using per_row = registers<Block, T, 1>;

}  // namespace GPUKIT_RUNTIME
}  // namespace tile
}  // namespace gpukit
