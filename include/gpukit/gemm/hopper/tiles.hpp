// The compiled forms of the Hopper kernel, and how each divides up a block's threads and shared memory.
// Plain arithmetic: the planner and the kernel both read it.
#pragma once

#include <array>
#include <gpukit/runtime/numeric.hpp>

namespace gpukit::detail::hopper {

/// A step along K is one line of the widest swizzle: 64 halves, 32 floats or 128 bytes.
inline constexpr int step_bytes = 128;
inline constexpr int max_cluster_size = 8;
inline constexpr int max_stages = 16;

inline constexpr int block_shared_bytes = 232448;
/// Swizzled tiles start at multiples of this.
inline constexpr int tile_alignment = 1024;
/// Room to align the tiles, and for the barriers behind them.
inline constexpr int overhead_bytes = tile_alignment + 512;

/// A warp hands its sums on in patches, each of 16 rows and 32 columns of 32-bit values.
inline constexpr int patch_rows = 16;
inline constexpr int patch_columns = 32;
inline constexpr int patch_bytes = patch_rows * patch_columns * 4;

/// The width of the boxes in which `extent` 16-bit values move when they lie along a line.
GPUKIT_HOST_DEVICE constexpr int panel_width(int extent) { return extent % 64 == 0 ? 64 : 32; }

/// The same for a tile of C.
GPUKIT_HOST_DEVICE constexpr int box_width(int extent, int element_bytes) {
  return element_bytes == 2 ? panel_width(extent) : 32;
}

struct tile_shape {
  int m;
  int n;

  /// The form that runs a plan's tile. With a K-major A, a plan may leave the form's last warps without rows.
  static constexpr tile_shape holding(int rows, int columns) { return {round_up(rows, 64), columns}; }

  [[nodiscard]] GPUKIT_HOST_DEVICE constexpr int consumer_groups() const { return m / 64; }
  [[nodiscard]] GPUKIT_HOST_DEVICE constexpr int consumer_warps() const { return m / patch_rows; }

  /// Whether the consumers need registers from the producer, which must then be a whole warpgroup.
  [[nodiscard]] GPUKIT_HOST_DEVICE constexpr bool borrows_registers() const { return m * n > 128 * 128; }
  [[nodiscard]] GPUKIT_HOST_DEVICE constexpr int threads() const {
    return 32 * (consumer_warps() + (borrows_registers() ? 4 : 1));
  }

  /// When a cluster splits K, each block receives a tile's worth of partial sums. An inbox of their own saves
  /// waiting for the other blocks' last step, but a large one would leave too few stages.
  [[nodiscard]] GPUKIT_HOST_DEVICE constexpr bool inbox_reuses_stages() const { return m * n > 128 * 96; }

  [[nodiscard]] GPUKIT_HOST_DEVICE constexpr int stage_bytes() const { return (m + n) * step_bytes; }

  [[nodiscard]] GPUKIT_HOST_DEVICE constexpr int stages_beside(int other_bytes) const {
    return smaller((block_shared_bytes - overhead_bytes - other_bytes) / stage_bytes(), max_stages);
  }

  /// Each warp's buffer for results on their way out: two patches, unless that costs a short pipeline a stage.
  [[nodiscard]] GPUKIT_HOST_DEVICE constexpr int staging_bytes_per_warp() const {
    const int with_two = stages_beside(consumer_warps() * 2 * patch_bytes);
    const bool costs_a_stage = with_two < 5 && with_two < stages_beside(consumer_warps() * patch_bytes);
    return costs_a_stage ? patch_bytes : 2 * patch_bytes;
  }

  [[nodiscard]] GPUKIT_HOST_DEVICE constexpr int inbox_bytes(int cluster_split) const {
    return round_up(m / patch_rows * (n / patch_columns), cluster_split) * patch_bytes;
  }

  /// The memory behind the stages: the warps' buffers, or the inbox.
  [[nodiscard]] GPUKIT_HOST_DEVICE constexpr int output_bytes(int cluster_split) const {
    if (cluster_split == 1) return consumer_warps() * staging_bytes_per_warp();
    return inbox_reuses_stages() ? 0 : inbox_bytes(cluster_split);
  }

  [[nodiscard]] constexpr int stages(int cluster_split) const { return stages_beside(output_bytes(cluster_split)); }
};

/// Each entry costs every user compile time, so the rarer 8- and 32-bit inputs get fewer.
template <int InputBytes>
constexpr auto tile_shapes() {
  if constexpr (InputBytes == 2) {
    return std::array<tile_shape, 9>{
        {{128, 256}, {128, 224}, {128, 192}, {128, 160}, {128, 128}, {128, 96}, {128, 64}, {64, 128}, {64, 64}}};
  } else {
    return std::array<tile_shape, 3>{{{128, 256}, {128, 128}, {64, 64}}};
  }
}

}  // namespace gpukit::detail::hopper
