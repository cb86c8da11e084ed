// The consumers' main loop for 8-bit operands with scales, which gives scaled sums in float.
//
// wgmma keeps only about 14 bits of an FP8 sum, and scales may change along K. So each step is multiplied into sums of
// its own, which are then promoted: scaled and added to the total. One warpgroup does that while the other has the
// tensor cores.
#pragma once

#include <gpukit/gemm/mainloop/hopper.hpp>
#include <gpukit/gemm/mainloop/scale_loader.hpp>
#include <gpukit/gemm/mainloop/step_scales.hpp>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::detail::hopper {

#ifndef X_ALT
#define X_ALT 144
#endif
#ifndef X_THREE
#define X_THREE 1
#endif
#ifndef X_PEEK
#define X_PEEK 0
#endif
/// A step multiplies a tile's columns in up to three parts, so that one can be promoted while the next is summed. The
/// third takes the registers of the first, since a wide tile's totals leave no room for all of its sums.
template <int Width, bool Three>
struct column_parts {
  static constexpr int third = Width <= 192 ? 0 : Three ? (Width == 256 ? 96 : 80) : round_up(Width / 2, tile_grain);
  static constexpr int first = third > 0       ? (Three ? third : Width - third)
                               : Width < X_ALT ? Width
                                               : round_up(Width / 2, tile_grain);
  static constexpr int second = Width - first - third;
};

template <class Config>
class scaled_main_loop {
 public:
  using totals = tile::registers<typename Config::block, float, Config::tile().max_n>;

  GPUKIT_DEVICE scaled_main_loop(const typename Config::arguments& given, consumer<typename Config::roles>& ring,
                                 unsigned warp)
      : given_(given), ring_(ring), warp_(warp) {}

  /// Returns with the tile's last stage still held.
  [[nodiscard]] GPUKIT_DEVICE totals sum(const work_tile& tile) const {
    totals sums(tile::uninitialized{});
    const int steps = tile.steps.count;
    const bool has_groups = given_.scales.group > 1;
    if (hopper::is_idle<Config>(tile, static_cast<int>(warp_ / warps_per_group))) {
      GPUKIT_NO_UNROLL
      for (int step = 0; step < steps; ++step) {
        if (step > 0) ring_.release_latest();
        ring_.next();
      }
      clear<0, max_n>(sums);
    } else if constexpr (Config::scaling::has_blocks) {
      if (has_groups) {
        with_width<tile_grain>([&](auto width) GPUKIT_INLINED {
          constexpr int columns = decltype(width)::value;
          promote_steps<group_scales<columns, group_of_blocks(columns / products)>, columns>(sums, steps);
        });
      } else {
        with_width<2 * tile_grain>(
            [&](auto width) GPUKIT_INLINED { promote_steps<column_scales, decltype(width)::value>(sums, steps); });
      }
    } else {
      if (given_.scales.promotes) {
        with_width<tile_grain>([&](auto width)
                                   GPUKIT_INLINED { promote_steps<no_scales, decltype(width)::value>(sums, steps); });
      } else {
        with_width<tile_grain>([&](auto width) GPUKIT_INLINED { sum_at_once<decltype(width)::value>(sums, steps); });
      }
      if (products == 1 && has_groups) {
        scale<group_scales<max_n, max_n>>(sums);
      } else {
        scale<column_scales>(sums);
      }
    }
    synchronize_warp();
    return sums;
  }

 private:
  using block = typename Config::block;
  using a_tile = tile::shared<block, block::rows, scaled_step, layout::row_major>;
  template <int Width>
  using b_tile = tile::shared<block, scaled_step, Width, layout::col_major>;

  static constexpr int max_n = Config::tile().max_n;
  static constexpr int products = Config::result::products;

  GPUKIT_DEVICE static a_tile a_in(shared_place stage) { return {stage + Config::tile().scale_bytes()}; }

  template <int First, int Width>
  [[nodiscard]] GPUKIT_DEVICE b_tile<Width> b_in(shared_place stage) const {
    return {stage + given_.sources[1].offset + First * swizzle_row_bytes};
  }

  [[nodiscard]] GPUKIT_DEVICE scale_places scales_in(shared_address stage) const {
    return {stage + (warp_ * warp_tile_rows + lane() / 4) * 4, stage + Config::tile().m * 4};
  }

  template <int Grain, class Use>
  GPUKIT_DEVICE void with_width(const Use& use) const {
    constexpr int grain = larger(Grain, tile_grain * products);
    tile::hopper::with_width<round_up(Config::tile().min_n, grain), max_n, grain>(given_.tiles.columns * products, use);
  }

  /// The totals past a tile's width are cleared after its steps, which until then leaves their registers to the sums.
  template <int First, int End>
  GPUKIT_DEVICE static void clear(totals& sums) {
    GPUKIT_UNROLL
    for (int index = First / 2; index < End / 2; ++index) pin_register(sums.values[index] = 0);
  }

  template <class Scales, int Width>
  GPUKIT_DEVICE void promote_steps(totals& sums, int steps) const {
    using parts = column_parts<Width, (X_THREE >> int{std::is_same_v<Scales, no_scales>} & 1) != 0>;
    constexpr int third_start = parts::first + parts::second;
    clear<0, Width>(sums);
    tile::accumulator<block, larger(parts::first, parts::third)> outer(warp_);
    [[maybe_unused]] tile::accumulator<block, larger(parts::second, 32)> inner(warp_);
    const auto add = [&](int index, float scaled) { pin_register(sums.values[index] += scaled); };
    bool is_full = false;
#if X_PEEK >= 3
    ring_.wait_for_next();
#endif
    GPUKIT_NO_UNROLL
    do {
      const shared_place stage = ring_.template next<Config::tile().gathers>(X_PEEK >= 3 || is_full);
      const Scales scales(scales_in(stage.address));
      const auto release = [&](bool is_late) {
        if (is_late != Scales::reads_late) return;
        if (is_late) synchronize_warp();
        if (steps > 1) ring_.release_latest();
#if X_PEEK == 1
        if (!is_late || true) is_full = ring_.is_next_full();
#endif
      };
      const bool never = given_.scales.never;
      outer.multiply_add(a_in(stage), b_in<0, parts::first>(stage), never);
      if constexpr (parts::second > 0) inner.multiply_add(a_in(stage), b_in<parts::first, parts::second>(stage), never);
#if X_PEEK == 4
      if (parts::third == 0 && steps > 1) ring_.wait_for_next();
#elif X_PEEK == 2 || X_PEEK == 3
      if (parts::third == 0) is_full = ring_.is_next_full();
#endif
      const auto& first = outer.template wait<smaller(parts::second, 1)>();
      if (parts::first == Width) release(false);
      scales.template apply<0, parts::first>(first.values, add);
      if constexpr (parts::third > 0) outer.multiply_add(a_in(stage), b_in<third_start, parts::third>(stage), never);
      if constexpr (parts::second > 0) {
        const auto& second = inner.template wait<smaller(parts::third, 1)>();
        if (parts::third == 0) release(false);
        scales.template apply<parts::first, parts::second>(second.values, add);
      }
      if constexpr (parts::third > 0) {
#if X_PEEK == 4
        if (steps > 1) ring_.wait_for_next();
#elif X_PEEK == 2 || X_PEEK == 3
        is_full = ring_.is_next_full();
#endif
        const auto& third = outer.wait();
        release(false);
        scales.template apply<third_start, parts::third>(third.values, add);
      }
      release(true);
#if X_PEEK == 5
      asm volatile(
          "{ .reg .pred p; setp.le.s32 p, %2, 1; again: @!p mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; @!p "
          "bra again; }" ::"r"(ring_.next_.full),
          "r"(ring_.parity_), "r"(steps)
          : "memory");
#elif X_PEEK == 3
      if (!is_full && steps > 1) ring_.wait_for_next();
#endif
    } while (--steps > 0);
    clear<Width, max_n>(sums);
  }

  template <int Width>
  GPUKIT_DEVICE void sum_at_once(totals& sums, int steps) const {
    tile::accumulator<block, Width> product(warp_);
    int step = 0;
    GPUKIT_NO_UNROLL
    do {
      const shared_place stage = ring_.template next<Config::tile().gathers>();
      product.multiply_add(a_in(stage), b_in<0, Width>(stage), step > 0);
      tile::wait_for_products<block, 1>();
      if (step > 0) ring_.release_previous();
    } while (++step < steps);
    const auto& whole = product.wait();
    GPUKIT_UNROLL
    for (int index = 0; index < Width / 2; ++index) sums.values[index] = static_cast<float>(whole.values[index]);
    clear<Width, max_n>(sums);
  }

  template <class Scales>
  GPUKIT_DEVICE void scale(totals& sums) const {
    const Scales scales(scales_in(ring_.latest_stage()));
    scales.template apply<0, max_n>(sums.values, [&](int index, float scaled) { sums.values[index] = scaled; });
  }

  const typename Config::arguments& given_;
  consumer<typename Config::roles>& ring_;
  unsigned warp_;
};

/// The sums for a path that stores four neighbours at once. That would tie each total to the register bank of its
/// step's sum, where scaling and adding it takes two clocks. Adding 0 is a copy that ptxas keeps.
template <class Config, class Sums>
GPUKIT_DEVICE Sums for_subtiles(Sums sums) {
#ifndef X_NOMOVE
  if constexpr (Config::scaling::has_blocks) {
    GPUKIT_UNROLL
    for (float& sum : sums.values) sum += 0.0F;
  }
#endif
  return sums;
}

}  // namespace gpukit::detail::hopper

#endif
