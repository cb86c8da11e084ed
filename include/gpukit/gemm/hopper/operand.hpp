// How one step of A or B lies in a stage: the copy engine writes it that way, and wgmma reads it.
#pragma once

#include <cstdint>
#include <gpukit/arch/hopper/threads.hpp>
#include <gpukit/arch/hopper/tma.hpp>
#include <gpukit/arch/hopper/wgmma.hpp>
#include <gpukit/gemm/hopper/tiles.hpp>
#include <gpukit/runtime/hopper.hpp>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::detail::hopper {

/// Where a tile's step starts in an operand. `across` is the row of A or the column of B.
struct operand_corner {
  int across;
  int k;
  int batch;
};

/// `Extent` rows of A or columns of B. K-major, they are one box with a line for each. Otherwise the lines run across,
/// one for each k, and the tile is a row of panels that are each one swizzle wide.
template <int Extent, bool IsKMajor>
struct operand_tile {
  static constexpr int width = panel_width(Extent);
  static constexpr int panel_bytes = width * step_bytes;

  /// If `is_shared`, each block of the pair loads half the lines, for both. A K-major tile may be cut to `extent`.
  GPUKIT_DEVICE static void load(shared_address to, const tensor_map& map, operand_corner from, int extent,
                                 bool is_shared, shared_address barrier) {
    constexpr int boxes = IsKMajor ? 1 : Extent / width;
    const int half_lines = IsKMajor ? extent >> 1 : 32;
    const auto corner = [&](int box, int line) {
      return IsKMajor ? box_corner{from.k, from.across + line, from.batch}
                      : box_corner{from.across + box * width, from.k + line, from.batch};
    };
    if (is_shared) {
      const int line = rank_in_cluster() * half_lines;
      const shared_address half = to + line * (IsKMajor ? step_bytes : 2 * width);
      GPUKIT_UNROLL
      for (int box = 0; box < boxes; ++box)
        load_box_for_pair(half + box * panel_bytes, map, corner(box, line), barrier);
    } else {
      GPUKIT_UNROLL
      for (int box = 0; box < boxes; ++box) load_box(to + box * panel_bytes, map, corner(box, 0), barrier);
    }
  }

  /// A swizzle repeats every eight lines.
  GPUKIT_DEVICE static std::uint64_t descriptor(shared_address start) {
    constexpr int line_bytes = IsKMajor ? step_bytes : 2 * width;
    return matrix_descriptor(start, IsKMajor ? 16 : panel_bytes, 8 * line_bytes, line_bytes);
  }

  /// What to add to a descriptor for the next quarter of a step.
  static constexpr int next_quarter = (IsKMajor ? step_bytes : panel_bytes) / 4 / 16;
};

template <class Form>
using a_tile = operand_tile<Form::tile().m, Form::a_is_k_major>;

template <class Form>
using b_tile = operand_tile<Form::tile().n, Form::b_is_k_major>;

}  // namespace gpukit::detail::hopper

#endif
