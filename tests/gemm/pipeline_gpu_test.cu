// What only a real GPU can get wrong: huge sizes, PDL, streams, graphs and contexts.
#include <array>
#include <cstddef>
#include <cstdint>
#include <future>
#include <gpukit/copy.hpp>
#include <gpukit/gemm.hpp>
#include <thread>
#include <utility>
#include <vector>

#include "gemm/half_matrix.hpp"
#include "support/catch.hpp"
#include "support/sanitizer.hpp"
#include "support/vendors.hpp"

namespace {

using gpukit::gemm_options;
using gpukit::gemm_plan;
using gpukit::half;
using gpukit::vendor::native;
using test::half_matrix;

void require_success(cudaError_t status) { REQUIRE(status == cudaSuccess); }

/// Lets the next kernel start at once, and only much later adds 1 to every element.
__global__ void increment_late(half* values, int count) {
  gpukit::pdl_launch_dependents<native>();
  gpukit::pdl_wait<native>();
  for (const long long start = clock64(); clock64() - start < 40000;) {
  }
  for (unsigned index = threadIdx.x; index < count; index += blockDim.x)
    values[index] = static_cast<float>(values[index]) + 1;
}

/// A product whose best plan needs scratch. Each element is 1024 times `value`.
struct deep_product {
  explicit deep_product(float value)
      : a(half_matrix::filled(16, 65537, value)),
        b(half_matrix::of(65537, 16, [](auto row, auto /*column*/) { return row > 0 ? 0x1p-6F : 0; })),
        c(half_matrix::poisoned(16, 16)) {}

  void run(gpukit::stream_ref stream, float beta = 0) { gpukit::gemm(1, a.view(), b.view(), beta, c.view(), stream); }

  half_matrix a;
  half_matrix b;
  half_matrix c;
};

}  // namespace

// First in the file, so that the captured call is the process's first.
TEST_CASE("a captured first call replays on new data") {
  deep_product product(1);
  const gpukit::stream stream;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  require_success(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal));
  product.run(stream);
  // Through memory that exists only while the graph runs.
  half* temporary = nullptr;
  require_success(cudaMallocAsync(&temporary, 256 * sizeof(half), stream.get()));
  gpukit::copy(product.c.view().data, 256, temporary, stream);
  gpukit::copy(temporary, 256, product.c.view().data, stream);
  require_success(cudaFreeAsync(temporary, stream.get()));
  require_success(cudaStreamEndCapture(stream.get(), &graph));
  require_success(cudaGraphInstantiateWithFlags(&executable, graph, 0));
  REQUIRE(gpukit::plan_gemm(product.a.view(), product.b.view(), product.c.view()).scratch_bytes > 0);

  for (const float value : {1.0F, 2.0F, 4.0F}) {
    auto fresh = half_matrix::filled(16, 65537, value);
    gpukit::copy(fresh.view(), product.a.view(), stream);
    require_success(cudaGraphLaunch(executable, stream.get()));
    CHECK(product.c.holds_only(1024 * value, stream));
  }
  require_success(cudaGraphExecDestroy(executable));
  require_success(cudaGraphDestroy(graph));
}

TEST_CASE("a call that takes several launches adds to each element once", "[huge]") {
  GPUKIT_NEEDS_HOPPER();
  constexpr int k = 1 << 16;  // sixteen tiles' steps fill a launch
  constexpr int batches = 4801;
  auto a = half_matrix::filled(8, k, 0x1p-6F);
  auto b = half_matrix::filled(k, 8, 0x1p-6F);
  auto c = half_matrix::filled(8 * batches, 8, 1);
  const auto each = gpukit::batched(gpukit::submatrix(c.view(), 0, 0, 8, 8), batches, 64);
  gpukit::gemm(1, a.view(), b.view(), 1, each, gemm_options().plan({gpukit::gemm_kernel::hopper, 64, 32}));
  CHECK(c.holds_only(17));
}

TEST_CASE("dependent launch keeps the stream's order") {
  constexpr int side = 128;
  auto identity = half_matrix::of(side, side, [](auto row, auto column) { return row == column ? 1 : 0; });
  auto zeros = half_matrix::filled(side, side, 0);
  auto first = half_matrix::filled(side, side, 0);
  auto second = half_matrix::filled(side, side, 0);
  const std::vector<gemm_plan> plans = test::thinned(gpukit::gemm_plans(first.view(), identity.view(), second.view()));
  const gpukit::stream stream;
  const auto increment = [&](half_matrix& matrix) {
    gpukit::detail::launch_dependent<native>(increment_late, {1, 256, 0, stream}, matrix.view().data, side * side);
  };

  const int calls = test::repeats(1000);
  for (int call = 0; call < calls; ++call) {
    const auto options = gemm_options(stream).plan(plans[call % plans.size()]);
    increment(first);
    gpukit::gemm(first.view(), identity.view(), second.view(), options);  // reads A late
    increment(second);
    gpukit::gemm(1, zeros.view(), identity.view(), 1, second.view(), options);  // reads C late
    std::swap(first, second);
  }
  CHECK(first.holds_only(2 * calls, stream));
}

TEST_CASE("host threads on their own streams do not share scratch", "[shared-pool]") {
  deep_product ones(1);
  deep_product twos(2);
  const auto repeat = [](deep_product* product) {
    // Each call takes C from its product, so a wrong sum stays in C.
    product->run(cudaStreamPerThread);
    const int calls = 2 * (test::repeats(2500) / test::gemm_stride());  // an even number leaves the product in C
    for (int call = 0; call < calls; ++call) product->run(cudaStreamPerThread, -1);
    gpukit::stream_ref(cudaStreamPerThread).synchronize();
  };
  std::thread other(repeat, &twos);
  std::thread(repeat, &ones).join();
  other.join();
  CHECK(ones.c.holds_only(1024));
  CHECK(twos.c.holds_only(2048));
}

TEST_CASE("calls that overlap in several streams and graphs do not share a counter of tiles") {
  GPUKIT_NEEDS_HOPPER();
  constexpr int side = 3072;
  auto a = half_matrix::filled(side, 512, 0x1p-9F);
  auto b = half_matrix::filled(512, side, 1);
  std::array cs{half_matrix::filled(side, side, 0), half_matrix::filled(side, side, 0),
                half_matrix::filled(side, side, 0)};
  const std::array<gpukit::stream, 3> streams;
  const auto add_one = [&](half_matrix& c, gpukit::stream_ref stream) {
    gpukit::gemm(1, a.view(), b.view(), 1, c.view(),
                 gemm_options(stream).plan({gpukit::gemm_kernel::hopper, 128, 144}));
  };
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  require_success(cudaStreamBeginCapture(streams[0].get(), cudaStreamCaptureModeGlobal));
  add_one(cs[2], streams[0]);
  require_success(cudaStreamEndCapture(streams[0].get(), &graph));
  require_success(cudaGraphInstantiateWithFlags(&executable, graph, 0));

  const int calls = test::repeats(500);
  for (int call = 0; call < calls; ++call) {
    add_one(cs[0], streams[0]);
    add_one(cs[1], streams[1]);
    require_success(cudaGraphLaunch(executable, streams[2].get()));
  }
  for (std::size_t index = 0; index < cs.size(); ++index) CHECK(cs.at(index).holds_only(calls, streams.at(index)));
  require_success(cudaGraphExecDestroy(executable));
  require_success(cudaGraphDestroy(graph));

  // Finding the counter leaves an error that the user has yet to collect.
  REQUIRE(cudaSetDevice(-1) != cudaSuccess);
  add_one(cs[0], gpukit::stream());
  CHECK(cudaGetLastError() == cudaErrorInvalidDevice);
  require_success(cudaDeviceSynchronize());
}

TEST_CASE("host threads may launch one kernel with different amounts of shared memory") {
  GPUKIT_NEEDS_HOPPER();
  // With more tiles than SMs, two blocks share each, and have half its memory.
  const auto repeat = [](int batches) {
    auto square = half_matrix::filled(64, 64, 1);
    auto c = half_matrix::poisoned(64 * batches, 64);
    const auto each = gpukit::batched(gpukit::submatrix(c.view(), 0, 0, 64, 64), batches, 64 * 64);
    const gpukit::stream stream;
    const auto options = gemm_options(stream).plan({gpukit::gemm_kernel::hopper, 64, 64});
    const int calls = test::repeats(5000) / test::gemm_stride();
    for (int call = 0; call < calls; ++call) gpukit::gemm(square.view(), square.view(), each, options);
    stream.synchronize();
    return c;  // Catch2's assertions are for one thread only
  };
  std::future<half_matrix> two_per_sm = std::async(std::launch::async, repeat, 300);
  CHECK(repeat(1).holds_only(64));
  CHECK(two_per_sm.get().holds_only(64));
}

TEST_CASE("a plan gives the same bits every time") {
  const auto noise = [](auto row, auto column) {
    return static_cast<float>((row * 7919 + column * 104729) % 2003) / 1001 - 1;
  };
  auto a = half_matrix::of(72, 8200, noise);
  auto b = half_matrix::of(8200, 72, noise);
  auto c = half_matrix::poisoned(72, 72);
  for (const gemm_plan& plan : test::thinned(gpukit::gemm_plans(a.view(), b.view(), c.view()))) {
    INFO(plan);
    const auto product = [&] {
      auto fresh = half_matrix::poisoned(72, 72);
      gpukit::gemm(a.view(), b.view(), fresh.view(), gemm_options().plan(plan));
      return fresh.read();  // poison is NaN, which equals nothing
    };
    const std::vector<float> first = product();
    for (int repeat = 0; repeat < 3; ++repeat) REQUIRE((product() == first));
  }
}

TEST_CASE("an operand that is larger than L2 and loaded once is right, as A and as B") {
  const auto depth = static_cast<std::int64_t>(gpukit::current_device_properties().l2_bytes >> 16) * 8 + 8;
  const auto [m, n] = GENERATE(std::pair(4096, 8), std::pair(8, 4096));
  const auto checkered = [](auto row, auto column) { return (row + column) % 2; };
  auto a = half_matrix::of(m, depth, checkered);
  auto b = half_matrix::filled(depth, n, 1);
  auto c = half_matrix::poisoned(m, n);
  gpukit::gemm(2.0F / static_cast<float>(depth), a.view(), b.view(), 0, c.view());
  CHECK(c.holds_only(1));
}

TEST_CASE("a side of 2^31 and offsets past 2^32 bytes are right", "[huge]") {
  constexpr std::int64_t count = (std::int64_t{1} << 31) + 64;
  if (gpukit::current_device_properties().memory_bytes < std::size_t{10} << 30) GPUKIT_SKIP("it needs 10 GiB");
  gpukit::device_buffer<half> a(count);
  gpukit::device_buffer<half> c(count);
  gpukit::fill(a.data(), count, half(1.0F));
  gpukit::fill(a.data() + count - 8, 8, half(2.0F));
  const std::int64_t width = GENERATE(1, 8);
  auto b = half_matrix::filled(width, width, 3);
  gpukit::gemm(gpukit::row_major(a.data(), count / width, width), b.view(),
               gpukit::row_major(c.data(), count / width, width));

  auto tail = half_matrix::poisoned(2, 8);
  gpukit::copy(c.data() + count - 16, 16, tail.view().data);
  CHECK(tail.read() == half_matrix::of(2, 8, [&](auto row, auto /*column*/) { return 3 * width * (row + 1); }).read());
}

TEST_CASE("a call after a device reset is right") {
  for (int life = 0; life < 2; ++life) {
    {
      deep_product product(1);
      product.run({});
      CHECK(product.c.holds_only(1024));
    }
    require_success(cudaDeviceReset());
  }
}
