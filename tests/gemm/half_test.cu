// Half precision in every layout and under every plan.
#include <algorithm>
#include <cstdint>
#include <gpukit/gemm.hpp>
#include <tuple>
#include <utility>
#include <vector>

#include "gemm/skinny_plans.hpp"
#include "gemm/trial.hpp"

namespace {

using gpukit::half;
using test::by_columns;
using test::by_rows;

template <gpukit::layout A, gpukit::layout B, gpukit::layout C, class Vendor = gpukit::vendor::native>
using half_trial = test::trial<Vendor, half, half, A, B, C>;

using row_major_trial = half_trial<by_rows, by_rows, by_rows>;

// A column-major C runs the kernels of one of these.
using operand_layouts =
    std::tuple<row_major_trial, half_trial<by_rows, by_columns, by_rows>, half_trial<by_columns, by_rows, by_rows>,
               half_trial<by_columns, by_columns, by_rows>>;

}  // namespace

TEMPLATE_LIST_TEST_CASE("every vendor gets the right product from every plan, in any thread order", "", test::vendors) {
  using trial = half_trial<by_rows, by_rows, by_rows, TestType>;
  trial ragged(test::ragged_case());
  test::in_every_order([&] { ragged.check_every_plan(); });
  test::check_random_cases<trial>(1);
}

TEMPLATE_LIST_TEST_CASE("every plan is right in every layout of A and B", "", operand_layouts) {
  test::gemm_case given = test::ragged_case();
  SECTION("plain") {}
  SECTION("with alpha, beta and a batch that shares B") {
    given = {given.m / 2, given.n - 3, given.k / 2, 2, -0.5, 1.5};
    given.b.shared = true;
  }
  SECTION("with nothing aligned") {
    given = {given.m / 2 + 1, given.n / 2 + 1, given.k / 2};
    given.a = given.b = given.c = {2, 1, false};
  }
  TestType(given).check_every_plan();
}

TEMPLATE_LIST_TEST_CASE("random cases are right in every layout of A and B", "", operand_layouts) {
  test::check_random_cases<TestType>(2);
}

TEST_CASE("random cases are right with a column-major C") {
  test::check_random_cases<half_trial<by_rows, by_rows, by_columns>>(3);
  test::check_random_cases<half_trial<by_rows, by_columns, by_columns>>(4);
  test::check_random_cases<half_trial<by_columns, by_rows, by_columns>>(5);
  test::check_random_cases<half_trial<by_columns, by_columns, by_columns>>(6);
}

TEMPLATE_LIST_TEST_CASE("blocks with several tiles are right in every layout of A and B", "", operand_layouts) {
  GPUKIT_NEEDS_HOPPER();
  TestType(test::case_of_many_tiles(72)).check_with_several_tiles_per_block();
}

TEST_CASE("every plan is right for a single row, a single column and a single element") {
  const auto given = GENERATE(test::gemm_case{1, 200, 520}, test::gemm_case{200, 1, 520}, test::gemm_case{1, 1, 2100});
  row_major_trial(given).check_every_plan();
}

TEST_CASE("the skinny kernel is right for few rows or few columns, in any thread order") {
  GPUKIT_NEEDS_SKINNY(2);
  // The first K leaves most warps idle, and the others give some of them a second round that ends within a step.
  const auto [few, k] = GENERATE(std::pair{1, 8}, std::pair{7, 4200}, std::pair{13, 1128});
  test::gemm_case given{few, 75, k, 1, few == 1 ? 1 : -0.5, few == 1 ? 0 : 1.5};
  given.a = given.b = {16, 0};
  given.c = {3, 1, false};
  half_trial<by_rows, by_columns, by_rows> few_rows(given);
  half_trial<by_rows, by_columns, by_columns> few_columns(given);
  test::in_every_order([&] { few_rows.check(gpukit::gemm_options().plan(test::skinny_plans(given.m).front())); });
  for (const gpukit::gemm_plan& plan : test::skinny_plans(given.m)) few_rows.check(gpukit::gemm_options().plan(plan));
  for (const gpukit::gemm_plan& plan : test::skinny_plans(given.m, true))
    few_columns.check(gpukit::gemm_options().plan(plan));
}

TEST_CASE("a store does not spill into the padding after a row") {
  test::gemm_case given{40, 470, 64};
  given.c = {512 - 470, 0, false};
  row_major_trial(given).check_every_plan();
}

TEST_CASE("a batch may be longer than a grid's second side") {
  if (!test::on_gpu) GPUKIT_SKIP("65537 blocks would take the simulator minutes");
  row_major_trial({1, 2, 3, 65537}).check();
}

TEST_CASE("the caller's scratch limits the plan, and an empty span gives one that needs none") {
  test::gemm_case given{24, 40, 4001};
  given.a = {0, 0, false};
  row_major_trial deep(given);
  const gpukit::gemm_plan wanted = deep.plans().front();
  REQUIRE(wanted.scratch_bytes > 0);

  auto scratch = test::guarded<unsigned char>::poisoned(static_cast<std::int64_t>(wanted.scratch_bytes));
  const auto enough = gpukit::gemm_options().scratch({scratch.data(), wanted.scratch_bytes});
  CHECK(deep.plans(enough).front() == wanted);
  deep.check(enough);
  CHECK(scratch.read() != std::vector<unsigned char>(wanted.scratch_bytes, 0xff));

  const auto none = gpukit::gemm_options().scratch({});
  CHECK(deep.plans(none).front().scratch_bytes == 0);
  deep.check(none);
}

TEST_CASE("no plan writes past the scratch that it asks for") {
  row_major_trial ragged({24, 40, test::on_gpu ? 8192 : 1024});  // deep, and with half a warp tile at the end
  std::vector<gpukit::gemm_plan> plans = ragged.plans();
  const auto needs_none = [](const gpukit::gemm_plan& plan) { return plan.scratch_bytes == 0; };
  plans.erase(std::remove_if(plans.begin(), plans.end(), needs_none), plans.end());
  REQUIRE_FALSE(plans.empty());
  for (const gpukit::gemm_plan& plan : test::thinned(plans)) {
    INFO(plan);
    auto scratch = test::guarded<float>::poisoned(static_cast<std::int64_t>(plan.scratch_bytes / sizeof(float)));
    ragged.check(gpukit::gemm_options().plan(plan).scratch({scratch.data(), plan.scratch_bytes}));
    CHECK_FALSE(test::same_bits(scratch.read().front(), test::poison<float>()));
  }
}
