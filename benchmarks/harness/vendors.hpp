#pragma once

#include <gpukit/runtime.hpp>

#include "harness/platform.hpp"

namespace bench {

inline constexpr bool is_simulated = gpukit::detail::api::is_simulated;

/// Calls `body(Vendor{})` for each vendor that this program can run.
template <class Body>
void for_each_vendor(const Body& body) {
  if constexpr (is_simulated) {
    body(gpukit::vendor::nvidia{});
    body(gpukit::vendor::iluvatar{});
    body(gpukit::vendor::metax{});
    body(gpukit::vendor::amd_cdna{});
    body(gpukit::vendor::amd_rdna{});
  } else {
    body(gpukit::vendor::native{});
  }
}

/// Returns `body(Vendor{})` for the vendor that --vendor names.
template <class Body>
auto with_vendor(const Body& body) {
  decltype(body(gpukit::vendor::native{})) result{};
  for_each_vendor([&](auto vendor) {
    if (chosen_vendor == vendor.name) result = body(vendor);
  });
  return result;
}

}  // namespace bench
