#pragma once

#include <cstdint>
#include <gpukit/runtime.hpp>
#include <type_traits>

namespace bench {

/// In [0, 1), from SplitMix64's output number `index`. The host gets the same value, so it can check any element.
GPUKIT_HOST_DEVICE float uniform_at(std::uint64_t seed, std::int64_t index) {
  std::uint64_t bits = (seed << 40) + (static_cast<std::uint64_t>(index) + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
  return static_cast<float>(static_cast<std::uint32_t>((bits ^ bits >> 31) >> 40)) * 0x1p-24F;
}

/// The element that `fill_uniform` leaves at `index`.
template <class T>
GPUKIT_HOST_DEVICE T uniform_element(std::uint64_t seed, std::int64_t index, float low, float high) {
  const float offset = (high - low) * uniform_at(seed, index);
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<std::int64_t>(low) + static_cast<std::int64_t>(offset));
  } else {
    return gpukit::detail::convert<T>(low + offset);
  }
}

template <class T>
static __global__ void uniform_kernel(T* values, std::int64_t count, std::uint64_t seed, float low, float high) {
  const std::int64_t threads = std::int64_t{gridDim.x} * blockDim.x;
  for (std::int64_t index = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x; index < count; index += threads) {
    values[index] = uniform_element<T>(seed, index, low, high);
  }
}

/// Fills device memory with values from [`low`, `high`), before their rounding to T.
template <class T>
static void fill_uniform(T* values, std::int64_t count, std::uint64_t seed, float low = -1, float high = 1,
                         gpukit::stream_ref stream = {}) {
  constexpr int threads = 256;
  const int blocks = 8 * gpukit::current_device_properties().multiprocessors;
  gpukit::launch(uniform_kernel<T>, {blocks, threads, 0, stream}, values, count, seed, low, high);
}

}  // namespace bench
