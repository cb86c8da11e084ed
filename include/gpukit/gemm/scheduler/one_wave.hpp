// The Hopper kernel's scheduler for a grid that has a cluster for each tile: a band's rows of tiles along x, the
// columns along y and the bands along z. Finding the tile then takes no division, and no code is left for a next one,
// so the first load starts sooner.
#pragma once

#include <cstdint>
#include <gpukit/arch/cache_hints.hpp>
#include <gpukit/gemm/scheduler/dense.hpp>
#include <gpukit/matrix/view.hpp>

#if GPUKIT_HOPPER_HOST

namespace gpukit::detail::hopper {

/// The cache lines of an operand that a block loads first. Each consumer thread prefetches one before the PDL wait.
class first_lines {
 public:
  first_lines() = default;

  /// `view` has K along its rows, as A does, and a tile has `extent` of those. `count` may be 0.
  template <class T, layout Layout>
  first_lines(const matrix_view<T, Layout>& view, int extent, int count)
      : data_(reinterpret_cast<const unsigned char*>(view.data)),
        pitch_(view.leading_dimension * sizeof(T)),
        all_lines_(static_cast<int>(view.lines())),
        line_length_(static_cast<int>(view.line_length())) {
    const int most = view.is_row_major ? count / extent : ceil_div(extent * int{sizeof(T)}, swizzle_row_bytes);
    while (2 << bits_in_line_ <= most) ++bits_in_line_;
    lines_ = view.is_row_major ? smaller(extent, count) : count >> bits_in_line_;
  }

  /// The tile starts at element `in_line` of that line.
  template <class T>
  GPUKIT_DEVICE void prefetch(int line, int in_line) const {
    const auto own_line = static_cast<int>(threadIdx.x >> bits_in_line_);
    in_line += static_cast<int>((threadIdx.x - (own_line << bits_in_line_)) * (swizzle_row_bytes / sizeof(T)));
    if (own_line < smaller(lines_, all_lines_ - line) && in_line < line_length_)
      prefetch_into_l2<vendor::nvidia>(data_ + (line + own_line) * pitch_ + in_line * sizeof(T));
  }

 private:
  const unsigned char* data_ = nullptr;
  std::int64_t pitch_ = 0;
  int all_lines_ = 0;
  int line_length_ = 0;
  int lines_ = 0;
  /// Two to this power of threads share a line.
  int bits_in_line_ = 0;
};

#if GPUKIT_HOPPER_DEVICE

template <class Config>
class one_wave_scheduler {
  using arguments = typename Config::arguments;

 public:
  GPUKIT_DEVICE static void set_up(const arguments& /*given*/) {}

  template <class Ring>
  GPUKIT_DEVICE one_wave_scheduler(const arguments& given, const Ring& /*ring*/, bool /*leads*/ = false)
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

  GPUKIT_DEVICE static void prefetch(const arguments& given) {
    const work_tile tile = find_tile(given);
    const int k = tile.steps.first * Config::stage_length;
    GPUKIT_UNROLL
    for (int operand = arguments::operands - 1; operand >= 0; --operand) {
      const int across = operand == 0 ? tile.row : tile.column;
      const bool is_k_major = hopper::is_k_major<Config>(given.tiles, operand == 0);
      given.first[operand].template prefetch<typename Config::input>(is_k_major ? across : k, is_k_major ? k : across);
    }
  }

 private:
  GPUKIT_DEVICE static work_tile find_tile(const arguments& given) {
    const cluster_place place(given.cluster);
    const unsigned along_x = given.tiles.rows_along_x;
    const auto row = static_cast<int>(blockIdx.z * along_x + smaller(blockIdx.x, along_x - 1));
    return {hopper::window_at(given, row, static_cast<int>(blockIdx.y), place), 0, given.tiles.steps[place.part()],
            true, true};
  }

  work_tile tile_;
  bool has_tile_ = true;
};

#endif

}  // namespace gpukit::detail::hopper

#endif
