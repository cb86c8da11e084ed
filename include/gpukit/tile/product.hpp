// Matrix products of tiles. Every thread that holds register tiles makes each call.
#pragma once

#include <gpukit/tile/hopper/product.hpp>
#include <gpukit/tile/warp_product.hpp>

namespace gpukit::detail {

template <class A, class Block>
inline constexpr bool is_a_operand = false;
template <class Block, int Rows, int Columns, layout Layout>
inline constexpr bool is_a_operand<tile::shared<Block, Rows, Columns, Layout>, Block> = true;
template <class Block, int Columns, bool HasFragments>
inline constexpr bool is_a_operand<tile::a_operand<Block, Columns, HasFragments>, Block> = true;

}  // namespace gpukit::detail

namespace gpukit::tile {
inline namespace GPUKIT_RUNTIME {

/// A register tile that products add to. They may run in the background, so only `wait` gives the sums.
template <class Block, int Columns>
class accumulator {
 public:
  using sums = registers<Block, typename Block::sum, Columns>;

  /// The sums start at zero.
  GPUKIT_DEVICE accumulator() : warp_(unit::find_warp()) {}

  /// `warp` is the thread's, as hopper::roles gives it.
  GPUKIT_DEVICE explicit accumulator(unsigned warp) : warp_(warp) {}

  /// For a first product that replaces the sums. ptxas keeps such registers from the kernel's start on, so a kernel can
  /// afford this for one accumulator.
  GPUKIT_DEVICE accumulator(uninitialized tag, unsigned warp) : sums_(tag), warp_(warp) {
    if constexpr (unit::needs_first_value) sums_.fill(0);
  }

  /// Waits until all of this thread's products have ended but the last `Later`, which must be for other accumulators.
  template <int Later = 0>
  GPUKIT_DEVICE sums& wait() {
    unit::template wait<Later>(sums_);
    return sums_;
  }

  /// The sums, if no product has been started for them since their last wait.
  GPUKIT_DEVICE sums& finished() { return sums_; }

  /// Starts to add A·B, or without `adds` to replace the sums with it. A narrower B reaches only the first columns.
  template <class A, int Depth, int Width, layout Layout>
  GPUKIT_DEVICE void multiply_add(const A& a, shared<Block, Depth, Width, Layout> b, bool adds = true) {
    constexpr bool is_operand = detail::is_a_operand<A, Block>;
    static_assert(is_operand, "gpukit::tile: A is a shared tile of the same block, or what as_a gives");
    if constexpr (is_operand) start(a, b, adds);
  }

  /// Starts to replace the sums with A·B.
  template <class A, class B>
  GPUKIT_DEVICE void multiply(const A& a, B b) {
    multiply_add(a, b, false);
  }

 private:
  using unit = detail::product_unit<Block>;

  template <class A, int Depth, int Width, layout Layout>
  GPUKIT_DEVICE void start(const A& a, shared<Block, Depth, Width, Layout> b, bool adds) {
    constexpr bool shapes_agree = A::rows == Block::rows && A::columns == Depth && Width <= Columns;
    static_assert(shapes_agree,
                  "gpukit::tile: A needs the block's rows and a column for each row of B, which may need transposed, "
                  "and B no more "
                  "columns than the accumulator");
    constexpr bool is_whole = Depth % Block::atom::k == 0 &&
                              Width % (Block::is_hopper && Width > 128 ? 8 : Block::atom::n) == 0 &&
                              (!Block::is_hopper || (Width >= 32 && Width <= 256));
    static_assert(!shapes_agree || is_whole,
                  "gpukit::tile: B's sides must be whole atoms, and on Hopper it has 32 to 256 "
                  "columns. Multiples of 32 suit every backend");
    if constexpr (shapes_agree && is_whole) unit::start(sums_, a, b, adds, warp_);
  }

  sums sums_;
  unsigned warp_;
};

/// Waits until all of this thread's products have ended but the last `Later`, and so no longer read their stages.
template <class Block, int Later = 0>
GPUKIT_DEVICE void wait_for_products() {
  detail::product_unit<Block>::template wait<Later>();
}

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::tile
