// What users call inside their own kernels: warp and block reductions, and block copies.
#include <algorithm>
#include <cstdint>
#include <gpukit/block/copy.hpp>
#include <gpukit/block/reduce.hpp>
#include <gpukit/runtime.hpp>
#include <numeric>
#include <vector>

#include "support/catch.hpp"
#include "support/guarded.hpp"
#include "support/vendors.hpp"

namespace {

using gpukit::detail::thread_rank;

template <class Vendor>
__global__ void sum_each_warp(int* firsts, int* all) {
  const int thread = thread_rank();
  const int total = gpukit::warp::reduce<Vendor>(thread + 1);
  if (thread % Vendor::warp_size == 0) firsts[thread / Vendor::warp_size] = total;
  all[thread] = gpukit::warp::all_reduce<Vendor>(thread + 1);
}

template <class Vendor>
__global__ void __launch_bounds__(Vendor::max_block_size) sum_the_block(int* first, int* all) {
  const int thread = thread_rank();
  const int total = gpukit::block::reduce<Vendor>(thread + 1);
  if (thread == 0) *first = total;
  all[thread] = gpukit::block::all_reduce<Vendor>(thread + 1);
}

template <class Vendor>
__global__ void sum_in_rounds(int rounds, int* totals) {
  for (int round = 1; round <= rounds; ++round) {
    totals[(round - 1) * blockDim.x + threadIdx.x] = gpukit::block::all_reduce<Vendor>(round);
  }
}

/// Six bytes, so no whole number of words, and no default constructor.
struct tally {
  __host__ __device__ tally(int count, int low, int high)
      : count(static_cast<std::int16_t>(count)),
        low(static_cast<std::int16_t>(low)),
        high(static_cast<std::int16_t>(high)) {}

  std::int16_t count;
  std::int16_t low;
  std::int16_t high;
};

template <class Vendor>
__global__ void reduce_other_types(float* out) {
  const int thread = thread_rank();
  const tally all = gpukit::block::all_reduce<Vendor>(tally(1, thread + 5, thread + 5), [](tally left, tally right) {
    return tally(left.count + right.count, gpukit::op::minimum{}(left.low, right.low),
                 gpukit::op::maximum{}(left.high, right.high));
  });
  const auto greatest =
      gpukit::block::all_reduce<Vendor>(gpukit::detail::convert<gpukit::half>(thread % 37), gpukit::op::maximum{});
  const std::int64_t wide = gpukit::block::all_reduce<Vendor>(std::int64_t{1} << 40);
  if (thread != 1) return;
  out[0] = all.count;
  out[1] = all.low;
  out[2] = all.high;
  out[3] = gpukit::detail::convert<float>(greatest);
  out[4] = static_cast<float>(wide);
}

using bytes_view = gpukit::matrix_view<std::uint8_t, gpukit::layout::row_major>;

/// Through a tile in shared memory with its own offset and pitch.
template <class Vendor>
__global__ void copy_through_shared(bytes_view from, bytes_view to, int offset, int pitch, bool is_async) {
  const auto tile = gpukit::row_major(gpukit::dynamic_shared<std::uint8_t>() + offset, from.rows, from.columns, pitch);
  if (is_async) {
    gpukit::block::copy_async<Vendor>(from, tile);
    gpukit::block::wait_for_copies<Vendor>();
  } else {
    gpukit::block::copy<Vendor>(from, tile);
  }
  gpukit::block::copy<Vendor>(tile, to);
}

/// Reverses each chunk while the next one is on its way.
template <class Vendor>
__global__ void reverse_chunks(const float* from, float* to, int chunks, int length) {
  auto* const stages = gpukit::dynamic_shared<float>();
  gpukit::block::copy_async<Vendor>(from, length, stages);
  for (int chunk = 0; chunk < chunks; ++chunk) {
    from += length;
    gpukit::block::copy_async<Vendor>(from, chunk + 1 < chunks ? length : 0,
                                      stages + std::ptrdiff_t{(chunk + 1) % 2} * length);
    gpukit::block::wait_for_copies<Vendor, 1>();
    const float* const stage = stages + std::ptrdiff_t{chunk % 2} * length;
    for (int index = thread_rank(); index < length; index += static_cast<int>(blockDim.x)) {
      to[chunk * length + index] = stage[length - 1 - index];
    }
    __syncthreads();
  }
}

int sum_from_1_to(int last) { return last * (last + 1) / 2; }

}  // namespace

TEMPLATE_LIST_TEST_CASE("a warp reduction reaches every lane, in a short last warp too", "", test::vendors) {
  constexpr int lanes = TestType::warp_size;
  for (const int threads : {1, 3, lanes - 1, lanes, lanes + 1, 2 * lanes + 21}) {
    CAPTURE(threads);
    std::vector<int> firsts;
    std::vector<int> all;
    for (int start = 0; start < threads; start += lanes) {
      const int end = std::min(start + lanes, threads);
      firsts.push_back(sum_from_1_to(end) - sum_from_1_to(start));
      all.resize(end, firsts.back());
    }
    test::in_every_order([&] {
      auto firsts_out = test::guarded<int>::poisoned(static_cast<std::int64_t>(firsts.size()));
      auto all_out = test::guarded<int>::poisoned(threads);
      gpukit::launch<TestType>(sum_each_warp<TestType>, {1, threads}, firsts_out.data(), all_out.data());
      CHECK(firsts_out.read() == firsts);
      CHECK(all_out.read() == all);
      if (threads >= lanes) CHECK(firsts_out.read().front() == (lanes == 64 ? 2080 : 528));
    });
  }
}

TEMPLATE_LIST_TEST_CASE("a block of any size and shape reduces", "", test::vendors) {
  constexpr int limit = TestType::max_block_size;
  for (const dim3 block :
       {dim3(1), dim3(7), dim3(33), dim3(64), dim3(65), dim3(200), dim3(5, 7, 9), dim3(limit - 1), dim3(limit)}) {
    const auto threads = static_cast<int>(block.x * block.y * block.z);
    CAPTURE(threads);
    test::in_every_order([&] {
      auto first = test::guarded<int>::poisoned(1);
      auto all = test::guarded<int>::poisoned(threads);
      gpukit::launch<TestType>(sum_the_block<TestType>, {1, block}, first.data(), all.data());
      CHECK(first.read().front() == sum_from_1_to(threads));
      CHECK(all.read() == std::vector<int>(threads, sum_from_1_to(threads)));
    });
  }
}

TEMPLATE_LIST_TEST_CASE("a block reduction in a loop does not race with itself", "", test::vendors) {
  constexpr int threads = 128;
  constexpr int rounds = 100;
  std::vector<int> expected;
  for (int round = 1; round <= rounds; ++round) expected.insert(expected.end(), threads, threads * round);
  test::in_every_order([&] {
    auto totals = test::guarded<int>::poisoned(std::int64_t{threads} * rounds);
    gpukit::launch<TestType>(sum_in_rounds<TestType>, {1, threads}, rounds, totals.data());
    CHECK(totals.read() == expected);
  });
}

TEMPLATE_LIST_TEST_CASE("a block reduces structs, halves and 64-bit integers", "", test::vendors) {
  auto out = test::guarded<float>::poisoned(5);
  gpukit::launch<TestType>(reduce_other_types<TestType>, {1, 150}, out.data());
  CHECK(out.read() == std::vector<float>{150, 5, 154, 36, 150 * 0x1p40F});
}

TEMPLATE_LIST_TEST_CASE("a block copies a tile in and out at any alignment", "", test::vendors) {
  constexpr int pitch = 96;
  const bool is_async = GENERATE(false, true);
  for (const int rows : {1, 5}) {
    for (const int columns : {0, 1, 19, 64, 79}) {
      for (const int skew : {0, 1, 2, 4, 8}) {
        CAPTURE(is_async, rows, columns, skew);
        std::vector<std::uint8_t> values(std::size_t{pitch} * rows);
        for (std::size_t index = 0; index < values.size(); ++index) {
          values[index] = static_cast<int>(index % pitch) < columns ? index % 251 : test::poison<std::uint8_t>();
        }
        test::guarded<std::uint8_t> from(values);
        test::in_every_order([&] {
          auto to = test::guarded<std::uint8_t>::poisoned(from.size());
          gpukit::launch<TestType>(
              copy_through_shared<TestType>, {1, {7, 5}, 1024}, gpukit::row_major(from.data(), rows, columns, pitch),
              gpukit::row_major(to.data(), rows, columns, pitch), rows == 1 ? skew : 0, 80 + skew, is_async);
          REQUIRE(to.read() == values);
        });
      }
    }
  }
}

TEMPLATE_LIST_TEST_CASE("asynchronous copies can be pipelined", "", test::vendors) {
  constexpr int chunks = 5;
  const int length = GENERATE(256, 301);
  std::vector<float> values(std::size_t{chunks} * length);
  std::iota(values.begin(), values.end(), 0.0F);
  const gpukit::device_buffer<float> from(values);
  for (auto chunk = values.begin(); chunk != values.end(); chunk += length) std::reverse(chunk, chunk + length);
  test::in_every_order([&] {
    auto to = test::guarded<float>::poisoned(from.size());
    gpukit::launch<TestType>(reverse_chunks<TestType>, {1, 96, 2 * sizeof(float) * length}, from.data(), to.data(),
                             chunks, length);
    CHECK(to.read() == values);
  });
}
