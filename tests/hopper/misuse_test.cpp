// Each misuse of Hopper's instructions that the simulator reports, with the line at fault.
#include <cmath>
#include <cstdint>
#include <functional>
#include <gpukit/arch/async_copy.hpp>
#include <gpukit/matrix.hpp>
#include <string>

#include "hopper/launch.hpp"

// Marks the statement that the error must name.
#define AT_FAULT(...) (line_at_fault = __LINE__, __VA_ARGS__)

namespace {

using namespace gpukit::detail::hopper;
using gpukit::half;
using gpukit::vendor::nvidia;
using test::mentions;
using test::shared_places;

constexpr cache_policy policy = cache_policy::none;
int line_at_fault = 0;

using kernel = std::function<void(shared_places)>;

/// The error of one cluster, or nothing.
std::string error_of(const kernel& body, int threads = 1, int blocks = 1, bool is_dependent = false) try {
  void (*const run)(const kernel*) = [](const kernel* given) { (*given)(shared_places()); };
  gpukit::detail::launch_with<nvidia>({is_dependent, blocks}, run, {blocks, threads, test::shared_bytes}, &body);
  return {};
} catch (const gpukit::error& failure) {
  return failure.what();
}

void expect(const std::string& error, const std::string& reason,
            const std::string& who = "block (0, 0, 0), thread (0, 0, 0)") {
  CHECK_THAT(error, mentions(who + ": " + __FILE__ + ":" + std::to_string(line_at_fault) + ": ") && mentions(reason));
}

void set_up(shared_address barrier, int arrivals = 1) {
  mbarrier_init(barrier, arrivals);
  fence_mbarrier_init();
}

void meet_cluster() {
  cluster_arrive();
  cluster_wait();
}

/// Zeros, in boxes of 1024 bytes.
struct matrix {
  gpukit::device_buffer<half> values{std::vector<half>(std::size_t{64} * 64, 0)};
  tensor_map map = make_tensor_map(gpukit::row_major(values.data(), 64, 64), {64, 8});
};

/// Fills the tiles of a 64x32 wgmma with ones.
void fill_tiles(shared_address tile, bool fences = true) {
  for (unsigned index = threadIdx.x; index < 96 * 64; index += blockDim.x) shared_at<half>(tile + index * 2) = 1;
  if (fences) fence_proxy_async();
  __syncthreads();
}

template <int Columns = 32>
void start_product(
    float* sums, shared_address tile,
    gpukit::detail::simulator::source_location where = gpukit::detail::simulator::source_location::current()) {
  wgmma<Columns>::template start<half, true, true>(sums, as_descriptor_address(tile),
                                                   as_descriptor_address(tile + 8192), false, where);
}

}  // namespace

TEST_CASE("a deadlock names who waits where, and the state of each mbarrier") {
  const matrix zeros;
  const std::string error = error_of(
      [&](shared_places at) {
        if (threadIdx.x == 0) {
          set_up(at.barrier);
          set_up(at.second_barrier, 3);
          mbarrier_arrive(at.second_barrier);
          mbarrier_arrive_expect_tx(at.barrier, 2048);
          tma_load(at.tile, zeros.map, {}, at.barrier, policy);
        }
        __syncthreads();
        if (threadIdx.x >= 64) return named_barrier_sync<64>(2);
        AT_FAULT(mbarrier_wait(at.barrier, 0));
      },
      96);
  expect(error, "deadlock");
  CHECK_THAT(error, mentions("threads 0 to 63: at ") && mentions("for the mbarrier at offset 1024 in rank 0") &&
                        mentions("threads 64 to 95: at ") && mentions("for barrier 2, which has 32 of 64 threads") &&
                        mentions("is in phase 0 with 1 of 1 arrivals and 1024 of 2048 bytes") &&
                        mentions("is in phase 0 with 1 of 3 arrivals and 0 of 0 bytes"));
}

TEST_CASE("an mbarrier must be set up, whole and fenced") {
  const matrix zeros;
  expect(error_of([](shared_places at) { AT_FAULT(mbarrier_wait(at.barrier, 1)); }), "is uninitialised");
  expect(error_of([](shared_places at) { AT_FAULT(mbarrier_init(at.barrier + 4, 1)); }), "the mbarrier is misaligned");
  expect(error_of([](shared_places at) { AT_FAULT(mbarrier_init(at.barrier, 0)); }), "arrivals, not 0");
  expect(error_of([](shared_places at) {
           set_up(at.barrier);
           shared_at<int>(at.barrier) = 0;
           AT_FAULT(mbarrier_arrive(at.barrier));
         }),
         "has been overwritten");
  expect(error_of([&](shared_places at) {
           mbarrier_init(at.barrier, 1);
           AT_FAULT(tma_load(at.tile, zeros.map, {}, at.barrier, policy));
         }),
         "no fence after its init");
  // The other block has not even started.
  expect(error_of(
             [](shared_places at) {
               set_up(at.barrier);
               AT_FAULT(mbarrier_arrive(mapa(1, at.barrier)));
             },
             1, 2),
         "in rank 1 is uninitialised");
}

TEST_CASE("surplus arrivals and bytes") {
  const matrix zeros;
  expect(error_of([](shared_places at) {
           set_up(at.barrier);
           mbarrier_arrive_expect_tx(at.barrier, 16);
           AT_FAULT(mbarrier_arrive(at.barrier));
         }),
         "surplus arrival");
  expect(error_of([](shared_places at) {
           set_up(at.barrier, 32);
           for (int lane = 0; lane < 32; ++lane) mbarrier_arrive(at.barrier);
           AT_FAULT(mbarrier_arrive(at.barrier));
         }),
         "no thread has waited for the phase before");
  expect(error_of([&](shared_places at) {
           set_up(at.barrier);
           mbarrier_arrive_expect_tx(at.barrier, 512);
           AT_FAULT(tma_load(at.tile, zeros.map, {}, at.barrier, policy));
         }),
         "surplus bytes");
  expect(error_of([&](shared_places at) {
           set_up(at.barrier);
           tma_load(at.tile, zeros.map, {}, at.barrier, policy);
           AT_FAULT(mbarrier_arrive(at.barrier));
         }),
         "1024 of 0 bytes");
}

TEST_CASE("a signal to a block that has exited, or that is not in the cluster") {
  const matrix zeros;
  const auto after_the_other_exits = [](const kernel& signal) {
    return error_of(
        [&](shared_places at) {
          set_up(at.barrier);
          meet_cluster();
          if (rank_in_cluster() == 1) return;
          meet_cluster();
          signal(at);
        },
        1, 2);
  };
  const int words[4] = {};
  const std::string exited = "is in the block of rank 1, which has exited";
  expect(after_the_other_exits([](shared_places at) { AT_FAULT(mbarrier_arrive(mapa(1, at.barrier))); }), exited);
  expect(after_the_other_exits(
             [&](shared_places at) { AT_FAULT(st_async(mapa(1, at.tile), words, mapa(1, at.barrier))); }),
         exited);
  expect(after_the_other_exits(
             [&](shared_places at) { AT_FAULT(tma_load_multicast(3, at.tile, zeros.map, {}, at.barrier, policy)); }),
         exited);
  expect(after_the_other_exits([](shared_places at) { AT_FAULT(mapa(2, at.barrier)); }),
         "a cluster of 2 has no rank 2");
  expect(after_the_other_exits(
             [&](shared_places at) { AT_FAULT(tma_load_multicast(5, at.tile, zeros.map, {}, at.barrier, policy)); }),
         "the multicast mask 5");
}

TEST_CASE("an exit with work in flight") {
  const matrix zeros;
  expect(error_of([&](shared_places at) {
           set_up(at.barrier);
           mbarrier_arrive_expect_tx(at.barrier, 1024);
           AT_FAULT(tma_load(at.tile, zeros.map, {}, at.barrier, policy));
         }),
         "the block exits with this copy in flight");
  expect(error_of([&](shared_places at) {
           AT_FAULT(tma_store(zeros.map, {}, at.tile, policy));
           tma_store_wait_read<1>();
         }),
         "exits with this TMA store in flight");
  expect(error_of(
             [](shared_places at) {
               float sums[16];
               wgmma_fence();
               AT_FAULT(start_product(sums, at.tile));
               wgmma_wait<0>();  // there is no group without a commit
             },
             128),
         "exits with this wgmma in flight");
}

TEST_CASE("a tile that is misaligned or outside shared memory, and a tensor map that is none") {
  const matrix zeros;
  const auto load = [](shared_address to, const tensor_map& map, box_corner from) {
    return error_of([&](shared_places at) {
      set_up(at.barrier);
      AT_FAULT(tma_load(at.tile + to, map, from, at.barrier, policy));
    });
  };
  expect(load(64, zeros.map, {}), "the box is misaligned: its address is 64 bytes past a multiple of 128");
  expect(load(0, zeros.map, {4, 0, 0}), "the box is misaligned: it starts at element 4");
  expect(load(test::shared_bytes - 1024 - 512, zeros.map, {}), "the box lies outside");
  expect(load(0, tensor_map{}, {}), "illegal tensor map");
  expect(error_of([&](shared_places at) { AT_FAULT(tma_store(zeros.map, {0, -1, 0}, at.tile, policy)); }),
         "negative coordinate");
  expect(error_of([](shared_places at) { AT_FAULT(ld_shared_v4(at.tile + 8)); }), "the access is misaligned");
  expect(error_of([&](shared_places /*at*/) { AT_FAULT(address_of(zeros.values.data())); }), "not to shared memory");

  const auto multiply = [](shared_address offset) {
    return error_of(
        [&](shared_places at) {
          float sums[16];
          wgmma_fence();
          AT_FAULT(start_product(sums, at.tile + offset));
        },
        128);
  };
  expect(multiply(512), "wgmma's A tile is misaligned");
  expect(multiply(36 * 1024), "wgmma's B tile lies outside");
}

TEST_CASE("wgmma needs its fence, its whole warpgroup, and its registers left alone") {
  const auto error_with = [](const std::function<void(float*, shared_address)>& body, int threads = 128) {
    return error_of(
        [&](shared_places at) {
          float sums[24];
          fill_tiles(at.tile);
          wgmma_fence();
          body(sums, at.tile);
        },
        threads);
  };
  const auto product = [](float* sums, shared_address tile) {
    AT_FAULT(start_product(sums, tile));
    wgmma_commit();
    wgmma_wait<0>();
  };
  CHECK(error_with(product).empty());
  expect(error_with([&](float* sums, shared_address tile) {
           product(sums, tile);
           product(sums, tile);
         }),
         "no wgmma fence");
  CHECK_THAT(error_with(product, 96), mentions("deadlock") && mentions("only 96 of a whole warpgroup's 128 threads"));
  expect(error_with([&](float* sums, shared_address tile) { product(sums, tile + threadIdx.x / 64 * 1024); }),
         "differs from the one that its warpgroup issued", "thread (64, 0, 0)");
  expect(error_with([](float* sums, shared_address tile) {
           AT_FAULT(start_product(sums, tile));
           wgmma_commit();
           sums[3] = 0;
           wgmma_wait<0>();
         }),
         "written before its wait");
  expect(error_with([](float* sums, shared_address tile) {
           start_product(sums, tile);
           AT_FAULT(start_product<48>(sums, tile));
         }),
         "of another shape");
}

TEST_CASE("a missing proxy fence") {
  const matrix zeros;
  expect(error_of([&](shared_places at) {
           fence_proxy_async();
           shared_at<half>(at.tile + 1022) = 1;
           AT_FAULT(tma_store(zeros.map, {}, at.tile, policy));
         }),
         "missing proxy fence");
  // Only a part of the warp fences, before the write.
  expect(error_of(
             [&](shared_places at) {
               if (threadIdx.x < 2) fence_proxy_async();
               __syncthreads();
               if (threadIdx.x != 0) return;
               shared_at<half>(at.tile + 1022) = 1;
               AT_FAULT(tma_store(zeros.map, {}, at.tile, policy));
             },
             32),
         "missing proxy fence");
  expect(error_of(
             [](shared_places at) {
               float sums[16];
               fill_tiles(at.tile, false);
               wgmma_fence();
               AT_FAULT(start_product(sums, at.tile));
             },
             128),
         "missing proxy fence: wgmma's A tile");
}

TEST_CASE("what is used before its wait is poison, and what changes under wgmma spoils only the sums that it reaches") {
  const matrix zeros;
  float before = 0;
  float after = -1;
  CHECK(error_of([&](shared_places at) {
          set_up(at.barrier);
          shared_at<half>(at.tile) = 0;
          mbarrier_arrive_expect_tx(at.barrier, 1024);
          tma_load(at.tile, zeros.map, {}, at.barrier, policy);
          before = shared_at<half>(at.tile);
          mbarrier_wait(at.barrier, 0);
          after = shared_at<half>(at.tile);
        }).empty());
  CHECK(std::isnan(before));
  CHECK(after == 0);

  float first_sums[128] = {};
  before = 0;
  CHECK(error_of(
            [&](shared_places at) {
              float sums[16] = {};
              fill_tiles(at.tile);
              wgmma_fence();
              start_product(sums, at.tile);
              wgmma_commit();
              before = gpukit::detail::bit_cast<float>(sums[0]);
              if (threadIdx.x == 0) shared_at<half>(at.tile + 128) = 2;  // in row 1
              wgmma_wait<0>();
              first_sums[threadIdx.x] = gpukit::detail::bit_cast<float>(sums[0]);
            },
            128)
            .empty());
  CHECK(std::isnan(before));
  for (int thread = 0; thread < 128; ++thread)
    CHECK((thread / 4 == 1 ? std::isnan(first_sums[thread]) : first_sums[thread] == 64));
}

TEST_CASE("setmaxnreg over its budget") {
  expect(error_of(
             [](shared_places /*at*/) {
               if (threadIdx.x >= 256) return setmaxnreg_dec<40>();
               AT_FAULT(setmaxnreg_inc<240>());
             },
             384),
         "over the budget of 168 for each of 384 threads", "");
  expect(error_of([](shared_places /*at*/) { AT_FAULT(setmaxnreg_dec<40>()); }, 160), "whole warpgroups");
}

TEST_CASE("global memory before the PDL wait, even if other threads have come to theirs") {
  matrix zeros;
  const auto in_last_thread = [](const kernel& access) {
    return error_of([&](shared_places at) { threadIdx.x < 63 ? gpukit::pdl_wait<nvidia>() : access(at); }, 64, 1, true);
  };
  expect(in_last_thread([&](shared_places at) { AT_FAULT(tma_load(at.tile, zeros.map, {}, at.barrier, policy)); }),
         "TMA is used before the PDL wait", "thread (63, 0, 0)");
  CHECK_THAT(in_last_thread([&](shared_places at) {
               gpukit::detail::start_async_copy<nvidia, 16>(&shared_at<uint4>(at.tile), zeros.values.data());
             }),
             mentions("an asynchronous copy starts before the PDL wait"));
  CHECK_THAT(error_of([](shared_places /*at*/) {}, 1, 1, true), mentions("no thread waits for the prior kernel"));
}

TEST_CASE("named barriers and the cluster barrier out of step") {
  expect(error_of(
             [](shared_places /*at*/) {
               if (threadIdx.x < 32) return named_barrier_sync<64>(1);
               AT_FAULT(named_barrier_sync<96>(1));
             },
             96),
         "is for 96 threads here, while others wait for 64", "thread (32, 0, 0)");
  expect(error_of([](shared_places /*at*/) { AT_FAULT(cluster_wait()); }), "has not arrived");
  expect(error_of([](shared_places /*at*/) {
           cluster_arrive();
           AT_FAULT(cluster_arrive());
         }),
         "a second arrival");
}

TEST_CASE("a cluster that the device cannot run, and an instruction on another vendor's chip") {
  CHECK_THAT(error_of([](shared_places /*at*/) {}, 1, 9),
             mentions("a cluster of 9 blocks") && mentions("the limit is 8"));
  void (*const fence)() = [] { fence_proxy_async(); };
  CHECK_THROWS_WITH(gpukit::launch<gpukit::vendor::metax>(fence, {1, 1}), mentions("needs NVIDIA's Hopper"));
}
