// The left operand of a product, held in registers.
#pragma once

#include <gpukit/arch/hopper/wgmma.hpp>
#include <gpukit/arch/rounding.hpp>
#include <gpukit/tile/registers.hpp>
#include <gpukit/tile/shared.hpp>

namespace gpukit::tile {
inline namespace GPUKIT_RUNTIME {

/// The block's rows by `Columns` inputs. as_a makes one.
///
/// wgmma reads these registers until it ends, and ptxas lets a loop write them again before that. So an operand that a
/// product has taken waits for all products when it is replaced or destroyed.
template <class Block, int Columns, bool HasFragments = Block::sums_are_fragments>
struct a_operand {
  static constexpr int rows = Block::rows;
  static constexpr int columns = Columns;

  a_operand() = default;
  GPUKIT_DEVICE a_operand(const a_operand& other) : held(other.held) {}
  GPUKIT_DEVICE ~a_operand() { wait_until_unread(); }

  GPUKIT_DEVICE a_operand& operator=(const a_operand& other) {  // NOLINT(bugprone-unhandled-self-assignment)
    wait_until_unread();
    held = other.held;
    return *this;
  }

  struct {
    typename Block::atom::fragment fragments[Block::warp_rows / 16][Columns / 16];
  } held;
  mutable bool may_be_read = false;

 private:
  GPUKIT_DEVICE void wait_until_unread() {
#if GPUKIT_HOPPER_DEVICE
    if (!Block::is_hopper || !may_be_read) return;
    detail::hopper::wgmma_wait<0>();
    GPUKIT_UNROLL
    for (int word = 0; word < Columns / 4; ++word)
      detail::hopper::pin_register(held.fragments[0][word / 4].words[word % 4]);
    may_be_read = false;
#endif
  }
};

/// Where sums do not lie as fragments do, a product passes the operand through the warp's buffer.
template <class Block, int Columns>
struct a_operand<Block, Columns, false> {
  static_assert(!Block::is_hopper, "gpukit::tile: on Hopper only a 16-bit A can come from registers");
  static constexpr int rows = Block::rows;
  static constexpr int columns = Columns;

  registers<Block, typename Block::input, Columns> elements;
};

/// Rounds a register tile to the input type.
template <class Block, class T, int Columns>
GPUKIT_DEVICE a_operand<Block, Columns> as_a(const registers<Block, T, Columns>& from) {
  using input = typename Block::input;
  a_operand<Block, Columns> a;
  if constexpr (Block::sums_are_fragments) {
    GPUKIT_UNROLL
    for (int index = 0; index < from.count / 8; ++index) {
      a.held.fragments[index / from.atoms_across][index % from.atoms_across] =
          detail::bit_cast<typename Block::atom::fragment>(detail::rounded_pack<input, 8>(&from.values[index * 8]));
    }
  } else {
    GPUKIT_UNROLL
    for (int index = 0; index < from.count; ++index)
      a.elements.values[index] = detail::convert<input>(from.values[index]);
  }
  return a;
}

/// Copies a shared tile, whose stage can then be released.
template <class Block, int Rows, int Columns, layout Layout>
GPUKIT_DEVICE a_operand<Block, Columns> as_a(shared<Block, Rows, Columns, Layout> from) {
  static_assert(Rows == Block::rows, "gpukit::tile: A must have the block's rows");
  a_operand<Block, Columns> a;
  if constexpr (Block::sums_are_fragments) {
    const detail::operand_view<typename decltype(from)::storage, Layout == layout::row_major> view{from.stored()};
    GPUKIT_UNROLL
    for (int index = 0; index < Block::warp_rows / 16 * (Columns / 16); ++index) {
      const int down = index / (Columns / 16);
      const int across = index % (Columns / 16);
      a.held.fragments[down][across] =
          Block::atom::load_a(view, Block::first_warp_row() + down * 16, across * 16, Block::lane());
    }
  } else {
    a.elements.for_each([&](int row, int column, auto& element) { element = from(row, column); });
  }
  return a;
}

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::tile
