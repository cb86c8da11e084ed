// The consumers' main loop for 8-bit operands with scales, which gives scaled sums in float.
//
// wgmma keeps only about 14 bits of an FP8 sum, and scales may change along K. So each step is multiplied into sums of
// its own, which are then promoted: scaled and added to the total. One warpgroup does that while the other has the
// tensor cores.
#pragma once

#include <gpukit/gemm/mainloop/hopper.hpp>
#include <gpukit/gemm/mainloop/scale_loader.hpp>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::detail::hopper {

/// Where a lane finds its scales in a stage.
struct scale_places {
  shared_address of_upper_row;
  shared_address of_lower_row;
  shared_address of_b;
};

// Each of the next three scales a lane's sums for `Width` of a stage's columns, from `First` on: `apply(sums, use)`
// calls `use(index, the scaled sum)`. `reads_late` says that this still needs the stage.

template <int First, int Width>
struct no_scales {
  static constexpr bool reads_late = false;

  GPUKIT_DEVICE explicit no_scales(scale_places /*places*/) {}

  template <class Sum, class Use>
  GPUKIT_DEVICE static void apply(const Sum* sums, const Use& use) {
    GPUKIT_UNROLL
    for (int index = 0; index < Width / 2; ++index) use(index, static_cast<float>(sums[index]));
  }
};

template <int First, int Width>
class group_scales {
 public:
  static constexpr bool reads_late = false;

  GPUKIT_DEVICE explicit group_scales(scale_places places)
      : of_rows_{shared_at<float>(places.of_upper_row), shared_at<float>(places.of_lower_row)} {
    GPUKIT_UNROLL
    for (int four = First / scale_group / 4; four * 4 * scale_group < First + Width; ++four) {
      of_groups_[four] = detail::bit_cast<pack<float, 4>>(ld_shared_v4(places.of_b + four * 16));
    }
  }

  template <class Sum, class Use>
  GPUKIT_DEVICE void apply(const Sum* sums, const Use& use) const {
    GPUKIT_UNROLL
    for (int index = 0; index < Width / 2; ++index) {
      const int group = (First + 2 * index) / scale_group;
      use(index, static_cast<float>(sums[index]) * (of_rows_[index / 2 % 2] * of_groups_[group / 4][group % 4]));
    }
  }

 private:
  float of_rows_[2];
  pack<float, 4> of_groups_[ceil_div(First + Width, 4 * scale_group)];
};

/// There are no registers to hold B's, so they are read as they are needed.
template <int First, int Width>
class column_scales {
 public:
  static constexpr bool reads_late = true;

  GPUKIT_DEVICE explicit column_scales(scale_places places)
      : of_rows_{shared_at<float>(places.of_upper_row), shared_at<float>(places.of_lower_row)},
        first_(places.of_b + (First + lane() % 4 * 2) * 4) {}

  template <class Sum, class Use>
  GPUKIT_DEVICE void apply(const Sum* sums, const Use& use) const {
    GPUKIT_UNROLL
    for (int column = 0; column < Width; column += 8) {
      pack<float, 2> of_columns;
      ld_shared_v2(first_ + column * 4, of_columns.words);
      GPUKIT_UNROLL
      for (int index = column / 2; index < column / 2 + 4; ++index) {
        use(index, static_cast<float>(sums[index]) * of_columns[index % 2] * of_rows_[index / 2 % 2]);
      }
    }
  }

 private:
  float of_rows_[2];
  shared_address first_;
};

template <class Config>
class scaled_main_loop {
 public:
  using totals = tile::registers<typename Config::block, float, Config::tile().max_n>;

  GPUKIT_DEVICE scaled_main_loop(const typename Config::arguments& given, consumer<typename Config::roles>& ring,
                                 unsigned warp)
      : given_(given),
        ring_(ring),
        warp_(warp),
        upper_row_(((warp * warp_tile_rows + lane() / 4) >> given.scales.of[0].entry_bits) * 4) {}

  /// Returns with the tile's last stage still held.
  [[nodiscard]] GPUKIT_DEVICE totals sum(const work_tile& tile) const {
    totals sums(tile::uninitialized{});
    const int steps = tile.steps.count;
    const bool has_groups = given_.scales.of[1].entry_bits > 0;
    if (hopper::is_idle<Config>(tile, static_cast<int>(warp_ / warps_per_group))) {
      for_each_step(steps, [&](shared_place /*stage*/, bool releases) {
        if (releases) ring_.release_latest();
      });
      clear<0, Config::tile().max_n>(sums);
    } else if constexpr (Config::scaling::has_blocks) {
      if (has_groups) {
        promote_steps<group_scales, tile_grain>(sums, steps);
      } else {
        promote_steps<column_scales, 2 * tile_grain>(sums, steps);
      }
    } else {
      if (given_.scales.promotes) {
        promote_steps<no_scales, tile_grain>(sums, steps);
      } else {
        sum_at_once(sums, steps);
      }
      if (has_groups) {
        scale<group_scales>(sums);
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

  /// Totals and sums of this many columns fit a thread's registers together. A wider tile is multiplied in two parts.
  static constexpr int widest_part = 192;

  GPUKIT_DEVICE static a_tile a_in(shared_place stage) { return {stage + Config::tile().scale_bytes()}; }

  [[nodiscard]] GPUKIT_DEVICE scale_places scales_in(shared_address stage) const {
    return {stage + upper_row_, stage + upper_row_ + (8 >> given_.scales.of[0].entry_bits) * 4,
            stage + Config::tile().m * 4};
  }

  template <int Grain, class Use>
  GPUKIT_DEVICE void with_width(const Use& use) const {
    constexpr int grain = larger(Grain, tile_grain * Config::result::products);
    tile::hopper::with_width<round_up(Config::tile().min_n, grain), Config::tile().max_n, grain>(
        given_.tiles.columns * Config::result::products, use);
  }

  /// The totals past a tile's width are cleared after its steps, which until then leaves their registers to the sums.
  template <int First, int End>
  GPUKIT_DEVICE static void clear(totals& sums) {
    GPUKIT_UNROLL
    for (int index = First / 2; index < End / 2; ++index) pin_register(sums.values[index] = 0);
  }

  /// Calls `use(stage, whether to release it)`.
  template <class Use>
  GPUKIT_DEVICE void for_each_step(int steps, const Use& use) const {
    GPUKIT_NO_UNROLL
    do {
      use(ring_.next(), steps > 1);
    } while (--steps > 0);
  }

  template <template <int, int> class Scales, int Grain>
  GPUKIT_DEVICE void promote_steps(totals& sums, int steps) const {
    with_width<Grain>([&](auto constant) GPUKIT_INLINED {
      constexpr int width = decltype(constant)::value;
      constexpr int last = width <= widest_part ? width : width / 2 / tile_grain * tile_grain;
      clear<0, width>(sums);
      tile::accumulator<block, larger(width - last, last)> product(warp_);
      for_each_step(steps, [&](shared_place stage, bool releases) GPUKIT_INLINED {
        if constexpr (last < width) promote<Scales, 0, width - last>(sums, product, stage, false);
        promote<Scales, width - last, last>(sums, product, stage, releases);
      });
      clear<width, Config::tile().max_n>(sums);
    });
  }

  template <template <int, int> class Scales, int First, int Width, class Product>
  GPUKIT_DEVICE void promote(totals& sums, Product& product, shared_place stage, bool releases) const {
    const Scales<First, Width> scales(scales_in(stage.address));
    product.multiply_add(a_in(stage), b_tile<Width>{stage + given_.sources[1].offset + First * swizzle_row_bytes},
                         given_.scales.never);
    const auto& of_step = product.wait();
    if (!scales.reads_late && releases) ring_.release_latest();
    scales.apply(of_step.values,
                 [&](int index, float scaled) { pin_register(sums.values[First / 2 + index] += scaled); });
    if (scales.reads_late) synchronize_warp();
    if (scales.reads_late && releases) ring_.release_latest();
  }

  GPUKIT_DEVICE void sum_at_once(totals& sums, int steps) const {
    with_width<tile_grain>([&](auto constant) GPUKIT_INLINED {
      constexpr int width = decltype(constant)::value;
      tile::accumulator<block, width> product(warp_);
      int step = 0;
      GPUKIT_NO_UNROLL
      do {
        const shared_place stage = ring_.next();
        product.multiply_add(a_in(stage), b_tile<width>{stage + given_.sources[1].offset}, step > 0);
        tile::wait_for_products<block, 1>();
        if (step > 0) ring_.release_previous();
      } while (++step < steps);
      const auto& whole = product.wait();
      GPUKIT_UNROLL
      for (int index = 0; index < width / 2; ++index) sums.values[index] = static_cast<float>(whole.values[index]);
      clear<width, Config::tile().max_n>(sums);
    });
  }

  template <template <int, int> class Scales>
  GPUKIT_DEVICE void scale(totals& sums) const {
    const Scales<0, Config::tile().max_n> scales(scales_in(ring_.latest_stage()));
    scales.apply(sums.values, [&](int index, float scaled) { sums.values[index] = scaled; });
  }

  const typename Config::arguments& given_;
  consumer<typename Config::roles>& ring_;
  unsigned warp_;
  /// Where in a stage the scale of the upper of this lane's two rows lies.
  unsigned upper_row_;
};

}  // namespace gpukit::detail::hopper

#endif
