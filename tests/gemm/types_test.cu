// The types other than half into half.
#include <cstdint>
#include <gpukit/gemm.hpp>
#include <tuple>
#include <vector>

#include "gemm/exact.hpp"
#include "gemm/trial.hpp"

namespace {

using gpukit::bfloat16;
using gpukit::half;
using gpukit::vendor::native;
using std::int32_t;
using std::int8_t;
using test::by_columns;
using test::by_rows;
using test::trial;

constexpr gpukit::gemm_plan ping_pong{gpukit::gemm_kernel::hopper, 128, 128, 1, 1, 1, 1, true};

// Each type has each operand both K-major and not: the two ways in which it is loaded.
using wgmma_trials = std::tuple<trial<native, half, float, by_rows, by_rows, by_rows>,
                                trial<native, bfloat16, bfloat16, by_rows, by_columns, by_rows>,
                                trial<native, bfloat16, float, by_rows, by_columns, by_columns>,
                                trial<native, float, float, by_rows, by_columns, by_rows>,
                                trial<native, float, float, by_columns, by_rows, by_columns>,
                                trial<native, int8_t, int32_t, by_rows, by_columns, by_rows>,
                                trial<native, int8_t, int32_t, by_columns, by_rows, by_rows>>;

using other_trials = std::tuple<
#ifdef GPUKIT_SIMULATE
    trial<gpukit::vendor::iluvatar, float, float, by_rows, by_rows, by_rows>,
    trial<gpukit::vendor::metax, int8_t, int32_t, by_rows, by_rows, by_rows>,
    trial<gpukit::vendor::amd_cdna, bfloat16, bfloat16, by_rows, by_rows, by_rows>,
    trial<gpukit::vendor::amd_rdna, double, double, by_rows, by_rows, by_rows>,
#endif
    trial<native, double, double, by_rows, by_rows, by_rows>,
    trial<native, double, double, by_rows, by_rows, by_columns>>;

using trials = decltype(std::tuple_cat(std::declval<wgmma_trials>(), std::declval<other_trials>()));

}  // namespace

TEMPLATE_LIST_TEST_CASE("every plan is right for every type", "", trials) {
  test::gemm_case given = test::ragged_case();
  given.allows_tf32 = true;
  TestType(given).check_every_plan();
}

TEMPLATE_LIST_TEST_CASE("blocks with several tiles are right for every type that wgmma takes", "", wgmma_trials) {
  GPUKIT_NEEDS_HOPPER();
  TestType(test::case_of_many_tiles(136, 2)).check_with_several_tiles_per_block();
}

TEST_CASE("32-bit results are right when a tile has more steps than boxes to store") {
  GPUKIT_NEEDS_HOPPER();
  trial<native, half, float, by_rows, by_rows, by_rows> many_tiles(test::case_of_many_tiles(700, GENERATE(0, 1)));
  const gpukit::gemm_plan plan{gpukit::gemm_kernel::hopper, 128, 256};
  REQUIRE(many_tiles.has_several_tiles_per_block(plan));
  many_tiles.check(gpukit::gemm_options().plan(plan));
}

TEST_CASE("ping-pong adds to a float C in L2, but reads C at an edge, for another factor, and for a D apart") {
  GPUKIT_NEEDS_HOPPER();
  if (!gpukit::detail::hopper::has_large_tiles) GPUKIT_SKIP("this build has no ping-pong config");
  const auto [alpha, beta, is_apart] = GENERATE(std::tuple{1.0, 1.0, false}, std::tuple{0.5, 1.0, false},
                                                std::tuple{1.0, -1.5, false}, std::tuple{1.0, 1.0, true});
  test::gemm_case given = test::case_of_many_tiles(72, beta, 264);
  given.alpha = alpha;
  if (is_apart) given.apart = test::placement{};
  trial<native, half, float, by_rows, by_rows, by_rows>(given).check(gpukit::gemm_options().plan(ping_pong));
}

TEST_CASE("adding in L2 keeps a subnormal C") {
  GPUKIT_NEEDS_HOPPER();
  if (!gpukit::detail::hopper::has_large_tiles) GPUKIT_SKIP("this build has no ping-pong config");
  constexpr std::size_t side = 128;
  const std::vector<float> tiny(side * side, 0x1p-140F);
  const gpukit::device_buffer<half> zeros(std::vector(side * side, half(0.0F)));
  gpukit::device_buffer<float> c(tiny);
  const auto a = gpukit::row_major(zeros.data(), side, side);
  gpukit::gemm(1, a, a, 1, gpukit::row_major(c.data(), side, side), gpukit::gemm_options().plan(ping_pong));
  CHECK((c.to_vector() == tiny));
}

TEMPLATE_LIST_TEST_CASE("random cases are right for every type", "", trials) { test::check_random_cases<TestType>(7); }

TEST_CASE("C and D may differ in layout") {
  const test::exact_values values(150);
  test::exact_batch<half, by_rows> a(70, 150, {}, test::exact_values::a);
  test::exact_batch<half, by_rows> b(150, 40, {}, test::exact_values::b);
  test::exact_batch<half, by_rows> c(70, 40, {}, test::exact_values::c);
  test::exact_batch<half, by_columns> d(70, 40, {}, test::exact_values::c);
  const test::exact_batch<half, by_columns> expected(
      70, 40, {}, [&](gpukit::position at) { return values.sum(at.row, 0, at.column, 0) - test::exact_values::c(at); });
  for (const gpukit::gemm_plan& plan : gpukit::gemm_plans(1, a.view(), b.view(), -1, c.view(), d.view())) {
    INFO(plan);
    d.restore();
    gpukit::gemm(1, a.view(), b.view(), -1, c.view(), d.view(), gpukit::gemm_options().plan(plan));
    REQUIRE(d.count_differences(expected) == 0);
  }
}

TEST_CASE("float keeps all its bits unless TF32 is allowed") {
  constexpr int side = 256;
  constexpr float fine = 1 + 0x1p-20F;
  const gpukit::device_buffer<float> a(std::vector<float>(std::size_t{side} * 8, fine));
  const gpukit::device_buffer<float> b(std::vector<float>(std::size_t{side} * 8, 1));
  gpukit::device_buffer<float> c(std::int64_t{side} * side);
  const auto a_view = gpukit::row_major(a.data(), side, 1, 8);
  const auto b_view = gpukit::col_major(b.data(), 1, side, 8);
  const auto c_view = gpukit::row_major(c.data(), side, side);

  for (const gpukit::gemm_plan& plan : gpukit::gemm_plans(a_view, b_view, c_view)) {
    gpukit::gemm(a_view, b_view, c_view, gpukit::gemm_options().plan(plan));
    CHECK(c.to_vector() == std::vector<float>(c.size(), fine));
  }

  int rounding_plans = 0;
  const auto options = gpukit::gemm_options().allow_tf32();
  for (const gpukit::gemm_plan& plan : gpukit::gemm_plans(a_view, b_view, c_view, options)) {
    if (plan.kernel == gpukit::gemm_kernel::fma) continue;
    ++rounding_plans;
    gpukit::gemm(a_view, b_view, c_view, options.plan(plan));
    CHECK(c.to_vector() == std::vector<float>(c.size(), 1));
    CHECK_THROWS_WITH(gpukit::gemm(a_view, b_view, c_view, gpukit::gemm_options().plan(plan)),
                      test::mentions("allow_tf32"));
  }
  CHECK(rounding_plans > 0);
}

TEST_CASE("int8 is exact up to the longest K whose sum fits, and refuses more") {
  constexpr std::int64_t longest = 131071;
  const gpukit::device_buffer<int8_t> values(std::vector<int8_t>(longest + 1, -128));
  auto c = test::guarded<int32_t>::poisoned(1);
  const auto multiply = [&](double alpha, std::int64_t k) {
    gpukit::gemm(alpha, gpukit::row_major(values.data(), 1, k), gpukit::col_major(values.data(), k, 1), 0,
                 gpukit::row_major(c.data(), 1, 1));
  };
  CHECK_THROWS_WITH(multiply(1, longest + 1), test::mentions("limit of 131071"));
  CHECK_THROWS_WITH(multiply(0.5, 1), test::mentions("alpha is 0.5"));
  CHECK(c.read().front() == test::poison<int32_t>());
  multiply(1, longest);
  CHECK(c.read().front() == longest * 128 * 128);
}
