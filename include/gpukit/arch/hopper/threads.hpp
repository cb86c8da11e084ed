// Hopper's instructions for warps, warpgroups and clusters.
#pragma once

#include <cstdint>
#include <gpukit/runtime/hopper.hpp>

#if GPUKIT_HOPPER_SIMULATED
#include <gpukit/simulator/hopper/barriers.hpp>
#include <gpukit/simulator/hopper/threads.hpp>
#endif

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::detail::hopper {

inline constexpr int warp_size = 32;
inline constexpr int warps_per_group = 4;

GPUKIT_DEVICE unsigned lane() { return threadIdx.x % warp_size; }

/// Through a shuffle, the compiler learns that a value is the same in every lane, and stops working it out anew.
GPUKIT_DEVICE unsigned same_in_warp(unsigned value) { return __shfl_sync(~0U, value, 0); }

GPUKIT_DEVICE unsigned warp_index() { return same_in_warp(threadIdx.x / warp_size); }

GPUKIT_DEVICE void synchronize_warp() { __syncwarp(); }

GPUKIT_DEVICE bool in_every_lane(bool condition) { return __all_sync(~0U, condition) != 0; }

#if GPUKIT_HOPPER_PTX

/// A barrier for `Threads` of the block's threads, which may reach it from different places in the code. Barriers for
/// different counts of threads need different numbers, from 0 to 15.
template <int Threads>
GPUKIT_DEVICE void named_barrier_sync(int number) {
  asm volatile("barrier.sync %0, %1;" ::"r"(number), "n"(Threads) : "memory");
}

/// Counts the warp at that barrier, and goes on without waiting.
template <int Threads>
GPUKIT_DEVICE void named_barrier_arrive(int number) {
  asm volatile("barrier.arrive %0, %1;" ::"r"(number), "n"(Threads) : "memory");
}

/// Returns true in one lane of the warp, the same one each time.
GPUKIT_DEVICE bool elect_one() {
  int elected = 0;
  asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.s32 %0, 1, 0, p; }" : "=r"(elected));
  return elected != 0;
}

/// Ends the thread, so that barriers no longer wait for it. After a `return`, it might be kept waiting for the rest of
/// its warp.
[[noreturn]] GPUKIT_DEVICE void exit_thread() {
  asm volatile("exit;");
  __builtin_unreachable();
}

/// A warpgroup gives up registers, so that another can take them.
template <int Registers>
GPUKIT_DEVICE void setmaxnreg_dec() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Registers));
}

template <int Registers>
GPUKIT_DEVICE void setmaxnreg_inc() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Registers));
}

GPUKIT_DEVICE int rank_in_cluster() {
  int rank = 0;
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
  return rank;
}

/// The two halves of the cluster barrier, which counts every live thread. It orders only what fence_mbarrier_init
/// released.
GPUKIT_DEVICE void cluster_arrive() { asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory"); }
GPUKIT_DEVICE void cluster_wait() { asm volatile("barrier.cluster.wait;" ::: "memory"); }

#endif

}  // namespace gpukit::detail::hopper

#endif
