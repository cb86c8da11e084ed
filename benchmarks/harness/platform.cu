#include <fmt/core.h>

#include <gpukit/runtime.hpp>
#include <gpukit/runtime/diagnosis.hpp>
#include <gpukit/runtime/ratings.hpp>

#include "harness/platform.hpp"
#include "harness/require.hpp"
#include "harness/vendors.hpp"

namespace bench {
namespace {

/// Tells a host's cards apart even where each process sees its own as device 0. Empty if it is not known.
std::string bus_address([[maybe_unused]] int index) {
  char address[32] = {};
#ifndef GPUKIT_SIMULATE
  gpukit::detail::discard(GPUKIT_API(DeviceGetPCIBusId)(address, sizeof address, index));
#endif
  return address;
}

template <class Vendor>
record open_device_of(int index) {
  const int count = gpukit::detail::count_devices_or_explain<Vendor>();
  require(index >= 0 && index < count, "--device is {}, but the devices are 0 to {}", index, count - 1);
  gpukit::set_current_device(index);
  const gpukit::device_properties& device = gpukit::current_device_properties<Vendor>();
  gpukit::check_traits<Vendor>(device);
  const gpukit::detail::toolkit_description toolkit = gpukit::detail::describe_toolkit();
  if (is_simulated) {
    fmt::print("Device {}: {}. Kernels run on the CPU: these are no GPU timings.\n", index, device.name);
  } else {
    fmt::print("Device {}: {}, {} (driver {})\n", index, device.name, toolkit.runtime, toolkit.driver);
  }
  return {{"simulated", is_simulated},
          {"vendor", Vendor::name},
          {"device", device.name},
          {"device_index", index},
          {"bus_address", bus_address(index)},
          {"compute_capability", device.compute_capability},
          {"multiprocessors", device.multiprocessors},
          {"warp_size", device.warp_size},
          {"l2_bytes", device.l2_bytes},
          {"memory_bytes", device.memory_bytes},
          {"rated_megahertz", gpukit::detail::current_device_ratings().megahertz},
          {"runtime", toolkit.runtime},
          {"driver", toolkit.driver},
          {"compiler", toolkit.compiler}};
}

}  // namespace

std::vector<std::string> vendor_names() {
  std::vector<std::string> names;
  for_each_vendor([&](auto vendor) { names.emplace_back(vendor.name); });
  return names;
}

bool runs_on_simulator() { return is_simulated; }

void simulate_architecture([[maybe_unused]] int architecture) {
#ifdef GPUKIT_SIMULATE
  gpukit::detail::simulator::device_architecture = architecture;
#endif
}

int count_devices() {
  return with_vendor([](auto vendor) { return gpukit::detail::count_devices_or_explain<decltype(vendor)>(); });
}

record open_device(int device) {
  return with_vendor([&](auto vendor) { return open_device_of<decltype(vendor)>(device); });
}

}  // namespace bench
