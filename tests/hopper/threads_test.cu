// Hopper's barriers, clusters, registers and PDL. The simulator's models pass the same cases as the chip.
#include <algorithm>
#include <numeric>
#include <vector>

#include "hopper/launch.hpp"

#if GPUKIT_HOPPER_HOST

namespace {

using namespace gpukit::detail::hopper;
using gpukit::device_buffer;
using gpukit::vendor::nvidia;

/// Thread 32 hands the numbers 1 to `rounds` to each thread of warp 0, through one word.
struct hand_over {
  static constexpr int threads = 64;
  static constexpr int rounds = 5;
  int* received;

#if GPUKIT_HOPPER_DEVICE
  __device__ void run() const {
    const auto [full, empty, word] = test::shared_places();
    if (threadIdx.x == 0) {
      mbarrier_init(full, 1);
      mbarrier_init(empty, 32);
    }
    __syncthreads();
    for (int round = 0; round < rounds; ++round) {
      if (threadIdx.x == 32) {
        mbarrier_wait(empty, 1 - round % 2);
        shared_at<int>(word) = round + 1;
        mbarrier_arrive(full);
      } else if (threadIdx.x < 32) {
        if (!mbarrier_test(full, round % 2)) mbarrier_wait(full, round % 2);
        received[threadIdx.x] = received[threadIdx.x] * 10 + shared_at<int>(word);
        mbarrier_arrive(empty);
      }
    }
  }
#endif
};

/// Warp 0 reads what warp 1 and the only live lane of warp 2 have written. Warp 3 exits at once.
struct meet_some_warps {
  static constexpr int threads = 128;
  int* sums;

#if GPUKIT_HOPPER_DEVICE
  __device__ void run() const {
    __shared__ int values[33];
    const unsigned warp = warp_index();
    if (warp == 0) {
      named_barrier_sync<96>(3);
      sums[lane()] = values[lane()] + values[32];
    } else {
      if (warp == 3 || (warp == 2 && !elect_one())) exit_thread();
      values[warp == 1 ? lane() : 32] = warp == 1 ? static_cast<int>(lane()) : 100;
      named_barrier_sync<96>(3);
    }
  }
#endif
};

/// Warp 1 arrives at one barrier and goes on to wait at another, which warp 0 reaches only after it has passed the
/// first.
struct arrive_without_waiting {
  static constexpr int threads = 64;
  int* results;

#if GPUKIT_HOPPER_DEVICE
  __device__ void run() const {
    __shared__ int values[32];
    if (warp_index() == 1) {
      values[lane()] = static_cast<int>(lane());
      named_barrier_arrive<64>(4);
      named_barrier_sync<64>(5);
      results[lane()] = values[lane()];
    } else {
      named_barrier_sync<64>(4);
      values[lane()] += 100;
      named_barrier_arrive<64>(5);
    }
  }
#endif
};

struct elect_twice {
  static constexpr int threads = 64;
  int* times_elected;

#if GPUKIT_HOPPER_DEVICE
  __device__ void run() const {
    const int first = elect_one() ? 1 : 0;
    times_elected[threadIdx.x] = first + (elect_one() ? 1 : 0);
  }
#endif
};

/// Each block sends four words to a `__shared__` array of the next one, which answers with an arrival. Most threads
/// exit without coming to the cluster barrier.
struct pass_around {
  static constexpr int threads = 64;
  int* received;

#if GPUKIT_HOPPER_DEVICE
  __device__ void run() const {
    __shared__ __align__(16) int words[4];
    __shared__ int own_rank;
    const auto [sent, answered, unused] = test::shared_places();
    const auto blocks = static_cast<int>(gridDim.x);
    if (threadIdx.x != 40) exit_thread();
    own_rank = rank_in_cluster();
    mbarrier_init(sent, 1);
    mbarrier_init(answered, 1);
    fence_mbarrier_init();
    cluster_arrive();
    cluster_wait();

    const int next = (own_rank + 1) % blocks;
    const int values[] = {own_rank, own_rank + 10, own_rank + 20, own_rank + 30};
    st_async(mapa(next, address_of(words)), values, mapa(next, sent));
    mbarrier_arrive_expect_tx(sent, sizeof words);
    mbarrier_wait_cluster(sent, 0);
    for (int index = 0; index < 4; ++index) received[blockIdx.x * 4 + index] = words[index];
    mbarrier_arrive(mapa((own_rank + blocks - 1) % blocks, answered));
    mbarrier_wait_cluster(answered, 0);
  }
#endif
};

/// Two warpgroups can have 240 registers only once the third has given up its own, and that one first sets a flag.
struct borrow_registers {
  static constexpr int threads = 384;
  int* seen;

#if GPUKIT_HOPPER_DEVICE
  __device__ void run() const {
    __shared__ int flag;
    if (threadIdx.x == 0) flag = 0;
    __syncthreads();
    if (warp_index() >= 8) {
      if (threadIdx.x == 256) atomicExch(&flag, 1);
      named_barrier_sync<128>(1);
      setmaxnreg_dec<24>();
    } else {
      setmaxnreg_inc<240>();
      seen[threadIdx.x] = atomicAdd(&flag, 0);
    }
  }
#endif
};

struct double_after_prior_kernel {
  static constexpr int threads = 32;
  int* values;

#if GPUKIT_HOPPER_DEVICE
  __device__ void run() const {
    gpukit::pdl_launch_dependents<nvidia>();
    gpukit::pdl_wait<nvidia>();
    values[threadIdx.x] *= 2;
  }
#endif
};

/// What the kernel leaves in `count` integers that start as `first`.
template <class Body>
std::vector<int> results_of(std::size_t count, int first = 0, int blocks = 1) {
  device_buffer<int> values(std::vector<int>(count, first));
  test::launch_cluster(Body{values.data()}, blocks);
  return values.to_vector();
}

}  // namespace

TEST_CASE("an mbarrier's phase ends with its last arrival, and parity 1 has ended on a new one") {
  GPUKIT_NEEDS_HOPPER();
  test::in_every_order([] { CHECK(results_of<hand_over>(32) == std::vector(32, 12345)); });
}

TEST_CASE("a named barrier counts whole warps, from any line and however few of their lanes are live") {
  GPUKIT_NEEDS_HOPPER();
  std::vector<int> expected(32);
  std::iota(expected.begin(), expected.end(), 100);
  test::in_every_order([&] { CHECK(results_of<meet_some_warps>(32) == expected); });
}

TEST_CASE("a warp that only arrives at a named barrier does not wait, and counts after it has exited") {
  GPUKIT_NEEDS_HOPPER();
  std::vector<int> expected(32);
  std::iota(expected.begin(), expected.end(), 100);
  test::in_every_order([&] { CHECK(results_of<arrive_without_waiting>(32) == expected); });
}

TEST_CASE("elect picks one lane of each warp, the same each time") {
  GPUKIT_NEEDS_HOPPER();
  const std::vector<int> times = results_of<elect_twice>(64);
  CHECK(std::count(times.begin(), times.begin() + 32, 2) == 1);
  CHECK(std::count(times.begin() + 32, times.end(), 2) == 1);
  CHECK(std::count(times.begin(), times.end(), 0) == 62);
}

TEST_CASE("the blocks of a cluster have shared memory of their own, and reach each other's") {
  GPUKIT_NEEDS_HOPPER();
  const int blocks = GENERATE(2, 3, 8);
  std::vector<int> expected(std::size_t{4} * blocks);
  for (int index = 0; index < 4 * blocks; ++index) expected[index] = (index / 4 + blocks - 1) % blocks + index % 4 * 10;
  test::in_every_order([&] { CHECK(results_of<pass_around>(expected.size(), -1, blocks) == expected); });
}

TEST_CASE("setmaxnreg.inc waits until another warpgroup has given up registers") {
  GPUKIT_NEEDS_HOPPER();
  if (!gpukit::detail::has_setmaxnreg) GPUKIT_SKIP("this build ignores setmaxnreg");
  test::in_every_order([] { CHECK(results_of<borrow_registers>(256) == std::vector(256, 1)); });
}

TEST_CASE("after the PDL wait a kernel sees what the prior one wrote") {
  GPUKIT_NEEDS_HOPPER();
  device_buffer<int> values(std::vector<int>(32, 1));
  for (int call = 0; call < 20; ++call) test::launch_cluster(double_after_prior_kernel{values.data()}, 1, true);
  CHECK(values.to_vector() == std::vector(32, 1 << 20));
}

#endif
