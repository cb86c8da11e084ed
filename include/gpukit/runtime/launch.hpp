#pragma once

#include <cstddef>
#include <gpukit/runtime/dynamic_shared.hpp>
#include <gpukit/runtime/error.hpp>
#include <gpukit/runtime/numeric.hpp>
#include <gpukit/runtime/stream.hpp>
#include <gpukit/runtime/target.hpp>
#include <gpukit/runtime/warp_rule.hpp>
#include <gpukit/vendor.hpp>

#if defined(GPUKIT_SIMULATE)
#include <gpukit/runtime/simulated_launch.hpp>
#endif

namespace gpukit {
inline namespace GPUKIT_RUNTIME {

/// The size of a grid or a block: a count of any integer type, up to three of them in braces, or a dim3.
class launch_extent {
 public:
  launch_extent(dim3 extent) : extent_(extent) {}
  launch_extent(std::int64_t x = 1, std::int64_t y = 1, std::int64_t z = 1) : extent_(side(x), side(y), side(z)) {}

  [[nodiscard]] dim3 get() const { return extent_; }

 private:
  static unsigned side(std::int64_t length) {
    detail::require(length >= 0 && length <= INT32_MAX, "launch", "a side of the grid or block is ", length,
                    ", outside 0 to 2147483647");
    return static_cast<unsigned>(length);
  }

  dim3 extent_;
};

/// What stands between <<< and >>>.
struct launch_config {
  launch_config(launch_extent grid, launch_extent block, std::size_t shared_bytes = 0, stream_ref stream = {})
      : grid(grid.get()), block(block.get()), shared_bytes(shared_bytes), stream(stream) {
    detail::require(shared_bytes <= INT32_MAX, "launch", shared_bytes,
                    " bytes of shared memory are more than any device has");
  }

  /// `size` blocks in a row along x run together as a cluster. That needs Hopper or later, and CUDA 12.
  [[nodiscard]] launch_config cluster(int size) const {
    launch_config changed = *this;
    changed.cluster_size = size;
    return changed;
  }

  /// Lets the kernel start while the one before it in the stream is still running (PDL), where its code can wait for
  /// that one. Every thread must call pdl_wait before it touches global memory.
  [[nodiscard]] launch_config dependent() const {
    launch_config changed = *this;
    changed.is_dependent = true;
    return changed;
  }

  dim3 grid;
  dim3 block;
  std::size_t shared_bytes;
  stream_ref stream;
  int cluster_size = 1;
  bool is_dependent = false;
};

}  // namespace GPUKIT_RUNTIME

namespace detail {
inline namespace GPUKIT_RUNTIME {

/// A class, so that a call that launches many kernels still gives each error once.
template <class Vendor>
struct launch_rules {
#ifdef GPUKIT_HOST_ONLY
  static_assert(sizeof(Vendor) == 0,
                "gpukit: this call runs a kernel. Build this file with a GPU compiler, or for the CPU simulator with "
                "-DGPUKIT_SIMULATE=<vendor>");
#else
  warp_rule<Vendor> warps;
#endif
};

template <class Vendor, class... Parameters>
void launch_with(launch_features features, void (*kernel)(Parameters...), const launch_config& config,
                 const same_as<Parameters>&... arguments) {
  static_cast<void>(launch_rules<Vendor>{});
  const dim3 grid = config.grid;
  const dim3 block = config.block;
  const std::size_t shared_bytes = config.shared_bytes;
  check(api::launch<Vendor, Parameters...>(kernel, grid, block, shared_bytes, config.stream.get(), features,
                                           arguments...),
        "launching a kernel with a grid of ", grid.x, "x", grid.y, "x", grid.z, ", blocks of ", block.x, "x", block.y,
        "x", block.z, " and ", shared_bytes, " bytes of shared memory");
}

}  // namespace GPUKIT_RUNTIME

/// A dependent launch for a kernel of this file, of which the host need not ask whether it can wait.
template <class Vendor, class... Parameters>
static void launch_dependent(void (*kernel)(Parameters...), const launch_config& config,
                             const same_as<Parameters>&... arguments) {
  const bool can_wait = Vendor::allows_ptx && current_target<Vendor>().architecture >= 90;
  detail::launch_with<Vendor>({can_wait, 1}, kernel, config, arguments...);
}

}  // namespace detail

inline namespace GPUKIT_RUNTIME {

/// `kernel<<<grid, block, shared_bytes, stream>>>(arguments...)`, in a form that every compiler parses.
/// Opts in to large shared memory, and throws if the launch fails.
template <class Vendor = vendor::native, class... Parameters>
void launch(void (*kernel)(Parameters...), const launch_config& config,
            const detail::same_as<Parameters>&... arguments) {
  const int size = config.cluster_size;
  if (size != 1) {
    constexpr bool has_clusters = Vendor::allows_ptx && (detail::api::is_simulated || GPUKIT_NVIDIA_TOOLKIT >= 12000);
    detail::require(has_clusters && current_device_properties<Vendor>().compute_capability >= 90, "launch",
                    "clusters need an NVIDIA GPU from Hopper on, and CUDA 12");
    detail::require(size >= 1 && size <= 8 && config.grid.x % size == 0, "launch", "a cluster of ", size,
                    " blocks must divide the grid's ", config.grid.x, " along x, and the limit is 8");
  }
  detail::launch_with<Vendor>({config.is_dependent && Vendor::allows_ptx, size, true}, kernel, config, arguments...);
}

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit
