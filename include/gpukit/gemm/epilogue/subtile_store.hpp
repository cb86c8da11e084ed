// The Hopper kernel's store path for any alignment, beta and split of K. It turns subtiles of sums into elements of D,
// or into partial sums in scratch.
#pragma once

#include <gpukit/arch/hopper/global_memory.hpp>
#include <gpukit/gemm/epilogue/finish.hpp>
#include <gpukit/gemm/scheduler/work_tile.hpp>
#include <gpukit/tile/hopper/cluster_sum.hpp>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::detail::hopper {

template <class Config>
class subtile_store {
  using sum = typename Config::sum;
  using output = typename Config::output;
  using result = typename Config::result;
  using part = subtile<sum, result::products>;

 public:
  GPUKIT_DEVICE subtile_store(const typename Config::arguments& given, const block_memory& memory,
                              const work_tile& tile, unsigned warp)
      : result_(given.result),
        tile_(tile),
        has_vectors_(tile.column + tile.columns.end <= given.output.vector_columns),
        corner_(result_, tile.row, tile.column, tile.batch, tile.outer_batch),
        parts_(memory, given.cluster, given.output.subtiles_per_warp, tile.rows.end, warp) {}

  /// Stores the warp tile that starts at row `first_row` of the tile, from `first_column` on.
  GPUKIT_DEVICE void store(const sum* sums, int first_row, int first_column) const {
    parts_.for_each_subtile(sums, first_row, first_column, [&](const part& each) GPUKIT_INLINED {
      if (!tile_.rows.has_any(each.row, warp_tile_rows)) return;
      if (!result::is_row_major || !has_vectors_) {
        write_elements(each);
      } else if (result_.splits > 1) {
        each.template for_each_pair<4>(tile_, [&](const auto& pair) { write_partial_sums(pair); });
      } else {
        detail::with_kind_of_beta(result_, [&](auto beta) GPUKIT_INLINED {
          each.template for_each_pair<width>(
              tile_, [&](const auto& pair) GPUKIT_INLINED { write_results<decltype(beta)::value>(pair); });
        });
      }
    });
  }

 private:
  /// A lane's columns are 16 bytes where they are going, so that each of the warp's stores fills whole sectors.
  static constexpr int width = 16 / sizeof(output);

  [[nodiscard]] GPUKIT_DEVICE position at(int row, int column) const {
    return {tile_.row + row, tile_.column + column, result_.whole_batch(tile_.batch, tile_.outer_batch)};
  }

  /// The compiler sometimes cuts a plain store of sixteen bytes into four.
  template <class Pack>
  GPUKIT_DEVICE static void store_vector(void* to, const Pack& values) {
    st_global_v4_if(true, to, detail::bit_cast<uint4>(values), cache_policy::normal);
  }

  template <class Pair>
  GPUKIT_DEVICE void write_partial_sums(const Pair& pair) const {
    GPUKIT_UNROLL
    for (int product = 0; product < result::products; ++product) {
      sum* const to = &result_.partial_sum(tile_.split, product, at(pair.row, pair.column));
      if (pair.has_upper) store_vector(to, detail::rounded_pack<sum, 4>(pair.upper + 4 * product));
      if (pair.has_lower) store_vector(to + 8 * result_.n(), detail::rounded_pack<sum, 4>(pair.lower + 4 * product));
    }
  }

  template <beta_is Beta, class Pair>
  GPUKIT_DEVICE void write_results(const Pair& pair) const {
    const int lower_row = pair.row + 8;
    const auto upper_c =
        detail::read_c<width, Beta>(result_, corner_.c(pair.has_upper ? pair.row : lower_row, pair.column));
    const auto lower_c =
        detail::read_c<width, Beta>(result_, corner_.c(pair.has_lower ? lower_row : pair.row, pair.column));
    const auto write = [&](int row, const sum* sums, const auto& c) GPUKIT_INLINED {
      const column_run<width> places{at(row, pair.column)};
      store_vector(corner_.d(row, pair.column), detail::finish<Beta>(result_, sums, places, [&] { return c; }));
    };
    if constexpr (result::has_epilogue) {  // each copy of it costs its user compile time
      GPUKIT_NO_UNROLL
      for (int lower = int{!pair.has_upper}; lower <= int{pair.has_lower}; ++lower) {
        sum sums[result::products * width];
        GPUKIT_UNROLL
        for (int i = 0; i < result::products * width; ++i) sums[i] = lower != 0 ? pair.lower[i] : pair.upper[i];
        write(pair.row + 8 * lower, sums, decltype(upper_c)(lower != 0 ? lower_c : upper_c));
      }
    } else {
      if (pair.has_upper) write(pair.row, pair.upper, upper_c);
      if (pair.has_lower) write(lower_row, pair.lower, lower_c);
    }
  }

  /// Neighbouring lanes take neighbours in D, so that accesses are contiguous at any alignment.
  GPUKIT_DEVICE void write_elements(const part& from) const {
    constexpr bool is_row_major = decltype(result::d)::is_row_major;
    constexpr int line_length = is_row_major ? part::columns : warp_tile_rows;
    constexpr int lines_at_once = warp_size / line_length;
    const auto in_line = static_cast<int>(lane() % line_length);
    const int lines = smaller(is_row_major ? tile_.rows.end - from.row : tile_.columns.end - from.column,
                              warp_tile_rows * part::columns / line_length);
    GPUKIT_NO_UNROLL
    for (auto line = static_cast<int>(lane() / line_length); line < lines; line += lines_at_once) {
      const int own_row = is_row_major ? line : in_line;
      const int own_column = is_row_major ? in_line : line;
      const int row = from.row + own_row;
      const int column = from.column + own_column;
      if (!tile_.rows.has(row) || !tile_.columns.has(column)) continue;
      sum totals[result::products];
      GPUKIT_UNROLL
      for (int product = 0; product < result::products; ++product) {
        totals[product] = from.at(own_row, own_column, product);
        if (result_.splits > 1) result_.partial_sum(tile_.split, product, at(row, column)) = totals[product];
      }
      if (result_.splits == 1) corner_.finish_element(totals, row, column, at(row, column));
    }
  }

  const result& result_;
  const work_tile& tile_;
  bool has_vectors_;
  output_corner<result> corner_;
  cluster_sum<typename Config::roles, sum, Config::tile().max_n, result::products> parts_;
};

/// A function that gives the tile's store. A warp calls this before the tile's steps, while it would only wait, since
/// work that is left for after them delays the kernel's end. But large tiles have no registers to keep a store in.
template <class Config>
GPUKIT_DEVICE auto prepare_subtile_store(const typename Config::arguments& given, const block_memory& memory,
                                         const work_tile& tile, unsigned warp) {
  const auto make = [&given, &memory, &tile, warp] { return subtile_store<Config>(given, memory, tile, warp); };
  if constexpr (Config::tile().borrows_registers()) {
    return make;
  } else {
    return [made = make()] { return made; };
  }
}

}  // namespace gpukit::detail::hopper

#endif
