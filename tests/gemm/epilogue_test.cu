#include <algorithm>
#include <cmath>
#include <cstdint>
#include <gpukit/gemm.hpp>
#include <limits>
#include <utility>
#include <vector>

#include "gemm/trial.hpp"

namespace {

using gpukit::half;
using gpukit::position;
using gpukit::vendor::native;
using test::by_columns;
using test::by_rows;

double exact_gelu(double x) { return x / 2 * (1 + std::tanh(0.7978845608028654 * (x + 0.044715 * x * x * x))); }

/// Counts its calls for each element, with one more counter for any place outside C. Not const, as a user's may be.
struct count_calls {
  __device__ float operator()(float value, position at) {
    const bool is_inside = at.row < rows && at.column < columns && at.batch < batches;
    const std::int64_t index = is_inside ? (at.batch * rows + at.row) * columns + at.column : batches * rows * columns;
    ++counts[index];
    return value;
  }

  int* counts;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t batches;
};

template <class Function>
__global__ void apply(Function function, float* values) {
  values[threadIdx.x] = function(values[threadIdx.x], position{});
}

template <class Function>
std::vector<float> applied(Function function, const std::vector<float>& inputs) {
  gpukit::device_buffer<float> values(inputs);
  gpukit::launch(apply<Function>, {1, values.size()}, function, values.data());
  return values.to_vector();
}

template <class Trial>
void check_bias_and_gelu(const test::gemm_case& given) {
  std::vector<float> bias(given.n);
  for (std::size_t column = 0; column < bias.size(); ++column) bias[column] = static_cast<float>(column % 13) - 6;
  test::guarded<float> bias_on_device(bias);
  const std::int64_t elements = given.batches * given.m * given.n;
  Trial trial(given);
  trial.expect_epilogue([&](double value, position at) { return exact_gelu(value + bias[at.column]); });
  const auto options = [&](int* counts) {
    return gpukit::gemm_options().epilogue(gpukit::op::chain(gpukit::op::bias(bias_on_device.data()),
                                                             gpukit::op::gelu{},
                                                             count_calls{counts, given.m, given.n, given.batches}));
  };
  std::vector<int> once(elements + 1, 1);
  once.back() = 0;

  for (const gpukit::gemm_plan& plan : trial.every_plan(options(nullptr))) {
    INFO(plan);
    gpukit::device_buffer<int> counts(std::vector<int>(elements + 1, 0));
    trial.check(options(counts.data()).plan(plan));
    REQUIRE((counts.to_vector() == once));
  }
}

}  // namespace

TEST_CASE("every plan calls the epilogue once for each element, with the whole sum and the caller's position") {
  test::gemm_case given = test::ragged_case();
  given.batches = 2;
  given.alpha = 0.25;
  SECTION("plain") {}
  SECTION("with beta") { given.beta = 2; }
  SECTION("with C not aligned") { given.c = {1, 1, false}; }
  SECTION("with no K") { given.k = 0; }
  check_bias_and_gelu<test::trial<native, half, half, by_rows, by_rows, by_rows>>(given);
}

TEST_CASE("a column-major C keeps its rows and columns for the epilogue") {
  test::gemm_case given = test::ragged_case();
  given.allows_tf32 = true;
  check_bias_and_gelu<test::trial<native, float, float, by_rows, by_columns, by_columns>>(given);
}

TEST_CASE("a block's later tiles get the epilogue too, when GELU comes last") {
  GPUKIT_NEEDS_HOPPER();
  // Fewer steps than a tile has boxes, and more.
  const auto [k, beta] = GENERATE(std::pair{72, 0}, std::pair{264, 0}, std::pair{136, 1});
  const test::gemm_case given = test::case_of_many_tiles(k, beta);
  std::vector<half> bias(given.n);
  for (std::size_t column = 0; column < bias.size(); ++column) bias[column] = half(static_cast<float>(column % 7) - 3);
  test::guarded<half> bias_on_device(bias);
  test::trial<native, half, half, by_rows, by_rows, by_rows> trial(given);
  trial.expect_epilogue(
      [&](double value, position at) { return exact_gelu(value + static_cast<float>(bias[at.column])); });
  trial.check_with_several_tiles_per_block(
      gpukit::gemm_options().epilogue(gpukit::op::chain(gpukit::op::bias(bias_on_device.data()), gpukit::op::gelu{})));
}

TEST_CASE("a kernel with an epilogue takes A and B in either layout") {
  test::gemm_case given = test::ragged_case();
  check_bias_and_gelu<test::trial<native, half, half, by_columns, by_columns, by_rows>>(given);
}

TEST_CASE("relu passes NaN on") {
  const std::vector<float> results = applied(gpukit::op::relu{}, {-2, 0, 3, std::numeric_limits<float>::quiet_NaN()});
  CHECK(std::vector<float>(results.begin(), results.end() - 1) == std::vector<float>{0, 0, 3});
  CHECK(std::isnan(results.back()));
}

TEST_CASE("gelu is accurate in both tails") {
  const std::vector<float> inputs{-1e30F, -100, -6, -4, -1, -1e-3F, 0, 1e-3F, 0.5F, 3, 100, 1e30F};
  const std::vector<float> results = applied(gpukit::op::gelu{}, inputs);
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const double expected = exact_gelu(inputs[index]);
    INFO(inputs[index]);
    CHECK(std::abs(results[index] - expected) <= 1e-5 * std::abs(expected));
  }
}

TEST_CASE("silu and both forms of gelu_erf are accurate, and right for values that are not finite") {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  std::vector<float> inputs{-1e30F, -100, -1e-3F, 1e-3F, 100, 1e30F};
  for (int step = -200; step <= 200; ++step) inputs.push_back(static_cast<float>(step) / 16);
  const auto check = [&](auto function, auto exact, double absolute_error) {
    const std::vector<float> results = applied(function, inputs);
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      const double expected = exact(inputs[index]);
      INFO(inputs[index]);
      CHECK(std::abs(results[index] - expected) <= 2e-5 * std::abs(expected) + absolute_error);
    }
    const std::vector<float> edges = applied(function, {-infinity, infinity, std::numeric_limits<float>::quiet_NaN()});
    CHECK(edges[0] == 0);
    CHECK(edges[1] == infinity);
    CHECK(std::isnan(edges[2]));
  };
  const auto gelu_erf = [](double x) { return x / 2 * std::erfc(-x / std::sqrt(2.0)); };
  check(gpukit::op::silu{}, [](double x) { return x / (1 + std::exp(-x)); }, 1e-35);
  check(gpukit::op::gelu_erf{}, gelu_erf, 1e-35);
  check(gpukit::detail::coarse_gelu_erf{}, gelu_erf, 1e-6);
}
