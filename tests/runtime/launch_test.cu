#include <gpukit/matrix.hpp>
#include <gpukit/runtime.hpp>
#include <numeric>
#include <vector>

#include "support/catch.hpp"
#include "support/guarded.hpp"
#include "support/vendors.hpp"

namespace {

__global__ void reverse_each_block(const int* from, int* to) {
  int* const staged = gpukit::dynamic_shared<int>();
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  staged[threadIdx.x] = from[index];
  __syncthreads();
  to[index] = staged[blockDim.x - 1 - threadIdx.x];
}

}  // namespace

TEMPLATE_LIST_TEST_CASE("the threads of a block meet in shared memory", "", test::vendors) {
  constexpr int blocks = 3;
  constexpr int threads = 100;
  std::vector<int> values(std::size_t{blocks} * threads);
  std::iota(values.begin(), values.end(), 0);
  const gpukit::device_buffer<int> from(values);
  for (auto block = values.begin(); block != values.end(); block += threads) std::reverse(block, block + threads);

  test::in_every_order([&] {
    auto to = test::guarded<int>::poisoned(from.size());
    gpukit::launch<TestType>(reverse_each_block, {blocks, threads, threads * sizeof(int)}, from.data(), to.data());
    CHECK(to.read() == values);
  });
}
