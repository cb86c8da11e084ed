#pragma once

#include <gpukit/runtime/device.hpp>
#include <gpukit/runtime/error.hpp>

namespace gpukit::detail {

/// The most that a device's clocks allow. Zero where the runtime does not say.
struct device_ratings {
  double megahertz = 0;
  double bytes_per_second = 0;
};

inline namespace GPUKIT_RUNTIME {

/// NVIDIA's alone: other vendors' memory clocks count transfers in ways that their runtimes do not state.
inline device_ratings current_device_ratings() {
#if GPUKIT_NVIDIA_TOOLKIT
  static per_device<device_ratings> cache;  // each clock query takes about a millisecond
  return cache.current([](int device) {
    const auto read = [device](cudaDeviceAttr attribute) {
      int value = 0;
      discard(cudaDeviceGetAttribute(&value, attribute, device));
      return static_cast<double>(value);
    };
    const double transfers_per_second = 2 * 1e3 * read(cudaDevAttrMemoryClockRate);
    return device_ratings{read(cudaDevAttrClockRate) / 1e3,
                          transfers_per_second * read(cudaDevAttrGlobalMemoryBusWidth) / 8};
  });
#else
  return {};
#endif
}

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
