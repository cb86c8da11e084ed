#pragma once

#include <gpukit/runtime/backend.hpp>
#include <gpukit/vendor.hpp>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

/// The simulator plays any vendor, but a GPU has one warp size.
template <class Vendor>
constexpr bool can_run_warps_of = api::is_simulated || Vendor::warp_size == vendor::native::warp_size;

/// Named wherever code relies on the warp size. A class, so that the error comes once however often that is.
template <class Vendor>
struct warp_rule {
  static_assert(can_run_warps_of<Vendor>,
                "gpukit: this vendor's warp size is not that of the GPU being built for. Other vendors run on the "
                "simulator (-DGPUKIT_SIMULATE=<vendor>)");
};

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
