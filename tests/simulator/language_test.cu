// Ordinary CUDA. The same expectations hold on a real NVIDIA GPU, which shows that the simulator's models are right.
#include <cstdint>
#include <gpukit/runtime.hpp>
#include <type_traits>
#include <vector>

#include "support/catch.hpp"
#include "support/vendors.hpp"

namespace {

#ifdef GPUKIT_SIMULATE
using lane_mask = std::uint64_t;
#else
using lane_mask = unsigned;
#endif
constexpr lane_mask every_lane = ~lane_mask{0};

struct shuffled {
  int by_index, up, down, by_xor;
};

__global__ void shuffle_lanes(shuffled* seen, int width) {
  const int lane = threadIdx.x % warpSize;
  seen[threadIdx.x] = {__shfl_sync(every_lane, lane, 35, width), __shfl_up_sync(every_lane, lane, 3, width),
                       __shfl_down_sync(every_lane, lane, 3, width), __shfl_xor_sync(every_lane, lane, 9, width)};
}

struct votes {
  std::uint64_t thirds;
  int any_last, all_but_last, low_half_ballot, block_count, block_or, block_and;
};

__global__ void vote(votes* seen) {
  const int lane = threadIdx.x % warpSize;
  votes& mine = seen[threadIdx.x];
  mine.thirds = __ballot_sync(every_lane, lane % 3 == 0);
  mine.any_last = __any_sync(every_lane, lane == warpSize - 1);
  mine.all_but_last = __all_sync(every_lane, lane != warpSize - 1);
  mine.low_half_ballot = lane < 16 ? static_cast<int>(__ballot_sync(0xffff, lane % 2)) : 0xaaaa;
  mine.block_count = __syncthreads_count(threadIdx.x % 4 == 0);
  mine.block_or = __syncthreads_or(threadIdx.x == 77);
  mine.block_and = __syncthreads_and(threadIdx.x != 77);
}

struct tallies {
  int sum = 0, least = 1000, most = -1, claims = 0, owner = -1;
  unsigned bits = 0, wrapped = 0;
  float halves = 0;
};

__global__ void tally(tallies* all) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(&all->sum, index);
  atomicMin(&all->least, index + 5);
  atomicMax(&all->most, index);
  atomicOr(&all->bits, 1U << index % 8);
  atomicInc(&all->wrapped, 6);
  atomicAdd(&all->halves, 0.5F);
  if (atomicCAS(&all->owner, -1, index) == -1) atomicAdd(&all->claims, 1);
}

__global__ void use_vectors_and_intrinsics(float* values) {
  const float4 in = *reinterpret_cast<const float4*>(values);
  *reinterpret_cast<float4*>(values) = make_float4(rsqrtf(in.x), __expf(in.y), max(in.z, 1.0F),
                                                   __popc(__float_as_uint(in.w)) + __half2float(__float2half(0.5F)));
}

}  // namespace

static_assert(std::is_trivially_copyable_v<float4> && sizeof(float4) == 16 && alignof(float4) == 16);
static_assert(sizeof(int3) == 12 && alignof(uchar4) == 4 && alignof(double2) == 16);

TEMPLATE_LIST_TEST_CASE("shuffles stay within their width", "", test::real_vendors) {
  constexpr int threads = 128;
  for (const int width : {8, 16, TestType::warp_size}) {
    gpukit::device_buffer<shuffled> seen(threads);
    gpukit::launch<TestType>(shuffle_lanes, {1, threads}, seen.data(), width);
    int thread = 0;
    for (const shuffled& got : seen.to_vector()) {
      const int lane = thread++ % TestType::warp_size;
      const int place = lane % width;
      CAPTURE(width, lane);
      REQUIRE(got.by_index == lane - place + 35 % width);
      REQUIRE(got.up == (place >= 3 ? lane - 3 : lane));
      REQUIRE(got.down == (place + 3 < width ? lane + 3 : lane));
      REQUIRE(got.by_xor == ((lane ^ 9) / width > lane / width ? lane : lane ^ 9));
    }
  }
}

TEMPLATE_LIST_TEST_CASE("votes count the warp or the block", "", test::real_vendors) {
  test::in_every_order([] {
    gpukit::device_buffer<votes> seen(128);
    gpukit::launch<TestType>(vote, {1, seen.size()}, seen.data());
    for (const votes& got : seen.to_vector()) {
      REQUIRE(got.thirds == (TestType::warp_size == 64 ? 0x9249249249249249U : 0x49249249U));
      REQUIRE(std::vector{got.any_last, got.all_but_last, got.low_half_ballot, got.block_count, got.block_or,
                          got.block_and} == std::vector{1, 0, 0xaaaa, 32, 1, 0});
    }
  });
}

TEST_CASE("atomics lose no update") {
  test::in_every_order([] {
    gpukit::device_buffer<tallies> all(std::vector<tallies>(1));
    gpukit::launch(tally, {3, 100}, all.data());
    const tallies got = all.to_vector().front();
    CHECK(std::vector{got.sum, got.least, got.most, got.claims} == std::vector{299 * 150, 5, 299, 1});
    CHECK(std::vector{got.bits, got.wrapped} == std::vector{0xffU, 300U % 7});
    CHECK(got.halves == 150);
  });
}

TEST_CASE("vector types and intrinsics have CUDA's meaning") {
  gpukit::device_buffer<float> values(std::vector<float>{4, 0, -2, 1});
  gpukit::launch(use_vectors_and_intrinsics, {1, 1}, values.data());
  CHECK(values.to_vector() == std::vector<float>{0.5, 1, 1, 7.5});
}
