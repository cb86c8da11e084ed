// Keeps a ring of stages in shared memory filled with tiles of A and B, ahead of the arithmetic.
#pragma once

#include <gpukit/arch/async_copy.hpp>
#include <gpukit/compat/standard.hpp>
#include <gpukit/runtime/numeric.hpp>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

/// Asynchronous copies run `Stages - 1` steps ahead. Without them, one step ahead is in shared memory and the next in
/// registers. A step has one barrier, at its end. `Whole` is a promise that `step` is under whole_steps().
template <class LoaderA, class LoaderB, class TileA, class TileB, int Stages>
class tile_feed {
 public:
  /// Returns once the first step's tiles can be read. `length` is all of K, and not 0.
  GPUKIT_DEVICE tile_feed(LoaderA a, LoaderB b, TileA (&a_stages)[Stages], TileB (&b_stages)[Stages],
                          std::int64_t length)
      : a_(a),
        b_(b),
        a_stages_(a_stages),
        b_stages_(b_stages),
        steps_(static_cast<int>(ceil_div(length, step_depth))),
        last_depth_(static_cast<int>(length - std::int64_t{steps_ - 1} * step_depth)) {
    if constexpr (is_asynchronous) {
      GPUKIT_NO_UNROLL
      for (int step = 1 - Stages; step < 0; ++step) begin_step<false>(step);
    } else {
      prefetch<false>(0);
    }
    end_step<false>(-1);
  }

  [[nodiscard]] GPUKIT_DEVICE int steps() const { return steps_; }

  /// During this many steps, from the first on, only whole tiles are loaded.
  [[nodiscard]] GPUKIT_DEVICE int whole_steps() const {
    if (!a_.has_whole_tiles() || !b_.has_whole_tiles()) return 0;
    return steps_ - (last_depth_ < step_depth ? 1 : 0) - (is_asynchronous ? Stages - 1 : 2);
  }

  [[nodiscard]] GPUKIT_DEVICE const TileA& a() const { return a_stages_[reading_]; }
  [[nodiscard]] GPUKIT_DEVICE const TileB& b() const { return b_stages_[reading_]; }

  template <bool Whole>
  GPUKIT_DEVICE void begin_step([[maybe_unused]] int step) {
    if constexpr (is_asynchronous) {
      fill<Whole>(step, Stages - 1);
      detail::commit_async_copies<vendor>();
    }
  }

  /// The asynchronous `begin_step` of a whole tile, in parts that can stand between the arithmetic: call this for each
  /// `part` in turn.
  GPUKIT_DEVICE void begin_part(int part, int parts) {
    constexpr int of_a = LoaderA::count_passes();
    constexpr int passes = of_a + LoaderB::count_passes();
    GPUKIT_UNROLL
    for (int pass = 0; pass < passes; ++pass) {
      if (pass * parts / passes != part) continue;
      pass < of_a ? a_.start_pass(a_stages_[filling_], pass) : b_.start_pass(b_stages_[filling_], pass - of_a);
    }
    if (part < parts - 1) return;
    a_.advance();
    b_.advance();
    filling_ = after(filling_);
    detail::commit_async_copies<vendor>();
  }

  /// Gives up this step's tiles, and waits for those of the next.
  template <bool Whole>
  GPUKIT_DEVICE void end_step([[maybe_unused]] int step) {
    if constexpr (is_asynchronous) {
      detail::wait_for_async_copies<vendor, Stages - 2>();
    } else {
      fill<Whole>(step, 1);
      // Before the barrier, past which a compiler cannot move the loads down to their use.
      if (Whole || step < steps_ - 2) prefetch<Whole>(step + 2);
    }
    __syncthreads();
    reading_ = after(reading_);
  }

 private:
  using vendor = typename LoaderA::vendor;
  static constexpr bool is_asynchronous = LoaderA::is_asynchronous;
  static constexpr int step_depth = LoaderA::step_depth;

  GPUKIT_DEVICE static int after(int stage) { return stage == Stages - 1 ? 0 : stage + 1; }
  [[nodiscard]] GPUKIT_DEVICE int depth_of(int step) const { return step == steps_ - 1 ? last_depth_ : step_depth; }

  template <bool Whole>
  GPUKIT_DEVICE void prefetch(int step) {
    a_.template prefetch<Whole>(depth_of(step));
    b_.template prefetch<Whole>(depth_of(step));
  }

  template <bool Whole>
  GPUKIT_DEVICE void fill(int step, int ahead) {
    if (Whole || step < steps_ - ahead) {
      const bool is_last = step + ahead == steps_ - 1;
      a_.template copy<Whole>(a_stages_[filling_], depth_of(step + ahead), is_last);
      b_.template copy<Whole>(b_stages_[filling_], depth_of(step + ahead), is_last);
    }
    filling_ = after(filling_);
  }

  LoaderA a_;
  LoaderB b_;
  TileA* a_stages_;
  TileB* b_stages_;
  int steps_;
  int last_depth_;
  int filling_ = 0;
  int reading_ = Stages - 1;
};

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
