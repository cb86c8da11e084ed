// Hands the consumers' boxes of results over to a store warp, which sends them with TMA. TMA takes few stores at a
// time and holds up the thread that brings more, so a consumer that sent a whole tile would wait until it had left.
#pragma once

#include <gpukit/arch/hopper/mbarrier.hpp>
#include <gpukit/arch/hopper/tma.hpp>
#include <gpukit/tile/hopper/box.hpp>
#include <gpukit/tile/hopper/ring.hpp>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::tile::hopper {
inline namespace GPUKIT_RUNTIME {

/// A consumer warp's end. Every consumer warp takes part in every round, whether or not it has boxes.
class box_handover {
 public:
  GPUKIT_DEVICE explicit box_handover(const block_memory& memory)
      : full_(memory.handover_barrier(0)), empty_(memory.handover_barrier(1)) {}

  /// Returns once TMA has read the boxes of the round before.
  GPUKIT_DEVICE void wait_for_buffers() const { ptx::mbarrier_wait(empty_, parity_); }

  GPUKIT_DEVICE void hand_over() {
    ptx::synchronize_warp();
    if (ptx::lane() == 0) ptx::mbarrier_arrive_expect_tx(full_, 0);
    parity_ ^= 1;
  }

 private:
  ptx::shared_address full_;
  ptx::shared_address empty_;
  int parity_ = 1;
};

/// The end of the store warp's one thread, which makes it before the block's warps first meet.
template <class Roles>
class box_sender {
 public:
  GPUKIT_DEVICE explicit box_sender(const block_memory& memory)
      : full_(memory.handover_barrier(0)), empty_(memory.handover_barrier(1)) {
    ptx::mbarrier_init(full_, Roles::consumer_warps);
    ptx::mbarrier_init(empty_, 1);
  }

  /// Waits for a round's boxes, and calls `send_all()`, which calls `send` for each.
  template <class SendAll>
  GPUKIT_DEVICE void serve_round(const SendAll& send_all) {
    ptx::mbarrier_wait(full_, parity_);
    parity_ ^= 1;
    ptx::fence_proxy_async();
    send_all();
    ptx::tma_store_wait_read<0>();
    ptx::mbarrier_arrive_expect_tx(empty_, 0);
  }

  /// No more than `Queued` stores are ever queued, since the next tile's loads would wait behind them.
  template <int Queued = 4>
  GPUKIT_DEVICE static void send(const box_map& to, ptx::box_corner corner, ptx::shared_address buffer, bool streams) {
    ptx::tma_store(to.map, corner, buffer, ptx::store_policy(streams));
    ptx::tma_store_wait_read<Queued - 1>();
  }

 private:
  ptx::shared_address full_;
  ptx::shared_address empty_;
  int parity_ = 0;
};

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::tile::hopper

#endif
