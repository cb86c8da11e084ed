// CUDA's built-in coordinates. The scheduler sets them whenever it switches to another thread.
#pragma once

namespace gpukit::detail::simulator {

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};

// NOLINTBEGIN(readability-identifier-naming): CUDA's spelling
inline thread_local dim3 threadIdx;
inline thread_local dim3 blockIdx;
inline thread_local dim3 blockDim;
inline thread_local dim3 gridDim;
inline thread_local int warpSize = 0;
// NOLINTEND(readability-identifier-naming)

constexpr long long volume(dim3 extent) { return static_cast<long long>(extent.x) * extent.y * extent.z; }

constexpr dim3 unflatten(long long index, dim3 extent) {
  return {static_cast<unsigned>(index % extent.x), static_cast<unsigned>(index / extent.x % extent.y),
          static_cast<unsigned>(index / extent.x / extent.y)};
}

}  // namespace gpukit::detail::simulator
