// Products by a warp's atoms. They have ended when they return.
#pragma once

#include <gpukit/arch/shuffle.hpp>
#include <gpukit/tile/a_operand.hpp>

namespace gpukit::detail {

template <class Block, bool IsHopper = Block::is_hopper>
class product_unit {
 public:
  static constexpr bool needs_first_value = false;

  GPUKIT_DEVICE static unsigned find_warp() { return 0; }

  template <int Pending, class... Sums>
  GPUKIT_DEVICE static void wait(Sums&... /*sums*/) {}

  template <class Sums, int Rows, int Depth, layout Layout, class B>
  GPUKIT_DEVICE static void start(Sums& c, tile::shared<Block, Rows, Depth, Layout> a, B b, bool adds,
                                  unsigned /*warp*/) {
    const operand_view<typename decltype(a)::storage, Layout == layout::row_major> view{a.stored()};
    if (!adds) clear<B::columns>(c);
    add<Depth>(c, b, 0, [&](int down, int k) {
      return atom::load_a(view, Block::first_warp_row() + down * atom::m, k, Block::lane());
    });
  }

  template <class Sums, int Depth, class B>
  GPUKIT_DEVICE static void start(Sums& c, const tile::a_operand<Block, Depth>& a, B b, bool adds, unsigned /*warp*/) {
    if (!adds) clear<B::columns>(c);
    if constexpr (Block::sums_are_fragments) {
      add<Depth>(c, b, 0, [&](int down, int k) { return a.held.fragments[down][k / atom::k]; });
    } else {
      constexpr int part = larger(atom::n, atom::k);
      using storage = padded_tile<input, Block::warp_rows, part, true, 16 / sizeof(input)>;
      static_assert(sizeof(storage) <= Block::buffer_bytes);
      auto& buffer = *reinterpret_cast<storage*>(Block::buffer());
      const atom_cells<atom> cells(Block::lane());
      GPUKIT_UNROLL
      for (int first = 0; first < Depth; first += part) {
        detail::synchronize_warp();
        GPUKIT_UNROLL
        for (int index = 0; index < a.elements.count; ++index) {
          const int column = index / atom::sums_per_lane % a.elements.atoms_across * atom::n - first;
          if (column < 0 || column >= part) continue;
          const int cell = index % atom::sums_per_lane;
          const int row = index / a.elements.first_of(1, 0) * atom::m + cells.rows[atom::row_number(cell)];
          *buffer.at(row, column + cells.columns[cell]) = a.elements.values[index];
        }
        detail::synchronize_warp();
        add<part>(c, b, first, [&](int down, int k) {
          return atom::load_a(operand_view<storage, true>{buffer}, down * atom::m, k, Block::lane());
        });
      }
    }
  }

 private:
  using atom = typename Block::atom;
  using input = typename Block::input;

  template <int Columns, class Sums>
  GPUKIT_DEVICE static void clear(Sums& c) {
    GPUKIT_UNROLL
    for (int index = 0; index < Sums::count; ++index) {
      if (index % Sums::first_of(1, 0) < Sums::first_of(0, Columns / atom::n)) c.values[index] = 0;
    }
  }

  /// Adds the product of `a_at(atom's row, k)` and `Depth` of B's rows, from `first` on.
  template <int Depth, class Sums, class B, class A>
  GPUKIT_DEVICE static void add(Sums& c, B b, int first, const A& a_at) {
    static_assert(atom::is_in_this_pass || Depth == 0,
                  "gpukit::tile: the architecture being built for lacks this atom");
    constexpr int down = Sums::atoms_down;
    constexpr int across = B::columns / atom::n;
    const operand_view<typename B::storage, !B::is_row_major> view{b.stored()};
    typename atom::sums sums[down][across];
    const auto for_each_sum = [&](const auto& visit) {
      GPUKIT_UNROLL
      for (int index = 0; index < down * across * atom::sums_per_lane; ++index) {
        const int i = index / atom::sums_per_lane / across;
        const int j = index / atom::sums_per_lane % across;
        const int cell = index % atom::sums_per_lane;
        visit(atom::sum_at(sums[i][j], cell), c.values[Sums::first_of(i, j) + cell]);
      }
    };
    const auto add_slice = [&](int k) {
      decltype(a_at(0, 0)) of_a[down];
      GPUKIT_UNROLL
      for (int i = 0; i < down; ++i) of_a[i] = a_at(i, k);
      GPUKIT_UNROLL
      for (int j = 0; j < across; ++j) {
        const auto of_b = atom::load_b(view, j * atom::n, first + k, Block::lane());
        GPUKIT_UNROLL
        for (int i = 0; i < down; ++i) atom::multiply_add(sums[i][j], of_a[i], of_b);
      }
    };

    for_each_sum([](auto& in_atom, const auto& in_tile) { in_atom = in_tile; });
    if constexpr (atom::k > 1) {
      GPUKIT_UNROLL
      for (int k = 0; k < Depth; k += atom::k) add_slice(k);
    } else {
      GPUKIT_NO_UNROLL
      for (int k = 0; k < Depth; ++k) add_slice(k);
    }
    for_each_sum([](const auto& in_atom, auto& in_tile) { in_tile = in_atom; });
  }
};

}  // namespace gpukit::detail
