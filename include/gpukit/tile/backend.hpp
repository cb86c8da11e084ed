// A tile kernel is a template over a backend, which says what its loads and products become.
#pragma once

#include <gpukit/element/traits.hpp>
#include <gpukit/runtime/dynamic_shared.hpp>
#include <gpukit/runtime/warp_rule.hpp>
#include <gpukit/tile/hopper/geometry.hpp>
#include <gpukit/warp/default_atom.hpp>

namespace gpukit::tile {
inline namespace GPUKIT_RUNTIME {

/// A producer warp loads by TMA, and warpgroups multiply with wgmma. Floats are rounded to TF32. In a product of
/// FP8, the bytes of B may be read as the other FP8 type.
template <class Input, class BInput = Input>
struct hopper_backend {
  static_assert(detail::has_wgmma_for<Input> &&
                    (std::is_same_v<Input, BInput> || (detail::is_float8<Input> && detail::is_float8<BInput>)),
                "gpukit::tile: wgmma does not take this type");

  using vendor = gpukit::vendor::nvidia;
  using input = Input;
  using b_input = BInput;
  /// A warp holds wgmma's sums as it does those of mma.sync.
  using atom = warp::mma_sync_atom<vendor, Input>;
  using place = hopper::shared_place;
  static constexpr bool is_hopper = true;
  static constexpr bool loads_asynchronously = true;
};

/// All threads load, with cp.async where the atom has it, and each warp multiplies with the atom.
template <class Vendor, class Input, class Atom = warp::default_atom<Vendor, Input>>
struct warp_backend : detail::warp_rule<Vendor> {
  static_assert(Atom::is_supported, "gpukit::tile: this vendor has no such atom for this input type");

  using vendor = Vendor;
  using input = Input;
  using atom = Atom;
  using place = unsigned char*;
  static constexpr bool is_hopper = false;
  static constexpr bool loads_asynchronously = Atom::copies_asynchronously;
};

/// A block whose warps share `Rows` rows of each register tile, so that a warp owns whole rows. It has `WarpRows` of
/// them, or an atom's if that is more. On Hopper it always has 16.
template <class Backend, int Rows, int WarpRows = 16>
struct block_shape {
  using backend = Backend;
  using vendor = typename Backend::vendor;
  using input = typename Backend::input;
  using atom = typename Backend::atom;
  using sum = detail::accumulator_for<input>;

  static constexpr bool is_hopper = Backend::is_hopper;
  static constexpr int rows = Rows;
  static constexpr int warp_rows = is_hopper ? hopper::warp_tile_rows : detail::larger(WarpRows, atom::m);
  /// The warps that hold register tiles. Hopper's producer comes after them.
  static constexpr int warps = Rows / warp_rows;

  static_assert(is_hopper ? Rows == 64 || Rows == 128 || Rows == 192
                          : Rows > 0 && Rows % warp_rows == 0 && warp_rows % atom::m == 0 &&
                                warps * vendor::warp_size <= vendor::max_block_size,
                "gpukit::tile: a block has 64, 128 or 192 rows on Hopper. Elsewhere they divide into whole atoms for "
                "each warp, and into no more warps than a block can have");

  static constexpr bool has_column_pairs = std::is_same_v<atom, gpukit::warp::mma_sync_atom<vendor, input>>;
  /// Whether a product's sums, once rounded, are fragments of an A as they lie.
  static constexpr bool sums_are_fragments = has_column_pairs && detail::is_16_bit_float<input>;
  /// Whether the lanes that share a row can reach each other with shuffles.
  static constexpr bool shuffles_rows = vendor::has_shuffles && atom::lanes_per_row > 0;

  /// Each warp has a buffer at the start of dynamic shared memory, for what it cannot do in registers. A row of it
  /// holds 32 inputs and their padding, or 16 sums.
  static constexpr int buffer_bytes =
      is_hopper ? hopper::subtile_bytes
      : sums_are_fragments && shuffles_rows
          ? 0
          : detail::round_up(warp_rows * detail::larger<int>(32 * sizeof(input) + 16, 16 * sizeof(sum)), 128);

  GPUKIT_DEVICE static int lane() { return static_cast<int>(threadIdx.x % vendor::warp_size); }
  GPUKIT_DEVICE static int warp() { return static_cast<int>(threadIdx.x / vendor::warp_size); }
  GPUKIT_DEVICE static int first_warp_row() { return warp() * warp_rows; }
  GPUKIT_DEVICE static unsigned char* buffer() { return dynamic_shared() + warp() * buffer_bytes; }
};

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::tile
