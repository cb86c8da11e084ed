#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <gpukit/timing/peaks.hpp>
#include <gpukit/timing/results.hpp>
#include <optional>

#include "cases/support/figure.hpp"

namespace bench::cases {

/// The clock is read after a sample, when a card that has just shed its load may run over its highest rate.
inline gpukit::detail::device_ratings at_clock(gpukit::detail::device_ratings rated,
                                               const std::optional<gpukit::clock_report>& clock) {
  if (clock) rated.megahertz = std::min(rated.megahertz, clock->median_megahertz);
  return rated;
}

/// Operations or bytes a second at that clock. Zero where it is not known: gpukit has the rates of NVIDIA's chips.
inline double peak_of(limit part, const gpukit::device_properties& device,
                      const gpukit::detail::device_ratings& rated) {
  if (part == limit::none) return 0;
  if (part == limit::memory) return rated.bytes_per_second;
  const auto peak_in = [&](gpukit::arithmetic unit) { return gpukit::detail::peak_flops(unit, device, rated); };
  if (part == limit::matrix) return peak_in(gpukit::arithmetic::fp16);
  if (part == limit::matrix_8_bit) return peak_in(gpukit::arithmetic::int8);
  // The rates below go by the chip, so they hold only for a model that is known to have all of it.
  if (peak_in(part == limit::fp64 ? gpukit::arithmetic::fp64 : gpukit::arithmetic::fp32) == 0) return 0;

  struct chip {
    int compute_capability;
    /// For an SM and a clock, in the order of `limit`, and without the matrix unit.
    std::array<int, 6> rates;
  };
  constexpr std::array<chip, 10> chips{{{60, {256, 128, 64, 0, 16, 128}},
                                        {61, {4, 256, 8, 0, 32, 128}},
                                        {70, {256, 128, 64, 128, 16, 128}},
                                        {75, {256, 128, 4, 128, 16, 64}},
                                        {80, {512, 128, 64, 128, 16, 128}},
                                        {86, {256, 256, 4, 128, 16, 128}},
                                        {89, {256, 256, 4, 128, 16, 128}},
                                        {90, {512, 256, 128, 128, 16, 128}},
                                        {100, {0, 256, 128, 0, 0, 128}},
                                        {120, {0, 256, 4, 0, 0, 128}}}};
  for (const chip& known : chips) {
    if (known.compute_capability != device.compute_capability) continue;
    return 1e6 * rated.megahertz * device.multiprocessors * known.rates.at(static_cast<std::size_t>(part));
  }
  return 0;
}

}  // namespace bench::cases
