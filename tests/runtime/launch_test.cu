#include <algorithm>
#include <cstdint>
#include <future>
#include <gpukit/arch/hopper/threads.hpp>
#include <gpukit/runtime.hpp>
#include <numeric>
#include <vector>

#include "support/catch.hpp"
#include "support/guarded.hpp"
#include "support/sanitizer.hpp"
#include "support/vendors.hpp"

namespace {

__global__ void reverse_each_block(const int* from, int* to) {
  int* const staged = gpukit::dynamic_shared<int>();
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  staged[threadIdx.x] = from[index];
  __syncthreads();
  to[index] = staged[blockDim.x - 1 - threadIdx.x];
}

constexpr int fixed_words = 4096;

__global__ void pass_through_both_kinds(int* value) {
  __shared__ volatile int fixed[fixed_words];
  fixed[*value] = *value;
  *gpukit::dynamic_shared<int>() = fixed[*value];
  *value = *gpukit::dynamic_shared<int>() + 1;
}

template <int Amount>
__global__ void add(int* value) {
  *gpukit::dynamic_shared<int>() = *value;
  *value = *gpukit::dynamic_shared<int>() + Amount;
}

/// Lets the next kernel start at once, and writes late.
__global__ void count_on(int* value) {
  gpukit::pdl_launch_dependents();
  gpukit::pdl_wait();
  volatile int* const shared = value;
  const int before = *shared;
  for (int turn = 0; turn < 20; ++turn) *shared = before;
  *shared = before + 1;
}

__global__ void note_ranks([[maybe_unused]] int* ranks) {
#if GPUKIT_HOPPER_DEVICE
  ranks[blockIdx.x] = gpukit::detail::hopper::rank_in_cluster();
#endif
}

__global__ void note_coordinates(unsigned* to) {
  const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const unsigned index = block * blockDim.x * blockDim.y * blockDim.z + thread;
  to[index] = index;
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

TEST_CASE("grids and blocks have three dimensions") {
  const gpukit::stream stream;
  auto to = test::guarded<unsigned>::poisoned(24 * 30);
  gpukit::launch(note_coordinates, {{2, 3, 4}, dim3(5, 2, 3), 0, stream}, to.data());
  std::vector<unsigned> expected(to.size());
  std::iota(expected.begin(), expected.end(), 0);
  CHECK(to.read(stream) == expected);
}

TEST_CASE("a launch gets all the shared memory that the device has") {
  const gpukit::device_buffer<int> from(std::vector{1, 2});
  gpukit::device_buffer<int> to(2);
  const std::size_t most = gpukit::current_device_properties().shared_bytes_per_block;
  gpukit::launch(reverse_each_block, {1, 2, most}, from.data(), to.data());
  CHECK(to.to_vector() == std::vector{2, 1});
  CHECK_THROWS_WITH(gpukit::launch(reverse_each_block, {1, 2, most + 1}, from.data(), to.data()),
                    test::mentions(std::to_string(most + 1) + " bytes of shared memory"));
}

TEST_CASE("a kernel's fixed shared memory counts towards the need to opt in") {
  if (gpukit::current_device_properties().shared_bytes_per_block < 65536) GPUKIT_SKIP("a block cannot have 64 KiB");
  gpukit::device_buffer<int> value(std::vector{5});
  gpukit::launch(pass_through_both_kinds, {1, 1, 65536 - fixed_words * sizeof(int)}, value.data());
  CHECK(value.to_vector().front() == 6);
}

TEST_CASE("host threads launch one kernel with different amounts of shared memory") {
  const gpukit::device_buffer<int> from(std::vector{1, 2});
  const auto launch_often = [&](std::size_t bytes) {
    const gpukit::stream stream;
    gpukit::device_buffer<int> to(2);
    for (int round = 0; round < (test::on_gpu ? test::repeats(5000) : 5); ++round)
      gpukit::launch(reverse_each_block, {1, 2, bytes, stream}, from.data(), to.data());
    return to.to_vector(stream);
  };
  const std::size_t most = gpukit::current_device_properties().shared_bytes_per_block;
  auto other = std::async(std::launch::async, launch_often, most - 1024);
  CHECK(launch_often(most) == std::vector{2, 1});
  CHECK(other.get() == std::vector{2, 1});
}

#if GPUKIT_NVIDIA_TOOLKIT
TEST_CASE("a launch that raises its kernel's limit of shared memory leaves a pending error pending") {
  const std::size_t most = gpukit::current_device_properties().shared_bytes_per_block;
  gpukit::device_buffer<int> value(std::vector{5});
  const cudaError_t theirs = cudaSetDevice(999);
  gpukit::launch(add<1>, {1, 1, most - 1024}, value.data());
  CHECK(cudaGetLastError() == theirs);
  gpukit::launch(add<1>, {1, 1, most}, value.data());  // and with none pending, it can be raised again
  CHECK(value.to_vector().front() == 7);
}
#endif

TEST_CASE("dependent launches keep the stream's order") {
  const gpukit::stream stream;
  gpukit::device_buffer<int> value(std::vector{0});
  for (int turn = 0; turn < 1000; ++turn)
    gpukit::launch(count_on, gpukit::launch_config(1, 1, 0, stream).dependent(), value.data());
  CHECK(value.to_vector(stream).front() == 1000);
#ifdef GPUKIT_SIMULATE
  CHECK_THROWS_WITH(gpukit::launch(add<1>, gpukit::launch_config(1, 1, 4).dependent(), value.data()),
                    test::mentions("PDL"));
#endif
}

TEST_CASE("a launch in clusters gives each block its rank") {
  GPUKIT_NEEDS_HOPPER();
  gpukit::device_buffer<int> ranks(6);
  const gpukit::launch_config config(6, 32);
  gpukit::launch(note_ranks, config.cluster(3), ranks.data());
  CHECK(ranks.to_vector() == std::vector{0, 1, 2, 0, 1, 2});
  CHECK_THROWS_WITH(gpukit::launch(note_ranks, config.cluster(4), ranks.data()),
                    test::mentions("must divide the grid's 6"));
  CHECK_THROWS_WITH(gpukit::launch(note_ranks, config.cluster(0), ranks.data()), test::mentions("a cluster of 0"));
  CHECK_THROWS_WITH(gpukit::launch<test::cautious>(note_ranks, config.cluster(2), ranks.data()),
                    test::mentions("clusters need"));
}

TEST_CASE("a bad launch throws, and leaves no error pending") {
  CHECK_THROWS_WITH(gpukit::launch(note_coordinates, {1, 8192}, nullptr), test::mentions("blocks of 8192x1x1"));
  CHECK_THROWS_WITH(gpukit::launch(note_coordinates, {0, 1}, nullptr), test::mentions("a grid of 0x1x1"));
  CHECK_THROWS_WITH(gpukit::launch(note_coordinates, {-1, 1}, nullptr), test::mentions("is -1"));
  CHECK_THROWS_WITH(gpukit::launch(note_coordinates, {std::int64_t{1} << 32, 1}, nullptr),
                    test::mentions("4294967296"));
  CHECK_THROWS_WITH(gpukit::launch(note_coordinates, {1, 1, (std::size_t{1} << 32) + 4}, nullptr),
                    test::mentions("4294967300 bytes of shared memory"));
  CHECK(gpukit::detail::api::take_pending_error() == gpukit::detail::api::success);
}
