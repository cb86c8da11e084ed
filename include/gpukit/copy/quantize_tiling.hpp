// How quantize cuts a row-major matrix into tiles, each of which a block stages in shared memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <gpukit/arch/wide_divisor.hpp>
#include <gpukit/matrix/scaled.hpp>
#include <gpukit/runtime/fast_divisor.hpp>
#include <numeric>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

/// A thread converts this many neighbours at a time.
inline constexpr int quantized_pack = 16;

/// One side of the tiling.
struct quantize_axis {
  quantize_axis(std::int64_t side, std::int64_t block_side, std::int64_t tile_side, bool has_whole_blocks)
      : side(side),
        tiles(ceil_div(side, tile_side)),
        block(block_side),
        block_in_tile(static_cast<int>(smaller(block_side, tile_side))),
        extent(static_cast<int>(tile_side)),
        blocks(ceil_div(extent, block_in_tile.value()) + (has_whole_blocks ? 0 : 1)),
        has_whole_packs(block_side % quantized_pack == 0 || block_side >= side) {}

  /// The matrix's.
  std::int64_t side;
  wide_divisor tiles;
  wide_divisor block;
  /// The block, or the tile if that is shorter.
  fast_divisor block_in_tile;
  /// A tile's.
  int extent;
  /// The most blocks that a tile touches.
  int blocks;
  /// Whether no pack lies in two blocks.
  bool has_whole_packs;
};

struct quantize_tiling {
  /// A staged row starts this many packs after the one above, and one more at every 16th row. That spreads a
  /// transposing read over the banks.
  [[nodiscard]] GPUKIT_HOST_DEVICE int first_pack_of(int row) const {
    return row * packs_across.value() + row / quantized_pack;
  }
  [[nodiscard]] GPUKIT_HOST_DEVICE int packs() const { return down.extent * packs_across.value(); }
  [[nodiscard]] GPUKIT_HOST_DEVICE int blocks() const { return down.blocks * across.blocks; }

  /// The values come first, and then a scale and its reciprocal for each block.
  [[nodiscard]] std::size_t shared_bytes(std::size_t element_bytes) const {
    return first_pack_of(down.extent) * (quantized_pack * element_bytes) + 2 * sizeof(float) * blocks();
  }

  quantize_axis down;
  quantize_axis across;
  fast_divisor packs_across;
  /// If not, blocks reach over several tiles, and the matrix is read twice.
  bool has_whole_blocks;
};

/// `transposes` says that the values are column-major, which needs tall tiles.
inline quantize_tiling tile_for_quantize(std::int64_t rows, std::int64_t columns, scale_block block, bool transposes,
                                         std::size_t element_bytes, std::size_t shared_limit) {
  constexpr std::int64_t usual_bytes = 32768;
  constexpr std::int64_t most_blocks = 1024;
  constexpr std::int64_t tall = 128;
  constexpr std::int64_t rows_in_sector = 8;  // of column-major scales
  const std::int64_t width = round_up(columns, quantized_pack);
  const auto bytes = static_cast<std::int64_t>(element_bytes);
  block = {smaller(block.rows, rows), block.columns >= columns ? width : block.columns};

  // A tile is a multiple of `unit`, as far as the matrix reaches.
  const auto tiling_of = [&](scale_block unit, std::int64_t elements, std::int64_t least_rows, bool has_whole_blocks) {
    const auto most_within = [&](std::int64_t other_side, std::int64_t grain) {
      return larger(elements / other_side / grain, 1) * grain;
    };
    const std::int64_t first_rows =
        smaller(smaller(round_up(least_rows, unit.rows), most_within(unit.columns, unit.rows)), rows);
    const std::int64_t across = smaller(most_within(first_rows, unit.columns), width);
    const std::int64_t down = smaller(most_within(across, unit.rows), rows);
    return quantize_tiling{{rows, block.rows, down, has_whole_blocks},
                           {columns, block.columns, across, has_whole_blocks},
                           fast_divisor(static_cast<int>(across / quantized_pack)),
                           has_whole_blocks};
  };
  // A tall block's tile is wide enough to write whole sectors.
  const std::int64_t packed = std::lcm(block.columns, std::int64_t{quantized_pack});
  const scale_block unit{block.rows, smaller(block.rows > tall ? round_up<std::int64_t>(32, packed) : packed, width)};
  if (unit.rows <= static_cast<std::int64_t>(shared_limit) / bytes / unit.columns) {
    const std::int64_t elements = smaller(usual_bytes / bytes, most_blocks * block.rows * block.columns);
    const quantize_tiling whole = tiling_of(unit, elements, transposes ? tall : rows_in_sector, true);
    if (whole.shared_bytes(element_bytes) <= shared_limit) return whole;
  }
  return tiling_of({quantized_pack, quantized_pack}, usual_bytes / bytes, transposes || block.columns < tall ? tall : 1,
                   false);
}

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
