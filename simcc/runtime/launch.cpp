// Runs the grid of a `<<<>>>`. Here the scheduler is optimised and not instrumented, and no user's file compiles it.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <simcc/launch.hpp>
#include <string>

// The linker's names for the ends of the `__managed__` variables, if there are any.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::weak]] unsigned char __start_gpukit_managed[], __stop_gpukit_managed[];

namespace gpukit::simcc {

std::size_t allow_shared_bytes(const void* kernel, std::size_t bytes) {
  static std::mutex mutex;
  static auto& limits = *new std::map<const void*, std::size_t>;
  const std::scoped_lock lock(mutex);
  std::size_t& limit = limits.try_emplace(kernel, vendor::native::shared_bytes_per_block).first->second;
  return limit = std::max(limit, bytes);
}

cudaError_t run_threads(const launch_site& site, const configuration& config, const std::function<void()>& thread,
                        simulator::memory_span arguments, std::vector<const volatile void*> pointers) {
  if (is_in_kernel()) block().fail("a launch from a kernel (dynamic parallelism) is not supported");
  const auto name = [&] { return site.name != nullptr ? site.name : simulator::kernel_name(site.kernel); };
  const device_properties device = current_properties();
  const std::string limit =
      api::broken_limit<vendor::native>(device, config.grid, config.block, config.shared_bytes, 1);
  if (!limit.empty())
    return refuse(cudaErrorInvalidConfiguration, site.where, ": ", name(), " is not launched: ", limit);
  if (site.kernel != nullptr && config.shared_bytes > allow_shared_bytes(site.kernel, 0)) {
    return refuse(cudaErrorInvalidValue, site.where, ": ", name(), " is not launched: ", config.shared_bytes,
                  " bytes of shared memory need cudaFuncAttributeMaxDynamicSharedMemorySize");
  }
  if (const std::size_t bytes = __stop_gpukit_managed - __start_gpukit_managed)
    heap().map(__start_gpukit_managed, bytes);
  for (const volatile void*& pointer : pointers) {  // one beside an allocation is checked when it is used
    if (simulator::the_observer->watches(pointer) && !heap().owner_of(pointer)) pointer = nullptr;
  }
  std::string failure = api::stray_argument(pointers);
  if (failure.empty()) {
    failure = simulator::run_grid({thread, config.grid, config.block, config.shared_bytes, device.warp_size,
                                   device.compute_capability, 1, false, true, name, arguments});
  }
  if (failure.empty()) return cudaSuccess;
  std::fflush(nullptr);
  std::fprintf(stderr, "simcc: %s\n",
               simulator::text_of("kernel ", name(), ", launched at ", site.where, ", failed\n  ", failure).c_str());
  std::_Exit(EXIT_FAILURE);
}

}  // namespace gpukit::simcc
