// Before a tile's steps, the consumers fetch what they will read when they write its results.
#pragma once

#include <gpukit/arch/async_copy.hpp>
#include <gpukit/arch/cache_hints.hpp>
#include <gpukit/gemm/problem/epilogues.hpp>
#include <gpukit/gemm/scheduler/work_tile.hpp>
#include <gpukit/matrix/view.hpp>
#include <gpukit/runtime/hopper.hpp>
#include <gpukit/tile/hopper/ring.hpp>
#include <gpukit/vendor/nvidia.hpp>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::detail::hopper {

/// A warp prefetches C into L2: the given columns of the warp tile that starts at row `first` of the tile.
template <int MaxColumns, class T>
GPUKIT_DEVICE void prefetch_c(const matrix_view<const T, layout::row_major>& c, const work_tile& tile, int first,
                              index_range columns) {
  constexpr int per_request = swizzle_row_bytes / sizeof(T);
  constexpr int lanes_per_row = warp_size / warp_tile_rows;
  const auto row = static_cast<int>(first + lane() / lanes_per_row);
  const T* const line = c.data + c.offset(tile.row + row, tile.column, tile.batch, tile.outer_batch);
  const int end = tile.rows.has(row) ? smaller(columns.end, tile.columns.end) : 0;
  // With a count of turns that differed by lane, the compiler would no longer keep the warp's state in uniform
  // registers.
  GPUKIT_UNROLL
  for (int first_column = 0; first_column < MaxColumns; first_column += lanes_per_row * per_request) {
    const auto column = static_cast<int>(first_column + lane() % lanes_per_row * per_request);
    if (columns.begin <= column && column < end) prefetch_into_l2<vendor::nvidia>(line + column);
  }
}

/// A ping-pong warp prefetches the C of its two warp tiles during a tile's last steps, a cache line of each row at a
/// time. All of it at once, from every SM, would hold up the operands.
template <class T>
class paced_prefetch {
 public:
  GPUKIT_DEVICE paced_prefetch(const matrix_view<const T, layout::row_major>& c, const work_tile& tile, int first_row,
                               bool is_wanted) {
    const int lines = ceil_div(tile.columns.end, per_line);
    const int steps = tile.steps.count;
    spacing_ = steps >= 4 * lines ? 4 : steps >= 2 * lines ? 2 : 1;
    due_ = is_wanted ? larger(steps - lines * spacing_, 0) : steps;
    const auto row = static_cast<int>(first_row + lane() % warp_tile_rows + lane() / warp_tile_rows * group_rows);
    next_ = c.data + c.offset(tile.row + smaller(row, tile.rows.end - 1), tile.column, tile.batch, tile.outer_batch);
  }

  GPUKIT_DEVICE void at_step(int step) {
    if (step != due_) return;
    prefetch_into_l2<vendor::nvidia>(next_);
    next_ += per_line;
    due_ += spacing_;
  }

 private:
  static constexpr int per_line = swizzle_row_bytes / sizeof(T);

  const T* next_;
  int due_;
  int spacing_;
};

/// One warp prefetches what the epilogue reads into L1. That is known only for a bias.
template <class Epilogue>
GPUKIT_DEVICE void prefetch_epilogue_inputs(const Epilogue& /*epilogue*/, const work_tile& /*tile*/,
                                            const block_memory& /*memory*/) {}

/// A prefetch instruction does not fill L1, and the compiler drops a load that nothing uses. A copy to spare
/// shared memory passes through L1, and holds up no step.
template <class Bias>
GPUKIT_DEVICE void prefetch_epilogue_inputs(const op::bias<Bias>& bias, const work_tile& tile,
                                            const block_memory& memory) {
  constexpr int bytes = 4;
  const auto column = static_cast<int>(lane() * 8);
  const Bias* const from = bias.values + tile.column + column;
  if (column + bytes <= tile.columns.end && detail::is_aligned(from, bytes)) {
    detail::start_async_copy<vendor::nvidia, bytes>(&memory.spare_word(lane()), from);
  }
  synchronize_warp();
}

template <class First, class Second>
GPUKIT_DEVICE void prefetch_epilogue_inputs(const chained<First, Second>& both, const work_tile& tile,
                                            const block_memory& memory) {
  // Only the first step is prefetched for: that is where a bias stands, and two copies to one place would race.
  hopper::prefetch_epilogue_inputs(both.first, tile, memory);
}

/// The copy must end before the next tile's goes to the same place, and before the block exits.
GPUKIT_DEVICE void finish_epilogue_prefetches() { detail::wait_for_all_async_copies<vendor::nvidia>(); }

}  // namespace gpukit::detail::hopper

#endif
