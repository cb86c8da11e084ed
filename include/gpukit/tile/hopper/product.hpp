// Products by wgmma, which run in the background until they are waited for. Each is one wgmma group.
#pragma once

#include <gpukit/arch/hopper/threads.hpp>
#include <gpukit/arch/hopper/wgmma.hpp>
#include <gpukit/tile/warp_product.hpp>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::detail {

template <class Block>
class product_unit<Block, true> {
 public:
  static constexpr bool needs_first_value = hopper::wgmma_needs_first_value;

  GPUKIT_DEVICE static unsigned find_warp() { return hopper::warp_index(); }

  template <int Pending, class... Sums>
  GPUKIT_DEVICE static void wait(Sums&... sums) {
    hopper::wgmma_wait<Pending>();
    (pin(sums), ...);
  }

  template <class Sums, int Rows, int Depth, layout Layout, class B>
  GPUKIT_DEVICE static void start(Sums& c, tile::shared<Block, Rows, Depth, Layout> a, B b, bool adds, unsigned warp) {
    using a_tile = decltype(a);
    static_assert(Depth % panel_width == 0,
                  "gpukit::tile: on Hopper, an A in shared memory is a multiple of 128 bytes deep");
    constexpr bool transposes = wgmma_transposes<input>;
    static_assert(transposes || (a_tile::is_row_major && !B::is_row_major),
                  "gpukit::tile: on Hopper this type needs a row-major A and a column-major B");
    // A warpgroup's rows are 64 lines of a K-major tile, and one panel of any other.
    const auto group = static_cast<int>(warp / hopper::warps_per_group);
    const auto of_group = a.place + group * (a_tile::is_row_major ? tile::hopper::group_rows : Depth) * row_bytes;
    pin(c);
    hopper::wgmma_fence();
    GPUKIT_UNROLL
    for (int k = 0; k < Depth; k += panel_width) {
      hopper::wgmma<B::columns>::template start<input, a_tile::is_row_major || !transposes,
                                                !B::is_row_major || !transposes, Depth,
                                                typename Block::backend::b_input>(
          c.values, (of_group + offset_of<a_tile::is_row_major, Rows>(k)).descriptor,
          (b.place + offset_of<!B::is_row_major, B::columns>(k)).descriptor, adds || k > 0);
    }
    hopper::wgmma_commit();
  }

  template <class Sums, int Depth, class B>
  GPUKIT_DEVICE static void start(Sums& c, const tile::a_operand<Block, Depth>& a, B b, bool adds, unsigned /*warp*/) {
    a.may_be_read = true;
    pin(c);
    hopper::wgmma_fence();
    GPUKIT_UNROLL
    for (int k = 0; k < Depth; k += 16) {
      hopper::wgmma<B::columns>::template start_from_registers<input, !B::is_row_major, Depth>(
          c.values, a.held.fragments[0][k / 16].words,
          (b.place + offset_of<!B::is_row_major, B::columns>(k)).descriptor, adds || k > 0);
    }
    hopper::wgmma_commit();
  }

 private:
  using input = typename Block::input;
  static constexpr int row_bytes = tile::hopper::swizzle_row_bytes;
  static constexpr int panel_width = row_bytes / sizeof(input);

  /// The bytes from the start of a tile of `Extent` rows of A, or columns of B, to its elements at `k`.
  template <bool IsKMajor, int Extent>
  GPUKIT_DEVICE static constexpr int offset_of(int k) {
    return IsKMajor ? k / panel_width * Extent * row_bytes + k % panel_width * int{sizeof(input)} : k * row_bytes;
  }

  template <class Sums>
  GPUKIT_DEVICE static void pin(Sums& sums) {
    GPUKIT_UNROLL
    for (int index = 0; index < Sums::count; ++index) hopper::pin_register(sums.values[index]);
  }
};

}  // namespace gpukit::detail

#endif
