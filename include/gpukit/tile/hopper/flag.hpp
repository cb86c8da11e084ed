// A flag that one thread raises, and that the rest of its block can poll without waiting.
#pragma once

#include <gpukit/arch/hopper/mbarrier.hpp>
#include <gpukit/tile/hopper/ring.hpp>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::tile::hopper {

/// For a block that has no use for the ring, whose first barrier it takes.
class block_flag {
 public:
  /// Every thread of the block makes one, and one of them `sets_up`.
  GPUKIT_DEVICE block_flag(const block_memory& memory, bool sets_up) : barrier_(memory.full(0)) {
    if (sets_up) ptx::mbarrier_init(barrier_, 1);
    __syncthreads();
  }

  GPUKIT_DEVICE void raise() const { ptx::mbarrier_arrive_expect_tx(barrier_, 0); }
  [[nodiscard]] GPUKIT_DEVICE bool is_raised() const { return ptx::mbarrier_test(barrier_, 0); }

 private:
  ptx::shared_address barrier_;
};

}  // namespace gpukit::tile::hopper

#endif
