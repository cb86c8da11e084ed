// Adds up the tiles of the blocks that hold a cluster's parts, and hands the result over a subtile at a time. The
// subtiles are dealt out to those blocks, and each adds up its own. With one part, each warp just gets its warp tile.
#pragma once

#include <gpukit/runtime/fast_divisor.hpp>
#include <gpukit/tile/hopper/ring.hpp>
#include <gpukit/tile/hopper/subtile.hpp>
#include <gpukit/tile/hopper/with_constant.hpp>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::tile::hopper {

/// A cluster with several parts sums a single tile, so its buffer is used once. Subtiles are numbered along the tile's
/// rows.
template <class Roles, class Sum, int MaxColumns, int Products = 1>
class cluster_sum {
 public:
  /// A warp tile has `per_warp` subtiles, and those below the first `rows` of the tile are left out.
  GPUKIT_DEVICE cluster_sum(const block_memory& memory, const cluster_shape& cluster,
                            const detail::fast_divisor& per_warp, int rows, unsigned warp)
      : memory_(memory),
        place_(cluster),
        per_warp_(per_warp),
        parts_(cluster.parts.value()),
        start_(memory.buffer(warp * parts_)) {
    if (parts_ > 1) prepare_exchange(cluster.parts, rows, static_cast<int>(warp));
  }

  /// Takes the sums of the warp tile at row `first_row`, and calls `visit(subtile)`. With one part, the output's
  /// columns before `first_column` are left out.
  template <class Visit>
  GPUKIT_DEVICE void for_each_subtile(const Sum* sums, int first_row, int first_column, const Visit& visit) const {
    const bool is_split = parts_ > 1;
    if (is_split) exchange(sums);
    const int in_first_column = first_row / warp_tile_rows * per_warp_.value();
    const int first = is_split ? first_owned_ : in_first_column + first_column / subtile_type::columns;
    const int end = is_split ? subtiles_ : in_first_column + per_warp_.value();
    const int stride = is_split ? Roles::consumer_warps * parts_ : 1;
    GPUKIT_NO_UNROLL
    for (int number = first; number < end; number += stride) {
      const auto [warp_tile, across] = per_warp_.divide(number);
      if (!is_split) stage(sums, across);
      visit(subtile_type{is_split ? start_ + (number - first) * subtile_bytes : start_, parts_,
                         warp_tile * warp_tile_rows, across * subtile_type::columns});
    }
    ptx::synchronize_warp();
  }

 private:
  using subtile_type = subtile<Sum, Products>;
  static constexpr int max_per_warp = MaxColumns / subtile_columns;

  /// Calls `put(offset, four sums)` for this thread's part of one of the warp's subtiles.
  template <class Put>
  GPUKIT_DEVICE static void put_subtile(const Sum* sums, int index, const Put& put) {
    GPUKIT_UNROLL
    for (int eighth = 0; eighth < 4; ++eighth) {
      put(subtile_type::offset(eighth, ptx::lane()), &sums[index * 16 + eighth * 4]);
    }
  }

  GPUKIT_DEVICE static void keep_subtile(const Sum* sums, int index, ptx::shared_address start) {
    put_subtile(sums, index, [&](unsigned offset, const Sum* four) { ptx::st_shared_v4(start + offset, four); });
  }

  GPUKIT_DEVICE void stage(const Sum* sums, int index) const {
    ptx::synchronize_warp();
    hopper::with_constant<max_per_warp>(index, [&](int chosen) { keep_subtile(sums, chosen, start_); });
    ptx::synchronize_warp();
  }

  /// Subtile p goes to the block with part p % parts, where the copies from all parts lie in a row.
  GPUKIT_DEVICE void prepare_exchange(detail::fast_divisor parts, int rows, int warp) {
    const int part = place_.part();
    subtiles_ = detail::ceil_div(rows, warp_tile_rows) * per_warp_.value();
    const int owned = parts.divide(subtiles_ - part + parts_ - 1).quotient;
    if (threadIdx.x == 0) ptx::mbarrier_arrive_expect_tx(memory_.sums_arrived(), owned * (parts_ - 1) * subtile_bytes);
    const int first_sent = warp * per_warp_.value();
    first_owner_ = parts.divide(first_sent).remainder;
    first_target_ = memory_.buffer(first_sent - first_owner_ + part);
    sent_ = first_sent < subtiles_ ? per_warp_.value() : 0;
    first_owned_ = warp * parts_ + part;
  }

  /// A block's own subtiles are not sent with st.async, which is as slow to its own block as to the others.
  GPUKIT_DEVICE void exchange(const Sum* sums) const {
    if (memory_.plan().buffer_reuses_stages) {  // every block must be done with its stages
      ptx::cluster_arrive();
      ptx::cluster_wait();
    }
    int owner = first_owner_;
    ptx::shared_address target = first_target_;
    GPUKIT_UNROLL
    for (int index = 0; index < max_per_warp; ++index) {
      if (index >= sent_) break;
      if (owner == place_.part()) {
        keep_subtile(sums, index, target);
      } else {
        const ptx::shared_address to = ptx::mapa(place_.rank_with_part(owner), target);
        const ptx::shared_address barrier = ptx::mapa(place_.rank_with_part(owner), memory_.sums_arrived());
        put_subtile(sums, index, [&](unsigned offset, const Sum* four) { ptx::st_async(to + offset, four, barrier); });
      }
      if (++owner == parts_) {
        owner = 0;
        target += parts_ * subtile_bytes;
      }
    }
    Roles::synchronize_consumers();
    ptx::mbarrier_wait_cluster(memory_.sums_arrived(), 0);
  }

  const block_memory& memory_;
  cluster_place place_;
  const detail::fast_divisor& per_warp_;
  int parts_;
  /// Where the first subtile lies that this warp is handed.
  ptx::shared_address start_;
  // The rest is for several parts: the tile's subtiles, the first that this warp is handed, and those that it sends.
  int subtiles_ = 0;
  int first_owned_ = 0;
  int sent_ = 0;
  int first_owner_ = 0;
  ptx::shared_address first_target_ = 0;
};

}  // namespace gpukit::tile::hopper

#endif
