// What `kernel<<<...>>>(arguments)` is rewritten to, and the runtime's calls about kernels.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <gpukit/runtime/simulated_launch.hpp>
#include <simcc/memory.hpp>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace gpukit::simcc {

struct configuration {
  configuration(dim3 grid, dim3 block, std::size_t shared_bytes = 0, cudaStream_t /*stream*/ = nullptr)
      : grid(grid), block(block), shared_bytes(shared_bytes) {}

  dim3 grid;
  dim3 block;
  std::size_t shared_bytes;
};

/// Raises a kernel's limit of dynamic shared memory to `bytes`, and returns the limit.
std::size_t allow_shared_bytes(const void* kernel, std::size_t bytes);

struct launch_site {
  const char* name;
  simulator::source_location where;
  /// Null if the arguments choose among several kernels.
  const void* kernel = nullptr;
};

/// A launch that the runtime would refuse gives its error. A kernel that fails ends the program.
cudaError_t run_threads(const launch_site& site, const configuration& config, const std::function<void()>& thread,
                        simulator::memory_span arguments, std::vector<const volatile void*> pointers);

/// The arguments are evaluated once, on the host. One that cannot be copied is left to convert itself in each thread.
template <class Call, class... Arguments>
cudaError_t run(const launch_site& site, const configuration& config, const Call& call,
                std::tuple<Arguments...> arguments) {
  constexpr bool may_hide_pointers = (std::is_class_v<Arguments> || ...);
  const simulator::memory_span bytes{reinterpret_cast<unsigned char*>(&arguments),
                                     may_hide_pointers ? sizeof arguments : 0};
  return std::apply(
      [&](Arguments&... each) {
        return run_threads(site, config, [&] { call(each...); }, bytes, {api::address_in(each)...});
      },
      arguments);
}

template <class T>
using held = std::conditional_t<std::is_trivially_copy_constructible_v<std::decay_t<T>>, std::decay_t<T>,
                                std::remove_reference_t<T>&>;

/// `call` does the overload resolution and the deduction that the launch asks for.
template <class Call>
struct deduced_launch {
  template <class... Arguments, class = std::invoke_result_t<const Call&, held<Arguments>&...>>
  void operator()(Arguments&&... arguments) const {
    simcc::run(site, config, call, std::tuple<held<Arguments>...>(arguments...));
  }

  Call call;
  launch_site site;
  configuration config;
};

/// Only known parameters can take a braced list, or 0 for a pointer.
template <class Call, class... Parameters>
struct typed_launch : deduced_launch<Call> {
  using deduced_launch<Call>::operator();

  template <class = void>
  void operator()(const std::decay_t<Parameters>&... arguments) const volatile {
    auto& self = const_cast<typed_launch&>(*this);
    simcc::run(self.site, self.config, kernel, std::tuple<std::decay_t<Parameters>...>(arguments...));
  }

  void (*kernel)(Parameters...);
};

struct as_pointer {
  template <class... Parameters>
  auto operator()(void (*kernel)(Parameters...)) const {
    return kernel;
  }
};

template <class Call, class... Parameters>
typed_launch<Call, Parameters...> with_kernel(deduced_launch<Call> launch, void (*kernel)(Parameters...)) {
  launch.site.kernel = reinterpret_cast<const void*>(kernel);
  return {launch, kernel};
}

/// `name_kernel(as_pointer{})` compiles if the kernel's expression names one function.
template <class NameKernel, class Call>
auto launch(const NameKernel& name_kernel, const Call& call, const char* name, const configuration& config,
            simulator::source_location where = simulator::source_location::current()) {
  const deduced_launch<Call> deduced{call, {name, where}, config};
  if constexpr (std::is_invocable_v<NameKernel, as_pointer>) {
    return simcc::with_kernel(deduced, name_kernel(as_pointer{}));
  } else {
    return deduced;
  }
}

template <class... Parameters, std::size_t... Index>
std::tuple<Parameters...> unpack([[maybe_unused]] void** arguments, std::index_sequence<Index...> /*indices*/) {
  return {*static_cast<Parameters*>(arguments[Index])...};
}

}  // namespace gpukit::simcc

/// simcc takes a cast to `void*` off the first argument.
template <class... Parameters>
cudaError_t cudaLaunchKernel(
    void (*kernel)(Parameters...), dim3 grid, dim3 block, void** arguments, std::size_t shared_bytes = 0,
    cudaStream_t /*stream*/ = nullptr,
    gpukit::simcc::simulator::source_location where = gpukit::simcc::simulator::source_location::current()) {
  return gpukit::simcc::run({nullptr, where, reinterpret_cast<const void*>(kernel)}, {grid, block, shared_bytes},
                            kernel,
                            gpukit::simcc::unpack<Parameters...>(arguments, std::index_sequence_for<Parameters...>{}));
}

[[gnu::error(
    "simcc does not support a kernel that is known only as a void*; name the kernel in this call")]] cudaError_t
cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, std::size_t shared_bytes = 0,
                 cudaStream_t stream = nullptr);

enum cudaFuncAttribute {
  cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
  cudaFuncAttributePreferredSharedMemoryCarveout
};
enum cudaSharedCarveout {
  cudaSharedmemCarveoutDefault = -1,
  cudaSharedmemCarveoutMaxL1,
  cudaSharedmemCarveoutMaxShared = 100
};

template <class Kernel>
cudaError_t cudaFuncSetAttribute(Kernel* kernel, cudaFuncAttribute attribute, int value) {
  using namespace gpukit::simcc;
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaSuccess;
  const std::size_t most = current_properties().shared_bytes_per_block;
  if (static_cast<std::size_t>(value) > most) {
    return refuse(cudaErrorInvalidValue, value, " bytes of shared memory are over the device's limit of ", most);
  }
  allow_shared_bytes(reinterpret_cast<const void*>(kernel), value);
  return cudaSuccess;
}

/// The simulator allots no registers, and does not know which variables a kernel has.
struct cudaFuncAttributes {
  std::size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
  int numRegs, maxThreadsPerBlock, maxDynamicSharedSizeBytes, ptxVersion, binaryVersion;
};

template <class Kernel>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, Kernel* kernel) {
  const gpukit::device_properties device = gpukit::simcc::current_properties();
  *attributes = {};
  attributes->maxThreadsPerBlock = device.max_block_size;
  attributes->maxDynamicSharedSizeBytes =
      static_cast<int>(gpukit::simcc::allow_shared_bytes(reinterpret_cast<const void*>(kernel), 0));
  attributes->ptxVersion = attributes->binaryVersion = device.compute_capability;
  return cudaSuccess;
}

template <class Kernel>
cudaError_t cudaFuncSetCacheConfig(Kernel* /*kernel*/, cudaFuncCache /*preference*/) {
  return cudaSuccess;
}

/// Only threads and dynamic shared memory limit the blocks of a simulated SM.
template <class Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel /*kernel*/, int threads,
                                                          std::size_t shared_bytes) {
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  const auto by_memory =
      static_cast<int>(device.sharedMemPerMultiprocessor / (shared_bytes + device.reservedSharedMemPerBlock));
  *blocks = std::min(
      {device.maxBlocksPerMultiProcessor, device.maxThreadsPerMultiProcessor / std::max(threads, 1), by_memory});
  return cudaSuccess;
}

template <class Kernel>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int* blocks, int* threads, Kernel kernel, std::size_t shared_bytes = 0,
                                               int most_threads = 0) {
  const gpukit::device_properties device = gpukit::simcc::current_properties();
  *threads = most_threads > 0 ? std::min(most_threads, device.max_block_size) : device.max_block_size;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, *threads, shared_bytes);
  *blocks *= device.multiprocessors;
  return cudaSuccess;
}
