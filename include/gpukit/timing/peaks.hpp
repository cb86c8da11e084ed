// How much arithmetic a device can do.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <gpukit/runtime/descriptions.hpp>
#include <gpukit/runtime/ratings.hpp>

namespace gpukit {

/// Whose peak a FLOP count is held against: the device's fastest unit for the type, on dense data.
enum class arithmetic : std::uint8_t { fp32, fp64, tf32, fp16, int8 };

namespace detail {

/// Zero where it is not known. The chips of compute capability 7.5, 8.6 and 8.9 are rated as their workstation models.
inline double peak_flops(arithmetic unit, const device_properties& device, const device_ratings& ratings) {
  struct chip {
    int compute_capability;
    /// For a multiprocessor and a clock, in the order of `arithmetic`.
    std::array<int, 5> multiply_adds;
  };
  constexpr std::array<chip, 8> chips{{{60, {64, 32, 0, 128, 0}},
                                       {61, {128, 4, 0, 2, 512}},
                                       {70, {64, 32, 0, 512, 256}},
                                       {75, {64, 2, 0, 512, 1024}},
                                       {80, {64, 64, 512, 1024, 2048}},
                                       {86, {128, 2, 256, 512, 1024}},
                                       {89, {128, 2, 256, 512, 1024}},
                                       {90, {128, 128, 1024, 2048, 4096}}}};
  for (const chip& known : chips) {
    if (known.compute_capability != device.compute_capability) continue;
    return 2e6 * ratings.megahertz * device.multiprocessors * known.multiply_adds.at(static_cast<std::size_t>(unit));
  }
  return 0;
}

}  // namespace detail
}  // namespace gpukit
