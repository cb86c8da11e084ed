// mbarriers, which lie in shared memory. A phase ends when all arrivals, and all the bytes they announced, are in.
#pragma once

#include <cstdint>
#include <gpukit/arch/hopper/shared_memory.hpp>
#include <gpukit/runtime/hopper.hpp>

#if GPUKIT_HOPPER_SIMULATED
#include <gpukit/simulator/hopper/mbarrier.hpp>
#elif GPUKIT_HOPPER_PTX

namespace gpukit::detail::hopper {

GPUKIT_DEVICE void mbarrier_init(shared_address barrier, int arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

/// Makes this thread's new barriers visible to TMA and, after a cluster barrier, to other blocks.
GPUKIT_DEVICE void fence_mbarrier_init() { asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory"); }

/// The barrier may be in any block of the cluster.
GPUKIT_DEVICE void mbarrier_arrive(shared_address barrier) {
  asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(barrier) : "memory");
}

GPUKIT_DEVICE void mbarrier_arrive_expect_tx(shared_address barrier, int bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes) : "memory");
}

/// The barrier's phase does not end before the cp.async copies that this thread has started.
GPUKIT_DEVICE void mbarrier_expect_async_copies(shared_address barrier) {
  asm volatile("cp.async.mbarrier.arrive.shared::cta.b64 [%0];" ::"r"(barrier) : "memory");
}

/// Waits until the phase of the given parity has ended. On a new barrier, parity 1 counts as ended.
GPUKIT_DEVICE void mbarrier_wait(shared_address barrier, int parity) {
  asm volatile(
      "{ .reg .pred p; again: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; @!p bra again; }" ::"r"(barrier),
      "r"(parity)
      : "memory");
}

/// Whether that phase has ended. If so, this stands for the wait.
GPUKIT_DEVICE bool mbarrier_test(shared_address barrier, int parity) {
  int has_ended = 0;
  asm volatile("{ .reg .pred p; mbarrier.test_wait.parity.shared::cta.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"
               : "=r"(has_ended)
               : "r"(barrier), "r"(parity)
               : "memory");
  return has_ended != 0;
}

/// The wait with cluster scope, for data that other blocks' threads sent.
GPUKIT_DEVICE void mbarrier_wait_cluster(shared_address barrier, int parity) {
  asm volatile(
      "{ .reg .pred p; again: mbarrier.try_wait.parity.acquire.cluster.shared::cta.b64 p, [%0], %1; @!p bra again; }" ::
          "r"(barrier),
      "r"(parity)
      : "memory");
}

}  // namespace gpukit::detail::hopper

#endif
