// Batches of one level and of two. One that shares an operand becomes one product.
#include <algorithm>
#include <cstdint>
#include <gpukit/gemm.hpp>
#include <tuple>
#include <vector>

#include "gemm/exact.hpp"
#include "gemm/hopper_plans.hpp"
#include "support/catch.hpp"
#include "support/guarded.hpp"
#include "support/vendors.hpp"

namespace {

using gpukit::half;
using gpukit::layout;
using gpukit::position;
using test::add_position;

/// How a batch of row-major matrices lies in memory.
enum class spacing : std::uint8_t { stacked, interleaved, apart };

template <class T>
class batch {
 public:
  batch(std::int64_t count, std::int64_t rows, std::int64_t columns, spacing kind) {
    const std::int64_t line = columns + 8;
    shape_ = {nullptr, rows,
              columns, kind == spacing::interleaved ? count * line : line,
              count,   kind == spacing::interleaved ? line : rows * line + (kind == spacing::apart ? 8 : 0)};
    values.assign(count * (rows * line + 8), test::poison<T>());
    for_each(
        [&](position at) { (*this)[at] = static_cast<float>((at.row * 3 + at.column * 5 + at.batch * 7) % 11 - 5); });
  }

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::int64_t index = 0; index < shape_.batch_count * shape_.rows * shape_.columns; ++index) {
      visit(
          position{index / shape_.columns % shape_.rows, index % shape_.columns, index / shape_.columns / shape_.rows});
    }
  }

  T& operator[](position at) { return values[shape_.offset(at.row, at.column, at.batch)]; }

  gpukit::matrix_view<T, layout::row_major> in(test::guarded<T>& memory) const {
    auto view = shape_;
    view.data = memory.data();
    return view;
  }

  std::vector<T> values;

 private:
  gpukit::matrix_view<T, layout::row_major> shape_;
};

/// Small whole numbers, so that the product is exact. Returns the plan.
gpukit::gemm_plan check_batch(bool shares_b, position c_size, std::int64_t k, spacing of_operand, spacing of_c,
                              float beta, const gpukit::gemm_options& options = {}) {
  const auto [m, n, count] = c_size;
  batch<half> a(shares_b ? count : 1, m, k, of_operand);
  batch<half> b(shares_b ? 1 : count, k, n, of_operand);
  batch<float> c(count, m, n, of_c);
  test::guarded<half> a_memory(a.values);
  test::guarded<half> b_memory(b.values);
  test::guarded<float> c_memory(c.values);
  const auto settings = options.epilogue(add_position{});
  gpukit::gemm(1, a.in(a_memory), b.in(b_memory), beta, c.in(c_memory), settings);

  c.for_each([&](position at) {
    float sum = beta * c[at];
    for (std::int64_t depth = 0; depth < k; ++depth) {
      sum += static_cast<float>(a[{at.row, depth, shares_b ? at.batch : 0}]) *
             static_cast<float>(b[{depth, at.column, shares_b ? 0 : at.batch}]);
    }
    c[at] = add_position{}(sum, at);
  });
  const std::vector<float> found = c_memory.read();
  REQUIRE(std::equal(found.begin(), found.end(), c.values.begin(), test::same_bits<float>));
  return gpukit::plan_gemm(a.in(a_memory), b.in(b_memory), c.in(c_memory), settings);
}

struct extents {
  std::int64_t m;
  std::int64_t n;
  std::int64_t k;
};

/// D = A·B - C with the caller's positions added, where each view has its own levels.
class two_level_trial {
 public:
  two_level_trial(extents size, test::levels of_a, test::levels of_b, test::levels of_c, test::levels of_d)
      : a_(size.m, size.k, of_a, values::a),
        b_(size.k, size.n, of_b, values::b),
        c_(size.m, size.n, of_c, values::c),
        d_(size.m, size.n, of_d, values::c),
        expected_(size.m, size.n, of_d, [this, sums = values(size.k)](position at) {
          return add_position{}(sums.sum(at.row, a_.stored_batch(at.batch), at.column, b_.stored_batch(at.batch)) -
                                    values::c({at.row, at.column, c_.stored_batch(at.batch)}),
                                at);
        }) {}

  std::vector<gpukit::gemm_plan> plans() {
    return gpukit::gemm_plans(1, a_.view(), b_.view(), -1, c_.view(), d_.view(), options());
  }

  void check(const gpukit::gemm_plan& plan) {
    INFO(plan);
    d_.restore();
    gpukit::gemm(1, a_.view(), b_.view(), -1, c_.view(), d_.view(), options().plan(plan));
    REQUIRE(d_.count_differences(expected_) == 0);
  }

 private:
  using values = test::exact_values;

  static gpukit::basic_gemm_options<add_position> options() { return gpukit::gemm_options().epilogue(add_position{}); }

  test::exact_batch<half, layout::row_major> a_;
  test::exact_batch<half, layout::row_major> b_;
  test::exact_batch<float, layout::row_major> c_;
  test::exact_batch<float, layout::row_major> d_;
  test::exact_batch<float, layout::row_major> expected_;
};

/// Large enough beside the device's L2 that copying the other operand and C pays.
constexpr std::int64_t side = test::on_gpu ? 2048 : 128;

}  // namespace

TEST_CASE("a batch that shares an operand is right, with the caller's positions, however it lies") {
  const bool shares_b = GENERATE(true, false);
  const std::int64_t thin = GENERATE(1, 3);
  const spacing of_operand = GENERATE(spacing::stacked, spacing::interleaved, spacing::apart);
  const spacing of_c = GENERATE(spacing::stacked, spacing::interleaved, spacing::apart);
  CAPTURE(shares_b, thin, of_operand, of_c);
  const float beta = of_operand == of_c ? 0 : 2;
  check_batch(shares_b, {shares_b ? thin : side, shares_b ? side : thin, 5}, side, of_operand, of_c, beta);
}

TEST_CASE("what the strides fold is planned as one matrix, with no copy") {
  const auto options = gpukit::gemm_options().epilogue(add_position{});
  gpukit::device_buffer<half> inputs(2 * side * side);
  gpukit::device_buffer<float> results(side * side);
  const auto weight = gpukit::row_major(inputs.data(), side, side);
  const auto x = gpukit::row_major(inputs.data() + side * side, side, side);
  const auto y = gpukit::row_major(results.data(), side, side);
  const auto summary = [&](auto... views) {
    std::vector<std::tuple<std::string, double>> plans;
    for (const gpukit::gemm_plan& plan : gpukit::gemm_plans(views..., options)) {
      plans.emplace_back(to_string(plan), plan.estimated_microseconds);
    }
    return plans;
  };
  const auto rows = [](auto view, std::int64_t count) {
    return gpukit::batched(gpukit::submatrix(view, 0, 0, count, side), side / count, count * side);
  };
  const auto every_other_row = [](auto view) {
    return gpukit::batched(gpukit::row_major(view.data, side / 2, side, 2 * side), 2, side);
  };
  const auto columns = [](auto view) { return gpukit::batched(gpukit::submatrix(view, 0, 0, side, 8), side / 8, 8); };
  CHECK(summary(rows(x, 1), weight, rows(y, 1)) == summary(x, weight, y));
  CHECK(summary(rows(x, 4), weight, rows(y, 4)) == summary(x, weight, y));
  CHECK(summary(every_other_row(x), weight, every_other_row(y)) == summary(x, weight, y));
  CHECK(summary(weight, columns(x), columns(y)) == summary(weight, x, y));
}

TEST_CASE("thin matrices that the strides do not fold pass through scratch, if there is any") {
  const auto plan_with = [](const gpukit::gemm_options& options) {
    return check_batch(false, {side, 1, 8}, side, spacing::apart, spacing::apart, 1, options);
  };
  const gpukit::gemm_plan usual = plan_with({});
  CHECK(usual.repacks_b);
  auto scratch = test::guarded<char>::poisoned(static_cast<std::int64_t>(usual.scratch_bytes));
  CHECK(plan_with(gpukit::gemm_options().plan(usual).scratch({scratch.data(), usual.scratch_bytes})).repacks_b);
  CHECK(scratch.read().front() != test::poison<char>());
  CHECK(plan_with(gpukit::gemm_options().scratch({})).scratch_bytes == 0);
}

TEST_CASE("two levels are right, with the inner counting fastest, whichever of them A, B and C share") {
  const int sharing = GENERATE(range(0, 16));
  const bool is_thin = GENERATE(false, true);  // then what the strides do not fold passes through scratch
  CAPTURE(sharing, is_thin);
  const auto with = [](int bits) { return test::levels{3, 2, (bits & 1) != 0, (bits & 2) != 0}; };
  two_level_trial trial(is_thin ? extents{1, side, side} : extents{20, 24, 40}, with(sharing), with(sharing >> 2),
                        with(sharing % 3), with(0));
  trial.check(trial.plans().front());
}

TEST_CASE("every plan is right for two levels, also where it repacks them") {
  test::levels apart{2, 3};
  apart.padding = GENERATE(0, 1);
  two_level_trial trial({40, 72, 200}, apart, apart, apart, {2, 3});
  std::vector<gpukit::gemm_plan> plans = trial.plans();
  const auto is_hopper = [](const gpukit::gemm_plan& plan) { return plan.kernel == gpukit::gemm_kernel::hopper; };
  plans.erase(std::remove_if(plans.begin(), plans.end(), is_hopper), plans.end());
  for (const gpukit::gemm_plan& plan : plans) trial.check(plan);
  if (!test::has_hopper()) return;
  for (const gpukit::gemm_plan& plan : test::draw_hopper_plans<half>(1, 200)) trial.check(plan);
}

TEST_CASE("a block's later tiles find their place in both levels") {
  GPUKIT_NEEDS_HOPPER();
  if (!gpukit::detail::hopper::has_large_tiles) GPUKIT_SKIP("this build has no config that holds results");
  const test::levels many{gpukit::current_device_properties().multiprocessors / 2 + 1, 3};
  two_level_trial({128, 256, 136}, many, many, many, many).check({gpukit::gemm_kernel::hopper, 128, 256});
}

TEST_CASE("two levels with no matrices are nothing to do, also beside a C with one") {
  const auto a = gpukit::batched(gpukit::row_major<half>(nullptr, 2, 2), 4, 4, 0, 16);
  const auto c = gpukit::batched(gpukit::row_major<float>(nullptr, 2, 2), 0, 4);
  CHECK_NOTHROW(gpukit::gemm(a, a, c, gpukit::gemm_options().epilogue(add_position{})));
}

TEST_CASE("levels that do not fit together are refused before anything is written") {
  auto c = test::guarded<float>::poisoned(24);
  const gpukit::device_buffer<half> a(24);
  const auto once = [](auto* data) { return gpukit::batched(gpukit::row_major(data, 2, 2), 2, 12); };
  const auto twice = [](auto* data, int inner = 3, int outer_stride = 12) {
    return gpukit::batched(gpukit::batched(gpukit::row_major(data, 2, 2), inner, 4), 6 / inner, outer_stride);
  };
  const auto refuses = [&](auto left, auto right, auto result, const char* message) {
    CHECK_THROWS_WITH(gpukit::gemm(left, right, result, gpukit::gemm_options().epilogue(add_position{})),
                      test::mentions(message));
  };
  refuses(once(a.data()), twice(a.data()), twice(c.data()), "A has a batch count of 2, but C has 6 in its two levels");
  refuses(twice(a.data()), twice(a.data(), 2, 8), twice(c.data()),
          "B has 3 batches of 2 matrices, but the call has 2 of 3");
  refuses(twice(a.data()), twice(a.data()), twice(c.data(), 3, 8), "batches overlap");
  CHECK(test::same_bits(c.read().front(), test::poison<float>()));
}
