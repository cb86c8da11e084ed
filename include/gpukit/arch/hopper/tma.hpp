// TMA: one thread moves a whole box between global and shared memory.
#pragma once

#include <cstdint>
#include <gpukit/arch/hopper/global_memory.hpp>
#include <gpukit/arch/hopper/shared_memory.hpp>
#include <gpukit/arch/hopper/tensor_map.hpp>
#include <gpukit/runtime/hopper.hpp>

#if GPUKIT_HOPPER_SIMULATED
#include <gpukit/simulator/hopper/tma.hpp>
#elif GPUKIT_HOPPER_PTX

namespace gpukit::detail::hopper {

GPUKIT_DEVICE void prefetch_tensor_map(const tensor_map& map) { asm volatile("prefetch.tensormap [%0];" ::"l"(&map)); }

GPUKIT_DEVICE void tma_load(shared_address to, const tensor_map& map, box_corner from, shared_address barrier,
                            cache_policy policy) {
  asm volatile(
      "cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes.L2::cache_hint "
      "[%0], [%1, {%2, %3, %4, %5}], [%6], %7;" ::"r"(to),
      "l"(&map), "r"(from.in_line), "r"(from.line), "r"(from.batch), "r"(from.outer_batch), "r"(barrier),
      "l"(static_cast<std::uint64_t>(policy))
      : "memory");
}

/// Reads the box from L2 once. It lands in each block with a bit in `ranks`, and counts on the mbarrier there.
GPUKIT_DEVICE void tma_load_multicast(int ranks, shared_address to, const tensor_map& map, box_corner from,
                                      shared_address barrier, cache_policy policy) {
  asm volatile(
      "cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster.L2::cache_hint "
      "[%0], [%1, {%2, %3, %4, %5}], [%6], %7, %8;" ::"r"(to),
      "l"(&map), "r"(from.in_line), "r"(from.line), "r"(from.batch), "r"(from.outer_batch), "r"(barrier),
      "h"(static_cast<std::uint16_t>(ranks)), "l"(static_cast<std::uint64_t>(policy))
      : "memory");
}

/// Each thread that wrote shared memory calls this before TMA may read it.
GPUKIT_DEVICE void fence_proxy_async() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

GPUKIT_DEVICE void tma_store(const tensor_map& map, box_corner to, shared_address from, cache_policy policy) {
  asm volatile(
      "cp.async.bulk.tensor.4d.global.shared::cta.bulk_group.L2::cache_hint [%0, {%1, %2, %3, %4}], [%5], %6;" ::"l"(
          &map),
      "r"(to.in_line), "r"(to.line), "r"(to.batch), "r"(to.outer_batch), "r"(from),
      "l"(static_cast<std::uint64_t>(policy))
      : "memory");
  asm volatile("cp.async.bulk.commit_group;");
}

/// A store that adds the box to a matrix of floats, in L2.
GPUKIT_DEVICE void tma_store_add(const tensor_map& map, box_corner to, shared_address from, cache_policy policy) {
  asm volatile(
      "cp.reduce.async.bulk.tensor.4d.global.shared::cta.add.bulk_group.L2::cache_hint "
      "[%0, {%1, %2, %3, %4}], [%5], %6;" ::"l"(&map),
      "r"(to.in_line), "r"(to.line), "r"(to.batch), "r"(to.outer_batch), "r"(from),
      "l"(static_cast<std::uint64_t>(policy))
      : "memory");
  asm volatile("cp.async.bulk.commit_group;");
}

/// Waits until all but this thread's last `Pending` stores have read their shared memory.
template <int Pending>
GPUKIT_DEVICE void tma_store_wait_read() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(Pending) : "memory");
}

}  // namespace gpukit::detail::hopper

#endif
