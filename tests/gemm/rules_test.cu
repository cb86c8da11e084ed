// BLAS's rules, small known products, and what a call refuses.
#include <algorithm>
#include <cstdint>
#include <gpukit/gemm.hpp>
#include <gpukit/tune.hpp>
#include <limits>
#include <sstream>
#include <vector>

#include "gemm/half_matrix.hpp"
#include "support/catch.hpp"
#include "support/vendors.hpp"

namespace {

using gpukit::half;
using gpukit::row_major;
using test::half_matrix;
using test::mentions;

constexpr half* no_data = nullptr;

}  // namespace

TEST_CASE("C is not read when beta is 0") {
  const std::int64_t side = GENERATE(1, 129);
  auto a = half_matrix::filled(side, 1, 2);
  auto b = half_matrix::filled(1, side, 3);
  auto c = half_matrix::poisoned(side, side);
  gpukit::gemm(a.view(), b.view(), c.view());
  CHECK(c.holds_only(6));
}

TEST_CASE("an empty K or an alpha of 0 only scales C") {
  auto c = half_matrix::filled(16, 16, 4);
  SECTION("A and B may be null, and alpha infinite") {
    gpukit::gemm(std::numeric_limits<float>::infinity(), row_major(no_data, 16, 0), row_major(no_data, 0, 16), 0.5,
                 c.view());
  }
  SECTION("A and B may hold NaN") {
    auto a = half_matrix::poisoned(16, 16);
    const gpukit::gemm_plan plan = gpukit::plan_gemm(a.view(), a.view(), c.view());
    gpukit::gemm(0, a.view(), a.view(), half(0.5F), c.view(), gpukit::gemm_options().plan(plan));
  }
  CHECK(c.holds_only(2));
}

TEST_CASE("an empty C is left alone") {
  auto a = half_matrix::filled(4, 4, 1);
  auto c = half_matrix::filled(4, 4, 7);
  gpukit::gemm(row_major(no_data, 0, 4), a.view(), row_major(c.view().data, 0, 4));
  gpukit::gemm(a.view(), row_major(no_data, 4, 0), row_major(c.view().data, 4, 0));
  gpukit::gemm(a.view(), a.view(), gpukit::batched(c.view(), 0, 16));
  CHECK(c.holds_only(7));
}

TEST_CASE("odd sizes give the known product, however the stream is named") {
  auto a = half_matrix::of(2, 3, [](auto row, auto column) { return row * 3 + column; });
  auto b = half_matrix::of(3, 4, [](auto row, auto column) { return row * 4 + column; });
  auto c = half_matrix::poisoned(2, 4);
  const gpukit::stream stream;
  SECTION("0") { gpukit::gemm(a.view(), b.view(), c.view(), 0); }
  SECTION("nullptr") { gpukit::gemm(a.view(), b.view(), c.view(), nullptr); }
  SECTION("a stream") { gpukit::gemm(a.view(), b.view(), c.view(), stream); }
  SECTION("a handle") { gpukit::gemm(a.view(), b.view(), c.view(), stream.get()); }
  SECTION("a stream_ref") { gpukit::gemm(a.view(), b.view(), c.view(), gpukit::stream_ref(stream)); }
  SECTION("options") { gpukit::gemm(a.view().as_const(), b.view(), c.view(), gpukit::gemm_options(stream)); }
  CHECK(c.read(stream) == std::vector<float>{20, 23, 26, 29, 56, 68, 80, 92});
}

TEST_CASE("a ragged last tile ends with C") {
  auto a = half_matrix::of(17, 64, [](auto row, auto /*column*/) { return row; });
  auto b = half_matrix::filled(64, 64, 1);
  auto c = half_matrix::filled(18, 64, -1);
  gpukit::gemm(a.view(), b.view(), gpukit::submatrix(c.view(), 0, 0, 17, 64));
  CHECK(c.read() == half_matrix::of(18, 64, [](auto row, auto /*column*/) { return row < 17 ? 64 * row : -1; }).read());
}

TEST_CASE("disjoint blocks of one matrix may be A, B and C") {
  auto whole = half_matrix::of(16, 48, [](auto /*row*/, auto column) { return column / 16 + 1; });
  const auto block = [&](int index) { return gpukit::submatrix(whole.view(), 0, 16 * index, 16, 16); };
  gpukit::gemm(block(0), block(2), block(1));
  CHECK(whole.read() == half_matrix::of(16, 48, [](auto /*row*/, auto column) {
                          return column / 16 == 1 ? 48 : column / 16 + 1;
                        }).read());
}

TEST_CASE("bad arguments are named, and C is untouched") {
  auto a_matrix = half_matrix::filled(8, 512, 1);
  auto b_matrix = half_matrix::filled(512, 24, 1);
  auto c_matrix = half_matrix::filled(8, 24, 7);
  auto a = a_matrix.view();
  auto b = b_matrix.view();
  auto c = c_matrix.view();
  gpukit::gemm_options options;
  const auto refuses = [&](const char* message) {
    CHECK_THROWS_AS(gpukit::gemm(a, b, c, options), gpukit::error);
    CHECK_THROWS_WITH(gpukit::gemm(a, b, c, options), mentions(message));
    CHECK(c_matrix.holds_only(7));
    a = a_matrix.view();
    b = b_matrix.view();
    c = c_matrix.view();
  };

  SECTION("shapes") {
    b.rows = 15;
    refuses("A has 512 columns, but B has 15 rows");
    c.rows = 7;
    refuses("C has 7 rows, but A has 8");
    c.columns = 23;
    refuses("C has 23 columns, but B has 24");
    a.rows = c.rows = -8;
    refuses("A has -8 rows");
    b = gpukit::batched(b, 2, 0);
    refuses("B has a batch count of 2, but C has 1");
  }
  SECTION("strides and pointers") {
    b.leading_dimension = 23;
    refuses("B has a leading dimension of 23");
    a.leading_dimension = std::int64_t{1} << 62;
    refuses("limit of 2^60 bytes");
    a.data = nullptr;
    refuses("A is a null pointer");
    c.data = nullptr;
    refuses("C is a null pointer");
  }
  SECTION("overlap") {
    a.data = c.data + 191;
    refuses("C overlaps A");
    b.data = c.data;
    refuses("C overlaps B");
    c = gpukit::batched(c, 2, 8);
    refuses("its batches overlap");
  }
  SECTION("plans and scratch") {
    gpukit::gemm_plan plan = gpukit::gemm_plans(a, b, c).back();
    plan.cluster_split = 1;
    plan.scratch_split = 1000;
    options = options.plan(plan);
    refuses("more parts than K has steps");
    plan.scratch_split = 0;
    options = options.plan(plan);
    refuses("less than 1");
    options = options.plan({gpukit::gemm_kernel::hopper, 256, 256});
    refuses("no such kernel");
    plan.scratch_split = 2;
    gpukit::device_buffer<char> scratch(16);
    options = options.plan(plan).scratch(scratch);
    refuses("scratch has 16 bytes, but this call needs 1536");
    options = options.scratch({a.data, 1536});
    refuses("scratch overlaps A");
  }
}

TEST_CASE("a separate D leaves C as it was, and may not overlap it in part") {
  auto ones = half_matrix::filled(8, 8, 1);
  auto both = half_matrix::filled(16, 8, 3);
  const auto from_row = [&](int row) { return gpukit::submatrix(both.view(), row, 0, 8, 8); };
  const auto multiply = [&](double beta, auto c, auto d) { gpukit::gemm(1, ones.view(), ones.view(), beta, c, d); };
  CHECK_THROWS_WITH(multiply(2, from_row(0), from_row(7)), mentions("D overlaps C"));
  CHECK_THROWS_WITH(multiply(2, both.view(), from_row(8)), mentions("C is 16x8, but D is 8x8"));
  CHECK_THROWS_WITH(multiply(2, from_row(0), ones.view()), mentions("D overlaps A"));
  multiply(2, from_row(0).as_const(), from_row(8));
  CHECK(both.read() == half_matrix::of(16, 8, [](auto row, auto /*column*/) { return row < 8 ? 3 : 14; }).read());
}

TEST_CASE("host memory is refused by name, unless the call does not read it") {
  if (!test::refuses_host_memory()) GPUKIT_SKIP("this runtime cannot tell host memory, or the device can address it");
  auto ones = half_matrix::filled(8, 8, 1);
  auto c = half_matrix::filled(8, 8, 3);
  std::vector<half> host(64);
  const auto on_host = gpukit::row_major(host.data(), 8, 8);
  CHECK_THROWS_WITH(gpukit::gemm(on_host, ones.view(), c.view()), mentions("A is not memory"));
  CHECK_THROWS_WITH(gpukit::gemm(ones.view(), on_host, c.view()), mentions("B is not memory"));
  CHECK_THROWS_WITH(gpukit::gemm(ones.view(), ones.view(), on_host), mentions("C is not memory"));
  CHECK_THROWS_WITH(gpukit::detail::scratch_lease("gemm", 16, gpukit::scratch_span(host.data(), 16), {}),
                    mentions("scratch is not memory"));
  gpukit::gemm(0, on_host, on_host, 2, c.view());
  CHECK(c.holds_only(6));
}

TEST_CASE("a plan says which kernel runs and what scratch it needs") {
  auto a = half_matrix::filled(64, 64, 1);
  auto c = half_matrix::poisoned(64, 64);
  const gpukit::gemm_plan plan = gpukit::plan_gemm(a.view(), a.view(), c.view());
  std::ostringstream printed;
  printed << plan;
  CHECK_THAT(printed.str(), mentions(name_of(plan.kernel)) && mentions("0 scratch bytes"));
  CHECK(plan == gpukit::gemm_plans(a.view(), a.view(), c.view()).front());
}

TEST_CASE("tuning leaves C as it was, and gives a plan that the same call can run") {
  auto a = half_matrix::filled(16, 16, 1);
  auto c = half_matrix::filled(16, 16, 3);
  const auto options = gpukit::gemm_options().scratch({});
  const std::vector<gpukit::gemm_plan> plans = gpukit::gemm_plans(1, a.view(), a.view(), 1, c.view(), options);
  const gpukit::gemm_plan tuned = gpukit::tune_gemm(1, a.view(), a.view(), 1, c.view(), options);
  CHECK(c.holds_only(3));
  CHECK(std::count(plans.begin(), plans.end(), tuned) == 1);
  gpukit::gemm(1, a.view(), a.view(), 1, c.view(), options.plan(tuned));
  CHECK(c.holds_only(19));

  const auto empty = row_major(c.view().data, 0, 16);
  CHECK(gpukit::tune_gemm(row_major(no_data, 0, 16), a.view(), empty) ==
        gpukit::plan_gemm(row_major(no_data, 0, 16), a.view(), empty));
  CHECK_THROWS_WITH(gpukit::tune_gemm(c.view(), a.view(), c.view()), mentions("overlap"));
}

TEST_CASE("the same GEMM is right on one device after another") {
  for (int device = gpukit::device_count() - 1; device >= 0; --device) {
    gpukit::set_current_device(device);
    auto a = half_matrix::filled(16, 1024, 1);
    auto b = half_matrix::filled(1024, 16, 1);
    auto c = half_matrix::poisoned(16, 16);
    gpukit::gemm(a.view(), b.view(), c.view());
    CHECK(c.holds_only(1024));
  }
}
