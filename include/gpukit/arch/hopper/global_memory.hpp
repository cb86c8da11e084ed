// Stores to global memory with a hint for L2.
#pragma once

#include <cstdint>
#include <gpukit/runtime/hopper.hpp>
#include <gpukit/runtime/hopper_types.hpp>

#if GPUKIT_HOPPER_SIMULATED
#include <gpukit/simulator/hopper/memory_access.hpp>
#endif

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::detail::hopper {

GPUKIT_DEVICE cache_policy store_policy(bool streams) {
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

}  // namespace gpukit::detail::hopper

#endif
