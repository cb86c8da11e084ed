// CUDA's built-in coordinates. The scheduler sets them whenever it switches to another thread.
#pragma once

#include <gpukit/compat/visibility.hpp>
#include <type_traits>

namespace gpukit::detail::simulator {

template <class T, int Count>
struct components;

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}

  // Under simcc that is uint3, which is the toolkit's type for threadIdx and blockIdx.
  template <class T>
  constexpr dim3(const components<T, 3>& other) : dim3(other.x, other.y, other.z) {}
  template <class Vector, std::enable_if_t<std::is_same_v<Vector, components<unsigned, 3>>, int> = 0>
  constexpr operator Vector() const {
    return {x, y, z};
  }
};

// NOLINTBEGIN(readability-identifier-naming): CUDA's spelling
GPUKIT_PROCESS_WIDE inline thread_local dim3 threadIdx;
GPUKIT_PROCESS_WIDE inline thread_local dim3 blockIdx;
GPUKIT_PROCESS_WIDE inline thread_local dim3 blockDim;
GPUKIT_PROCESS_WIDE inline thread_local dim3 gridDim;
GPUKIT_PROCESS_WIDE inline thread_local int warpSize = 0;
// NOLINTEND(readability-identifier-naming)

constexpr long long volume(dim3 extent) { return static_cast<long long>(extent.x) * extent.y * extent.z; }

constexpr dim3 unflatten(long long index, dim3 extent) {
  return {static_cast<unsigned>(index % extent.x), static_cast<unsigned>(index / extent.x % extent.y),
          static_cast<unsigned>(index / extent.x / extent.y)};
}

}  // namespace gpukit::detail::simulator
