// What a kernel's `compute` sees of the pipeline: the steps of one work item, in order.
#pragma once

#include <gpukit/tile/global.hpp>
#include <gpukit/tile/product.hpp>

namespace gpukit::tile {
inline namespace GPUKIT_RUNTIME {

/// The tiles of one step.
template <class Block>
struct stage {
  /// The tile that the step loaded from that matrix.
  template <int Rows, int Columns, layout Layout>
  GPUKIT_DEVICE shared<Block, Rows, Columns, Layout> operator[](
      const global<Block, Rows, Columns, Layout>& from) const {
    return {start + from.offset_in_stage()};
  }

  typename Block::backend::place start;
};

/// `Ring` is the backend's. Every thread makes each call, and by the end of `compute` has taken and released every
/// step.
template <class Block, class Ring>
class stages {
 public:
  GPUKIT_DEVICE stages(Ring& ring, int steps) : ring_(ring), left_(steps) {}

  /// Waits for the next step's tiles. A thread may hold two stages at once.
  GPUKIT_DEVICE stage<Block> next() {
    expect(left_ > 0, "compute takes more steps than its work item has");
    expect(held_ < 2, "compute takes a third stage before it has released one");
    --left_;
    ++held_;
    return {ring_.next()};
  }

  /// Gives up the oldest stage. The products that read it must have ended.
  GPUKIT_DEVICE void release() {
    expect(held_ > 0, "compute releases a stage that it has not taken");
    expect(!is_in_turn_,
           "compute releases a stage within in_turn, so it could wait for a warpgroup that waits for its turn");
    ring_.release(--held_ > 0);
  }

  /// Calls `use(stage)` for each step that is left, and releases a stage once its products have ended. `use` starts at
  /// least one product, or waits for all. Those of the last step have ended on return.
  template <class Use>
  GPUKIT_DEVICE void for_each(const Use& use) {
    if (left_ <= 0) return;
    use(next());
    GPUKIT_NO_UNROLL
    while (left_ > 0) {
      use(next());
      tile::wait_for_products<Block, 1>();
      release();
    }
    tile::wait_for_products<Block>();
    release();
  }

  /// On Hopper the warpgroups run `start_products` in turns (ping-pong), so that the arithmetic of one runs under the
  /// products of another.
  template <class Start>
  GPUKIT_DEVICE void in_turn(const Start& start_products) {
    is_in_turn_ = true;
    ring_.take_turn(start_products);
    is_in_turn_ = false;
  }

  /// The pipeline calls this after `compute`.
  GPUKIT_DEVICE void check_finished() const {
    expect(left_ <= 0 && held_ == 0, "compute returns before it has taken and released every step");
  }

 private:
  GPUKIT_DEVICE static void expect([[maybe_unused]] bool holds, [[maybe_unused]] const char* mistake) {
#if defined(GPUKIT_SIMULATE)
    if (!holds) detail::simulator::running_block->fail(mistake);
#endif
  }

  Ring& ring_;
  int left_;
  int held_ = 0;
  bool is_in_turn_ = false;
};

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::tile
