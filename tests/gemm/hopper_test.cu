// The Hopper kernel's pipeline, clusters and stores. tests/hopper/CMakeLists.txt shows what these cases catch.
#include <array>
#include <cstdint>
#include <gpukit/gemm.hpp>
#include <tuple>
#include <utility>
#include <vector>

#include "gemm/half_matrix.hpp"
#include "gemm/trial.hpp"

namespace {

namespace hopper = gpukit::detail::hopper;
using gpukit::gemm_options;
using gpukit::gemm_plan;
using gpukit::half;
using test::by_rows;
using test::half_matrix;

using trial = test::trial<gpukit::vendor::native, half, half, by_rows, by_rows, by_rows>;
using linear = test::trial<gpukit::vendor::native, half, half, by_rows, test::by_columns, by_rows>;
constexpr auto wgmma = gpukit::gemm_kernel::hopper;
constexpr auto configs = hopper::tile_configs<half>();

}  // namespace

TEST_CASE("a product of small whole numbers is exact, plain, with multicast and with split-K, in any thread order") {
  GPUKIT_NEEDS_HOPPER();
  constexpr int m = 264;
  constexpr int n = 328;
  constexpr int k = 712;
  const auto a_at = [](std::int64_t row, std::int64_t step) { return (row * 31 + step * step) % 11 % 3 - 1; };
  const auto b_at = [](std::int64_t step, std::int64_t column) { return (step * 17 + column * column) % 13 % 5 - 2; };
  auto a = half_matrix::of(m, k, a_at);
  auto b = half_matrix::of(k, n, b_at);
  // A's rows repeat after 11, and B's columns after 13.
  float sums[11][13] = {};
  for (int index = 0; index < 11 * 13 * k; ++index) {
    const int row = index % 11;
    const int column = index / 11 % 13;
    sums[row][column] += static_cast<float>(a_at(row, index / 143) * b_at(index / 143, column));
  }
  const std::vector<float> expected =
      half_matrix::of(m, n, [&](auto row, auto column) { return sums[row % 11][column % 13]; }).read();

  // The second split is so large that its sums take the place of the stages.
  const auto plan = GENERATE(gemm_plan{wgmma, 128, 112}, gemm_plan{wgmma, 128, 96, 2, 2},
                             gemm_plan{wgmma, 64, 128, 1, 1, 3}, gemm_plan{wgmma, 128, 128, 1, 1, 2});
  INFO(plan);
  test::in_every_order([&] {
    auto c = half_matrix::poisoned(m, n);
    gpukit::gemm(a.view(), b.view(), c.view(), gemm_options().plan(plan));
    REQUIRE((c.read() == expected));
  });
}

TEST_CASE("results that wait in registers leave during the next tile, in any thread order") {
  GPUKIT_NEEDS_HOPPER();
  if (!gpukit::detail::hopper::has_large_tiles) GPUKIT_SKIP("this build has no config that holds results");
  // One step, fewer than a tile has boxes to store, and more. With N not a multiple of 8, tiles leave both ways.
  const auto [n, k] = GENERATE(std::pair{264, 72}, std::pair{264, 40}, std::pair{260, 330});
  test::gemm_case given = test::case_of_many_tiles(k, 0, n);
  if (k == 330) given.alpha = -0.5;
  trial many_tiles(given);
  for (const gemm_plan& plan : {gemm_plan{wgmma, 128, 256}, gemm_plan{wgmma, 128, 208, 2, 1}}) {
    REQUIRE(many_tiles.has_several_tiles_per_block(plan));
    test::in_every_order([&] { many_tiles.check(gemm_options().plan(plan)); });
  }
}

TEST_CASE("C arrives during a tile's steps, in any thread order") {
  GPUKIT_NEEDS_HOPPER();
  if (!gpukit::detail::hopper::has_large_tiles) GPUKIT_SKIP("this build has no config that holds results");
  const auto [n, k] = GENERATE(std::pair{264, 72}, std::pair{264, 40}, std::pair{260, 600});
  test::gemm_case given = test::case_of_many_tiles(k, -1.5, n);
  if (k == 72) given.apart = test::placement{16, 16, true, true};  // one C for the whole batch
  if (k == 600) given.alpha = 0.5;
  trial many_tiles(given);
  many_tiles.check(gemm_options().plan({wgmma, 128, 144, 2, 1}));
  many_tiles.check(gemm_options().plan({wgmma, 64, 96}));
  test::in_every_order([&] { many_tiles.check(gemm_options().plan({wgmma, 128, 256})); });
}

TEST_CASE("C shares its buffers with the results of a single wave, in any thread order") {
  GPUKIT_NEEDS_HOPPER();
  test::gemm_case given{200, 200, 72};
  given.beta = -1.5;
  trial one_wave(given);
  for (const hopper::tile_config config : configs) {
    test::in_every_order([&] { one_wave.check(gemm_options().plan(config.widest_plan())); });
  }
}

TEST_CASE("the product and C are rounded once, together") {
  GPUKIT_NEEDS_HOPPER();
  // The product is 2049, which a half cannot hold, and the result is 1.
  auto a = half_matrix::of(136, 8, [](auto /*row*/, auto column) { return column == 0 ? 2042 : 1; });
  auto b = half_matrix::filled(8, 264, 1);
  for (const hopper::tile_config config : configs) {
    auto c = half_matrix::filled(136, 264, -2048);
    gpukit::gemm(1, a.view(), b.view(), 1, c.view(), gemm_options().plan(config.widest_plan()));
    CHECK(c.holds_only(1));
  }
}

TEST_CASE("the ring of stages stays in step when K has one step more than it has stages") {
  GPUKIT_NEEDS_HOPPER();
  const int batches = gpukit::current_device_properties().multiprocessors * 2 + 1;  // several tiles for each block
  std::vector blocks{std::pair{configs[0], hopper::half_sm_shared_bytes}};
  for (const hopper::tile_config config : configs) blocks.emplace_back(config, hopper::block_shared_bytes);
  for (const auto& [config, bytes] : blocks) {
    const int steps =
        hopper::shared_memory_plan(config, {config.m, true}, {64, false}, 1, bytes - hopper::reserved_bytes).stages + 1;
    auto a = half_matrix::of(std::int64_t{batches} * config.m, 64 * steps,
                             [](auto /*row*/, auto column) { return column / 64 % 3 + 1; });
    auto b = half_matrix::of(64 * steps, 64, [](auto row, auto /*column*/) { return row % 64 == row / 64 ? 1 : 0; });
    int sum = 0;
    for (int step = 0; step < steps; ++step) sum += step % 3 + 1;
    for (const int multicast : {1, 2}) {
      gemm_plan plan = config.widest_plan();
      plan.cluster_m = multicast;
      INFO(plan);
      auto c = half_matrix::poisoned(std::int64_t{batches} * config.m, 64);
      // Alternating signs keep the running total exact; a wrong call would leave its mark in it.
      for (int call = 0; call <= (test::on_gpu ? test::repeats(100) : 0); ++call) {
        gpukit::gemm(call % 2 == 0 ? 1 : -1, a.view(), b.view(), call == 0 ? 0 : 1, c.view(),
                     gemm_options().plan(plan));
      }
      REQUIRE(c.holds_only(static_cast<float>(sum)));
    }
  }
}

TEST_CASE("every width of every config is right") {
  GPUKIT_NEEDS_HOPPER();
  trial ragged({40, 264, 72});
  for (const hopper::tile_config config : configs) {
    for (gemm_plan plan = config.widest_plan(); plan.tile_n >= config.min_n;
         plan.tile_n -= config.product_grain(false, false)) {
      ragged.check(gemm_options().plan(plan));
    }
  }
}

TEST_CASE("a linear layer's wide tiles are right at the widths between, alone and in a cluster") {
  GPUKIT_NEEDS_HOPPER();
  if (!gpukit::detail::hopper::has_large_tiles) GPUKIT_SKIP("this build has no wide config");
  linear ragged({40, 520, 136});
  for (int width = 136; width < 256; width += 16) ragged.check(gemm_options().plan({wgmma, 128, width}));
  ragged.check(gemm_options().plan({wgmma, 128, 136, 1, 2, 2}));
  linear(test::case_of_many_tiles(136, -1.5, 264)).check(gemm_options().plan({wgmma, 128, 152}));
  CHECK_THROWS_WITH(ragged.check(gemm_options().plan({wgmma, 128, 136, 2, 1})), test::mentions("multiples of 16"));
}

TEST_CASE("every shape of cluster is right with every split, though some of its blocks have no tile") {
  GPUKIT_NEEDS_HOPPER();
  trial ragged({40, 72, 520});
  for (int m = 1; m <= hopper::max_cluster_size; m *= 2) {
    for (int n = 1; m * n <= hopper::max_cluster_size; n *= 2) {
      for (int split = 1; m * n * split <= hopper::max_cluster_size; ++split) {
        ragged.check(gemm_options().plan({wgmma, 16, 32, m, n, split}));
      }
    }
  }
}

TEST_CASE("decoding takes two steps at a time, and a batch runs the same plans without that") {
  GPUKIT_NEEDS_HOPPER();
  // Half a stage, an odd number of steps in parts of unequal length, and more than a lap of the ring. Of four blocks
  // that share A, two have no columns.
  const auto [k, split, sharing] = GENERATE(std::array{40, 1, 1}, std::array{312, 2, 1}, std::array{2120, 1, 1},
                                            std::array{312, 2, 4}, std::array{2120, 1, 2});
  test::gemm_case given{24, 88, k, GENERATE(1, 2)};
  given.beta = -1.5;
  const gemm_plan plan{wgmma, 32, 48, 1, sharing, split};
  const gpukit::detail::gemm_device device{8, 90, hopper::block_shared_bytes, {0, 8, 4, 2, 2, 1, 1, 1, 1}};
  REQUIRE(hopper::work_division({24, 88, k, given.batches}, device, plan).is_decoding == (given.batches == 1));
  linear ragged(given);
  test::in_every_order([&] { ragged.check(gemm_options().plan(plan)); });
  for (int width = 32; width <= 128 && given.batches == 1; width += 16)
    ragged.check(gemm_options().plan({wgmma, 64, width, sharing}));
}

TEST_CASE("an odd number of tiles leaves no cluster hanging") {
  GPUKIT_NEEDS_HOPPER();
  const auto [rows, columns] = GENERATE(std::pair{1, 1}, std::pair{3, 3}, std::pair{1, 7},
                                        std::pair{test::on_gpu ? 23 : 5, test::on_gpu ? 23 : 3});
  trial odd({64 * rows, 32 * columns, 64});
  odd.check(gemm_options().plan({wgmma, 64, 32, 2, 1}));
  odd.check(gemm_options().plan({wgmma, 64, 32, 2, 2}));
}

TEST_CASE("clusters that draw their tiles take each once and leave the counter at 0, in any thread order") {
  GPUKIT_NEEDS_HOPPER();
  if (!gpukit::detail::hopper::has_large_tiles) GPUKIT_SKIP("this build has no config that draws its tiles");
  const auto plan = GENERATE(gemm_plan{wgmma, 192, 112}, gemm_plan{wgmma, 128, 144, 2, 1});
  trial many_tiles(test::case_of_many_tiles(520, -1.5, 264));
  REQUIRE(many_tiles.has_several_tiles_per_block(plan));
  // On a GPU, a counter that is not left at 0 makes the next call skip tiles.
  const unsigned* const counter = hopper::counter_of<gpukit::vendor::nvidia>({});
  test::in_every_order([&] {
    many_tiles.check(gemm_options().plan(plan));
    if (!test::on_gpu) CHECK(*counter == 0);
  });
  many_tiles.check(gemm_options().plan(plan));
}

TEST_CASE("ping-pong warpgroups take their tiles in turn, in any thread order") {
  GPUKIT_NEEDS_HOPPER();
  if (!gpukit::detail::hopper::has_large_tiles) GPUKIT_SKIP("this build has no ping-pong config");
  // One step, a lap of the ring and a half, and two laps with a C.
  const auto [k, beta, width] = GENERATE(std::tuple{40, 0.0, 192}, std::tuple{520, 0.0, 160},
                                         std::tuple{776, -1.5, 128}, std::tuple{72, -1.5, 192});
  trial many_tiles(test::case_of_many_tiles(k, beta, 264));
  const gemm_plan plan{wgmma, 128, width, k == 520 ? 2 : 1, 1, 1, 1, true};
  REQUIRE(many_tiles.has_several_tiles_per_block(plan));
  test::in_every_order([&] { many_tiles.check(gemm_options().plan(plan)); });
}

TEST_CASE("a tail takes the rows or the columns that whole waves leave, and each element is added to once") {
  GPUKIT_NEEDS_HOPPER();
  const int many = gpukit::current_device_properties().multiprocessors + 1;
  test::gemm_case given =
      GENERATE_COPY(test::gemm_case{16 * many - 3, 32, 136}, test::gemm_case{13, 32 * many - 8, 136});
  given.beta = -1.5;
  trial past_a_wave(given);
  gemm_plan plan{wgmma, 16, 32};
  for (const gpukit::gemm_tail tail : {gpukit::gemm_tail{64, 128, 2}, gpukit::gemm_tail{16, 32, 1, 1, 3}}) {
    plan.tail = tail;
    past_a_wave.check(gemm_options().plan(plan));
  }
  CHECK_THROWS_WITH(trial({16, 32, 136}).check(gemm_options().plan(plan)), test::mentions("needs whole waves"));
  plan.tail.tile_n = 33;
  CHECK_THROWS_WITH(past_a_wave.check(gemm_options().plan(plan)), test::mentions("multiples of 16"));
}

TEST_CASE("a call keeps to its limit on SMs, in several launches if it must") {
  GPUKIT_NEEDS_HOPPER();
  constexpr int limit = 5;
  const int all = gpukit::current_device_properties().multiprocessors;
  const auto plan = GENERATE(gemm_plan{wgmma, 16, 32}, gemm_plan{wgmma, 64, 128}, gemm_plan{wgmma, 16, 32, 1, 1, 2});
  const int most = plan.cluster_split > 1 && test::on_gpu ? all / 4 : limit;  // a GPU is sure of no cluster in so few
  const gemm_options options = gemm_options().max_multiprocessors(most);
  trial({72, 264, 136}).check(options.plan(plan));

  auto a = half_matrix::filled(72, 136, 1);
  auto b = half_matrix::filled(136, 264, 1);
  auto c = half_matrix::poisoned(72, 264);
  namespace detail = gpukit::detail;
  const auto problem =
      detail::make_problem(1, 0, detail::checked_views(a.view(), b.view(), c.view(), c.view()), options);
  const auto call = detail::planner_for<gpukit::vendor::native>(problem, options);
  const hopper::gemm_part whole{call.plans.gemm()};
  const hopper::grid_shape grid =
      hopper::setup(problem, whole.gemm, whole, plan, call.plans.device()).arguments_for(configs[0]).grid;
  CHECK(grid.prefetch_blocks + grid.clusters * plan.cluster_split <= most);
  CHECK_THROWS_WITH(options.max_multiprocessors(0), test::mentions("a call needs at least 1"));
}
