// A launch on the simulator: what a GPU would refuse or fault on is checked, and then the grid runs.
#pragma once

#include <cstddef>
#include <exception>
#include <gpukit/matrix/view.hpp>
#include <gpukit/runtime/backend.hpp>
#include <gpukit/simulator/symbols.hpp>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {
namespace api {

/// Which of the vendor's limits a launch breaks, or nothing.
template <class Vendor>
std::string broken_limit(const device_properties& device, dim3 grid, dim3 block, std::size_t shared_bytes,
                         int cluster_size) {
  using std::to_string;
  if (volume(grid) == 0 || volume(block) == 0) return "the grid or the block is empty";
  if (grid.x > 0x7fffffff || grid.y > 65535 || grid.z > 65535) {
    return "the grid is over the limit of 2147483647 x 65535 x 65535 blocks";
  }
  if (volume(block) > device.max_block_size) {
    return "a block of " + to_string(volume(block)) + " threads is over " + Vendor::name + "'s limit of " +
           to_string(device.max_block_size);
  }
  if (shared_bytes > device.shared_bytes_per_block) {
    return to_string(shared_bytes) + " bytes of shared memory are over " + Vendor::name + "'s limit of " +
           to_string(device.shared_bytes_per_block);
  }
  const int largest_cluster = device.compute_capability >= 90 ? 8 : 1;
  if (cluster_size < 1 || cluster_size > largest_cluster || grid.x % cluster_size != 0) {
    return "a cluster of " + to_string(cluster_size) + " blocks must divide the grid, and the limit is " +
           to_string(largest_cluster);
  }
  return {};
}

/// Null unless the argument is a pointer to data, or a view.
template <class Argument>
const volatile void* address_in([[maybe_unused]] const Argument& argument) {
  if constexpr (std::is_pointer_v<Argument> && !std::is_function_v<std::remove_pointer_t<Argument>>) {
    return argument;
  } else {
    return nullptr;
  }
}

template <class T, layout Layout>
const volatile void* address_in(const matrix_view<T, Layout>& view) {
  return view.empty() ? nullptr : view.data;
}

/// Which of a kernel's arguments the current device cannot address, or nothing.
inline std::string stray_argument(const std::vector<const volatile void*>& addresses) {
  simulator::device_heap& heap = simulator::device_heap::instance();
  int number = 0;
  for (const volatile void* address : addresses) {
    ++number;
    if (address == nullptr) continue;
    const std::optional<int> owner = heap.owner_of(address);
    if (owner && heap.can_address(active_device, *owner)) continue;
    return "argument " + std::to_string(number) + " points to " +
           (owner ? "device " + std::to_string(*owner) + "'s memory, for which enable_peer_access was not called"
                  : "host memory that is not mapped, or to memory that has been freed");
  }
  return {};
}

template <class Vendor, class... Parameters>
explained_status launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, std::size_t shared_bytes,
                        stream_handle /*stream*/, launch_features features, const Parameters&... arguments) {
  static_assert(Vendor::warp_size <= simulator::max_warp_size, "gpukit: the simulator's warps have at most 64 lanes");
  device_properties device;
  get_properties<Vendor>(&device, active_device);
  std::string failure = broken_limit<Vendor>(device, grid, block, shared_bytes, features.cluster_size);
  // gpukit's calls have checked their own arguments by name.
  if (failure.empty() && features.is_users_kernel) failure = stray_argument({api::address_in(arguments)...});
  const auto run_thread = [&] {
    try {
      kernel(arguments...);
    } catch (const std::exception& thrown) {
      simulator::running_block->report(std::string("the kernel threw: ") + thrown.what());
    }
  };
  const auto name = [kernel] { return simulator::kernel_name(reinterpret_cast<const void*>(kernel)); };
  if (failure.empty()) {
    failure = simulator::run_grid({run_thread, grid, block, shared_bytes, Vendor::warp_size, device.compute_capability,
                                   features.cluster_size, features.dependent, features.is_users_kernel, name});
  }
  if (failure.empty()) return {};
  return {"kernel " + name() + ": " + failure};
}

}  // namespace api
}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
