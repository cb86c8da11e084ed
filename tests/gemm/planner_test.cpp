// The planner and the tile order, for an H100 that is only described.
#include <algorithm>
#include <cstdint>
#include <gpukit/gemm.hpp>
#include <random>
#include <set>
#include <tuple>
#include <vector>

#include "support/catch.hpp"

namespace {

using gpukit::gemm_kernel;
using gpukit::gemm_plan;
using gpukit::detail::ceil_div;
using gpukit::detail::gemm_description;
using gpukit::detail::gemm_device;
using test::mentions;

constexpr gemm_device h100{132, 90, 232448, {0, 132, 66, 39, 30, 22, 17, 15, 15}};

template <class Input = gpukit::half>
gpukit::detail::planner planner_for(gemm_description gemm, const gemm_device& device = h100) {
  static constexpr auto tiled = gpukit::detail::tiled_variants<gpukit::vendor::nvidia, Input>();
  static constexpr auto hopper = gpukit::detail::hopper::tile_configs<Input>();
  gemm.input = gpukit::element_traits<Input>::kind;
  return {gemm, device, {tiled, hopper, sizeof(Input) == 2 && gemm.a.is_k_major && gemm.b.is_k_major}};
}

std::int64_t count_blocks(const gemm_description& gemm, const gemm_plan& plan) {
  return ceil_div(gemm.m, plan.tile_m) * ceil_div(gemm.n, plan.tile_n) * plan.cluster_split * plan.scratch_split;
}

}  // namespace

TEST_CASE("every plan that is offered can be forced, and the first is the planner's choice") {
  std::mt19937_64 random(1);
  const auto side = [&] { return static_cast<std::int64_t>(1 + random() % (std::uint64_t{2} << random() % 16)); };
  for (int count = 0; count < 200; ++count) {
    gemm_description gemm{side(), side(), side(), count % 5 == 0 ? side() : 1};
    gemm.a.alignment = 2 << count % 7;
    const auto planner = planner_for(gemm);
    const std::vector<gemm_plan> plans = planner.all();
    REQUIRE(plans.front() == planner.best());
    REQUIRE(std::all_of(plans.begin(), plans.end(), [&](const gemm_plan& plan) {
      return planner.adopt(plan).scratch_bytes == plan.scratch_bytes && plan.estimated_microseconds > 0;
    }));
  }
}

TEST_CASE("skinny, short and deep shapes use most of the chip") {
  const auto gemm = GENERATE(gemm_description{1, 4096, 4096}, gemm_description{64, 1024, 14336},
                             gemm_description{9000, 520, 16}, gemm_description{32, 32, 1 << 22});
  const gemm_plan plan = planner_for(gemm).best();
  INFO(plan);
  CHECK(plan.kernel == (gemm.m == 1 ? gemm_kernel::skinny : gemm_kernel::hopper));
  CHECK(count_blocks(gemm, plan) >= 64);
}

TEST_CASE("a forced plan that the skinny kernel cannot run is refused with the reason") {
  const gemm_plan plan{gemm_kernel::skinny, 16, 16};
  CHECK(planner_for({16, 4096, 4096}).adopt(plan) == plan);
  CHECK_THROWS_WITH(planner_for({17, 4096, 4096}).adopt(plan), mentions("one tile must span D"));
  CHECK_THROWS_WITH(planner_for({16, 4096, 4096, 2}).adopt(plan), mentions("no batch"));
  CHECK_THROWS_WITH(planner_for({16, 4096, 4100}).adopt(plan), mentions("multiples of 16 bytes"));
  CHECK_THROWS_WITH(planner_for({16, 4096, 1 << 24}).adopt(plan), mentions("too long"));
  CHECK_THROWS_WITH(planner_for({16, 4096, 4096}).adopt({plan.kernel, 16, 128}), mentions("no such tile"));
  CHECK_THROWS_WITH(planner_for({16, 4096, 4096}).adopt({plan.kernel, 16, 16, 2}), mentions("no clusters"));
  CHECK_THROWS_WITH(planner_for<float>({16, 4096, 4096}).adopt(plan), mentions("16-bit or FP8"));
  CHECK_THROWS_WITH(planner_for({16, 4096, 4096}, {80, 75, 65536}).adopt(plan), mentions("older architecture"));
}

TEST_CASE("a tile's width is chosen to fill the last wave") {
  const gemm_description gemm{1536, 2288, 4096};  // twelve rows of tiles, and eleven columns of 208
  const gemm_plan plan = planner_for(gemm).best();
  INFO(plan);
  CHECK(count_blocks(gemm, plan) == h100.multiprocessors);
}

TEST_CASE("a few tiles past many whole waves go to a tail") {
  const gemm_description gemm{256 * 67, 2048, 8192};  // eight waves of the largest tiles, and an eighth of one
  const std::vector<gemm_plan> plans = planner_for(gemm).all();
  const auto with_tail =
      std::find_if(plans.begin(), plans.end(), [](const gemm_plan& plan) { return plan.tail && plan.tile_n == 256; });
  REQUIRE(with_tail != plans.end());
  CHECK(gpukit::detail::hopper::tail_cut(gemm, h100, *with_tail).tail.gemm.m == 256);
  gemm_plan without = *with_tail;
  without.tail = {};
  CHECK(with_tail->estimated_microseconds < planner_for(gemm).adopt(without).estimated_microseconds);
  CHECK_THROWS_WITH(planner_for({gemm.m, gemm.n, gemm.k, 2}).adopt(*with_tail), mentions("one matrix"));
  CHECK_THROWS_WITH(planner_for({gemm.m, gemm.n, 1 << 20}).adopt(*with_tail), mentions("only the tail may split K"));
}

TEST_CASE("an operand counts as reused only while the reads since its last one fit the cache") {
  gpukit::detail::read_history history;
  const char operands[2] = {};
  CHECK_FALSE(history.is_reuse(&operands[0], 10, 25));
  CHECK(history.is_reuse(&operands[0], 10, 25));
  CHECK_FALSE(history.is_reuse(&operands[1], 15, 25));
  CHECK(history.is_reuse(&operands[0], 11, 25));
  CHECK_FALSE(history.is_reuse(&operands[1], 15, 25));
}

TEST_CASE("long rows of a streamed operand are cut at cache lines") {
  gemm_description gemm{8, 57344, 8192};  // 512 tiles of 112 columns would fill four waves
  gemm.b.is_k_major = false;
  const gemm_plan plan = planner_for(gemm).best();
  INFO(plan);
  CHECK(plan.tile_n * plan.cluster_n % 64 == 0);
}

TEST_CASE("a short K with a beta stays on the Hopper kernel") {
  gemm_description gemm{GENERATE(512, 14336), 4096, GENERATE(16, 64, 256)};
  gemm.output = GENERATE(gpukit::element_kind::float16, gpukit::element_kind::float32);
  gemm.reads_c = true;
  CHECK(planner_for(gemm).best().kernel == gemm_kernel::hopper);
}

TEST_CASE("a narrow D gets tall tiles where only those fill the chip") {
  const gemm_description gemm{3072, 512, 8192};
  const gemm_plan plan = planner_for(gemm).best();
  INFO(plan);
  CHECK(count_blocks(gemm, plan) == 128);
}

TEST_CASE("more than two blocks share a load only if its lines are slow, or C is small") {
  gemm_description gemm{1000, 1256, 8952};
  const auto is_large = [](const gemm_plan& plan) { return plan.cluster_m * plan.cluster_n > 2; };
  const std::vector<gemm_plan> aligned = planner_for(gemm).all();
  CHECK(std::none_of(aligned.begin(), aligned.end(), is_large));
  gemm.a = gemm.b = {false, 16};
  CHECK(is_large(planner_for(gemm).best()));
  const std::vector<gemm_plan> small = planner_for({704, 704, 704}).all();
  CHECK(std::any_of(small.begin(), small.end(), is_large));
}

TEST_CASE("many waves of long tiles get no cluster of more than two, however slow their lines are") {
  gemm_description gemm{6128, 4784, 11688};
  gemm.a = gemm.b = {true, 16};
  gemm.c_alignment = 32;
  const gemm_plan plan = planner_for(gemm).best();
  INFO(plan);
  CHECK(plan.cluster_m * plan.cluster_n <= 2);
}

TEST_CASE("two blocks of one warpgroup share an SM, unless they have many long tiles or an SM each") {
  const auto has_two_blocks_per_sm = [](const gemm_description& gemm, const gemm_plan& plan) {
    return gpukit::detail::hopper::work_division(gemm, h100, plan).has_two_blocks_per_sm;
  };
  const gemm_plan plan{gemm_kernel::hopper, 64, 64};
  CHECK(has_two_blocks_per_sm({64, 64, 64, 1000}, plan));
  CHECK(has_two_blocks_per_sm({64, 64, 8192, 200}, plan));
  CHECK_FALSE(has_two_blocks_per_sm({64, 64, 8192, 1000}, plan));
  CHECK_FALSE(has_two_blocks_per_sm({64, 64, 64, 132}, plan));
  CHECK_FALSE(has_two_blocks_per_sm({128, 64, 64, 1000}, {gemm_kernel::hopper, 128, 64}));
  CHECK_FALSE(has_two_blocks_per_sm({128, 64, 64, 1000}, {gemm_kernel::hopper, 64, 64, 2}));
}

TEST_CASE("a forced plan that the Hopper kernel cannot run is refused with the reason") {
  const auto planner = planner_for({4096, 4096, 4096});
  const auto hopper = gemm_kernel::hopper;
  CHECK_THROWS_WITH(planner.adopt({hopper, 192, 256}), mentions("no such kernel"));
  CHECK_THROWS_WITH(planner.adopt({hopper, 120, 128}), mentions("a multiple of 16"));
  CHECK_THROWS_WITH(planner.adopt({hopper, 64, 144}), mentions("no such kernel"));
  CHECK_THROWS_WITH(planner.adopt({hopper, 128, 120}), mentions("multiples of 16"));
  CHECK_THROWS_WITH(planner.adopt({hopper, 128, 144, 1, 1, 1, 1, true}), mentions("a multiple of 32"));
  CHECK_THROWS_WITH(planner.adopt({hopper, 128, 192, 1, 1, 2, 1, true}), mentions("does not split K"));
  CHECK_THROWS_WITH(planner.adopt({gemm_kernel::mma_sync, 256, 128, 1, 1, 1, 1, true}),
                    mentions("only the Hopper kernel"));
  CHECK_THROWS_WITH(planner.adopt({hopper, 128, 128, 3}), mentions("a power of two"));
  CHECK_THROWS_WITH(planner.adopt({hopper, 128, 128, 2, 2, 3}), mentions("up to 8 blocks"));
}

TEST_CASE("every tile's stages, buffers and split-K buffer fit a block's shared memory") {
  namespace hopper = gpukit::detail::hopper;
  const bool a_is_k_major = GENERATE(true, false);
  const bool b_is_k_major = GENERATE(true, false);
  const int parts = GENERATE(1, 2, 7, 8);
  const bool pairs = GENERATE(false, true);
  const bool reads_boxes = GENERATE(false, true) && parts == 1;
  constexpr auto of_half = hopper::tile_configs<gpukit::half>();
  constexpr auto with_scales = hopper::tile_configs<gpukit::float8_e4m3, false, true>();
  std::vector<hopper::tile_config> configs(of_half.begin(), of_half.end());
  if (a_is_k_major && b_is_k_major) configs.insert(configs.end(), with_scales.begin(), with_scales.end());
  if (a_is_k_major && b_is_k_major && !pairs) configs.emplace_back(of_half[0]).is_for_decoding = true;
  for (const hopper::tile_config config : configs) {
    const bool has_two_blocks_per_sm = pairs && parts == 1 && config.consumer_groups() == 1 && !config.is_scaled;
    const int bytes =
        (has_two_blocks_per_sm ? hopper::half_sm_shared_bytes : hopper::block_shared_bytes) - hopper::reserved_bytes;
    const int usable_bytes = bytes - hopper::barrier_area_bytes - hopper::tile_alignment;
    for (int rows = 8; rows <= config.m; rows += 8) {
      for (int columns = 8; columns <= config.max_n; columns += 8) {
        const hopper::shared_memory_plan memory(config, {rows, a_is_k_major}, {columns, b_is_k_major}, parts, bytes,
                                                reads_boxes);
        const int subtiles = parts == 1 ? config.consumer_warps()
                                        : gpukit::detail::round_up(ceil_div(rows, 16) * ceil_div(columns, 32), parts);
        const int output_end =
            memory.buffer_offset + (memory.buffers - 1) * memory.buffer_stride + subtiles * hopper::subtile_bytes;
        const int last_read = memory.stages * memory.stage_bytes - memory.stage_bytes / config.stage_steps() +
                              std::max(config.scale_bytes() + config.m * 128, memory.b_offset + config.max_n * 128);
        const int room_for_c = memory.buffer_offset - memory.stages * memory.stage_bytes;
        const bool lacks_room_for_c = reads_boxes && room_for_c < subtiles * hopper::subtile_bytes;
        if (memory.stages < 3 || lacks_room_for_c || std::max(output_end, last_read) > usable_bytes) {
          FAIL(rows << "x" << columns << " in the config of " << config.m << " rows");
        }
      }
    }
  }
}

TEST_CASE("the tiles of a single wave that one GPC gets lie in a square, once K is deep enough to gain by it") {
  namespace hopper = gpukit::detail::hopper;
  const gemm_plan plan{gemm_kernel::hopper, 128, 128};
  CHECK(hopper::work_division({1024, 2048, 8192}, h100, plan).band_height == 4);
  CHECK(hopper::work_division({1024, 2048, 128}, h100, plan).band_height == 8);
}

TEST_CASE("ping-pong is refused for rows that it cannot store in boxes") {
  const gemm_plan plan{gemm_kernel::hopper, 128, 192, 1, 1, 1, 1, true};
  gemm_description gemm{4096, 4092, 512};
  CHECK_THROWS_WITH(planner_for(gemm).adopt(plan), mentions("multiples of 16 bytes"));
  gemm.n = 4096;
  CHECK(planner_for(gemm).adopt(plan) == plan);
  gemm.c_alignment = 8;
  CHECK_THROWS_WITH(planner_for(gemm).adopt(plan), mentions("multiples of 16 bytes"));
}

TEST_CASE("unaligned operands are repacked, or stay on tensor cores without scratch") {
  gemm_description gemm{4096, 32001, 4096};
  gemm.b = {false, 2};
  const gemm_plan plan = planner_for(gemm).best();
  CHECK(plan.kernel == gemm_kernel::hopper);
  CHECK_FALSE(plan.repacks_a);
  CHECK(plan.scratch_bytes == std::size_t{4096} * 32064 * 2);

  gemm.scratch_limit = 0;
  CHECK(planner_for(gemm).best().kernel == gemm_kernel::mma_sync);
}

TEST_CASE("the kernel follows the architecture that the code was built for") {
  const auto [architecture, kernel] =
      GENERATE(std::pair{90, gemm_kernel::mma_sync}, std::pair{80, gemm_kernel::mma_sync},
               std::pair{70, gemm_kernel::wmma}, std::pair{61, gemm_kernel::fma});
  const gemm_device older{80, architecture, std::size_t{96} * 1024};
  const auto planner = planner_for({4096, 4096, 4096}, older);
  CHECK(planner.best().kernel == kernel);
  CHECK_THROWS_WITH(planner.adopt({gemm_kernel::hopper, 128, 128}), mentions("sm_90a"));
}

TEST_CASE("a device on which no cluster fits gets plans without one") {
  const gemm_device slice{16, 90, 232448, {0, 16}};
  const auto planner = planner_for({128, 1024, 8192}, slice);
  for (const gemm_plan& plan : planner.all()) CHECK(plan.cluster_m * plan.cluster_n * plan.cluster_split == 1);
  CHECK(planner.best().kernel == gemm_kernel::hopper);
  CHECK_THROWS_WITH(planner.adopt({gemm_kernel::hopper, 128, 128, 2}), mentions("no cluster of that size fits"));
}

TEST_CASE("a limit on SMs counts only on clusters that fit wherever the other SMs lie") {
  CHECK(h100.limited_to(132) == h100);
  CHECK(h100.limited_to(131).clusters[2] == 65);
  CHECK(h100.limited_to(116).clusters[1] == 116);
  CHECK(h100.limited_to(116).clusters[2] == 53);
  CHECK(h100.limited_to(12).clusters[3] == 0);
  const gemm_plan plan = planner_for({1536, 2080, 4096}, h100.limited_to(120)).best();
  INFO(plan);
  CHECK(count_blocks({1536, 2080, 4096}, plan) <= 120);
}

TEST_CASE("sizes past the hardware's limits get the tiled kernel or an error that names the limit") {
  constexpr std::int64_t huge = std::int64_t{1} << 31;
  CHECK(planner_for({huge, 8, 8}).best().kernel != gemm_kernel::hopper);
  CHECK(planner_for({8, 8, huge}).best().kernel != gemm_kernel::hopper);
  CHECK_THROWS_WITH(planner_for({1, 1, 1, huge}).best(), mentions("the limit is 2^31 - 1 tiles"));
}

TEST_CASE("float takes the Hopper kernel only on request, and K-major") {
  gemm_description gemm{4096, 4096, 4096};
  gemm.b.is_k_major = false;
  CHECK(planner_for<float>(gemm).best().kernel == gemm_kernel::fma);
  gemm.allows_tf32 = true;
  const gemm_plan plan = planner_for<float>(gemm).best();
  CHECK(plan.kernel == gemm_kernel::hopper);
  CHECK(plan.repacks_b);
}

TEST_CASE("a plan names sm_90a only where a build for it would bring the Hopper kernel") {
  gemm_device plain_sm_90{132, 90, 232448};
  plain_sm_90.lacks_sm_90a = true;
  const auto names_it = [](const auto& planner) { return to_string(planner.best()).find("90a") != std::string::npos; };
  gemm_description gemm{4096, 4096, 4096};
  CHECK(names_it(planner_for(gemm, plain_sm_90)));
  CHECK_FALSE(names_it(planner_for(gemm)));
  CHECK_FALSE(names_it(planner_for<float>(gemm, plain_sm_90)));
  gemm.allows_tf32 = true;
  CHECK(names_it(planner_for<float>(gemm, plain_sm_90)));
}

TEST_CASE("the tile order visits every tile once") {
  const auto [rows, columns, band] =
      GENERATE(std::tuple{1, 1, 8}, std::tuple{7, 5, 3}, std::tuple{16, 9, 8}, std::tuple{3, 11, 16});
  const gpukit::tile::order order(rows, columns, 2, band, 3);
  std::set<std::tuple<int, int, int, int>> visited;
  for (int index = 0; index < order.count(); ++index) {
    const auto [row, column, batch, split] = order[index];
    REQUIRE((row >= 0 && row < rows && column >= 0 && column < columns && batch < 2 && split < 3));
    visited.emplace(row, column, batch, split);
  }
  CHECK(static_cast<int>(visited.size()) == rows * columns * 6);
}

TEST_CASE("the parts of K follow one another and none is empty") {
  const auto [steps, parts] = GENERATE(std::pair{8, 8}, std::pair{9, 8}, std::pair{100, 7});
  const gpukit::detail::step_partition partition(steps, parts);
  int next = 0;
  for (int part = 0; part < parts; ++part) {
    CHECK(partition[part].first == next);
    CHECK(partition[part].count >= steps / parts);
    next += partition[part].count;
  }
  CHECK(next == steps);
}
