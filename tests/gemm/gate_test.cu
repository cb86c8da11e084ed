// A gated B: two products, combined before anything is stored.
#include <cmath>
#include <cstdint>
#include <gpukit/gemm.hpp>
#include <tuple>
#include <vector>

#include "gemm/exact.hpp"
#include "gemm/hopper_plans.hpp"
#include "gemm/skinny_plans.hpp"
#include "support/sanitizer.hpp"
#include "support/vendors.hpp"

namespace {

using gpukit::gemm_options;
using gpukit::gemm_plan;
using gpukit::half;
using gpukit::layout;
using gpukit::position;
using gpukit::vendor::native;
using test::exact_values;
using test::levels;
using test::mentions;

constexpr layout by_rows = layout::row_major;
constexpr layout by_columns = layout::col_major;

/// Neither linear nor symmetric, and not 0 for empty sums. Not const, as a user's may be.
struct uneven_gate {
  template <class T>
  __host__ __device__ T operator()(T gate, T up) {
    return (gate > up ? 3 * gate : gate) - 2 * up + 1;
  }
};

struct gated_case {
  std::int64_t m;
  std::int64_t n;
  std::int64_t k;
  double alpha = 1;
  double beta = 0;
  levels of_d = {};
  levels of_a = of_d;
  levels of_b = of_d;
  /// The gate's and up's lines take turns. Otherwise up follows the gate in one wide matrix.
  bool is_interleaved = false;
};

template <class Vendor, class Input, class Output, layout A, layout B, layout D, class Epilogue = gpukit::op::unchanged>
class gated_trial {
 public:
  explicit gated_trial(const gated_case& given)
      : given_(given),
        a_(given.m, given.k, given.of_a, exact_values::a),
        b_(given.k, 2 * given.n, given.of_b, exact_values::b),
        c_(given.m, given.n, given.of_d, exact_values::c),
        d_(given.m, given.n, given.of_d, [](position /*at*/) { return 7; }),
        expected_(given.m, given.n, given.of_d,
                  [this, values = exact_values(given.k)](position at) { return expected(values, at); }) {}

  void check(const gemm_plan& plan) {
    INFO(Vendor::name << ", " << plan);
    d_.restore();
    gpukit::gemm<Vendor>(given_.alpha, a_.view(), b(), given_.beta, c_.view(), d_.view(), options().plan(plan));
    REQUIRE(d_.count_differences(expected_) == 0);
  }

  /// The planner's own for the tiled kernel, its best for the Hopper kernel, and drawn ones.
  void check_every_plan() {
    const auto plans =
        gpukit::gemm_plans<Vendor>(given_.alpha, a_.view(), b(), given_.beta, c_.view(), d_.view(), options());
    REQUIRE_FALSE(plans.empty());
    bool has_hopper = false;
    for (const gemm_plan& plan : test::thinned(plans)) {
      const bool is_hopper = plan.kernel == gpukit::gemm_kernel::hopper;
      if (!is_hopper || !has_hopper || test::on_gpu) check(plan);
      has_hopper = has_hopper || is_hopper;
    }
    if (!has_hopper) return;
    for (gemm_plan plan : test::thinned(test::draw_hopper_plans<Input, true>(given_.m + given_.n, given_.k))) {
      if (B == by_rows && sizeof(Input) == 2) plan.tile_n = gpukit::detail::round_up(plan.tile_n, 128);
      check(plan);
    }
  }

  /// Each block has several tiles, the last of a row and of a column ragged.
  static void check_many_tiles(std::int64_t k, double beta) {
    gated_case given{136, 136, k, 1, beta, {gpukit::current_device_properties().multiprocessors / 2 + 1}};
    gated_trial trial(given);
    for (const int width : {256, B == by_rows ? 128 : 176}) trial.check({gpukit::gemm_kernel::hopper, 128, width});
  }

  static constexpr bool can_interleave = B == by_columns;

 private:
  static auto options() { return gemm_options().allow_tf32().epilogue(Epilogue{}); }

  auto b() {
    auto gate = gpukit::submatrix(b_.view(), 0, 0, given_.k, given_.n);
    auto up = gpukit::submatrix(b_.view(), 0, given_.is_interleaved ? 1 : given_.n, given_.k, given_.n);
    if (given_.is_interleaved) up.leading_dimension = gate.leading_dimension *= 2;
    return gpukit::gated(gate, up, uneven_gate{});
  }

  [[nodiscard]] double expected(const exact_values& values, position at) const {
    const auto sum = [&](std::int64_t product) {
      const std::int64_t column = given_.is_interleaved ? 2 * at.column + product : at.column + product * given_.n;
      return values.sum(at.row, a_.stored_batch(at.batch), column, b_.stored_batch(at.batch));
    };
    const double value = given_.alpha * uneven_gate{}(sum(0), sum(1)) + given_.beta * exact_values::c(at);
    return std::is_same_v<Epilogue, test::add_position> ? test::add_position{}(value, at) : value;
  }

  gated_case given_;
  test::exact_batch<Input, A> a_;
  test::exact_batch<Input, B> b_;
  test::exact_batch<Output, by_rows> c_;
  test::exact_batch<Output, D> d_;
  test::exact_batch<Output, D> expected_;
};

using linear_layer = gated_trial<native, half, half, by_rows, by_columns, by_rows>;
using with_epilogue = gated_trial<native, gpukit::bfloat16, float, by_columns, by_rows, by_rows, test::add_position>;

using trials = std::tuple<
#ifdef GPUKIT_SIMULATE
    gated_trial<gpukit::vendor::iluvatar, std::int8_t, std::int32_t, by_columns, by_columns, by_rows>,
    gated_trial<gpukit::vendor::amd_cdna, half, half, by_rows, by_rows, by_columns>,
#endif
    linear_layer, with_epilogue, gated_trial<native, float, float, by_rows, by_rows, by_columns>>;

}  // namespace

TEMPLATE_LIST_TEST_CASE("every plan combines the two products of a gated B", "", trials) {
  gated_case given = test::on_gpu ? gated_case{200, 152, 1100} : gated_case{70, 72, 150};
  SECTION("plain") {}
  SECTION("with alpha, beta, and two levels of which one shares B") {
    given = {given.m / 4, given.n, given.k, -2, 3, {2, 2}};
    given.of_b.shares_inner = true;
  }
  SECTION("with nothing aligned") {
    given = {given.m / 2 + 1, given.n / 2 + 1, given.k, 1, 1, {1, 1, false, false, 1}};
  }
  SECTION("with no K") { given = {9, 20, 0, 2, 1}; }
  SECTION("with an alpha of 0") { given = {9, 20, 8, 0, 2}; }
  given.is_interleaved = TestType::can_interleave && given.beta == 0;
  TestType(given).check_every_plan();
}

TEST_CASE("a gated B is right at every width") {
  GPUKIT_NEEDS_HOPPER();
  linear_layer ragged({24, 136, 72});
  for (const auto config : gpukit::detail::hopper::tile_configs<half, true>()) {
    for (int width = config.max_n; width >= config.min_n; width -= 16)
      ragged.check({gpukit::gemm_kernel::hopper, config.m, width});
  }
}

TEST_CASE("the skinny kernel takes a gate") {
  GPUKIT_NEEDS_SKINNY(2);
  gated_case given{GENERATE(5, 11), 43, 200, -2, 3};
  given.is_interleaved = given.m == 5;
  linear_layer few_rows(given);
  for (const gemm_plan& plan : test::skinny_plans(given.m, false, 2)) few_rows.check(plan);
}

TEST_CASE("a block's later tiles are gated too") {
  GPUKIT_NEEDS_HOPPER();
  if (!gpukit::detail::hopper::has_large_tiles) GPUKIT_SKIP("this build has no config that holds results");
  const auto [k, beta] = GENERATE(std::pair{72, 0}, std::pair{264, 1}, std::pair{40, 1});
  linear_layer::check_many_tiles(k, beta);
  with_epilogue::check_many_tiles(k, beta);
}

TEST_CASE("the default gate is SwiGLU, and mistakes in a gated B are named") {
  const gpukit::device_buffer<double> a(std::vector<double>{1, 2});
  const gpukit::device_buffer<double> weights(std::vector<double>{1, -3, 0.5, 2, 5, 7});
  auto d = test::guarded<double>::poisoned(2);
  const auto x = gpukit::row_major(a.data(), 2, 1);
  const auto column = [&](int first, int count = 1) { return gpukit::row_major(weights.data() + first, 1, count); };
  const auto result = gpukit::row_major(d.data(), 2, 1);
  gpukit::gemm(x, gpukit::gated(column(1), column(4)), result);
  CHECK(d.read()[0] == Approx(-3 / (1 + std::exp(3.0)) * 5).epsilon(1e-12));
  CHECK(d.read()[1] == Approx(-6 / (1 + std::exp(6.0)) * 10).epsilon(1e-12));

  CHECK_THROWS_WITH(gpukit::gemm(x, gpukit::gated(column(0), column(2, 2)), result),
                    mentions("the gate is 1x1, but up is 1x2"));
  CHECK_THROWS_WITH(
      gpukit::gemm(x, gpukit::gated(gpukit::batched(column(0), 2, 1), gpukit::batched(column(2), 2, 2)), result),
      mentions("the same batch counts and strides"));
  CHECK_THROWS_WITH(gpukit::gemm(x, gpukit::gated(column(0), gpukit::row_major(d.data(), 1, 1)), result),
                    mentions("C overlaps up"));
}
