// The Hopper kernel's main loop: one producer loads A and one each B, a step of one swizzle row along K at a time, and
// the consumers multiply them.
#pragma once

#include <gpukit/arch/dependent_launch.hpp>
#include <gpukit/gemm/problem/problem.hpp>
#include <gpukit/gemm/scheduler/work_tile.hpp>
#include <gpukit/tile/hopper/source.hpp>
#include <gpukit/tile/hopper/with_constant.hpp>
#include <gpukit/tile/product.hpp>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::detail::hopper {

/// A producer's half. Operand 0 is A. Operand 1 is B, or a gate, and then operand 2 is up.
template <class Config>
class operand_loader {
 public:
  GPUKIT_DEVICE operand_loader(const typename Config::arguments& given, unsigned operand)
      : loader_(given.sources[operand], given.maps[operand]),
        is_a_(operand == 0),
        is_k_major_(Config::a_major == major_side::either
                        ? given.tiles.is_k_major[is_a_ ? 0 : 1]
                        : (is_a_ ? Config::a_major : Config::b_major) == major_side::k),
        step_bytes_(given.memory.stage_bytes / stage_steps) {
    loader_.prefetch_maps();
  }

  /// For groups along K, the tensor map has a batch for each line, which starts there. So the lines before a group's
  /// first have negative coordinates, and arrive as zeros.
  template <class Tile>
  GPUKIT_DEVICE void seek(const Tile& tile) {
    const int across = is_a_ ? tile.row : tile.column;
    if constexpr (Config::routing::grouped_along == gemm_side::k) {
      loader_.seek(tile.first_k, across, tile.group_start);
    } else {
      const int k = tile.steps.first * Config::stage_length;
      loader_.seek(is_k_major_ ? across : k, is_k_major_ ? k : across, tile.batch, tile.outer_batch);
    }
  }

  GPUKIT_DEVICE void load(producer<typename Config::roles>& ring, int steps) {
    if (loader_.is_multicast()) {
      load_steps<true>(ring, steps);
    } else {
      load_steps<false>(ring, steps);
    }
  }

  /// One step, for a whole warp that has started cp.async copies into the stage.
  GPUKIT_DEVICE void join_copies(empty_stage stage, bool /*is_last*/) {
    stage.expect_copies_of_warp(loader_.bytes());
    if (elect_one()) loader_.load_any(stage);
    synchronize_warp();
    move_on();
  }

  GPUKIT_DEVICE void finish(producer<typename Config::roles>& ring) const { ring.finish(loader_.is_multicast()); }

 private:
  static constexpr int stage_steps = Config::tile().stage_steps();
  /// Only an operand that is not K-major has several panels.
  static constexpr int widest =
      larger(Config::a_major == major_side::k ? 0 : Config::tile().m,
             Config::b_major == major_side::k ? 0 : Config::tile().max_n / Config::result::products);

  /// This loop sets the pace of small tiles, so it holds no branch that can stand outside it.
  template <bool IsMulticast>
  GPUKIT_DEVICE void load_steps(producer<typename Config::roles>& ring, int steps) {
    GPUKIT_NO_UNROLL
    for (; steps > 0; --steps) {
      const empty_stage stage = ring.next();
      stage.expect(stage_steps * loader_.bytes());
      // The PDL wait stands inside the loop, so that the compiler leaves none of the loop's set-up for after it.
      gpukit::pdl_wait<vendor::nvidia>();
      GPUKIT_UNROLL
      for (int step = 0; step < stage_steps; ++step) {
        loader_.template load<IsMulticast>({stage.start + step * step_bytes_, stage.full});
        move_on();
      }
    }
  }

  GPUKIT_DEVICE void move_on() {
    loader_.move(is_k_major_ ? 0 : Config::step_length, is_k_major_ ? Config::step_length : 0);
  }

  loader<typename Config::input, larger(widest / panel_width, 1), Config::step_length> loader_;
  bool is_a_;
  bool is_k_major_;
  unsigned step_bytes_;
};

/// Calls `use(std::integral_constant<int, the columns of sums in a tile>)`.
template <class Config, class Use>
GPUKIT_DEVICE void with_width(const typename Config::arguments& given, const Use& use) {
  constexpr int products = Config::result::products;
  if constexpr (products > 1 && Config::b_major == major_side::mn) {  // each half is whole panels
    use(std::integral_constant<int, Config::tile().max_n>{});
  } else {
    constexpr bool is_fine =
        is_linear_layer(products == 1 && !Config::routing::is_routed, sizeof(typename Config::input),
                        Config::a_major == major_side::k && Config::b_major == major_side::k);
    constexpr int grain = Config::tile().product_grain(Config::a_major == major_side::either, is_fine);
    tile::hopper::with_width<round_up(Config::tile().min_n, grain), Config::tile().max_n, grain>(
        given.tiles.columns * products, use);
  }
}

/// Calls `use(std::bool_constant<whether the operand is K-major>)`.
template <major_side Major, class Use>
GPUKIT_DEVICE void with_major(bool is_k_major, const Use& use) {
  if constexpr (Major != major_side::either) {
    use(std::bool_constant<Major == major_side::k>{});
  } else if (is_k_major) {
    use(std::true_type{});
  } else {
    use(std::false_type{});
  }
}

/// Calls `use(a, b)` with empty shared tiles that have the call's layouts and width, which are part of a wgmma.
template <class Config, class Use>
GPUKIT_DEVICE void with_shared_tiles(const typename Config::arguments& given, const Use& use) {
  using block = typename Config::block;
  hopper::with_major<Config::a_major>(given.tiles.is_k_major[0], [&](auto a_is_k_major) GPUKIT_INLINED {
    hopper::with_major<Config::b_major>(given.tiles.is_k_major[1], [&](auto b_is_k_major) GPUKIT_INLINED {
      hopper::with_width<Config>(given, [&](auto width) {
        constexpr layout of_a = decltype(a_is_k_major)::value ? layout::row_major : layout::col_major;
        constexpr layout of_b = decltype(b_is_k_major)::value ? layout::col_major : layout::row_major;
        use(tile::shared<block, block::rows, Config::step_length, of_a>{},
            tile::shared<block, Config::step_length, decltype(width)::value, of_b>{});
      });
    });
  });
}

/// A warpgroup that has none of the tile's own rows only releases the stages.
template <class Config>
GPUKIT_DEVICE bool is_idle(const work_tile& tile, int group) {
  return Config::roles::consumer_groups > 1 && !tile.rows.has_any(group * group_rows, group_rows);
}

/// The consumers' half. It returns when the tile's last product has started, with its stage still held. Between steps
/// it lets the epilogue store what is left of the tile before, and load this tile's C; the warpgroups take turns at
/// that, so one keeps the tensor cores busy.
template <class Config, class Epilogue>
GPUKIT_DEVICE void start_steps(const typename Config::arguments& given, typename Config::accumulator& sums,
                               consumer<typename Config::roles>& ring, Epilogue& epilogue, const work_tile& tile,
                               int group) {
  using block = typename Config::block;
  constexpr int stage_steps = Config::tile().stage_steps();
  const bool is_idle = hopper::is_idle<Config>(tile, group);
  const int steps = tile.steps.count;
  int step = 0;
  const auto run_steps_before = [&](int end, const auto& multiply) {
    GPUKIT_NO_UNROLL
    for (; step < end; ++step) {
      multiply(ring.template next<Config::tile().gathers>());
      tile::wait_for_products<block, stage_steps>();
      if (step > 0) ring.release_previous();
    }
  };

  const auto [first_pause, spacing] = epilogue.time_moves(tile);
  GPUKIT_NO_UNROLL
  for (int pause = first_pause + group * (spacing >> 1); step < steps || epilogue.has_more(); pause += spacing) {
    const int end = epilogue.has_more() ? smaller(pause, steps) : steps;
    if (!is_idle) {
      hopper::with_shared_tiles<Config>(given, [&](auto a, auto b) {
        run_steps_before(end, [&](shared_place stage) {
          GPUKIT_UNROLL
          for (int part = 0; part < stage_steps; ++part) {
            const shared_place own = stage + part * (given.memory.stage_bytes / stage_steps);
            sums.multiply_add(decltype(a){own}, decltype(b){own + given.sources[1].offset}, step + part > 0);
          }
        });
      });
    } else {
      run_steps_before(end, [](shared_place /*stage*/) {});
    }
    if (epilogue.has_more()) epilogue.move_next(tile);
  }
}

/// A group along K may be longer than one accumulator can take, and the planner cannot split it. So it is summed in
/// runs, whose total waits in local memory. This returns as start_steps does; `add_earlier` follows the wait.
template <class Config>
class long_group {
 public:
  template <class Epilogue>
  GPUKIT_DEVICE void start(const typename Config::arguments& given, typename Config::accumulator& sums,
                           consumer<typename Config::roles>& ring, Epilogue& epilogue, work_tile run, int group) {
    GPUKIT_NO_UNROLL
    for (int left = run.steps.count;; has_earlier_ = true) {
      run.steps.count = smaller(left, longest_run);
      hopper::start_steps<Config>(given, sums, ring, epilogue, run, group);
      left -= run.steps.count;
      if (left == 0) return;
      const auto& values = sums.wait().values;
      ring.release_latest();
      GPUKIT_UNROLL
      for (int index = 0; index < count; ++index)
        earlier_[index] = values[index] + (has_earlier_ ? earlier_[index] : 0);
    }
  }

  template <class Sums>
  GPUKIT_DEVICE void add_earlier(Sums& sums) const {
    if (!has_earlier_) return;
    GPUKIT_UNROLL
    for (int index = 0; index < count; ++index) sums.values[index] += earlier_[index];
  }

 private:
  static constexpr int count = Config::tile().max_n / 2;
  static constexpr int longest_run = longest_sum(true, element_kind::float32) / Config::step_length;

  bool has_earlier_ = false;
  volatile float earlier_[count];  // volatile keeps them out of registers
};

/// ptxas takes a plain copy for another name of the value, and then has to keep both names' registers apart from, or
/// tied to, those of a wgmma. It keeps an addition.
template <class Sum>
GPUKIT_DEVICE Sum kept_copy(Sum sum) {
  return sum + Sum{0};
}

/// A warp tile's sums as the store paths take them. The gate's sums are the left half of the tile and up's the right,
/// so the two of an element lie in one thread. Here they come to take turns, eight columns each, whatever the width.
template <class Config, class Sums>
GPUKIT_DEVICE Sums pair_products(const typename Config::arguments& given, Sums sums) {
  if constexpr (Config::result::is_gated) {
    constexpr int middle = Config::tile().max_n / 4;
    hopper::with_width<Config>(given, [&](auto width) {
      constexpr int half = decltype(width)::value / 4;
      if constexpr (half < middle) {
        GPUKIT_UNROLL
        for (int index = half - 1; index >= 0; --index) {
          sums.values[middle + index] = hopper::kept_copy(sums.values[half + index]);
        }
      }
    });
    Sums paired;  // only other names for the same registers
    GPUKIT_UNROLL
    for (int index = 0; index < middle; ++index) {
      paired.values[index + index / 4 * 4] = sums.values[index];
      paired.values[index + index / 4 * 4 + 4] = sums.values[middle + index];
    }
    return paired;
  } else {
    return sums;
  }
}

}  // namespace gpukit::detail::hopper

#endif
