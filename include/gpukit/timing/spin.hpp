// Work whose duration is known, to hold the timers against.
#pragma once

#include <cstdint>
#include <gpukit/arch/clock.hpp>
#include <gpukit/runtime/launch.hpp>
#include <gpukit/timing/duration.hpp>

namespace gpukit::detail {

/// Without a device clock a cycle stands for a nanosecond, which is right only on the simulator.
template <class Vendor>
static __global__ void spin_kernel(std::int64_t nanoseconds) {
  const auto now = [] { return has_device_clock<Vendor> ? device_nanoseconds<Vendor>() : multiprocessor_cycles(); };
  const std::int64_t end = now() + nanoseconds;
  while (now() < end) {
  }
}

template <class Vendor = vendor::native>
static void spin(milliseconds time, stream_ref stream) {
  gpukit::launch<Vendor>(spin_kernel<Vendor>, {1, 1, 0, stream},
                         std::chrono::round<std::chrono::nanoseconds>(time).count());
}

}  // namespace gpukit::detail
