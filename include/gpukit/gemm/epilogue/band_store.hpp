// The tiled kernel's store path.
#pragma once

#include <cstddef>
#include <gpukit/gemm/epilogue/finish.hpp>
#include <gpukit/runtime/dynamic_shared.hpp>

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

/// Finishes the first `count` of the elements that start at `at`.
template <int Width, class Problem>
GPUKIT_DEVICE void write_results(const Problem& problem, const typename Problem::accumulator* sums, int count,
                                 position at) {
  auto* const to = &problem.c(at.row, at.column, at.batch);
  pack<typename Problem::output, Width> old{};
  GPUKIT_UNROLL
  for (int i = 0; i < Width; ++i) {
    if (i < count && problem.reads_c()) old.set(i, to[i]);
  }
  const auto results = detail::finish<Width>(problem, sums, at, old, count);
  if (count == Width && detail::is_aligned(to, sizeof results)) return detail::store_pack(to, results);
  GPUKIT_UNROLL
  for (int i = 0; i < Width; ++i) {
    if (i < count) to[i] = results[i];
  }
}

/// `Width` sums that one instruction loads.
template <class Sum, int Width>
struct sum_run {
  GPUKIT_DEVICE explicit sum_run(const Sum* first) {
    const auto loaded = detail::load_pack<Width>(first);
    GPUKIT_UNROLL
    for (int i = 0; i < Width; ++i) values[i] = loaded[i];
  }

  Sum values[Width];
};

/// The common case, with its checks made once: `Rows` rows, `Step` apart, of whole aligned packs that need no old C.
template <int Width, int Rows, int Step, int Pitch, class Problem>
GPUKIT_DEVICE void write_plain_results(const Problem& problem, const typename Problem::accumulator* sums, position at) {
  constexpr int in_flight = smaller(Rows, 4);
  auto* to = &problem.c(at.row, at.column, at.batch);
  GPUKIT_NO_UNROLL
  for (int first = 0; first < Rows; first += in_flight) {
    GPUKIT_UNROLL
    for (int row = 0; row < in_flight; ++row) {
      const sum_run<typename Problem::accumulator, Width> run(sums + (first + row) * Step * Pitch);
      detail::store_pack(to, detail::finish<Width, known::no_beta>(problem, run.values, at));
      to += Step * problem.c.leading_dimension;
      at.row += Step;
    }
  }
}

template <class Band, class Tile, class Problem>
GPUKIT_DEVICE void write_tile(Tile& tile, const Problem& problem, position corner, int split) {
  constexpr int width = smaller(16 / int{sizeof(typename Tile::accumulator)}, 4);
  constexpr int threads_across = Tile::n / width;
  static_assert(Tile::threads % threads_across == 0);
  Band& band = *dynamic_shared<Band>();
  const auto rows = static_cast<int>(smaller(problem.m() - corner.row, Tile::m));
  const auto column = static_cast<int>(threadIdx.x % threads_across * width);
  const auto count = static_cast<int>(smaller(problem.n() - corner.column - column, width));

  constexpr int row_step = Tile::threads / threads_across;
  const auto own_row = static_cast<int>(threadIdx.x / threads_across);
  // Only 16-bit products are summed so fast that this stage matters.
  const bool is_plain =
      is_16_bit_float<typename Problem::input> && rows == Tile::m && count == width && problem.splits == 1 &&
      !problem.reads_c() && problem.c.leading_dimension % width == 0 &&
      detail::is_aligned(&problem.c(corner.row, corner.column, corner.batch), width * sizeof(typename Problem::output));

  GPUKIT_NO_UNROLL
  for (int first = 0; first < rows; first += Band::rows) {
    if (first > 0) __syncthreads();
    if (Tile::first_warp_row() / Band::rows * Band::rows == first) {
      // Adding zero frees the sums from the adjacent registers that a wide store wants. There, their banks would
      // clash with the operands' all through the main loop.
      tile.for_each([&](int i, int j, auto sum) { band.sums[i - first][j] = sum + 0; });
    }
    __syncthreads();
    if (is_plain) {
      detail::write_plain_results<width, Band::rows / row_step, row_step, Band::pitch>(
          problem, &band.sums[own_row][column], {corner.row + first + own_row, corner.column + column, corner.batch});
      continue;
    }
    const int band_rows = count > 0 ? smaller(rows - first, Band::rows) : 0;
    GPUKIT_NO_UNROLL
    for (int row = own_row; row < band_rows; row += row_step) {
      const sum_run<typename Tile::accumulator, width> run(&band.sums[row][column]);
      const position at{corner.row + first + row, corner.column + column, corner.batch};
      if (problem.splits == 1) {
        detail::write_results<width>(problem, run.values, count, at);
        continue;
      }
      auto* const partial = &problem.partial_sum(split, at);
      GPUKIT_UNROLL
      for (int i = 0; i < width; ++i) {
        if (i < count) partial[i] = run.values[i];
      }
    }
  }
}

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
