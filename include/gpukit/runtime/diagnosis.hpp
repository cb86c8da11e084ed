// What this file was built with, and what to tell someone whose device is missing or is not the one built for.
#pragma once

#include <cstddef>
#include <gpukit/runtime/device.hpp>
#include <gpukit/runtime/error.hpp>
#include <gpukit/vendor.hpp>
#include <string>

namespace gpukit {
inline namespace GPUKIT_RUNTIME {

/// Throws if the traits promise what `device` does not have. Kernels would then be wrong without a word.
template <class Vendor = vendor::native>
void check_traits(const device_properties& device = current_device_properties<Vendor>()) {
  const auto require = [&](bool holds, const char* trait, std::size_t promised, std::size_t reported) {
    detail::require(holds, "check_traits", "the traits of ", Vendor::name, " contradict the device: ", trait, " is ",
                    promised, ", but ", device.name, " reports ", reported,
                    ". Build with this card's compiler, or name its vendor with -DGPUKIT_VENDOR=<vendor>");
  };
  require(Vendor::warp_size == device.warp_size, "warp_size", Vendor::warp_size, device.warp_size);
  require(Vendor::max_block_size <= device.max_block_size, "max_block_size", Vendor::max_block_size,
          device.max_block_size);
  require(std::size_t{Vendor::shared_bytes_per_block} <= device.shared_bytes_per_block, "shared_bytes_per_block",
          Vendor::shared_bytes_per_block, device.shared_bytes_per_block);
}

}  // namespace GPUKIT_RUNTIME

namespace detail {
inline namespace GPUKIT_RUNTIME {

template <class Vendor>
int count_devices_or_explain() {
  int count = 0;
  const api::status status = api::count_devices(&count);
  if (status == api::success && count > 0) return count;
  discard(status);
  throw error(join("gpukit: no ", Vendor::name, " GPU can be used (", api::describe(status), "). Check that `",
                   Vendor::monitor, "` lists the card, that the driver is at least as new as the toolkit, and that no ",
                   "*_VISIBLE_DEVICES variable hides it. For another vendor's card (nvidia-smi, ixsmi, mx-smi, ",
                   "rocm-smi), build with that vendor's compiler"),
              status);
}

struct toolkit_description {
  std::string runtime;
  /// The newest runtime that the driver can serve.
  std::string driver;
  std::string compiler;
};

static inline toolkit_description describe_toolkit() {
#if defined(__NVCC__) && defined(__CUDACC_VER_MAJOR__) && GPUKIT_NVIDIA_TOOLKIT
  const std::string compiler = join("nvcc ", __CUDACC_VER_MAJOR__, ".", __CUDACC_VER_MINOR__);
#elif defined(__clang__)
  const std::string compiler = join("clang ", __clang_major__, ".", __clang_minor__);
#else
  const std::string compiler = "g++ " __VERSION__;
#endif
#ifdef GPUKIT_SIMULATE
  return {api::runtime_name, "none", compiler};
#else
  int runtime = 0;
  int driver = 0;
  discard(GPUKIT_API(RuntimeGetVersion)(&runtime));
  discard(GPUKIT_API(DriverGetVersion)(&driver));
  return {join(api::runtime_name, " ", api::version_text(runtime)), api::version_text(driver), compiler};
#endif
}

}  // namespace GPUKIT_RUNTIME
}  // namespace detail
}  // namespace gpukit
