// Runs a GEMM on random data and compares every element with a product in double.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <gpukit/gemm.hpp>
#include <limits>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "gemm/hopper_plans.hpp"
#include "gemm/stored_matrix.hpp"
#include "support/catch.hpp"
#include "support/guarded.hpp"
#include "support/sanitizer.hpp"
#include "support/vendors.hpp"

namespace test {

inline constexpr gpukit::layout by_rows = gpukit::layout::row_major;
inline constexpr gpukit::layout by_columns = gpukit::layout::col_major;

struct gemm_case {
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  std::int64_t batches = 1;
  double alpha = 1;
  double beta = 0;
  placement a = {};
  placement b = {};
  placement c = {};
  bool allows_tf32 = false;
  /// Where C lies if it is not D, which then lies as `c` says.
  std::optional<placement> apart = {};

  [[nodiscard]] std::string text() const {
    using gpukit::detail::join;
    const auto of = [](placement place) {
      return join(" +", place.padding, " @", place.offset, place.aligned ? "" : " packed",
                  place.shared ? " shared" : "");
    };
    return join(batches, " of ", m, "x", n, "x", k, ", alpha ", alpha, ", beta ", beta, ", A", of(a), ", B", of(b),
                ", D", of(c), apart ? ", C" + of(*apart) : "");
  }
};

/// Sides from 0 to `longest`, short ones often; half the matrices are aligned.
inline gemm_case draw_case(std::mt19937_64& random, std::int64_t longest, bool is_integer) {
  const auto below = [&](std::int64_t limit) { return static_cast<std::int64_t>(random() % limit); };
  const auto side = [&] { return below(4) == 0 ? below(18) : 1 + below(longest); };
  const auto scalar = [&](double usual) {
    return below(2) == 0 ? usual : static_cast<double>(below(9) - 4) / (is_integer ? 1 : 2);
  };
  const auto place = [&](bool may_share) {
    const bool shared = may_share && below(3) == 0;
    return below(2) == 0 ? placement{16 * below(3), 16 * below(2), true, shared}
                         : placement{below(4), below(9), false, shared};
  };
  return {side(),
          side(),
          side(),
          below(4) == 0 ? 2 + below(2) : 1,
          scalar(1),
          scalar(0),
          place(true),
          place(true),
          place(false),
          below(2) == 0,
          below(3) == 0 ? std::optional(place(true)) : std::nullopt};
}

/// The data of a case, and what C must hold afterwards.
template <class Input, class Output>
class gemm_data {
 public:
  /// The epilogue as the host computes it.
  using reference_epilogue = std::function<double(double, gpukit::position)>;

  gemm_data(const gemm_case& given, bool a_by_rows, bool b_by_rows, bool c_by_rows)
      : given_(given),
        a_(given.m, given.k, given.batches, a_by_rows, given.a),
        b_(given.k, given.n, given.batches, b_by_rows, given.b),
        c_(given.m, given.n, given.batches, c_by_rows, given.c),
        apart_(given.m, given.n, given.apart ? given.batches : 0, c_by_rows, given.apart.value_or(placement{})) {
    // What BLAS says is not read stays poisoned.
    std::mt19937_64 random(given.m * 31 + given.n * 17 + given.k);
    if (given.alpha != 0) a_.randomize(random);
    if (given.alpha != 0) b_.randomize(random);
    if (given.beta != 0) (given.apart ? apart_ : c_).randomize(random);
    for (std::int64_t batch = 0; batch < given.batches; ++batch) multiply(batch);
  }

  void expect_epilogue(const reference_epilogue& epilogue) {
    auto expected = expected_.begin();
    c_.for_each([&](gpukit::position at) {
      *expected = epilogue(*expected, at);
      ++expected;
    });
  }

 protected:
  /// Also checks that the gaps between C's elements kept their poison.
  /// Most plans give the same bits, and large cases would take minutes if each were compared anew.
  void compare(std::vector<Output> actual, bool is_tf32) {
    const auto* const bytes = reinterpret_cast<const char*>(actual.data());
    std::string bits(bytes, bytes + actual.size() * sizeof(Output));
    if (std::find(accepted_.begin(), accepted_.end(), bits) != accepted_.end()) return;
    accepted_.push_back(std::move(bits));  // a failure below ends the test

    const auto depth = static_cast<double>(given_.k);
    const double sum_error = (std::abs(given_.alpha) * depth + 4) * 2 * unit<gpukit::detail::accumulator_for<Input>>() +
                             (is_tf32 ? std::abs(given_.alpha) * std::sqrt(depth) * 0x1p-9 : 0);
    std::int64_t wrong = 0;
    std::string first_wrong;
    auto expected = expected_.begin();
    c_.for_each([&](gpukit::position at) {
      const auto value = gpukit::detail::convert<double>(std::exchange(actual[c_.index(at)], poison<Output>()));
      const bool is_right = std::abs(value - *expected) <= sum_error + std::abs(*expected) * unit<Output>();
      if (!is_right && wrong++ == 0) {
        first_wrong =
            gpukit::detail::join("(", at.row, ", ", at.column, ", ", at.batch, ") is ", value, ", not ", *expected);
      }
      ++expected;
    });
    INFO(first_wrong);
    REQUIRE(wrong == 0);
    REQUIRE(std::all_of(actual.begin(), actual.end(), [](Output gap) { return same_bits(gap, poison<Output>()); }));
  }

  gemm_case given_;
  stored_matrix<Input> a_;
  stored_matrix<Input> b_;
  stored_matrix<Output> c_;
  stored_matrix<Output> apart_;

 private:
  /// The relative error of rounding to T, or a little more.
  template <class T>
  static double unit() {
    if constexpr (gpukit::detail::is_16_bit_float<T>) {
      return std::is_same_v<T, gpukit::half> ? 0x1.02p-11 : 0x1.02p-8;
    } else {
      return std::numeric_limits<T>::epsilon();
    }
  }

  void multiply(std::int64_t batch) {
    const std::int64_t n = given_.n;
    const std::int64_t depth = given_.alpha != 0 ? given_.k : 0;
    std::vector<double> b(depth * n);
    for (std::int64_t index = 0; index < depth * n; ++index) b[index] = b_[{index / n, index % n, batch}];
    for (std::int64_t row = 0; row < given_.m; ++row) {
      std::vector<double> sums(n);
      for (std::int64_t k = 0; k < depth; ++k) {
        const double a = a_[{row, k, batch}];
        for (std::int64_t column = 0; column < n; ++column) sums[column] += a * b[k * n + column];
      }
      for (std::int64_t column = 0; column < n; ++column) {
        expected_.push_back(given_.alpha * sums[column] +
                            (given_.beta != 0 ? given_.beta * (given_.apart ? apart_ : c_)[{row, column, batch}] : 0));
      }
    }
  }

  std::vector<double> expected_;
  std::vector<std::string> accepted_;
};

// Internal linkage, like the calls that it makes.
namespace {  // NOLINT(misc-anonymous-namespace-in-header)

template <class Vendor, class Input, class Output, gpukit::layout A, gpukit::layout B, gpukit::layout C>
class trial : public gemm_data<Input, Output> {
 public:
  static constexpr bool is_integer = std::is_integral_v<Input>;

  explicit trial(const gemm_case& given)
      : gemm_data<Input, Output>(given, A == by_rows, B == by_rows, C == by_rows),
        a_on_device_(this->a_.upload()),
        b_on_device_(this->b_.upload()),
        apart_on_device_(this->apart_.upload()) {}

  template <class Options = gpukit::gemm_options>
  std::vector<gpukit::gemm_plan> plans(const Options& options = {}) {
    guarded<Output> c = this->c_.upload();
    const auto d = this->c_.template view<C>(c);
    return gpukit::gemm_plans<Vendor>(1, a(), b(), this->given_.beta, added_to(d), d,
                                      options.allow_tf32(this->given_.allows_tf32));
  }

  template <class Options = gpukit::gemm_options>
  void check(const Options& options = {}) {
    const gemm_case& given = this->given_;
    guarded<Output> c = this->c_.upload();
    const auto c_view = this->c_.template view<C>(c);
    const auto settings = options.allow_tf32(given.allows_tf32);
    const gpukit::gemm_plan plan =
        gpukit::plan_gemm<Vendor>(1, a(), b(), given.beta, added_to(c_view), c_view, settings);
    INFO(Vendor::name << ", " << given.text() << ": " << plan);
    gpukit::gemm<Vendor>(given.alpha, a(), b(), given.beta, added_to(c_view), c_view, settings);
    this->compare(c.read(), std::is_same_v<Input, float> && given.allows_tf32);
  }

  /// The planner's, and where the Hopper kernel can run, the drawn ones. The planner has many for that kernel, and the
  /// simulator takes only the best of them.
  template <class Options = gpukit::gemm_options>
  std::vector<gpukit::gemm_plan> every_plan(const Options& options = {}) {
    std::vector<gpukit::gemm_plan> all = plans(options);
    REQUIRE_FALSE(all.empty());
    const auto is_hopper = [](const gpukit::gemm_plan& plan) { return plan.kernel == gpukit::gemm_kernel::hopper; };
    const auto best = std::find_if(all.begin(), all.end(), is_hopper);
    if (best == all.end()) return thinned(all);
    if (!on_gpu) all.erase(std::remove_if(best + 1, all.end(), is_hopper), all.end());
    const gemm_case& given = this->given_;
    const std::vector<gpukit::gemm_plan> drawn = draw_hopper_plans<Input>(given.m * 31 + given.n + given.k, given.k);
    all.insert(all.end(), drawn.begin(), drawn.end());
    return thinned(all);
  }

  template <class Options = gpukit::gemm_options>
  void check_every_plan(const Options& options = {}) {
    for (const gpukit::gemm_plan& plan : every_plan(options)) check(options.plan(plan));
  }

  /// Whether the plan has more tiles than the device can hold blocks. Only the Hopper kernel's blocks go on to further
  /// tiles, and not if their cluster splits K.
  [[nodiscard]] bool has_several_tiles_per_block(const gpukit::gemm_plan& plan) const {
    using gpukit::detail::round_up;
    const gemm_case& given = this->given_;
    const std::int64_t area = round_up(C == by_rows ? given.m : given.n, plan.tile_m * plan.cluster_m) *
                              round_up(C == by_rows ? given.n : given.m, plan.tile_n * plan.cluster_n);
    const int blocks = gpukit::current_device_properties<Vendor>().multiprocessors * (plan.tile_m <= 64 ? 2 : 1);
    return area / plan.tile_m / plan.tile_n * given.batches > blocks;
  }

  template <class Options = gpukit::gemm_options>
  void check_with_several_tiles_per_block(const Options& options = {}) {
    int checked = 0;
    for (const gpukit::gemm_plan& plan : every_plan(options)) {
      if (plan.kernel != gpukit::gemm_kernel::hopper || plan.cluster_split > 1) continue;
      INFO(plan);
      REQUIRE(has_several_tiles_per_block(plan));
      check(options.plan(plan));
      ++checked;
    }
    REQUIRE(checked > 0);
  }

 private:
  auto a() { return this->a_.template view<A>(a_on_device_); }
  auto b() { return this->b_.template view<B>(b_on_device_); }
  auto added_to(gpukit::matrix_view<Output, C> d) {
    return this->given_.apart ? this->apart_.template view<C>(apart_on_device_) : d;
  }

  guarded<Input> a_on_device_;
  guarded<Input> b_on_device_;
  guarded<Output> apart_on_device_;
};

/// Seeded cases, each with the planner's choice and with another plan.
template <class Trial>
void check_random_cases(std::uint64_t seed) {
  std::mt19937_64 random(seed);
  for (int count = 0; count < (on_gpu ? 40 : 6); count += gemm_stride()) {
    Trial drawn(draw_case(random, on_gpu ? 330 : 140, Trial::is_integer));
    drawn.check();
    const std::vector<gpukit::gemm_plan> plans = drawn.plans();
    drawn.check(gpukit::gemm_options().plan(plans.at(random() % plans.size())));
  }
}

/// A batch with more of the largest tiles than the device has SMs. Some tiles are whole, so TMA can store them.
inline gemm_case case_of_many_tiles(std::int64_t k, double beta = 0, std::int64_t n = 264) {
  gemm_case given{136, n, k, gpukit::current_device_properties().multiprocessors / 2 + 1, 1, beta};
  given.allows_tf32 = true;
  return given;
}

/// Ragged in every direction, and deep enough for every split of K.
inline gemm_case ragged_case() { return on_gpu ? gemm_case{264, 296, 1100} : gemm_case{70, 40, 150}; }

}  // namespace
}  // namespace test
