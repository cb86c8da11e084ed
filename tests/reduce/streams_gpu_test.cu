// Reductions and copies where only a GPU can judge them: streams, graphs, contexts, huge sizes and Thrust's iterators.
#include <thrust/device_ptr.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cub/thread/thread_operators.cuh>
#include <cuda/std/functional>
#include <future>
#include <gpukit/copy.hpp>
#include <gpukit/reduce.hpp>
#include <gpukit/runtime/graph.hpp>
#include <vector>

#include "support/catch.hpp"
#include "support/guarded.hpp"
#include "support/sanitizer.hpp"

namespace {

using gpukit::device_buffer;
using gpukit::row_major;
using vendor = gpukit::vendor::native;

constexpr std::int64_t million = 1 << 20;

template <class T>
device_buffer<T> filled(std::int64_t count, T value) {
  device_buffer<T> buffer(count);
  gpukit::fill(buffer.data(), count, value);
  gpukit::stream_ref().synchronize();
  return buffer;
}

template <class T>
T element_at(const T* on_device) {
  T value{};
  REQUIRE(cudaMemcpy(&value, on_device, sizeof value, cudaMemcpyDeviceToHost) == cudaSuccess);
  return value;
}

bool all_equal(const device_buffer<float>& values, float expected) {
  const std::vector<float> found = values.to_vector();
  return std::all_of(found.begin(), found.end(), [=](float value) { return value == expected; });
}

/// Whether `calls` sums of a million times `value` in `stream`, with no wait between them, are all right.
bool sums_stay_right(cudaStream_t stream, float value, int calls) {
  const device_buffer<float> in = filled(million, value);
  device_buffer<float> out(calls);
  for (int call = 0; call < calls; ++call) gpukit::sum(in.data(), million, out.data() + call, stream);
  gpukit::stream_ref(stream).synchronize();
  return all_equal(out, million * value);
}

/// The worst neighbour that dependent launch allows: it lets the next kernel start at once, and writes late.
__global__ void increment_late(const float* last, float* values, int count) {
  gpukit::pdl_launch_dependents<vendor>();
  const float next = *last + 1;
  const long long start = clock64();
  while (clock64() - start < 20000) continue;
  for (int index = static_cast<int>(threadIdx.x); index < count; index += static_cast<int>(blockDim.x))
    values[index] = next;
}

/// `call(values, out)` has to leave one of the values in `*out`, from which the next round's are made.
template <class Call>
bool counts_every_round(int count, const Call& call) {
  const gpukit::stream stream;
  device_buffer<float> values = filled(count, 0.0F);
  device_buffer<float> out = filled(count, 0.0F);
  const int rounds = test::repeats(1000);
  for (int round = 0; round < rounds; ++round) {
    gpukit::launch(increment_late, {1, 1024, 0, stream}, out.data(), values.data(), count);
    call(values.data(), out.data(), stream);
  }
  return out.to_vector(stream).front() == static_cast<float>(rounds);
}

struct byte_pattern {
  __host__ __device__ std::uint8_t operator()(std::int64_t index) const {
    return static_cast<std::uint8_t>(index % 251);
  }
};

__global__ void write_pattern(std::uint8_t* bytes, std::int64_t count) {
  const std::int64_t index = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index < count) bytes[index] = byte_pattern{}(index);
}

/// `bytes` has the pattern of a row-major matrix of its shape.
template <class View>
__global__ void find_other_than_pattern(View bytes, int* found) {
  const std::int64_t index = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index < bytes.rows * bytes.columns &&
      bytes(index / bytes.columns, index % bytes.columns) != byte_pattern{}(index))
    *found = 1;
}

template <class View>
bool has_pattern(View bytes) {
  device_buffer<int> found(std::vector<int>{0});
  gpukit::launch(find_other_than_pattern<View>, {bytes.rows * bytes.columns / 256 + 1, 256}, bytes, found.data());
  return found.to_vector().front() == 0;
}

/// No library call comes before the capture, so that it can be the process's first.
void check_replays() {
  constexpr std::int64_t count = 100000;
  const gpukit::stream stream;
  device_buffer<float> in(count);
  device_buffer<float> copied(count);
  device_buffer<float> out(1);
  const gpukit::detail::graph graph(stream, [&] {
    gpukit::sum(in.data(), count, out.data(), stream);
    gpukit::copy(in.data(), count, copied.data(), stream);
  });
  for (const float value : {1.0F, 2.0F, 3.0F}) {
    gpukit::fill(in.data(), count, value, stream);
    graph.launch(stream);
    CHECK(out.to_vector(stream).front() == count * value);
    CHECK(all_equal(copied, value));
  }
}

/// A pool for runtimes without stream-ordered allocation. This GPU would never choose it.
void check_recycled_scratch() {
  const std::array<gpukit::stream, 2> streams;
  const std::array in{filled(million, 1.0F), filled(million, 2.0F)};
  const int calls = test::repeats(500);
  std::array out{device_buffer<float>(calls), device_buffer<float>(calls)};
  auto& pool = gpukit::detail::recycling_pool::of_current_device();
  for (int call = 0; call < 2 * calls; ++call) {
    const gpukit::stream& stream = streams.at(call % 2);
    void* const scratch = pool.take(4096, stream);
    gpukit::sum(in.at(call % 2).data(), million, out.at(call % 2).data() + call / 2,
                gpukit::reduce_options(stream).scratch({scratch, 4096}));
    pool.give_back(scratch, stream);
  }
  CHECK(all_equal(out[0], million));
  CHECK(all_equal(out[1], 2 * million));
}

}  // namespace

// This comes first in the file, and so first in the process.
TEST_CASE("the first call can be captured, and replayed on new data") { check_replays(); }

TEST_CASE("each kernel waits for the one before it") {
  const auto square = [](float* data) { return row_major(data, 8, 8); };
  CHECK(counts_every_round(64, [](float* in, float* out, auto& stream) { gpukit::copy(in, 64, out, stream); }));
  CHECK(counts_every_round(64, [](float* in, float* out, auto& stream) { gpukit::copy(in + 1, 9, out, stream); }));
  CHECK(counts_every_round(64, [&](float* in, float* out, auto& stream) {
    gpukit::copy(square(in), gpukit::transposed(square(out)), stream);
  }));
  for (const int count : {64, 40000}) {
    CHECK(counts_every_round(count,
                             [=](float* in, float* out, auto& stream) { gpukit::minimum(in, count, out, stream); }));
    CHECK(counts_every_round(count, [=](float* in, float* out, auto& stream) {
      gpukit::minimum(gpukit::each_row(row_major(in, 2, count / 2)), out, stream);
    }));
    CHECK(counts_every_round(count, [=](float* in, float* out, auto& stream) {
      gpukit::minimum(gpukit::each_column(row_major(in, count / 2, 2)), out, stream);
    }));
  }
}

TEST_CASE("two streams share no scratch", "[shared-pool]") {
  const int calls = test::repeats(5000);
  const gpukit::stream first;
  const gpukit::stream second;
  const device_buffer<float> ones = filled(million, 1.0F);
  const device_buffer<float> twos = filled(million, 2.0F);
  device_buffer<float> of_ones(calls);
  device_buffer<float> of_twos(calls);
  for (int call = 0; call < calls; ++call) {
    gpukit::sum(ones.data(), million, of_ones.data() + call, first);
    gpukit::sum(twos.data(), million, of_twos.data() + call, second);
  }
  CHECK(all_equal(of_ones, 1048576));
  CHECK(all_equal(of_twos, 2097152));
  check_recycled_scratch();
}

TEST_CASE("cudaStreamPerThread is another stream in each thread", "[shared-pool]") {
  auto ones = std::async(std::launch::async, sums_stay_right, cudaStreamPerThread, 1.0F, test::repeats(1000));
  auto twos = std::async(std::launch::async, sums_stay_right, cudaStreamPerThread, 2.0F, test::repeats(1000));
  CHECK(ones.get());
  CHECK(twos.get());
}

TEST_CASE("calls work after a device reset") {
  CHECK(sums_stay_right(nullptr, 1, 3));
  check_recycled_scratch();
  REQUIRE(cudaDeviceReset() == cudaSuccess);
  CHECK(sums_stay_right(nullptr, 2, 3));
  check_recycled_scratch();
  check_replays();
}

TEST_CASE("counts past 2^31 are reduced", "[huge]") {
  constexpr std::int64_t count = (std::int64_t{1} << 31) + 1;
  device_buffer<std::uint8_t> bytes = filled<std::uint8_t>(count, 1);
  device_buffer<std::int64_t> out(3);
  gpukit::sum(bytes.data(), count, out.data());
  CHECK(element_at(out.data()) == 2147483649);
  gpukit::sum(gpukit::each_column(row_major(bytes.data(), count / 3, 3)), out.data());
  CHECK(out.to_vector() == std::vector<std::int64_t>(3, count / 3));

  gpukit::fill(bytes.data() + count - 1, 1, 2);
  gpukit::argmax(bytes.data(), count, out.data());
  gpukit::argmax(gpukit::each_row(row_major(bytes.data(), 1, count)), out.data() + 1);
  CHECK(element_at(out.data()) == 2147483648);
  CHECK(element_at(out.data() + 1) == 2147483648);
}

TEST_CASE("copies reach past 2 GiB", "[huge]") {
  constexpr std::int64_t count = (std::int64_t{1} << 31) + 17;
  device_buffer<std::uint8_t> from(count);
  device_buffer<std::uint8_t> to(count + 2);
  gpukit::launch(write_pattern, {count / 256 + 1, 256}, from.data(), count);
  const auto check = [&](auto target) {
    gpukit::fill(to.data(), to.size(), 255);
    gpukit::copy(row_major(from.data(), target.rows, target.columns), target);
    CHECK(has_pattern(target));
    CHECK(element_at(target.data + target.rows * target.columns) == 255);
  };
  check(row_major(to.data(), 1, count));
  check(row_major(to.data() + 1, 1, count));
  check(row_major(to.data(), 1, count - 1));
  check(gpukit::col_major(to.data(), 65537, count / 65537));
}

TEST_CASE("lines and batches may lie more than 2^32 elements apart", "[huge]") {
  constexpr std::int64_t far = (std::int64_t{1} << 32) + 16;
  device_buffer<std::uint8_t> memory(far + 64);
  const std::vector<std::uint8_t> values{1, 2, 3, 4, 5, 6};
  device_buffer<std::uint8_t> packed(values);
  const auto check = [&](auto near, auto apart) {
    gpukit::fill(memory.data(), 64, 0);
    gpukit::fill(memory.data() + far, 64, 0);
    gpukit::copy(near, apart);
    CHECK(element_at(memory.data() + far + 2) == 6);
    auto back = test::guarded<std::uint8_t>::poisoned(6);
    near.data = back.data();
    gpukit::copy(apart, near);
    CHECK(back.read() == values);
  };
  const auto lines = row_major(memory.data(), 2, 3, far);
  const auto batches = gpukit::batched(row_major(memory.data(), 1, 3), 2, far);
  check(gpukit::col_major(packed.data(), 2, 3), lines);
  check(gpukit::batched(gpukit::col_major(packed.data(), 1, 3), 2, 3), batches);
  check(gpukit::batched(row_major(packed.data(), 1, 3), 2, 3), batches);
  check(row_major(packed.data(), 2, 3), lines);

  device_buffer<std::int64_t> sums(13);
  gpukit::sum(gpukit::each_row(lines), sums.data());
  gpukit::sum(gpukit::each_row(batches), sums.data() + 2);
  gpukit::sum(gpukit::each_column(lines), sums.data() + 4);
  gpukit::sum(gpukit::each_column(batches), sums.data() + 7);
  CHECK(sums.to_vector() == std::vector<std::int64_t>{6, 15, 6, 15, 5, 7, 9, 1, 2, 3, 4, 5, 6});
}

TEST_CASE("float arithmetic stays accurate over 2^30 elements", "[huge]") {
  constexpr std::int64_t count = std::int64_t{1} << 30;
  const device_buffer<float> values = filled(count, 0.11F);
  const device_buffer<float> reference = filled(count, 0.1F);
  device_buffer<float> out(2);
  gpukit::relative_error(values.data(), reference.data(), count, out.data());
  gpukit::sum(reference.data(), count, out.data() + 1);
  CHECK(std::abs(element_at(out.data()) / ((double{0.11F} - 0.1F) / 0.1F) - 1) < 2e-6);
  CHECK(std::abs(element_at(out.data() + 1) / (count * double{0.1F}) - 1) < 2e-6);
}

TEST_CASE("Thrust's iterators and CUB's operators work") {
  constexpr std::int64_t count = 251 * 400;
  const auto indices = thrust::make_counting_iterator<std::int64_t>(0);
  const auto bytes = thrust::make_transform_iterator(indices, byte_pattern{});
  device_buffer<float> twos = filled(count, 2.0F);
  const thrust::device_ptr<float> wrapped(twos.data());
  auto out = test::guarded<std::int64_t>::poisoned(3);
  gpukit::reduce(indices, count, out.data(), cuda::std::plus<>{}, 0);
  gpukit::argmax(bytes, count, out.data() + 1);
  gpukit::dot(bytes, wrapped, count, out.data() + 2);
  CHECK(out.read() == std::vector<std::int64_t>{count * (count - 1) / 2, 250, 250 * count});

  using pair = cub::KeyValuePair<int, float>;
  const device_buffer<pair> pairs(std::vector<pair>{{7, 1}, {8, 5}, {9, 2}});
  device_buffer<pair> best(1);
  gpukit::reduce(pairs.data(), 3, best.data(), cub::ArgMax{}, pair{INT32_MAX, -INFINITY});
  CHECK(best.to_vector().front().key == 8);
}

TEST_CASE("a call may be the first thing that a host thread asks of the runtime") {
  device_buffer<float> in(std::vector<float>(8, 1));
  gpukit::mapped_buffer<float> out(8);
  float* const mapped = out.device_data();
  const gpukit::stream stream;
  std::async(std::launch::async, [&] { gpukit::copy(in.data(), 8, mapped, stream); }).get();
  std::async(std::launch::async, [&] { gpukit::sum(mapped, 8, in.data(), stream); }).get();
  CHECK(in.to_vector(stream).front() == 8);
}

TEST_CASE("host memory that the device cannot address is refused") {
  int reaches_pageable = 0;
  REQUIRE(cudaDeviceGetAttribute(&reaches_pageable, cudaDevAttrPageableMemoryAccess, 0) == cudaSuccess);
  std::vector<float> host(8, 1);
  device_buffer<float> out(8);
  if (reaches_pageable != 0) {
    gpukit::copy(host.data(), 8, out.data());
    CHECK(out.to_vector() == host);
  } else {
    CHECK_THROWS_WITH(gpukit::copy(host.data(), 8, out.data()), test::mentions("from is not memory that the device"));
    CHECK_THROWS_WITH(gpukit::sum(out.data(), 8, host.data()), test::mentions("out is not memory that the device"));
  }
  CHECK(cudaGetLastError() == cudaSuccess);
}
