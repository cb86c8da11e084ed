// Loads and stores of global memory with a hint for L2.
#pragma once

#include <cstdint>
#include <gpukit/arch/async_copy.hpp>
#include <gpukit/arch/hopper/shared_memory.hpp>
#include <gpukit/runtime/hopper.hpp>
#include <gpukit/runtime/hopper_types.hpp>
#include <gpukit/vendor/nvidia.hpp>

#if GPUKIT_HOPPER_SIMULATED
#include <gpukit/simulator/hopper/memory_access.hpp>
#endif

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::detail::hopper {

GPUKIT_DEVICE cache_policy stream_policy(bool streams) {
  return streams ? cache_policy::evict_first : cache_policy::normal;
}

#if GPUKIT_HOPPER_PTX
/// A predicated store needs no branch, so the compiler still knows that the warp's lanes are together.
GPUKIT_DEVICE void st_global_v4_if(bool wanted, void* to, uint4 words, cache_policy policy) {
  asm volatile(
      "{ .reg .pred p; setp.ne.b32 p, %6, 0;"
      "@p st.global.L1::no_allocate.L2::cache_hint.v4.b32 [%0], {%1, %2, %3, %4}, %5; }" ::"l"(to),
      "r"(words.x), "r"(words.y), "r"(words.z), "r"(words.w), "l"(static_cast<std::uint64_t>(policy)), "r"(int{wanted})
      : "memory");
}
#endif

/// Starts to copy 16 bytes, or without `wanted` to write zeros. It belongs to the groups of arch/async_copy.hpp.
GPUKIT_DEVICE void cp_async_or_zeros(bool wanted, shared_address to, const void* from,
                                     [[maybe_unused]] cache_policy policy) {
#if GPUKIT_HOPPER_PTX
  asm volatile("cp.async.cg.shared.global.L2::cache_hint [%0], [%1], 16, %2, %3;" ::"r"(to), "l"(from),
               "r"(wanted ? 16 : 0), "l"(static_cast<std::uint64_t>(policy))
               : "memory");
#else
  detail::start_async_copy<vendor::nvidia, 16>(&hopper::shared_at<uint4>(to), from, wanted ? 16 : 0);
#endif
}

}  // namespace gpukit::detail::hopper

#endif
