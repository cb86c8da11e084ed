// The quantizing kernel. A block stages a tile, finds the greatest magnitude in each of its blocks of values, and then
// divides the staged values by their scales.
#pragma once

#include <cmath>
#include <cstdint>
#include <gpukit/arch/cache_hints.hpp>
#include <gpukit/arch/rounding.hpp>
#include <gpukit/copy/dispatch.hpp>
#include <gpukit/copy/quantize_tiling.hpp>
#include <gpukit/matrix/scale_table.hpp>
#include <gpukit/warp/operators.hpp>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

/// The scale of a block of zeros: the least normal float, whose reciprocal is finite.
inline constexpr float least_scale = 0x1p-126F;

/// Blocks that reach over several tiles take one pass for their scales, which start at 0, and one for their values.
enum class quantize_pass : std::uint8_t { both, scales, values };

template <class From, class To, layout ToLayout>
struct quantize_problem {
  matrix_view<const From, layout::row_major> from;
  matrix_view<To, ToLayout> to;
  scale_table<float> scales;
  quantize_tiling tiling;
  fast_divisor columns_in_tile;
};

/// Floats without a sign compare as their bits do, with NaN the greatest.
template <class Bits>
GPUKIT_DEVICE void raise_magnitude(Bits* bits, float magnitude) {
  atomicMax(bits, detail::bit_cast<Bits>(magnitude) & 0x7fffffffU);
}

/// One side of a block's tile.
class tile_span {
 public:
  GPUKIT_DEVICE tile_span(const quantize_axis& axis, std::int64_t tile)
      : first(tile * axis.extent),
        count(static_cast<int>(smaller(axis.side - first, axis.extent))),
        block_(axis.block_in_tile) {
    const wide_division start = axis.block.divide(first);
    first_block = start.quotient;
    lead_ = static_cast<int>(larger<std::int64_t>(block_.value() - (axis.block.value() - start.remainder), 0));
  }

  /// Which of the tile's blocks holds one of its rows or columns.
  [[nodiscard]] GPUKIT_DEVICE int block_of(int index) const { return block_.divide(lead_ + index).quotient; }

  std::int64_t first;
  /// The rows or columns that lie in the matrix.
  int count;
  std::int64_t first_block;

 private:
  fast_divisor block_;
  int lead_;
};

template <class Vendor, class From, class To, layout ToLayout>
class tile_quantizer {
 public:
  GPUKIT_DEVICE tile_quantizer(const quantize_problem<From, To, ToLayout>& problem, std::int64_t row,
                               std::int64_t column, std::int64_t batch)
      : problem_(problem),
        tiling_(problem.tiling),
        rows_(tiling_.down, row),
        columns_(tiling_.across, column),
        batch_(batch),
        staged_(dynamic_shared<From>()),
        divisors_(reinterpret_cast<divisor*>(staged_row(tiling_.down.extent))) {}

  GPUKIT_DEVICE void prefetch() const {
    constexpr int packs_in_line = 128 / sizeof(From) / size;
    for (int index = thread() * packs_in_line; index < tiling_.packs(); index += threads * packs_in_line) {
      const auto [row, pack_in_row] = tiling_.packs_across.divide(index);
      if (row >= rows_.count || pack_in_row * size >= columns_.count) continue;
      prefetch_into_l2<Vendor>(&problem_.from(rows_.first + row, columns_.first + pack_in_row * size, batch_));
    }
  }

  GPUKIT_DEVICE void run(quantize_pass pass) const {
    if (has_whole_packs_in(problem_.from)) {
      stage<true>();
    } else {
      stage<false>();
    }
    for (int block = thread(); block < tiling_.blocks(); block += threads) divisors_[block].bits_of_scale = 0;
    wait_for_async_copies<Vendor>();
    __syncthreads();
    if (pass != quantize_pass::values) {
      if (tiling_.across.has_whole_packs) {
        find_maxima_of_packs();
      } else {
        find_maxima_of_elements();
      }
      __syncthreads();
    }
    settle_scales(pass);
    if (pass == quantize_pass::scales) return;
    __syncthreads();
    if (has_whole_packs_in(problem_.to)) {
      write_values<true>();
    } else {
      write_values<false>();
    }
  }

 private:
  static constexpr int size = quantized_pack;
  static constexpr int threads = copy_block_size;
  static constexpr bool transposes = ToLayout == layout::col_major;

  /// Until the scales are settled, the first word holds the greatest magnitude.
  struct alignas(8) divisor {
    unsigned bits_of_scale;
    float reciprocal;
  };

  GPUKIT_DEVICE static int thread() { return static_cast<int>(threadIdx.x); }
  [[nodiscard]] GPUKIT_DEVICE From* staged_row(int row) const { return staged_ + tiling_.first_pack_of(row) * size; }
  [[nodiscard]] GPUKIT_DEVICE int block_at(int row, int column) const {
    return rows_.block_of(row) * tiling_.across.blocks + columns_.block_of(column);
  }

  /// Whether every pack of the tile lies inside the view and is aligned, and so needs no check of its own.
  template <class View>
  [[nodiscard]] GPUKIT_DEVICE bool has_whole_packs_in(const View& view) const {
    const std::int64_t pitch = View::is_row_major ? view.offset(1, 0) : view.offset(0, 1);
    return rows_.count == tiling_.down.extent && columns_.count == tiling_.across.extent &&
           (View::is_row_major || rows_.count % (4 * size) == 0) && pitch * sizeof *view.data % 16 == 0 &&
           detail::is_aligned(&view(rows_.first, columns_.first, batch_), 16);
  }

  /// What lies outside the matrix is staged as zeros.
  template <bool IsWhole>
  GPUKIT_DEVICE void stage() const {
    constexpr int chunk = 16 / sizeof(From);
    const From* const corner = &problem_.from(rows_.first, columns_.first, batch_);
    for (int index = thread(); index < tiling_.packs() * (size / chunk); index += threads) {
      const auto [row, pack_in_row] = tiling_.packs_across.divide(index / (size / chunk));
      const int column = pack_in_row * size + index % (size / chunk) * chunk;
      const From* const from = corner + problem_.from.offset(row, column);
      const int inside = row < rows_.count ? columns_.count - column : 0;
      if (IsWhole || (inside >= chunk && detail::is_aligned(from, 16))) {
        detail::start_async_copy<Vendor, 16>(staged_row(row) + column, from);
      } else {
        detail::store_pack(staged_row(row) + column, detail::load_part<chunk>(from, {0, inside}));
      }
    }
    commit_async_copies<Vendor>();
  }

  /// An FP8 value can be NaN by itself. An integer cannot, so its scale says so.
  GPUKIT_DEVICE static float with_magnitude(float most, From value) {
    const float magnitude = ::fabsf(detail::convert<float>(value));
    return is_float8<To> ? ::fmaxf(most, magnitude) : op::maximum{}(most, magnitude);
  }

  GPUKIT_DEVICE void raise_maximum(int block, float magnitude) const {
    detail::raise_magnitude(&divisors_[block].bits_of_scale, magnitude);
  }

  /// A thread takes neighbouring packs, which mostly share a block. Each starts at another, to keep to its own banks.
  GPUKIT_DEVICE void find_maxima_of_packs() const {
    constexpr int run = 4;
    for (int first = thread() * run; first < tiling_.packs(); first += threads * run) {
      int latest = -1;
      float most = 0;
      GPUKIT_UNROLL
      for (int turn = 0; turn < run; ++turn) {
        const int index = smaller(first + (turn + thread()) % run, tiling_.packs() - 1);
        const auto [row, pack_in_row] = tiling_.packs_across.divide(index);
        const auto values = detail::load_pack<size>(staged_row(row) + pack_in_row * size);
        const int block = block_at(row, pack_in_row * size);
        if (turn > 0 && block != latest) {
          raise_maximum(latest, most);
          most = 0;
        }
        latest = block;
        GPUKIT_UNROLL
        for (int i = 0; i < size; ++i) most = with_magnitude(most, values[i]);
      }
      raise_maximum(latest, most);
    }
  }

  /// A thread goes down a column of packs, in which neighbours mostly share their blocks.
  GPUKIT_DEVICE void find_maxima_of_elements() const {
    constexpr int run = 8;
    for (int index = thread(); index < ceil_div(rows_.count, run) * tiling_.packs_across.value(); index += threads) {
      const auto [band, pack_in_row] = tiling_.packs_across.divide(index);
      const int end = smaller(band * run + run, rows_.count);
      float most[size] = {};
      for (int row = band * run; row < end; ++row) {
        const auto values = detail::load_pack<size>(staged_row(row) + pack_in_row * size);
        GPUKIT_UNROLL
        for (int i = 0; i < size; ++i) most[i] = with_magnitude(most[i], values[i]);
        if (row + 1 < end && rows_.block_of(row + 1) == rows_.block_of(row)) continue;
        GPUKIT_UNROLL
        for (int i = 0; i < size; ++i) {
          raise_maximum(block_at(row, pack_in_row * size + i), most[i]);
          most[i] = 0;
        }
      }
    }
  }

  GPUKIT_DEVICE static float scale_for(float magnitude) {
    if constexpr (is_float8<To>) {
      return ::fmaxf(magnitude / To::greatest, least_scale);
    } else {
      return op::maximum{}(magnitude / INT8_MAX, float{least_scale});
    }
  }

  GPUKIT_DEVICE void settle_scales(quantize_pass pass) const {
    for (int block = thread(); block < tiling_.blocks(); block += threads) {
      const int down = block / tiling_.across.blocks;
      const int across = block % tiling_.across.blocks;
      if (down > rows_.block_of(rows_.count - 1) || across > columns_.block_of(columns_.count - 1)) continue;
      float* const stored = problem_.scales.of_block(rows_.first_block + down, columns_.first_block + across, batch_);
      const float scale =
          pass == quantize_pass::values ? *stored : scale_for(detail::bit_cast<float>(divisors_[block].bits_of_scale));
      divisors_[block] = {detail::bit_cast<unsigned>(scale), 1 / scale};
      if (pass == quantize_pass::both) *stored = scale;
      if (pass == quantize_pass::scales) detail::raise_magnitude(reinterpret_cast<unsigned*>(stored), scale);
    }
  }

  /// One step of Newton's method gives the product with the reciprocal the bits of the true quotient.
  GPUKIT_DEVICE static float divide(From value, divisor by) {
    const auto wide = detail::convert<float>(value);
    const float guess = wide * by.reciprocal;
    return ::fmaf(-::fmaf(guess, detail::bit_cast<float>(by.bits_of_scale), -wide), by.reciprocal, guess);
  }

  GPUKIT_DEVICE static pack<To, size> round_quotients(const float* quotients) {
    if constexpr (is_float8<To>) {
      return detail::rounded_pack<To, size>(quotients);
    } else {
      int whole[size];
      GPUKIT_UNROLL
      for (int i = 0; i < size; ++i) {
        whole[i] = ::fabsf(quotients[i]) < INT8_MAX + 0.5F ? static_cast<int>(::rintf(quotients[i])) : 0;
      }
      return detail::rounded_pack<To, size>(whole);
    }
  }

  /// A pack of the output lies along a row, or down a column if it `transposes`. Four threads then share a column.
  template <bool IsWhole>
  GPUKIT_DEVICE void write_values() const {
    const bool shares_block = transposes ? tiling_.down.has_whole_packs : tiling_.across.has_whole_packs;
    const int count = transposes ? ceil_div(rows_.count, 4 * size) * 4 * tiling_.across.extent : tiling_.packs();
    To* const corner = &problem_.to(rows_.first, columns_.first, batch_);
    for (int index = thread(); index < count; index += threads) {
      const division place =
          transposes ? problem_.columns_in_tile.divide(index / 4) : tiling_.packs_across.divide(index);
      const int row = transposes ? (place.quotient * 4 + index % 4) * size : place.quotient;
      const int column = transposes ? place.remainder : place.remainder * size;
      if (!IsWhole && (row >= rows_.count || column >= columns_.count)) continue;
      const int rest = transposes ? rows_.count - row : columns_.count - column;
      const int inside = IsWhole ? size : rest;

      pack<From, size> values{};
      if constexpr (transposes) {
        GPUKIT_UNROLL
        for (int i = 0; i < size; ++i) {
          if (i < inside) values.set(i, staged_row(row)[i * tiling_.across.extent + column]);
        }
      } else {
        values = detail::load_pack<size>(staged_row(row) + column);
      }
      float quotients[size];
      if (shares_block) {
        const divisor by = divisors_[block_at(row, column)];
        GPUKIT_UNROLL
        for (int i = 0; i < size; ++i) quotients[i] = divide(values[i], by);
      } else {
        GPUKIT_UNROLL
        for (int i = 0; i < size; ++i) {
          const int along = smaller(i, inside - 1);
          quotients[i] =
              divide(values[i], divisors_[transposes ? block_at(row + along, column) : block_at(row, column + along)]);
        }
      }
      store<IsWhole>(corner + problem_.to.offset(row, column), round_quotients(quotients), inside);
    }
  }

  template <bool IsWhole>
  GPUKIT_DEVICE static void store(To* to, const pack<To, size>& values, int inside) {
    if (IsWhole || (inside >= size && detail::is_aligned(to, sizeof values))) {
      detail::store_pack(to, values);
    } else {
      GPUKIT_UNROLL
      for (int i = 0; i < size; ++i) {
        if (i < inside) to[i] = values[i];
      }
    }
  }

  const quantize_problem<From, To, ToLayout>& problem_;
  const quantize_tiling& tiling_;
  tile_span rows_;
  tile_span columns_;
  std::int64_t batch_;
  From* staged_;
  divisor* divisors_;
};

}  // namespace GPUKIT_RUNTIME

/// A second pass starts where the first ended, which is still in L2.
template <class Vendor, class From, class To, layout ToLayout>
static __global__ void __launch_bounds__(copy_block_size)
    quantize_kernel(const quantize_problem<From, To, ToLayout> problem, quantize_pass pass) {
  const wide_division across =
      problem.tiling.across.tiles.divide(pass == quantize_pass::values ? gridDim.x - 1 - blockIdx.x : blockIdx.x);
  const wide_division down = problem.tiling.down.tiles.divide(across.quotient);
  const tile_quantizer<Vendor, From, To, ToLayout> tile(problem, down.remainder, across.remainder, down.quotient);
  constexpr unsigned early_blocks = 256;  // some 8 MiB, which arrive while the kernel before ends
  if (blockIdx.x < early_blocks) tile.prefetch();
  pdl_wait<Vendor>();
  pdl_launch_dependents<Vendor>();
  tile.run(pass);
}

template <class From, class To, layout ToLayout>
quantize_problem<From, To, ToLayout> quantize_problem_of(matrix_view<const From, layout::row_major> from,
                                                         matrix_view<To, ToLayout> to, scale_table<float> scales,
                                                         std::size_t shared_limit) {
  const quantize_tiling tiling =
      detail::tile_for_quantize(from.rows, from.columns, {scales.rows.block, scales.columns.block},
                                ToLayout == layout::col_major, sizeof(From), shared_limit);
  return {from, to, scales, tiling, fast_divisor(tiling.across.extent)};
}

/// The views have passed their checks, and are not empty.
template <class Vendor, class From, layout FromLayout, class Scaled>
static void quantize_matrix(matrix_view<const From, FromLayout> from, const Scaled& to, stream_ref stream) {
  if constexpr (FromLayout == layout::col_major) {
    detail::quantize_matrix<Vendor>(gpukit::transposed(from), gpukit::transposed(to), stream);
  } else {
    const auto problem = detail::quantize_problem_of(from, to.values, detail::table_of(to),
                                                     current_device_properties<Vendor>().shared_bytes_per_block);
    const quantize_tiling& tiling = problem.tiling;
    const launch_config config{tiling.down.tiles.value() * tiling.across.tiles.value() * from.batch_count,
                               copy_block_size, tiling.shared_bytes(sizeof(From)), stream};
    constexpr layout to_layout = decltype(to.values)::is_row_major ? layout::row_major : layout::col_major;
    const auto run = [&](quantize_pass pass) {
      detail::launch_dependent<Vendor>(quantize_kernel<Vendor, From, typename Scaled::value_type, to_layout>, config,
                                       problem, pass);
    };
    if (tiling.has_whole_blocks) return run(quantize_pass::both);
    detail::fill_matrix<Vendor>(to.scales, 0.0F, stream);
    run(quantize_pass::scales);
    run(quantize_pass::values);
  }
}

}  // namespace gpukit::detail
