// The Hopper kernel's main loop: one producer loads A and one B, a step of one swizzle row along K at a time, and the
// consumers multiply them.
#pragma once

#include <gpukit/arch/dependent_launch.hpp>
#include <gpukit/gemm/scheduler/dense.hpp>
#include <gpukit/tile/hopper/source.hpp>
#include <gpukit/tile/hopper/with_constant.hpp>
#include <gpukit/tile/product.hpp>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::detail::hopper {

/// A producer's half. Operand 0 is A, and operand 1 is B.
template <class Config>
class operand_loader {
 public:
  GPUKIT_DEVICE operand_loader(const typename Config::arguments& given, unsigned operand)
      : loader_(given.sources[operand], given.maps[operand]),
        is_a_(operand == 0),
        is_k_major_(is_a_ ? Config::a_is_k_major : Config::b_is_k_major) {
    loader_.prefetch_maps();
  }

  [[nodiscard]] GPUKIT_DEVICE bool is_multicast() const { return loader_.is_multicast(); }

  GPUKIT_DEVICE void seek(const work_tile& tile) {
    const int across = is_a_ ? tile.row : tile.column;
    const int k = tile.steps.first * Config::step_length;
    loader_.seek(is_k_major_ ? across : k, is_k_major_ ? k : across, tile.batch);
  }

  GPUKIT_DEVICE void load(producer<typename Config::roles>& ring, int steps) {
    if (is_multicast()) {
      load_steps<true>(ring, steps);
    } else {
      load_steps<false>(ring, steps);
    }
  }

 private:
  /// Only an operand that is not K-major has several panels.
  static constexpr int widest =
      larger(Config::a_is_k_major ? 0 : Config::tile().m, Config::b_is_k_major ? 0 : Config::tile().max_n);

  /// This loop sets the pace of small tiles, so it holds no branch that can stand outside it.
  template <bool IsMulticast>
  GPUKIT_DEVICE void load_steps(producer<typename Config::roles>& ring, int steps) {
    GPUKIT_NO_UNROLL
    for (; steps > 0; --steps) {
      const empty_stage stage = ring.next();
      stage.expect(loader_.bytes());
      // The PDL wait stands inside the loop, so that the compiler leaves none of the loop's set-up for after it.
      gpukit::pdl_wait<vendor::nvidia>();
      loader_.template load<IsMulticast>(stage);
      loader_.move(is_k_major_ ? 0 : Config::step_length, is_k_major_ ? Config::step_length : 0);
    }
  }

  loader<typename Config::input, larger(widest / panel_width, 1), Config::step_length> loader_;
  bool is_a_;
  bool is_k_major_;
};

/// The consumers' half. It returns when the tile's last product has started, with its stage still held. Between steps
/// it lets the epilogue store what is left of the tile before; the warpgroups take turns at that, so one keeps the
/// tensor cores busy. A warpgroup that has none of the tile's own rows only releases the stages.
template <class Config, class Epilogue>
GPUKIT_DEVICE void start_steps(const typename Config::arguments& given, typename Config::accumulator& sums,
                               consumer<typename Config::roles>& ring, Epilogue& epilogue, const work_tile& tile,
                               int group) {
  using block = typename Config::block;
  using problem = typename Config::problem;
  const bool is_idle = Config::roles::consumer_groups > 1 && !tile.rows.has_any(group * group_rows, group_rows);
  const int steps = tile.steps.count;
  int step = 0;
  const auto run_steps_before = [&](int end, const auto& multiply) {
    GPUKIT_NO_UNROLL
    for (; step < end; ++step) {
      multiply(ring.next());
      tile::wait_for_products<block, 1>();
      if (step > 0) ring.release_previous();
    }
  };

  const int steps_per_store = smaller((steps >> 3) + 1, 8);
  GPUKIT_NO_UNROLL
  for (int pause = 1 + group * (steps_per_store >> 1); step < steps || epilogue.has_more(); pause += steps_per_store) {
    const int end = epilogue.has_more() ? smaller(pause, steps) : steps;
    if (!is_idle) {
      tile::hopper::with_width<Config::tile().min_n, Config::tile().max_n>(given.tiles.columns, [&](auto width) {
        using a_tile = tile::shared<block, block::rows, Config::step_length, problem::layout_a>;
        using b_tile = tile::shared<block, Config::step_length, decltype(width)::value, problem::layout_b>;
        run_steps_before(end, [&](shared_place stage) {
          sums.multiply_add(a_tile{stage}, b_tile{stage + given.sources[1].offset}, step > 0);
        });
      });
    } else {
      run_steps_before(end, [](shared_place /*stage*/) {});
    }
    if (epilogue.has_more()) epilogue.store_more();
  }
}

}  // namespace gpukit::detail::hopper

#endif
