// How tiles lie in a Hopper block's shared memory and registers. It is plain arithmetic, for the host too.
#pragma once

#include <cstdint>
#include <gpukit/runtime/hopper.hpp>
#include <gpukit/runtime/hopper_types.hpp>
#include <gpukit/runtime/numeric.hpp>

namespace gpukit::tile::hopper {

/// The wrappers of the instructions.
namespace ptx = detail::hopper;

/// A shared tile has the 128-byte swizzle. It is a series of panels, each of which holds one swizzle row of every line.
inline constexpr int swizzle_row_bytes = 128;
inline constexpr int tile_alignment = 1024;

inline constexpr int max_cluster_size = 8;
inline constexpr int max_stages = 16;

/// The most shared memory that a block can have.
inline constexpr int block_shared_bytes = 232448;
/// The barriers take this much, and the tiles start at the next multiple of their alignment.
inline constexpr int barrier_area_bytes = 512;

/// A work_queue's entries, and its shared memory.
inline constexpr int queue_entries = 32;
inline constexpr int queue_bytes = queue_entries * (16 + ptx::mbarrier_bytes);

/// A warpgroup sums 64 rows. Each of its warps has a warp tile of 16, whose 32-bit sums pass through shared memory in
/// subtiles.
inline constexpr int group_rows = 64;
inline constexpr int warp_tile_rows = 16;
inline constexpr int subtile_columns = 32;
inline constexpr int subtile_bytes = warp_tile_rows * subtile_columns * 4;

/// The consumer warps come first. If they borrow the producers' registers, those are a whole warpgroup.
GPUKIT_HOST_DEVICE constexpr int count_threads(int rows, int producer_warps, bool borrows_registers) {
  return 32 * (rows / warp_tile_rows + (borrows_registers ? 4 : producer_warps));
}

/// How a block divides up its shared memory. Offsets count from the first stage.
struct memory_plan {
  int stages = 0;
  int stage_bytes = 0;
  /// Where the warps' buffers start, each of a subtile's size; or the buffer for a sum across the cluster.
  int buffer_offset = 0;
  /// Each warp has up to 4 buffers for its results, this many bytes apart.
  int buffer_stride = 0;
  int buffers = 1;
  /// The buffer for a sum across the cluster lies in the stages, so the sum waits for every block's last step.
  bool buffer_reuses_stages = false;
};

/// A place in shared memory, as loads name it and as wgmma does. A kernel pays only for the form that it uses.
struct shared_place {
  ptx::shared_address address;
  std::uint32_t descriptor;

  GPUKIT_DEVICE shared_place operator+(int bytes) const { return {address + bytes, descriptor + (bytes >> 4)}; }
};

/// Some of a tile's rows or columns.
struct index_range {
  int begin;
  int end;

  [[nodiscard]] GPUKIT_DEVICE bool has(int index) const { return begin <= index && index < end; }
  [[nodiscard]] GPUKIT_DEVICE bool has_any(int first, int count) const {
    return detail::larger(begin, first) < detail::smaller(end, first + count);
  }
  [[nodiscard]] GPUKIT_DEVICE bool has_all(int first, int count) const {
    return begin <= first && first + count <= end;
  }
};

/// A tile of a matrix, by its first element, and which of its rows and columns are to be written.
struct output_window {
  int row;
  int column;
  int batch;
  index_range rows;
  index_range columns;
  int outer_batch = 0;
};

}  // namespace gpukit::tile::hopper
