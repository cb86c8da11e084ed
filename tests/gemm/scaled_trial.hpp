// GEMMs of small whole numbers with scales of few bits. Every partial sum is exact, so each plan must give the bits of
// the true result rounded once.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <gpukit/gemm.hpp>
#include <vector>

#include "gemm/exact.hpp"
#include "gemm/hopper_plans.hpp"
#include "support/sanitizer.hpp"

namespace test {

/// As a side of a block: all of the matrix.
inline constexpr std::int64_t whole_side = 1 << 30;

struct scaled_case {
  std::int64_t m;
  std::int64_t n;
  std::int64_t k;
  gpukit::scale_block of_a;
  gpukit::scale_block of_b;
  double alpha = 1;
  double beta = 0;
  levels of_d = {};
  levels of_scales = of_d;
  levels of_weights = of_d;
};

/// The types and layouts of a call, which a test changes by deriving from this.
struct scaled_types {
  using vendor = gpukit::vendor::native;
  using a = gpukit::float8_e4m3;
  using b = gpukit::float8_e4m3;
  using output = float;
  using epilogue = gpukit::op::unchanged;
  static constexpr gpukit::layout of_a = gpukit::layout::row_major;
  static constexpr gpukit::layout of_b = gpukit::layout::col_major;
  static constexpr gpukit::layout of_d = gpukit::layout::row_major;
  static constexpr gpukit::layout of_scales = gpukit::layout::col_major;
  static constexpr bool has_blocks = true;
  static constexpr bool is_gated = false;
};

/// Neither linear nor symmetric.
struct bent_gate {
  __host__ __device__ float operator()(float gate, float up) const { return (gate > up ? 2 * gate : gate) - up; }
};

template <class Types>
class scaled_trial {
 public:
  explicit scaled_trial(const scaled_case& given)
      : given_(given),
        a_(given.m, given.k, given.of_d, exact_values::a),
        b_(given.k, 2 * given.n, given.of_weights, exact_values::b),
        scales_{scales_for(0, given.m, given.k, given.of_a), scales_for(1, given.k, given.n, given.of_b),
                scales_for(2, given.k, given.n, given.of_b)},
        c_(given.m, given.n, given.of_d, exact_values::c),
        d_(given.m, given.n, given.of_d, [](gpukit::position /*at*/) { return 7; }),
        sums_before_(sum_prefixes(given.k)),
        expected_(given.m, given.n, given.of_d, [this](gpukit::position at) { return expected(at); }) {}

  void check(const gpukit::gemm_plan& plan, bool accumulates_fast = false) {
    INFO(Types::vendor::name << ", " << given_.m << "x" << given_.n << "x" << given_.k << ", blocks of "
                             << given_.of_a.rows << "x" << given_.of_a.columns << " and " << given_.of_b.rows << "x"
                             << given_.of_b.columns << ", " << plan << (accumulates_fast ? ", fast" : ""));
    d_.restore();
    gpukit::gemm<typename Types::vendor>(given_.alpha, a(), b(), given_.beta, c_.view(), d_.view(),
                                         options().fast_accumulation(accumulates_fast).plan(plan));
    REQUIRE(d_.count_differences(expected_) == 0);
  }

  std::vector<gpukit::gemm_plan> plans() {
    return gpukit::gemm_plans<typename Types::vendor>(given_.alpha, a(), b(), given_.beta, c_.view(), d_.view(),
                                                      options());
  }

  /// The planner's own for the tiled kernel, its best for the Hopper kernel, and drawn ones. Returns whether the Hopper
  /// kernel ran.
  bool check_every_plan(bool accumulates_fast = false) {
    bool has_hopper = false;
    REQUIRE_FALSE(plans().empty());
    for (const gpukit::gemm_plan& plan : thinned(plans())) {
      const bool is_hopper = plan.kernel == gpukit::gemm_kernel::hopper;
      if (!is_hopper || !has_hopper || on_gpu) check(plan, accumulates_fast);
      has_hopper = has_hopper || is_hopper;
    }
    if (!has_hopper) return false;
    const std::uint64_t seed = given_.m + given_.of_a.rows + 3 * given_.of_b.columns + int{accumulates_fast};
    for (gpukit::gemm_plan plan : thinned(draw_hopper_plans<typename Types::a, Types::is_gated>(seed, given_.k))) {
      if (Types::is_gated) plan.tile_n = gpukit::detail::round_up(plan.tile_n, 32);
      check(plan, accumulates_fast);
    }
    return true;
  }

 private:
  using scales = exact_batch<float, Types::of_scales>;
  using results = exact_batch<typename Types::output, Types::of_d>;

  static double scale_at(int operand, gpukit::position at) {
    constexpr std::array<double, 5> choices{1, 2, 0.5, 3, -1};
    return choices.at((at.row * (2 + operand) + at.column * 3 + at.row / 5 + at.column / 5 + at.batch + operand) % 5);
  }

  [[nodiscard]] scales scales_for(int operand, std::int64_t rows, std::int64_t columns,
                                  gpukit::scale_block block) const {
    levels spaced = given_.of_scales;
    spaced.padding = 1;
    return {gpukit::detail::ceil_div(rows, block.rows), gpukit::detail::ceil_div(columns, block.columns), spaced,
            [operand](gpukit::position at) { return scale_at(operand, at); }};
  }

  /// A's rows repeat after 11 and B's columns after 13. For each pair, this gives the sum up to each k.
  static std::vector<std::array<double, 143>> sum_prefixes(std::int64_t k) {
    std::vector<std::array<double, 143>> sums(k + 1);
    for (std::int64_t step = 0; step < k; ++step) {
      for (int pair = 0; pair < 143; ++pair) {
        sums[step + 1][pair] =
            sums[step][pair] + exact_values::a({pair % 11, step, 0}) * exact_values::b({step, pair / 11, 0});
      }
    }
    return sums;
  }

  [[nodiscard]] double product(int operand, gpukit::position at) const {
    const std::int64_t column = at.column + (operand - 1) * given_.n + 5 * b_.stored_batch(at.batch);
    const std::int64_t pair = (at.row + 3 * at.batch) % 11 + 11 * (column % 13);
    const std::int64_t batch = scales_[0].stored_batch(at.batch);
    double total = 0;
    for (std::int64_t first = 0, end = 0; first < given_.k; first = end) {
      const std::int64_t of_a = first / given_.of_a.columns;
      const std::int64_t of_b = first / given_.of_b.rows;
      end = std::min({given_.k, (of_a + 1) * given_.of_a.columns, (of_b + 1) * given_.of_b.rows});
      total += (sums_before_[end][pair] - sums_before_[first][pair]) *
               scale_at(0, {at.row / given_.of_a.rows, of_a, batch}) *
               scale_at(operand, {of_b, at.column / given_.of_b.columns, batch});
    }
    return total;
  }

  [[nodiscard]] double expected(gpukit::position at) const {
    double value = product(1, at);
    if (Types::is_gated) value = bent_gate{}(static_cast<float>(value), static_cast<float>(product(2, at)));
    value = given_.alpha * value + given_.beta * exact_values::c(at);
    return std::is_same_v<typename Types::epilogue, add_position> ? add_position{}(value, at) : value;
  }

  static auto options() { return gpukit::gemm_options().epilogue(typename Types::epilogue{}); }

  template <class Values>
  auto with_scales(Values values, int operand, [[maybe_unused]] gpukit::scale_block block) {
    if constexpr (Types::has_blocks) {
      return gpukit::scaled(values, scales_.at(operand).view(), block);
    } else {
      return gpukit::scaled(values, scales_.at(operand).view());
    }
  }

  auto a() { return with_scales(a_.view(), 0, given_.of_a); }

  auto b() {
    const auto half_of = [&](int operand) {
      return with_scales(gpukit::submatrix(b_.view(), 0, (operand - 1) * given_.n, given_.k, given_.n), operand,
                         given_.of_b);
    };
    if constexpr (Types::is_gated) {
      return gpukit::gated(half_of(1), half_of(2), bent_gate{});
    } else {
      return half_of(1);
    }
  }

  scaled_case given_;
  exact_batch<typename Types::a, Types::of_a> a_;
  exact_batch<typename Types::b, Types::of_b> b_;
  std::array<scales, 3> scales_;
  results c_;
  results d_;
  std::vector<std::array<double, 143>> sums_before_;
  results expected_;
};

}  // namespace test
