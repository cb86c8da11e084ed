// Plain data that Hopper's instructions take, on a GPU and on the simulator alike.
#pragma once

#include <array>
#include <cstdint>

namespace gpukit::detail::hopper {

/// A 32-bit address in shared memory. It can also name a place in another block of the cluster.
using shared_address = std::uint32_t;

inline constexpr int mbarrier_bytes = 8;

/// Tells L2 how long to keep a cache line. `normal` and `evict_first` are what createpolicy gives on sm_90, in five
/// instructions each; `none` leaves it to L2.
enum class cache_policy : std::uint64_t {
  none = 0x1000ULL << 48,
  normal = 0x16F0ULL << 48,
  evict_first = 0x12F0ULL << 48
};

/// The coordinates of a TMA box's first element. A line is a row of a row-major matrix, or a column of a column-major
/// one.
struct box_corner {
  int in_line;
  int line;
  int batch;
  int outer_batch = 0;
};

/// What a tensor map is made from: a tensor of rank 4 and a box, with the contiguous dimension first. The box lies in
/// shared memory with the 128-byte swizzle.
struct tensor_description {
  void* data;
  int element_bytes;
  /// Loads round the elements, which are floats, to TF32.
  bool is_tf32;
  std::array<std::uint64_t, 4> sizes;
  /// In bytes, for all but the first dimension.
  std::array<std::uint64_t, 3> strides;
  std::array<std::uint32_t, 4> box;
  /// A load promotes 256 bytes to L2, not 128. Device memory is faster in such pieces.
  bool reads_ahead;
  /// TMA can add to such elements.
  bool is_float;
};

}  // namespace gpukit::detail::hopper
