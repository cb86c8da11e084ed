// Groups along M and along K, and gathered rows.
#include <cstdint>
#include <gpukit/gemm.hpp>
#include <gpukit/runtime/graph.hpp>
#include <vector>

#include "gemm/routed_trial.hpp"

namespace {

using gpukit::batched;
using gpukit::bfloat16;
using gpukit::col_major;
using gpukit::gathered;
using gpukit::gemm_options;
using gpukit::grouped;
using gpukit::layout;
using gpukit::row_major;
using gpukit::transposed;
using test::groups_along;
using test::mentions;
using test::routed_case;
using test::routed_trial;
using ends = std::vector<std::int32_t>;

constexpr auto wgmma = gpukit::gemm_kernel::hopper;

using along_m = test::routed_types;

struct along_k : test::routed_types {
  using output = float;
  static constexpr groups_along groups = groups_along::k;
  static constexpr layout of_b = layout::row_major;
};

struct k_major_along_k : along_k {
  static constexpr layout of_x = layout::col_major;
};

struct expert_layer : test::routed_types {
  using input = gpukit::half;
  using output = float;
  using epilogue = test::add_position;
  static constexpr layout of_b = layout::row_major;
  static constexpr bool gathers = true;
  static constexpr bool is_gated = true;
};

struct fp8_along_m : test::routed_types {
  using input = gpukit::float8_e4m3;
};

struct gathered_fp8 : fp8_along_m {
  static constexpr bool gathers = true;
};

struct gathered_fp8_along_k : along_k {
  using input = gpukit::float8_e5m2;
  static constexpr layout of_x = layout::col_major;
  static constexpr bool gathers = true;
};

struct only_gathered : test::routed_types {
  static constexpr groups_along groups = groups_along::nothing;
  static constexpr layout of_x = layout::col_major;
  static constexpr layout of_d = layout::col_major;
  static constexpr bool gathers = true;
};

template <class Vendor>
struct on_vendor : test::routed_types {
  using vendor = Vendor;
  static constexpr bool gathers = true;
};

/// Groups of 0, 1, 7, 0, 0, 129, 3, 64 and 0 rows, and 20 rows in none. A GPU gets several waves of tiles.
routed_case uneven(double alpha = 1, double beta = 0) {
  routed_case given{224, 136, 264, {0, 1, 8, 8, 8, 137, 140, 204, 204}, alpha, beta};
  for (int group = 0; test::on_gpu && group < 60; ++group) {
    given.ends.push_back(given.ends.back() + group * group % 97);
  }
  given.rows = given.ends.back() + 20;
  return given;
}

/// Ones times weights of `group + 1`, 64 deep and 16 wide.
struct counted {
  static constexpr int k = 64;
  static constexpr int n = 16;

  counted(int rows, int groups)
      : ones(std::vector<bfloat16>(rows * k, bfloat16(1.0F))),
        results(std::vector<bfloat16>(rows * n, bfloat16(-1.0F))),
        group_ends(groups) {
    std::vector<bfloat16> values;
    for (int group = 0; group < groups; ++group) values.insert(values.end(), k * n, bfloat16(group % 100 + 1.0F));
    weights = gpukit::device_buffer<bfloat16>(values);
    x = row_major(ones.data(), rows, k);
    w = batched(col_major(weights.data(), k, n), groups, k * n);
    y = row_major(results.data(), rows, n);
  }

  /// The group that each row's results show, or -1.
  [[nodiscard]] std::vector<int> found_groups() const {
    std::vector<int> found;
    const std::vector<bfloat16> values = results.to_vector();
    for (std::size_t first = 0; first < values.size(); first += n) {
      found.push_back(static_cast<int>(static_cast<float>(values[first + n - 1])) / k - 1);
    }
    return found;
  }

  gpukit::device_buffer<bfloat16> ones;
  gpukit::device_buffer<bfloat16> weights;
  gpukit::device_buffer<bfloat16> results;
  gpukit::device_buffer<std::int32_t> group_ends;
  gpukit::matrix_view<bfloat16, layout::row_major> x;
  gpukit::matrix_view<bfloat16, layout::col_major> w;
  gpukit::matrix_view<bfloat16, layout::row_major> y;
};

/// It lets the next kernel start before it writes.
__global__ void write_ends_late(std::int32_t* to, const std::int32_t* from, int count) {
  gpukit::pdl_launch_dependents();
  gpukit::pdl_wait();
  for (int index = 0; index < count; ++index) {
    for (int turn = 0; turn < (test::on_gpu ? 2000 : 1); ++turn) __threadfence();
    to[index] = from[index];
  }
}

}  // namespace

TEST_CASE("groups along M are right under every plan, and leave later rows alone") {
  CHECK(routed_trial<along_m>(uneven()).check_every_plan() == test::has_hopper());
  CHECK(routed_trial<along_m>(uneven(0.5, -2)).check_every_plan() == test::has_hopper());
}

TEST_CASE("groups along K are right under every plan, and an empty one gives beta times C") {
  CHECK(routed_trial<along_k>(uneven()).check_every_plan() == test::has_hopper());
  CHECK(routed_trial<along_k>(uneven(2, 1)).check_every_plan() == test::has_hopper());
}

TEST_CASE("ends that fall, are negative or pass the rows count as the nearest that make sense") {
  const ends given = GENERATE(ends{0, 0, 0}, ends{-5, 30, 10, INT32_MIN, 50}, ends{20, INT32_MAX, 40, 71});
  routed_trial<along_m>({70, 24, 40, given}).check_every_plan();
  routed_trial<along_k>({70, 24, 40, given}).check_every_plan();
}

TEST_CASE("a single row, an empty K and a zero alpha keep to the groups") {
  routed_trial<along_m>({1, 8, 8, {0, 1}}).check_every_plan();
  routed_trial<along_k>({1, 7, 9, {0, 1}}).check_every_plan();
  routed_trial<along_m>({9, 0, 8, {2, 5}, 1, 2}).check_every_plan();
  routed_trial<along_m>({9, 8, 8, {2, 5}, 0, 2}).check_every_plan();
  routed_trial<along_k>({0, 8, 8, {0, 3}, 1, 2}).check_every_plan();
}

TEST_CASE("operands that TMA cannot load are repacked") {
  CHECK(routed_trial<along_m>({70, 33, 27, {3, 68}, 1, 0, 1}).check_every_plan() == test::has_hopper());
  CHECK(routed_trial<k_major_along_k>({70, 33, 27, {3, 68}}).check_every_plan() == test::has_hopper());
  CHECK(routed_trial<expert_layer>({70, 33, 27, {3, 68}, 1, 0, 1}).check_every_plan() == test::has_hopper());
}

TEST_CASE("gathered rows combine with groups, a gate and an epilogue, which sees the group and the caller's row") {
  routed_case given = uneven(1, 1);
  given.width = 100;
  given.n = 136;
  CHECK(routed_trial<expert_layer>(given).check_every_plan() == test::has_hopper());
}

TEST_CASE("scales follow their rows through groups and gathering") {
  CHECK(routed_trial<fp8_along_m>(uneven()).check_every_plan() == test::has_hopper());
  CHECK(routed_trial<gathered_fp8>(uneven()).check_every_plan() == test::has_hopper());
  CHECK_FALSE(routed_trial<gathered_fp8_along_k>({270, 20, 24, {3, 3, 260}}).check_every_plan());
}

TEST_CASE("rows are gathered without groups, from any layout") {
  routed_trial<only_gathered> trial({150, 200, 72, {150}, 1, -1});
  CHECK(trial.check_every_plan() == test::has_hopper());
  if (test::has_hopper()) trial.check({wgmma, 48, 32, 2, 1, 2});
}

TEST_CASE("a warp that gathers can also draw the tiles") {
  GPUKIT_NEEDS_HOPPER();
  if (!gpukit::detail::hopper::has_large_tiles) GPUKIT_SKIP("this build has no config that draws its tiles");
  const int rows = 80 * (gpukit::current_device_properties().multiprocessors + 3);
  routed_trial<only_gathered>({rows, 456, 8, {rows}}).check({wgmma, 80, 144});
}

TEST_CASE("a block goes through more tiles than its queue holds, in any thread order") {
  GPUKIT_NEEDS_HOPPER();
  const int groups = std::min(gpukit::current_device_properties().multiprocessors * 34, 4096);
  routed_case given{groups, 8, 8, {}};
  for (int group = 0; group < groups; ++group) given.ends.push_back(group + 1);
  routed_trial<along_m> trial(given);
  test::in_every_order([&] { trial.check({wgmma, 16, 32, 2, 1}); });
  trial.check({wgmma, 64, 32}, false);
}

TEST_CASE("a tall group's tiles are each computed once") {
  routed_trial<along_m> trial({700, 8, 72, {5, 690}});
  trial.check(trial.plans().back());
  if (test::has_hopper()) trial.check({wgmma, 32, 32});
}

TEST_CASE("a group along K may be longer than one accumulator takes") {
  GPUKIT_NEEDS_HOPPER();
  routed_trial<along_k>({33000, 2, 2, {70, 32990}}).check({wgmma, 16, 64});
  if (!test::on_gpu) return;
  constexpr int rows = 1 << 22;
  gpukit::device_buffer<bfloat16> values(std::vector<bfloat16>(rows * 8, bfloat16(1.1F)));
  gpukit::device_buffer<std::int32_t> end(ends{rows});
  gpukit::device_buffer<float> sums(64);
  const auto x = grouped(row_major(values.data(), rows, 8), end.data(), 1);
  gpukit::gemm(transposed(x), x, row_major(sums.data(), 8, 8), gemm_options().plan({wgmma, 64, 64}));
  const double term = std::pow(static_cast<float>(bfloat16(1.1F)), 2);
  CHECK(sums.to_vector()[0] == Approx(rows * term).epsilon(1e-3));
}

TEMPLATE_LIST_TEST_CASE("every vendor gives the same answers for groups", "", test::real_vendors) {
  routed_trial<on_vendor<TestType>> trial({150, 40, 24, {0, 1, 140, 147}});
  for (const gpukit::gemm_plan& plan : trial.plans()) {
    if (plan.kernel != wgmma) trial.check(plan);
  }
}

TEST_CASE("there may be 4096 groups") {
  counted given(40, 4096);
  ends sparse;
  std::vector<int> expected;
  for (int group = 0; group < 4096; ++group) {
    if (group % 105 == 0) expected.push_back(group % 100);
    sparse.push_back(static_cast<std::int32_t>(expected.size()));
  }
  given.group_ends.assign(sparse);
  const auto x = grouped(given.x, given.group_ends.data(), 4096);
  gpukit::gemm(x, given.w, given.y);
  CHECK(given.found_groups() == expected);
}

TEST_CASE("the kernel before may write the ends, and a graph replays with other sizes") {
  counted given(6, 3);
  gpukit::device_buffer<std::int32_t> wanted(ends{1, 1, 4});
  const gpukit::stream stream;
  const auto enqueue = [&] {
    gpukit::launch(write_ends_late, gpukit::launch_config{1, 1, 0, stream}.dependent(), given.group_ends.data(),
                   wanted.data(), 3);
    gpukit::gemm(grouped(given.x, given.group_ends.data(), 3), given.w, given.y, stream);
  };
  enqueue();
  stream.synchronize();
  CHECK(given.found_groups() == std::vector{0, 2, 2, 2, -1, -1});
  if (!gpukit::detail::graph::is_supported) return;
  const gpukit::detail::graph captured(stream, enqueue);
  for (const int first : {2, 5, 0}) {
    wanted.assign(ends{first, 6, 6});
    captured.launch(stream);
    stream.synchronize();
    std::vector<int> expected(6, 1);
    std::fill_n(expected.begin(), first, 0);
    CHECK(given.found_groups() == expected);
  }
}

TEST_CASE("groups and indices that do not fit are refused, and nothing is written") {
  counted given(6, 3);
  const std::int32_t* const at = given.group_ends.data();
  const auto with = [&](auto x, auto w) { gpukit::gemm(x, w, given.y); };
  const auto checked = [](auto a, auto b, auto d) { (void)gpukit::detail::checked_views(a, b, d, d); };
  CHECK_THROWS_WITH(with(grouped(given.x, at, 2), given.w), mentions("B has a batch count of 3, but with 2 groups"));
  CHECK_THROWS_WITH(with(grouped(given.x, at, 4097), given.w), mentions("the limits are 0 and 4096"));
  CHECK_THROWS_WITH(with(grouped(given.x, nullptr, 3), given.w), mentions("groups' ends is a null pointer"));
  CHECK_THROWS_WITH(with(grouped(batched(given.x, 3, 0), at, 3), given.w), mentions("A has a batch count of 3"));
  CHECK_THROWS_WITH(with(grouped(given.x, reinterpret_cast<const std::int32_t*>(given.y.data), 3), given.w),
                    mentions("C overlaps the array of the groups' ends"));
  const ends on_host{1, 2, 3};
  if (test::refuses_host_memory())
    CHECK_THROWS_WITH(with(grouped(given.x, on_host.data(), 3), given.w), mentions("ends"));
  CHECK_THROWS_WITH(checked(grouped(gathered(given.x, at, 3), at, 3), given.w, given.y),
                    mentions("C has 6 rows, but A has 3"));
  CHECK_THROWS_WITH(checked(gathered(gpukit::submatrix(given.x, 0, 0, 0, 64), at, 6), given.w, given.y),
                    mentions("from a view that has none"));
  const auto rows = transposed(grouped(given.x, at, 2));
  CHECK_THROWS_WITH(checked(rows, grouped(given.y, at + 1, 2), given.w), mentions("the same array of ends"));
  CHECK_THROWS_WITH(checked(rows, grouped(given.y, at, 2), given.w), mentions("C has a batch count of 3"));
  CHECK_THROWS_WITH(gpukit::gemm(grouped(given.x, at, 3), given.w, given.y,
                                 gemm_options().plan({gpukit::gemm_kernel::mma_sync, 256, 128, 1, 1, 1, 2})),
                    mentions("groups cannot be split along K"));
  gpukit::gemm(grouped(given.x, nullptr, 0), batched(col_major<bfloat16>(nullptr, 64, 16), 0, 0), given.y);
  CHECK(given.found_groups() == std::vector(6, -1));
}
