// Step 4: a reduction of your own, which finds the least and the greatest value in one pass.
// Nothing in it assumes a warp size, so it is right with 32 lanes and with 64.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <gpukit/reduce.hpp>
#include <vector>

struct range {
  float least;
  float greatest;
};

struct widen {
  __device__ range operator()(range left, range right) const {
    return {fminf(left.least, right.least), fmaxf(left.greatest, right.greatest)};
  }
};

// Each thread reduces its share, and then the block reduces what its threads have found.
__global__ void range_of_each_block(const float* values, int count, range* ranges) {
  range mine{INFINITY, -INFINITY};
  const int threads = gridDim.x * blockDim.x;
  for (int index = blockIdx.x * blockDim.x + threadIdx.x; index < count; index += threads) {
    mine = widen{}(mine, {values[index], values[index]});
  }
  const range whole = gpukit::block::reduce(mine, widen{});
  if (threadIdx.x == 0) ranges[blockIdx.x] = whole;
}

int main() try {
  constexpr int count = 100'000;
  constexpr int blocks = 40;
  std::vector<float> values(count);
  for (int index = 0; index < count; ++index) values[index] = index * std::sin(static_cast<float>(index));
  const gpukit::device_buffer<float> on_device(values);
  gpukit::device_buffer<range> ranges(blocks);
  gpukit::device_buffer<range> result(1);

  // Blocks cannot wait for one another, so a second kernel joins their results. The library's takes the same functor.
  gpukit::launch(range_of_each_block, {blocks, 256}, on_device.data(), count, ranges.data());
  gpukit::reduce(ranges.data(), blocks, result.data(), widen{}, range{INFINITY, -INFINITY});

  const range found = result.to_vector().front();
  const auto [least, greatest] = std::minmax_element(values.begin(), values.end());
  const bool is_right = found.least == *least && found.greatest == *greatest;
  std::printf("From %g to %g: %s\n", found.least, found.greatest, is_right ? "right" : "WRONG");
  return is_right ? 0 : 1;
} catch (const gpukit::error& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
