// Programmatic dependent launch (PDL): the device's half of launch_config::dependent.
#pragma once

#include <gpukit/runtime/backend.hpp>
#include <gpukit/vendor.hpp>

namespace gpukit {

/// Returns once the kernels before this one in the stream have ended and their writes can be seen.
/// Loads through `const __restrict__` pointers and __ldg may be moved above it, so dependent kernels use neither.
template <class Vendor = vendor::native>
GPUKIT_DEVICE void pdl_wait() {
#if defined(GPUKIT_SIMULATE)
  detail::simulator::running_cluster->wait_for_prior_grid();
#elif GPUKIT_PTX_ARCH >= 900
  if constexpr (Vendor::allows_ptx) asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// Lets a dependent kernel be scheduled once every block has said so. It still waits for this one to end.
template <class Vendor = vendor::native>
GPUKIT_DEVICE void pdl_launch_dependents() {
#if GPUKIT_PTX_ARCH >= 900
  if constexpr (Vendor::allows_ptx) asm volatile("griddepcontrol.launch_dependents;");
#endif
}

}  // namespace gpukit
