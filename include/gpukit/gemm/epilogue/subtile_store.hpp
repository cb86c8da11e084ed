// The Hopper kernel's store path for any alignment, beta and split of K. It turns subtiles of sums into elements of C,
// or into partial sums in scratch.
#pragma once

#include <gpukit/arch/hopper/global_memory.hpp>
#include <gpukit/gemm/epilogue/finish.hpp>
#include <gpukit/gemm/scheduler/dense.hpp>
#include <gpukit/tile/hopper/cluster_sum.hpp>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::detail::hopper {

/// A warp makes this before a tile's steps, while it would only wait. Work that is left for after them delays the
/// kernel's end.
template <class Config>
class subtile_store {
  using sum = typename Config::sum;
  using output = typename Config::output;

 public:
  GPUKIT_DEVICE subtile_store(const typename Config::arguments& given, const block_memory& memory,
                              const work_tile& tile, unsigned warp)
      : result_(given.result),
        tile_(tile),
        has_vectors_(tile.column + tile.columns.end <= given.output.vector_columns),
        corner_(result_.c.data + result_.c.offset(tile.row, tile.column, tile.batch)),
        parts_(memory, given.cluster, given.output.subtiles_per_warp, tile.rows.end, warp) {}

  /// Stores the warp tile that starts at row `first_row` of the tile, from `first_column` on.
  GPUKIT_DEVICE void store(const sum* sums, int first_row, int first_column) const {
    parts_.for_each_subtile(sums, first_row, first_column, [&](const subtile<sum>& part) {
      if (!tile_.rows.has_any(part.row, warp_tile_rows)) return;
      if (!has_vectors_) {
        write_elements(part);
      } else if (result_.splits > 1) {
        part.template for_each_pair<4>(tile_, [&](const auto& pair) { write_partial_sums(pair); });
      } else {
        part.template for_each_pair<width>(tile_, [&](const auto& pair) { write_results(pair); });
      }
    });
  }

 private:
  /// A lane's columns are 16 bytes where they are going, so that each of the warp's stores fills whole sectors.
  static constexpr int width = 16 / sizeof(output);

  /// The compiler sometimes cuts a plain store of sixteen bytes into four.
  template <class Pack>
  GPUKIT_DEVICE static void store_vector(void* to, const Pack& values) {
    st_global_v4_if(true, to, detail::bit_cast<uint4>(values), cache_policy::normal);
  }

  template <class Pair>
  GPUKIT_DEVICE void write_partial_sums(const Pair& pair) const {
    sum* const to = &result_.partial_sum(tile_.split, tile_.at(pair.row, pair.column));
    if (pair.has_upper) store_vector(to, detail::rounded_pack<sum, 4>(pair.upper));
    if (pair.has_lower) store_vector(to + 8 * result_.n(), detail::rounded_pack<sum, 4>(pair.lower));
  }

  template <class Pair>
  GPUKIT_DEVICE void write_results(const Pair& pair) const {
    output* const upper = corner_ + pair.row * result_.c.leading_dimension + pair.column;
    output* const lower = upper + 8 * result_.c.leading_dimension;
    const auto old_upper = detail::read_c<width>(result_, pair.has_upper ? upper : lower);
    const auto old_lower = detail::read_c<width>(result_, pair.has_lower ? lower : upper);
    if (pair.has_upper)
      store_vector(upper, detail::finish<width>(result_, pair.upper, tile_.at(pair.row, pair.column), old_upper));
    if (pair.has_lower)
      store_vector(lower, detail::finish<width>(result_, pair.lower, tile_.at(pair.row + 8, pair.column), old_lower));
  }

  /// A lane takes a column, so that accesses are contiguous at any alignment.
  GPUKIT_DEVICE void write_elements(const subtile<sum>& part) const {
    const int column = part.column + static_cast<int>(lane());
    if (!tile_.columns.has(column)) return;
    const int end = smaller(tile_.rows.end - part.row, warp_tile_rows);
    const std::int64_t stride = result_.c.leading_dimension;
    int row = part.row < tile_.rows.begin ? 8 : 0;  // tiles move by multiples of eight
    output* to = corner_ + (part.row + row) * stride + column;
    sum* partial = result_.splits > 1 ? &result_.partial_sum(tile_.split, tile_.at(part.row + row, column)) : nullptr;
    GPUKIT_NO_UNROLL
    for (; row < end; ++row, to += stride) {
      const sum total = part.in_own_column(row);
      if (partial != nullptr) {
        *partial = total;
        partial += result_.n();
      } else {
        detail::finish_element(result_, total, tile_.at(part.row + row, column), to);
      }
    }
  }

  const typename Config::problem::result& result_;
  const work_tile& tile_;
  bool has_vectors_;
  output* corner_;
  cluster_sum<typename Config::roles, sum, Config::tile().max_n> parts_;
};

}  // namespace gpukit::detail::hopper

#endif
