// The shape of a cluster, a block's place in it, and whom that block works with.
#pragma once

#include <array>
#include <cstdint>
#include <gpukit/arch/hopper/threads.hpp>
#include <gpukit/runtime/fast_divisor.hpp>
#include <gpukit/tile/hopper/geometry.hpp>

namespace gpukit::tile::hopper {

/// Divides a cluster's ranks into groups of `count` that share an operand, with 2^`shift` from one rank of a group to
/// the next.
struct multicast_group {
  multicast_group(int length = 1, int stride_bits = 0) : count(length), shift(stride_bits) {
    for (int place = 0; place < length; ++place) first_ranks |= 1 << (place << stride_bits);
  }

  [[nodiscard]] GPUKIT_HOST_DEVICE int place_of(int rank) const { return rank >> shift & (count - 1); }
  /// The multicast mask of the group that holds this rank.
  [[nodiscard]] GPUKIT_HOST_DEVICE int ranks_through(int rank) const {
    return first_ranks << (rank - (place_of(rank) << shift));
  }

  /// The blocks in a group: a power of two.
  std::uint8_t count;
  std::uint8_t shift;
  std::uint16_t first_ranks = 0;
};

/// `m` by `n` blocks with neighbouring tiles, which share their loads, and as many again for each further part of K.
/// Ranks count along m first and along the parts last. `m` and `n` are powers of two.
struct cluster_shape {
  explicit cluster_shape(int m = 1, int n = 1, int parts = 1)
      : along_m(m, 0), along_n(n, bits_below(m)), tile_bits(bits_below(m * n)), parts(parts), size(m * n * parts) {}

  multicast_group along_m;
  multicast_group along_n;
  int tile_bits;
  detail::fast_divisor parts;
  detail::fast_divisor size;

 private:
  static int bits_below(int power) {
    int bits = 0;
    while (1 << bits < power) ++bits;
    return bits;
  }
};

/// For each size of cluster, how many run at once.
using cluster_capacity = std::array<int, max_cluster_size + 1>;

#if GPUKIT_HOPPER_HOST
/// For a kernel whose blocks each take a whole SM.
template <class... Parameters>
cluster_capacity count_clusters(void (*kernel)(Parameters...), int threads) {
  [[maybe_unused]] const detail::api::relaxed_capture may_load_kernels;
  cluster_capacity clusters{0, current_device_properties<vendor::nvidia>().multiprocessors};
  for (int size = 2; size <= max_cluster_size; ++size) {
    clusters.at(size) =
        detail::count_resident_clusters(reinterpret_cast<const void*>(kernel), threads, block_shared_bytes, size);
  }
  return clusters;
}
#endif

#if GPUKIT_HOPPER_DEVICE

class cluster_place {
 public:
  GPUKIT_DEVICE explicit cluster_place(const cluster_shape& shape) : shape_(shape), rank_(ptx::rank_in_cluster()) {}

  [[nodiscard]] GPUKIT_DEVICE int row() const { return rank_ & (shape_.along_m.count - 1); }
  [[nodiscard]] GPUKIT_DEVICE int column() const { return shape_.along_n.place_of(rank_); }
  [[nodiscard]] GPUKIT_DEVICE int part() const { return rank_ >> shape_.tile_bits; }

  /// The rank of the block that sums the given part of K for the same tile.
  [[nodiscard]] GPUKIT_DEVICE int rank_with_part(int other) const {
    return rank_ ^ (other ^ part()) << shape_.tile_bits;
  }

  /// A mask of the blocks that load into this one's stages.
  [[nodiscard]] GPUKIT_DEVICE int loading_ranks() const {
    return shape_.along_m.ranks_through(rank_) | shape_.along_n.ranks_through(rank_);
  }

 private:
  const cluster_shape& shape_;
  int rank_;
};

#endif

}  // namespace gpukit::tile::hopper
