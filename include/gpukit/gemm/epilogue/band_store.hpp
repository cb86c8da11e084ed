// The tiled kernel's store path.
#pragma once

#include <cstddef>
#include <gpukit/gemm/epilogue/finish.hpp>
#include <gpukit/gemm/scheduler/tiled.hpp>
#include <gpukit/runtime/dynamic_shared.hpp>
#include <gpukit/runtime/hopper.hpp>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

/// The sums leave through shared memory, a band of rows at a time. That makes the stores whole lines, and lets a loop
/// run the epilogue, of which the compiler would otherwise make a copy for each register.
template <class Tile, std::size_t PipelineBytes>
struct output_band {
  using accumulator = typename Tile::accumulator;
  static constexpr int pitch = Tile::n + 8;

  /// The rows of as many warps as fit in the pipeline's shared memory.
  static constexpr int rows = [] {
    int count = Tile::m;
    while (count > Tile::warp_rows && sizeof(accumulator) * count * pitch > PipelineBytes) count /= 2;
    return count;
  }();

  alignas(16) accumulator sums[rows][pitch];
};

/// A thread finishes a few columns of the tile's rows. With a gate, each half of a band's row is one product.
template <class Tile, class Band, class Result>
class band_store {
  using sum = typename Result::accumulator;
  using output = typename Result::output;

 public:
  GPUKIT_DEVICE band_store(const Result& result, const tiled_work& work)
      : result_(result),
        work_(work),
        corner_(result, work.corner.row, work.corner.column, work.inner_batch, work.outer_batch),
        band_(*dynamic_shared<Band>()),
        column_(static_cast<int>(threadIdx.x % threads_across * width)),
        count_(static_cast<int>(smaller(result.n() - work.corner.column - column_, width))) {}

  GPUKIT_DEVICE void store(Tile& tile) const {
    const auto rows = static_cast<int>(smaller(work_.end_row - work_.corner.row, Tile::m));
    const auto own_row = static_cast<int>(threadIdx.x / threads_across);
    [[maybe_unused]] const bool is_whole = rows == Tile::m && count_ == width && result_.splits == 1 &&
                                           has_packs(corner_.d(0, 0), result_.d) &&
                                           (!result_.reads_c() || has_packs(corner_.c(0, 0), result_.c));
    GPUKIT_NO_UNROLL
    for (int first = 0; first < rows; first += Band::rows) {
      if (first > 0) __syncthreads();
      if (Tile::first_warp_row() / Band::rows * Band::rows == first) {
        // Adding zero frees the sums from the adjacent registers that a wide store wants. There, their banks would
        // clash with the operands' all through the main loop.
        tile.for_each([&](int i, int j, sum value) { band_.sums[i - first][j] = value + 0; });
      }
      __syncthreads();
      if constexpr (has_whole_path) {
        if (is_whole) {
          write_whole_rows(first, own_row);
          continue;
        }
      }
      const int band_rows = count_ > 0 ? smaller(rows - first, Band::rows) : 0;
      GPUKIT_NO_UNROLL
      for (int row = own_row; row < band_rows; row += row_step) {
        const run sums = read(row);
        if (result_.splits == 1) {
          write_results(sums, first + row);
        } else {
          write_partial_sums(sums, first + row);
        }
      }
    }
  }

 private:
  static constexpr int width = smaller(16 / int{sizeof(sum)}, 4);
  static constexpr int columns = Tile::n / Result::products;
  static constexpr int threads_across = columns / width;
  static constexpr int row_step = Tile::threads / threads_across;
  static_assert(Tile::threads % threads_across == 0);

  /// Only 16-bit products are summed so fast that the stores matter. Beside the Hopper kernel this one is rarely used,
  /// and not worth more copies of an epilogue.
  static constexpr bool has_whole_path = is_16_bit_float<typename Result::input> && Result::is_row_major &&
                                         Band::rows >= row_step && !(Result::has_epilogue && GPUKIT_HOPPER_PTX);

  struct run {
    sum values[Result::products * width];
  };

  template <class View>
  GPUKIT_DEVICE static bool has_packs(const output* corner, const View& view) {
    return view.leading_dimension % width == 0 && detail::is_aligned(corner, width * sizeof(output));
  }

  [[nodiscard]] GPUKIT_DEVICE position at(int row) const {
    return {work_.corner.row + row, work_.corner.column + column_, work_.corner.batch};
  }

  [[nodiscard]] GPUKIT_DEVICE run read(int row) const {
    run sums;
    GPUKIT_UNROLL
    for (int product = 0; product < Result::products; ++product) {
      const auto loaded = detail::load_pack<width>(&band_.sums[row][product * columns + column_]);
      GPUKIT_UNROLL
      for (int i = 0; i < width; ++i) sums.values[product * width + i] = loaded[i];
    }
    return sums;
  }

  /// The common case, with its checks made once: all of the thread's rows in the band, as aligned packs.
  GPUKIT_DEVICE void write_whole_rows(int first, int own_row) const {
    constexpr int in_flight = smaller(larger(Band::rows / row_step, 1), Result::has_epilogue ? 2 : 4);
    GPUKIT_NO_UNROLL
    for (int row = own_row; row < Band::rows; row += in_flight * row_step) {
      pack<output, width> c[in_flight];
      GPUKIT_UNROLL
      for (int i = 0; i < in_flight; ++i) {
        c[i] = detail::read_c<width>(result_, corner_.c(first + row + i * row_step, column_));
      }
      GPUKIT_UNROLL
      for (int i = 0; i < in_flight; ++i) {
        const int in_tile = first + row + i * row_step;
        detail::store_pack(corner_.d(in_tile, column_),
                           detail::finish(result_, read(row + i * row_step).values, column_run<width>{at(in_tile)},
                                          [&] { return c[i]; }));
      }
    }
  }

  GPUKIT_DEVICE void write_results(const run& sums, int row) const {
    const auto results = detail::finish(result_, sums.values, column_run<width>{at(row), count_}, [&] {
      pack<output, width> c{};
      GPUKIT_UNROLL
      for (int i = 0; i < width; ++i) {
        if (i < count_) c.set(i, *corner_.c(row, column_ + i));
      }
      return c;
    });
    output* const to = corner_.d(row, column_);
    if (result_.d.is_row_major && count_ == width && detail::is_aligned(to, sizeof results)) {
      return detail::store_pack(to, results);
    }
    GPUKIT_UNROLL
    for (int i = 0; i < width; ++i) {
      if (i < count_) *corner_.d(row, column_ + i) = results[i];
    }
  }

  GPUKIT_DEVICE void write_partial_sums(const run& sums, int row) const {
    GPUKIT_UNROLL
    for (int product = 0; product < Result::products; ++product) {
      sum* const partial = &result_.partial_sum(work_.split, product, at(row));
      GPUKIT_UNROLL
      for (int i = 0; i < width; ++i) {
        if (i < count_) partial[i] = sums.values[product * width + i];
      }
    }
  }

  const Result& result_;
  const tiled_work& work_;
  output_corner<Result> corner_;
  Band& band_;
  int column_;
  /// How many of the thread's columns lie in D.
  int count_;
};

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
