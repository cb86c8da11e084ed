// The shape of a cluster, a block's place in it, and whom that block works with.
#pragma once

#include <gpukit/arch/hopper/threads.hpp>
#include <gpukit/runtime/fast_divisor.hpp>
#include <gpukit/runtime/hopper.hpp>

#if GPUKIT_HOPPER_HOST

namespace gpukit::detail::hopper {

/// `m` by `n` blocks with neighbouring tiles, which share their loads, and as many again for each further part of K.
/// Ranks count along m first and along the parts last. `m` and `n` are powers of two.
struct cluster_shape {
  cluster_shape(int m, int n, int parts)
      : m(m), n(n), m_bits(bits_below(m)), n_bits(bits_below(n)), parts(parts), size(m * n * parts) {
    for (int column = 0; column < n; ++column) first_row_ranks |= 1 << column * m;
  }

  [[nodiscard]] GPUKIT_HOST_DEVICE bool shares_loads() const { return m_bits + n_bits > 0; }
  [[nodiscard]] GPUKIT_HOST_DEVICE bool splits_k() const { return parts.value() > 1; }

  int m;
  int n;
  int m_bits;
  int n_bits;
  /// A bit for each block in the row of rank 0.
  int first_row_ranks = 0;
  fast_divisor parts;
  fast_divisor size;

 private:
  static int bits_below(int power) {
    int bits = 0;
    while (1 << bits < power) ++bits;
    return bits;
  }
};

#if GPUKIT_HOPPER_DEVICE

/// The blocks that need the same tile of an operand. Each loads an equal share of it, for all.
struct load_sharers {
  /// This block's number among them.
  int own;
  /// A bit for each one's rank.
  int ranks;
  bool are_several;
};

class cluster_place {
 public:
  GPUKIT_DEVICE explicit cluster_place(const cluster_shape& shape) : shape_(shape), rank_(rank_in_cluster()) {}

  [[nodiscard]] GPUKIT_DEVICE int row() const { return rank_ & (shape_.m - 1); }
  [[nodiscard]] GPUKIT_DEVICE int column() const { return rank_ >> shape_.m_bits & (shape_.n - 1); }
  [[nodiscard]] GPUKIT_DEVICE int part() const { return rank_ >> tile_bits(); }

  /// Of the block that sums the given part of K for the same tile.
  [[nodiscard]] GPUKIT_DEVICE int rank_with_part(int other) const { return rank_ ^ (other ^ part()) << tile_bits(); }

  [[nodiscard]] GPUKIT_DEVICE load_sharers sharers_of_a() const {
    return {column(), shape_.first_row_ranks << (rank_ - column() * shape_.m), shape_.n > 1};
  }
  [[nodiscard]] GPUKIT_DEVICE load_sharers sharers_of_b() const {
    return {row(), ((1 << shape_.m) - 1) << (rank_ - row()), shape_.m > 1};
  }

 private:
  [[nodiscard]] GPUKIT_DEVICE int tile_bits() const { return shape_.m_bits + shape_.n_bits; }

  const cluster_shape& shape_;
  int rank_;
};

#endif

}  // namespace gpukit::detail::hopper

#endif
