// The device's own clocks.
#pragma once

#include <cstdint>
#include <gpukit/runtime/backend.hpp>

#ifdef GPUKIT_SIMULATE
#include <chrono>
#endif

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

/// Whether device_nanoseconds works.
template <class Vendor>
inline constexpr bool has_device_clock = Vendor::allows_ptx && GPUKIT_NVIDIA_TOOLKIT != 0;

/// Cycles of this multiprocessor's clock. On the simulator a cycle is a nanosecond.
GPUKIT_DEVICE std::int64_t multiprocessor_cycles() {
#if defined(GPUKIT_SIMULATE)
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
#elif defined(GPUKIT_HOST_ONLY)
  return 0;
#else
  return clock64();
#endif
}

/// Time that does not follow the multiprocessors' clock. It moves in steps: 32 ns on an H100, about 1 µs before.
template <class Vendor>
GPUKIT_DEVICE std::int64_t device_nanoseconds() {
  std::int64_t now = 0;  // NOLINT(misc-const-correctness): the device pass writes it
#if GPUKIT_PTX_ARCH
  if constexpr (Vendor::allows_ptx) asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
#endif
  return now;
}

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
