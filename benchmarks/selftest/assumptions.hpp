// What the traits assume of the card, tried on the card.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <gpukit/arch/shuffle.hpp>
#include <gpukit/runtime.hpp>
#include <numeric>
#include <vector>

#include "finding.hpp"

namespace selftest {

using gpukit::detail::join;

template <class Vendor>
finding check_reported_limits() {
  const gpukit::device_properties& device = gpukit::current_device_properties<Vendor>();
  gpukit::check_traits<Vendor>(device);
  return {verdict::pass, join(device.warp_size, " lanes, ", device.max_block_size, " threads and ",
                              device.shared_bytes_per_block, " shared bytes a block")};
}

template <class Vendor>
struct trusting_shuffles : Vendor {
  static constexpr bool has_shuffles = true;
};

template <class Vendor>
static __global__ void shuffle_probe(int* seen) {
  const int lane = threadIdx.x;
  const int opposite = gpukit::detail::shuffle<trusting_shuffles<Vendor>>(lane, Vendor::warp_size - 1 - lane);
  const int across = gpukit::detail::shuffle_xor<trusting_shuffles<Vendor>>(lane, Vendor::warp_size / 2);
  seen[lane] = warpSize == Vendor::warp_size && opposite == Vendor::warp_size - 1 - lane &&
               across == (lane ^ Vendor::warp_size / 2);
}

template <class Vendor>
static finding check_shuffle_reach() {
  gpukit::device_buffer<int> seen(Vendor::warp_size);
  gpukit::launch<Vendor>(shuffle_probe<Vendor>, {1, Vendor::warp_size}, seen.data());
  const std::vector<int> lanes = seen.to_vector();
  const auto right = std::count(lanes.begin(), lanes.end(), 1);
  const std::string detail = join(right, " of ", Vendor::warp_size, " lanes reach the other half of their warp");
  if (!Vendor::has_shuffles) return {verdict::note, detail + "; the kernels use shared memory instead"};
  return expect(right == Vendor::warp_size, detail);
}

/// Fills all of the shared memory that the traits promise, and hands it across the largest block.
template <class Vendor>
static __global__ void __launch_bounds__(Vendor::max_block_size) block_probe(int* seen) {
  constexpr int words = Vendor::shared_bytes_per_block / sizeof(int);
  int* const shared = gpukit::dynamic_shared<int>();
  for (int word = threadIdx.x; word < words; word += blockDim.x) shared[word] = words - 1 - word;
  __syncthreads();
  seen[threadIdx.x] = shared[words - 1 - threadIdx.x];
}

template <class Vendor>
static finding check_block_limit() {
  gpukit::device_buffer<int> seen(Vendor::max_block_size);
  gpukit::launch<Vendor>(block_probe<Vendor>, {1, Vendor::max_block_size, Vendor::shared_bytes_per_block}, seen.data());
  std::vector<int> expected(Vendor::max_block_size);
  std::iota(expected.begin(), expected.end(), 0);
  return expect(seen.to_vector() == expected,
                join(Vendor::max_block_size, " threads share ", Vendor::shared_bytes_per_block, " bytes"));
}

template <class Vendor>
static __global__ void fp64_probe(const double* x, double* y) {
  y[threadIdx.x] = x[threadIdx.x] * x[threadIdx.x] / (x[threadIdx.x] + 1);
}

template <class Vendor>
static finding check_fp64() {
  std::vector<double> x(Vendor::warp_size);
  for (std::size_t index = 0; index < x.size(); ++index) x[index] = std::sqrt(static_cast<double>(index + 2));
  const gpukit::device_buffer<double> from(x);
  gpukit::device_buffer<double> to(from.size());
  gpukit::launch<Vendor>(fp64_probe<Vendor>, {1, from.size()}, from.data(), to.data());
  const std::vector<double> y = to.to_vector();
  int bits = 53;
  for (std::size_t index = 0; index < x.size(); ++index) {
    const double error = std::abs(y[index] / (x[index] * x[index] / (x[index] + 1)) - 1);
    while (bits > 0 && !(error <= std::ldexp(1.0, -bits))) --bits;
  }
  const std::string detail = join("double is good to ", bits, " of 53 bits");
  if (!Vendor::has_fp64) return {verdict::note, detail + "; the kernels do not use it"};
  return expect(bits >= 50, detail);
}

}  // namespace selftest
