// GEMMs with groups or gathered rows, beside a plain loop. The values are small whole numbers and the scales have few
// bits, so each plan must give the bits of the true result rounded once.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <gpukit/gemm.hpp>
#include <vector>

#include "gemm/exact.hpp"
#include "support/sanitizer.hpp"
#include "support/vendors.hpp"

namespace test {

enum class groups_along : std::uint8_t { nothing, m, k };

/// The types and layouts of a call, which a test changes by deriving from this.
struct routed_types {
  using vendor = gpukit::vendor::native;
  using input = gpukit::bfloat16;
  using output = gpukit::bfloat16;
  using epilogue = gpukit::op::unchanged;
  static constexpr groups_along groups = groups_along::m;
  /// Of the matrix whose rows are routed, which along K is A transposed.
  static constexpr gpukit::layout of_x = gpukit::layout::row_major;
  static constexpr gpukit::layout of_b = gpukit::layout::col_major;
  static constexpr gpukit::layout of_d = gpukit::layout::row_major;
  /// Along K, both operands are gathered.
  static constexpr bool gathers = false;
  static constexpr bool is_gated = false;
};

struct routed_case {
  /// The rows that are routed, and the other two sides: K and N along M, or M and N along K.
  std::int64_t rows;
  std::int64_t width;
  std::int64_t n;
  std::vector<std::int32_t> ends;
  double alpha = 1;
  double beta = 0;
  /// Added to each line of the routed matrix.
  std::int64_t padding = 0;
};

struct lopsided_gate {
  __host__ __device__ float operator()(float gate, float up) const { return std::fabs(gate) - 2 * up; }
};

template <class Types>
class routed_trial {
  using position = gpukit::position;

 public:
  explicit routed_trial(const routed_case& given)
      : given_(given),
        groups_(static_cast<std::int64_t>(given.ends.size())),
        starts_(starts_of(given)),
        stored_rows_(Types::gathers ? given.rows / 2 + 1 : given.rows),
        ends_(given.ends),
        indices_(draw_indices()),
        x_(stored_rows_, given.width, {1, 1, false, false, given.padding},
           [this](position at) { return is_unused(at.row) ? NAN : exact_values::a(at); }),
        b_(is_along_k ? stored_rows_ : given.width, given.n * products, {is_along_k ? 1 : groups_},
           [this](position at) { return is_along_k && is_unused(at.row) ? NAN : exact_values::b(at); }),
        x_scales_(stored_rows_, blocks_in(given.width), {}, scale_at),
        b_scales_(blocks_in(is_along_k ? stored_rows_ : given.width), blocks_in(given.n), {is_along_k ? 1 : groups_},
                  scale_at),
        c_(results([&](position at) { return given.beta == 0 ? NAN : exact_values::c(at); })),
        d_(results([](position /*at*/) { return untouched; })),
        expected_(results([this](position at) { return expected(at); })) {}

  void check(const gpukit::gemm_plan& plan, bool has_scratch = true) {
    INFO(Types::vendor::name << ", " << given_.rows << " rows, " << groups_ << " groups, " << plan
                             << (has_scratch ? "" : ", no scratch"));
    d_.restore();
    const auto forced = options().plan(plan);
    gpukit::gemm<typename Types::vendor>(given_.alpha, a(), b(), given_.beta, c_.view(), d_.view(),
                                         has_scratch ? forced : forced.scratch({}));
    REQUIRE(d_.count_differences(expected_) == 0);
  }

  std::vector<gpukit::gemm_plan> plans() {
    return gpukit::gemm_plans<typename Types::vendor>(given_.alpha, a(), b(), given_.beta, c_.view(), d_.view(),
                                                      options());
  }

  /// Returns whether the Hopper kernel ran. Every other plan of it goes without scratch, if it can.
  bool check_every_plan() {
    int hopper_plans = 0;
    REQUIRE_FALSE(plans().empty());
    for (const gpukit::gemm_plan& plan : thinned(plans())) {
      hopper_plans += int{plan.kernel == gpukit::gemm_kernel::hopper};
      check(plan, hopper_plans % 2 == 0 || plan.repacks_a || plan.repacks_b || plan.scratch_split > 1);
    }
    return hopper_plans > 0;
  }

 private:
  static constexpr bool is_along_k = Types::groups == groups_along::k;
  static constexpr bool is_scaled = sizeof(typename Types::input) == 1;
  static constexpr int products = Types::is_gated ? 2 : 1;
  static constexpr double untouched = 7;
  using scales = exact_batch<float, gpukit::layout::col_major>;
  using outputs = exact_batch<typename Types::output, Types::of_d>;

  static std::int64_t blocks_in(std::int64_t side) { return (side + 127) / 128; }
  static double scale_at(position at) {
    return std::ldexp(1, static_cast<int>((at.row + at.column * 2 + at.batch) % 3) - 1);
  }
  static double scale(position at) { return is_scaled ? scale_at(at) : 1; }
  static auto options() { return gpukit::gemm_options().epilogue(typename Types::epilogue{}); }

  /// Where each group starts, and then where the last one ends.
  static std::vector<std::int64_t> starts_of(const routed_case& given) {
    std::vector<std::int64_t> starts{0};
    for (const std::int64_t end : given.ends) starts.push_back(std::clamp(end, starts.back(), given.rows));
    return starts;
  }

  /// They repeat, and some lie outside the source.
  [[nodiscard]] std::vector<std::int32_t> draw_indices() const {
    std::vector<std::int32_t> indices(given_.rows);
    for (std::int64_t row = 0; row < given_.rows; ++row) indices[row] = static_cast<std::int32_t>(index_of(row));
    return indices;
  }

  [[nodiscard]] std::int64_t index_of(std::int64_t row) const {
    if (row % 41 == 3) return row % 2 == 0 ? INT32_MAX : INT32_MIN;
    return row * 29 % (stored_rows_ + 2) - 1;
  }

  [[nodiscard]] std::int64_t stored_row(std::int64_t row) const {
    return Types::gathers ? std::clamp<std::int64_t>(index_of(row), 0, stored_rows_ - 1) : row;
  }

  [[nodiscard]] bool is_unused(std::int64_t row) const { return !Types::gathers && row >= starts_.back(); }

  template <class Value>
  [[nodiscard]] outputs results(const Value& value) const {
    return {is_along_k ? given_.width : given_.rows, given_.n, {is_along_k ? groups_ : 1}, value};
  }

  [[nodiscard]] double term(std::int64_t row, std::int64_t in_row, position in_b, int product) const {
    return exact_values::a({row, in_row, 0}) * scale({row, in_row / 128, 0}) *
           exact_values::b({in_b.row, in_b.column + product * given_.n, in_b.batch}) *
           scale({in_b.row / 128, in_b.column / 128, in_b.batch});
  }

  [[nodiscard]] double sum(position at, int product) const {
    double total = 0;
    if constexpr (is_along_k) {
      for (std::int64_t row = starts_[at.batch]; row < starts_[at.batch + 1]; ++row) {
        total += term(stored_row(row), at.row, {stored_row(row), at.column, 0}, product);
      }
    } else {
      const std::int64_t row = stored_row(at.row);
      for (std::int64_t k = 0; k < given_.width; ++k) total += term(row, k, {k, at.column, at.batch}, product);
    }
    return total;
  }

  [[nodiscard]] double expected(position at) const {
    const double c = given_.beta * exact_values::c(at);
    if (!is_along_k) at.batch = std::upper_bound(starts_.begin(), starts_.end(), at.row) - starts_.begin() - 1;
    if (at.batch == groups_) return untouched;
    double value = sum(at, 0);
    if (Types::is_gated) value = lopsided_gate{}(static_cast<float>(value), static_cast<float>(sum(at, 1)));
    value = given_.alpha * value + c;
    return std::is_same_v<typename Types::epilogue, add_position> ? add_position{}(value, at) : value;
  }

  template <class Values>
  static auto with_scales(Values values, [[maybe_unused]] scales& of_values,
                          [[maybe_unused]] gpukit::scale_block block) {
    if constexpr (is_scaled) {
      return gpukit::scaled(values, of_values.view(), block);
    } else {
      return values;
    }
  }

  template <class View>
  auto routed(const View& view) {
    const auto rows = [&] {
      if constexpr (Types::gathers) {
        return gpukit::gathered(view, indices_.data(), given_.rows);
      } else {
        return view;
      }
    }();
    if constexpr (Types::groups == groups_along::nothing) {
      return rows;
    } else {
      return gpukit::grouped(rows, ends_.data(), groups_);
    }
  }

  auto a() {
    const auto rows = routed(with_scales(x_.view(), x_scales_, {1, 128}));
    if constexpr (is_along_k) {
      return gpukit::transposed(rows);
    } else {
      return rows;
    }
  }

  auto b() {
    const auto part = [&](int product) {
      const auto whole = b_.view();
      return with_scales(gpukit::submatrix(whole, 0, product * given_.n, whole.rows, given_.n), b_scales_, {128, 128});
    };
    if constexpr (is_along_k) {
      return routed(part(0));
    } else if constexpr (Types::is_gated) {
      return gpukit::gated(part(0), part(1), lopsided_gate{});
    } else {
      return part(0);
    }
  }

  routed_case given_;
  std::int64_t groups_;
  std::vector<std::int64_t> starts_;
  std::int64_t stored_rows_;
  gpukit::device_buffer<std::int32_t> ends_;
  gpukit::device_buffer<std::int32_t> indices_;
  exact_batch<typename Types::input, Types::of_x> x_;
  exact_batch<typename Types::input, Types::of_b> b_;
  scales x_scales_;
  scales b_scales_;
  outputs c_;
  outputs d_;
  outputs expected_;
};

}  // namespace test
