// The Hopper kernel's scheduler for decoding. The grid has a cluster's blocks along x, and the clusters of the one row
// of tiles along y. Finding the tile takes no division, and there is no code for a next one, so the first load starts
// sooner.
#pragma once

#include <cstdint>
#include <gpukit/arch/cache_hints.hpp>
#include <gpukit/gemm/scheduler/dense.hpp>
#include <gpukit/matrix/view.hpp>

#if GPUKIT_HOPPER_HOST

namespace gpukit::detail::hopper {

/// The cache lines of a K-major B that a block loads first. Each consumer thread prefetches one before the PDL wait.
class first_lines {
 public:
  first_lines() = default;

  template <class T, layout Layout>
  first_lines(const matrix_view<T, Layout>& b, int tile_columns, int threads)
      : data_(reinterpret_cast<const unsigned char*>(b.data)),
        pitch_(b.leading_dimension * sizeof(T)),
        bytes_(b.rows * sizeof(T)) {
    while (tile_columns << (bits_in_column_ + 1) <= threads) ++bits_in_column_;
  }

  GPUKIT_DEVICE void prefetch(const output_window& tile, int first_step, unsigned thread) const {
    const auto column = static_cast<int>(thread >> bits_in_column_);
    const std::int64_t offset = std::int64_t{swizzle_row_bytes} * (first_step + thread - (column << bits_in_column_));
    if (column < tile.columns.end && offset < bytes_)
      prefetch_into_l2<vendor::nvidia>(data_ + (tile.column + column) * pitch_ + offset);
  }

 private:
  const unsigned char* data_ = nullptr;
  std::int64_t pitch_ = 0;
  std::int64_t bytes_ = 0;
  /// Two to this power of threads share a column.
  int bits_in_column_ = 0;
};

#if GPUKIT_HOPPER_DEVICE

template <class Config>
class decoding_scheduler {
  using arguments = typename Config::arguments;

 public:
  GPUKIT_DEVICE static void set_up(const arguments& /*given*/) {}

  /// The consumers call this once the ring is set up.
  GPUKIT_DEVICE static void prefetch(const arguments& given) {
    const work_tile tile = find_tile(given);
    given.first_of_b.prefetch(tile, tile.steps.first * Config::tile().stage_steps(), threadIdx.x);
  }

  template <class Ring>
  GPUKIT_DEVICE decoding_scheduler(const arguments& given, const Ring& /*ring*/, bool /*leads*/ = false)
      : tile_(find_tile(given)) {}

  template <class Ring>
  GPUKIT_DEVICE static void wait_until_ready(const Ring& ring) {
    ring.wait_until_ready();
  }

  [[nodiscard]] GPUKIT_DEVICE bool has_tile() const { return has_tile_; }
  [[nodiscard]] GPUKIT_DEVICE work_tile tile() const { return tile_; }
  GPUKIT_DEVICE static void look_ahead() {}
  GPUKIT_DEVICE void advance() { has_tile_ = false; }

  template <class Then>
  GPUKIT_DEVICE void advance(const Then& then) {
    advance();
    then();
  }

 private:
  GPUKIT_DEVICE static work_tile find_tile(const arguments& given) {
    const cluster_place place(given.cluster);
    return {hopper::window_at(given, 0, static_cast<int>(blockIdx.y), place), 0, given.tiles.steps[place.part()], true,
            true};
  }

  work_tile tile_;
  bool has_tile_ = true;
};

#endif

}  // namespace gpukit::detail::hopper

#endif
