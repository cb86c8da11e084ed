// FP8 and int8 operands with scales.
#include <cmath>
#include <cstdint>
#include <gpukit/gemm.hpp>
#include <tuple>
#include <utility>
#include <vector>

#include "gemm/scaled_trial.hpp"
#include "gemm/skinny_plans.hpp"

namespace {

using gpukit::col_major;
using gpukit::float8_e4m3;
using gpukit::gemm_options;
using gpukit::gemm_plan;
using gpukit::layout;
using gpukit::row_major;
using gpukit::scale_block;
using gpukit::scaled;
using test::mentions;
using test::scaled_trial;

constexpr std::int64_t whole = test::whole_side;
constexpr auto wgmma = gpukit::gemm_kernel::hopper;
using blocks = std::pair<scale_block, scale_block>;
constexpr blocks per_tensor{{whole, whole}, {whole, whole}};
constexpr blocks per_row{{1, whole}, {whole, 1}};
constexpr blocks per_block{{1, 128}, {128, 128}};
constexpr blocks on_both_sides{{1, 128}, {128, 1}};

struct by_rows : test::scaled_types {
  static constexpr bool has_blocks = false;
};

struct by_blocks : test::scaled_types {
  using b = gpukit::float8_e5m2;
  using output = gpukit::bfloat16;
};

struct row_major_scales : by_blocks {
  static constexpr layout of_scales = layout::row_major;
};

/// Neither operand is K-major, and D is computed as its transpose.
struct awkward_int8 : test::scaled_types {
  using a = std::int8_t;
  using b = std::int8_t;
  using epilogue = test::add_position;
  static constexpr layout of_a = layout::col_major;
  static constexpr layout of_b = layout::row_major;
  static constexpr layout of_d = layout::col_major;
  static constexpr bool has_blocks = false;
};

struct with_gate : test::scaled_types {
  using a = gpukit::float8_e5m2;
  using output = gpukit::half;
  static constexpr bool is_gated = true;
};

template <class Vendor>
struct on_vendor : by_blocks {
  using vendor = Vendor;
};

/// Ragged in every direction, with a short last block on each side.
test::scaled_case ragged(blocks of) {
  return test::on_gpu ? test::scaled_case{330, 584, 1096, of.first, of.second}
                      : test::scaled_case{70, 168, 328, of.first, of.second};
}

/// Operands of ones, and scales that end where their memory ends.
struct ones {
  ones(std::int64_t m, std::int64_t n, std::int64_t k, const std::vector<float>& of_a, const std::vector<float>& of_b)
      : a_values(std::vector<float8_e4m3>(m * k, 1)),
        b_values(std::vector<float8_e4m3>(k * n, 1)),
        a_scales(of_a),
        b_scales(of_b),
        results(m * n),
        a(row_major(a_values.data(), m, k)),
        b(col_major(b_values.data(), k, n)),
        d(row_major(results.data(), m, n)) {}

  gpukit::device_buffer<float8_e4m3> a_values;
  gpukit::device_buffer<float8_e4m3> b_values;
  gpukit::device_buffer<float> a_scales;
  gpukit::device_buffer<float> b_scales;
  gpukit::device_buffer<float> results;
  gpukit::matrix_view<float8_e4m3, layout::row_major> a;
  gpukit::matrix_view<float8_e4m3, layout::col_major> b;
  gpukit::matrix_view<float, layout::row_major> d;
};

}  // namespace

TEST_CASE("scales for a tensor, its rows or its columns are right under every plan, with fast sums too") {
  const auto [of, is_fast] =
      GENERATE(std::pair{per_tensor, false}, std::pair{per_row, false}, std::pair{per_row, true});
  CHECK(scaled_trial<by_rows>(ragged(of)).check_every_plan(is_fast) == test::has_hopper());
}

TEST_CASE("scales for blocks are right under every plan, in either layout") {
  CHECK(scaled_trial<by_blocks>(ragged(per_block)).check_every_plan() == test::has_hopper());
  CHECK(scaled_trial<row_major_scales>(ragged(on_both_sides)).check_every_plan() == test::has_hopper());
  CHECK(scaled_trial<row_major_scales>(ragged({{48, 256}, {whole, 80}})).check_every_plan() == test::has_hopper());
}

TEST_CASE("blocks that do not line up with the Hopper kernel's steps take the tiled kernel") {
  const blocks of = GENERATE(blocks{{1, 32}, {32, 1}}, blocks{{3, 50}, {7, 100}}, blocks{{1, 128}, {64, 128}});
  scaled_trial<by_blocks> trial({33, 40, 150, of.first, of.second});
  CHECK_FALSE(trial.check_every_plan());
  if (test::has_hopper()) CHECK_THROWS_WITH(trial.check({wgmma, 64, 64}), mentions("a multiple of 128 along K"));
  CHECK_FALSE(scaled_trial<by_rows>({9, 20, 19, {whole, 1}, {1, 1}}).check_every_plan());
}

TEST_CASE("every width of every config takes each column's own scale") {
  GPUKIT_NEEDS_HOPPER();
  const int columns = GENERATE(7, 48, 128);
  scaled_trial<by_blocks> trial({24, 400, 200, {5, 128}, {128, columns}});
  for (const auto config : gpukit::detail::hopper::tile_configs<float8_e4m3>()) {
    for (int width = config.max_n; width >= config.min_n; width -= 16) trial.check({wgmma, config.m, width});
  }
}

TEST_CASE("blocks with several tiles are right in any thread order") {
  GPUKIT_NEEDS_HOPPER();
  if (!gpukit::detail::hopper::has_large_tiles) GPUKIT_SKIP("this build has no config that stores in the background");
  const test::levels many{gpukit::current_device_properties().multiprocessors / 2 + 1};
  scaled_trial<by_blocks> plain({136, 264, 136, per_block.first, per_block.second, 1, 0, many});
  test::in_every_order([&] { plain.check({wgmma, 128, 256}); });
  plain.check({wgmma, 128, 176, 2, 1});
  plain.check({wgmma, 112, 240});
  plain.check({wgmma, 128, 192});  // with three buffers
  scaled_trial<by_blocks>({200, 264, 136, per_block.first, per_block.second, -0.5, 0, many})
      .check({wgmma, 192, 112, 1, 2});
  scaled_trial<by_rows>({136, 264, 136, per_tensor.first, per_tensor.second, 1, 0, many}).check({wgmma, 128, 256});
  scaled_trial<awkward_int8>({264, 136, 136, per_row.first, per_row.second, 1, 0, many}).check({wgmma, 128, 208});
  scaled_trial<by_rows>({136, 264, 136, per_row.first, per_row.second, 0.5, -2, many}).check({wgmma, 128, 208});
}

TEST_CASE("column-major scales of whole tiles, which come in vectors, are right with a gate and under split-K") {
  GPUKIT_NEEDS_HOPPER();
  scaled_trial<by_blocks> plain({136, 72, 392, per_block.first, per_block.second});
  plain.check({wgmma, 64, 64});
  plain.check({wgmma, 128, 64, 1, 1, 2});
  if (gpukit::detail::hopper::has_large_tiles)
    scaled_trial<by_blocks>({200, 72, 264, per_block.first, per_block.second}).check({wgmma, 192, 112});
  scaled_trial<with_gate>({64, 32, 264, per_block.first, per_block.second}).check({wgmma, 64, 64});
}

TEST_CASE("int8 with scales combines with repacking, a transposed D, beta and an epilogue") {
  test::scaled_case given = ragged(per_row);
  given.alpha = 0.25;
  given.beta = -2;
  CHECK(scaled_trial<awkward_int8>(given).check_every_plan() == test::has_hopper());
}

TEST_CASE("with scales, a sum of int8 may outgrow an int32") {
  constexpr int k = (1 << 17) + 128;
  gpukit::device_buffer<std::int8_t> values(std::vector<std::int8_t>(k, -128));
  gpukit::device_buffer<float> scale(std::vector<float>{0.5});
  gpukit::device_buffer<float> result(1);
  const auto a = scaled(col_major(values.data(), 1, k), col_major(scale.data(), 1, 1));
  const auto b = scaled(row_major(values.data(), k, 1), col_major(scale.data(), 1, 1));
  const auto options = gemm_options().epilogue(test::add_position{});
  gpukit::gemm(a, b, col_major(result.data(), 1, 1), test::has_hopper() ? options.plan({wgmma, 16, 32}) : options);
  CHECK(result.to_vector()[0] == 4096.0F * k);
}

TEST_CASE("the gate and up have scales of their own") {
  const blocks of = GENERATE(per_block, on_both_sides);
  test::scaled_case given = ragged(of);
  given.n = given.n / 2 + 4;
  given.beta = of.second.columns == 1 ? 1 : 0;
  CHECK(scaled_trial<with_gate>(given).check_every_plan() == test::has_hopper());
}

TEST_CASE("the skinny kernel takes each line's own scales") {
  GPUKIT_NEEDS_SKINNY(1);
  const int few = GENERATE(5, 13);
  const auto check = [&](auto trial, bool are_columns = false, int products = 1) {
    for (const gemm_plan& plan : test::skinny_plans(few, are_columns, products)) trial.check(plan);
  };
  check(scaled_trial<by_rows>({few, 75, 272, per_row.first, per_row.second, 2, -1}));
  check(scaled_trial<by_rows>({75, few, 272, per_row.first, per_tensor.second}), true);
  check(scaled_trial<by_blocks>({few, 139, 2192, per_block.first, per_block.second}));
  check(scaled_trial<row_major_scales>({few, 75, 528, {3, 256}, {128, 1}}));
  check(scaled_trial<with_gate>({few, 43, 272, on_both_sides.first, on_both_sides.second}), false, 2);
}

TEST_CASE("values and scales are shared along levels of batches independently") {
  const test::levels both{2, 3};
  const auto [of_scales, of_weights] =
      GENERATE_COPY(std::pair{both, test::levels{2, 3, true, true}}, std::pair{test::levels{2, 3, true, false}, both});
  scaled_trial<by_blocks> trial({9, 40, 150, per_block.first, {128, 16}, 1, 1, both, of_scales, of_weights});
  for (const gemm_plan& plan : {trial.plans().front(), trial.plans().back()}) trial.check(plan);
}

TEMPLATE_LIST_TEST_CASE("every vendor gives the same answers", "", test::real_vendors) {
  scaled_trial<on_vendor<TestType>> trial({70, 136, 200, per_block.first, per_block.second, 2, 1});
  for (const gemm_plan& plan : trial.plans()) {
    if (plan.kernel != wgmma) trial.check(plan);
  }
}

TEST_CASE("no scale is read past the end of its array, and an operand without scales counts as it is") {
  std::vector<float> of_rows(130);
  std::vector<float> expected;
  for (std::size_t row = 0; row < of_rows.size(); ++row) {
    of_rows[row] = static_cast<float>(row + 1);
    expected.insert(expected.end(), 200, 128 * of_rows[row]);
  }
  ones given(130, 200, 128, of_rows, std::vector<float>(200, 1));
  const auto a = scaled(given.a, col_major(given.a_scales.data(), 130, 1));
  gpukit::gemm(a, scaled(given.b, row_major(given.b_scales.data(), 1, 200)), given.d);
  CHECK((given.results.to_vector() == expected));
  gpukit::gemm(-1, given.a, given.b, 0, given.d);
  CHECK((given.results.to_vector() == std::vector<float>(expected.size(), -128)));
  gpukit::gemm(a, given.b, given.d);
  CHECK((given.results.to_vector() == expected));
}

TEST_CASE("the kind of scale does not depend on a side being 1, and neither an empty K nor a zero alpha reads one") {
  const auto [m, n] = GENERATE(std::pair{1, 1}, std::pair{1, 5}, std::pair{5, 1});
  ones given(m, n, 32, std::vector<float>(m, 2), std::vector<float>(n, 3));
  const auto a = scaled(given.a, row_major(given.a_scales.data(), m, 1));
  const auto b = scaled(given.b, row_major(given.b_scales.data(), 1, n));
  gpukit::gemm(0.25, a, b, 0, given.d);
  CHECK(given.results.to_vector() == std::vector<float>(m * n, 48));
  given.a_scales.assign(std::vector<float>(m, NAN));
  gpukit::gemm(0, a, b, 0.5, given.d);
  gpukit::gemm(1, scaled(gpukit::submatrix(given.a, 0, 0, m, 0), a.scales),
               scaled(gpukit::submatrix(given.b, 0, 0, 0, n), b.scales), 0.5, given.d);
  CHECK(given.results.to_vector() == std::vector<float>(m * n, 12));
}

TEST_CASE("FP8 sums keep their bits unless the caller asks for fast ones") {
  if (!test::on_gpu) GPUKIT_SKIP("the simulator sums FP8 in float");
  constexpr int k = 16384;
  ones given(8, 8, k, {1}, {1});
  std::vector<float8_e4m3> values(8 * k, 1);
  values[0] = 256;
  given.a_values.assign(values);
  given.b_values.assign(values);
  for (const gemm_plan& plan : gpukit::gemm_plans(given.a, given.b, given.d)) {
    gpukit::gemm(given.a, given.b, given.d, gemm_options().plan(plan));
    CHECK(std::abs(given.results.to_vector()[0] - 81919) <= 128);
  }
  if (!test::has_hopper()) return;
  gpukit::gemm(given.a, given.b, given.d, gemm_options().fast_accumulation().plan({wgmma, 64, 32}));
  CHECK(given.results.to_vector()[0] < 81919 - 128);
}

TEST_CASE("scales that do not fit are refused, and nothing is written") {
  ones given(6, 10, 200, std::vector<float>(64, 1), std::vector<float>(64, 1));
  given.results.assign(std::vector<float>(60, 7));
  const auto scales = [&](int rows, int columns) { return row_major(given.a_scales.data(), rows, columns); };
  const auto with = [&](auto of_a) { gpukit::gemm(scaled(given.a, of_a), given.b, given.d); };
  CHECK_THROWS_WITH(with(scales(3, 1)), mentions("A has 6x200 values and 3x1 scales"));
  CHECK_THROWS_WITH(with(row_major<float>(nullptr, 6, 1)), mentions("A's scales is a null pointer"));
  CHECK_THROWS_WITH(with(gpukit::batched(scales(6, 1), 2, 6)), mentions("A's scales has a batch count of 2"));
  CHECK_THROWS_WITH(with(row_major(given.results.data(), 6, 1)), mentions("C overlaps the view of A's scales"));
  const auto planned = [&](auto of_b, scale_block block) {
    (void)gpukit::detail::checked_views(given.a, scaled(given.b, of_b, block), given.d, given.d);
  };
  CHECK_THROWS_WITH(planned(scales(1, 1), {128, 128}),
                    mentions("in blocks of 128x128, which need 2x1 scales, not 1x1"));
  CHECK_THROWS_WITH(planned(scales(1, 1), {0, 128}), mentions("B has blocks of 0x128"));
  std::vector<float> on_host(6, 1);
  if (test::refuses_host_memory()) CHECK_THROWS_WITH(with(row_major(on_host.data(), 6, 1)), mentions("A's scales"));
  CHECK(given.results.to_vector() == std::vector<float>(60, 7));
}
