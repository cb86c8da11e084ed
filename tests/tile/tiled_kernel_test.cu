#define GPUKIT_EVERY_KERNEL

#include <algorithm>
#include <cstdint>
#include <gpukit/gemm/tiled_configs.hpp>
#include <limits>
#include <random>
#include <tuple>
#include <vector>

#include "matrices.hpp"
#include "support/catch.hpp"
#include "support/vendors.hpp"
#include "vendors.hpp"

namespace {

using gpukit::bfloat16;
using gpukit::gemm_kernel;
using gpukit::half;
using gpukit::detail::tiled_variant;
namespace vendor = gpukit::vendor;

constexpr auto by_rows = gpukit::layout::row_major;
constexpr auto by_columns = gpukit::layout::col_major;

/// Depends on the position, and would show if it ran twice.
struct add_position {
  template <class T>
  __host__ __device__ T operator()(T value, gpukit::position at) const {
    return value + static_cast<T>(at.row % 3 - at.column % 5 + at.batch);
  }
};

/// A and B have the same layout, so one of them is K-major; the two layouts cover every way to load an operand.
template <class Vendor, class Input, gpukit::layout Layout, class Output = gpukit::detail::accumulator_for<Input>>
struct setup {
  using vendor = Vendor;
  using problem = gpukit::detail::gemm_problem<
      Input, Layout, Layout, gpukit::detail::gemm_result<gpukit::detail::accumulator_for<Input>, Output, add_position>>;
};

#ifdef GPUKIT_SIMULATE
/// The atom as a device pass for gfx906 sees it.
struct missing_cores : gpukit::warp::matrix_core_atom<vendor::amd_cdna, half> {
  static constexpr bool is_in_this_pass = false;
};

using setups =
    std::tuple<setup<vendor::nvidia, half, by_rows, half>, setup<vendor::nvidia, bfloat16, by_columns>,
               setup<vendor::nvidia, float, by_rows>, setup<vendor::nvidia, double, by_columns>,
               setup<vendor::nvidia, std::int8_t, by_rows>, setup<vendor::iluvatar, float, by_columns>,
               setup<test::iluvatar_with_cores, half, by_rows>, setup<vendor::metax, double, by_rows>,
               setup<vendor::amd_cdna, bfloat16, by_columns>, setup<vendor::amd_rdna, std::int8_t, by_columns>>;
#else
using setups = std::tuple<setup<vendor::native, half, by_rows, half>, setup<vendor::native, bfloat16, by_columns>,
                          setup<vendor::native, float, by_rows>, setup<vendor::native, double, by_columns>,
                          setup<vendor::native, std::int8_t, by_rows>>;
#endif

struct scenario {
  int m;
  int n;
  int k;
  test::placement place{};
  int beta = 0;
  int batches = 1;
  int splits = 1;
};

constexpr int alpha = 2;

std::vector<scenario> scenarios_for(const tiled_variant& variant) {
  const int m = variant.tile_m;
  const int n = variant.tile_n;
  const int k = variant.tile_k;
  std::vector<scenario> list{
      {1, 1, 1},
      {m, n, 1},                       // a whole tile
      {m + 1, 19, k + 3, {}, 3},       // ragged, with aligned lines
      {21, n + 5, 2 * k - 1, {3, 1}},  // nothing aligned
      {17, 23, k + 1, {2, 2}, -1, 2},  // aligned to two elements; a batch
      {9, 30, 0, {}, 3},               // A and B are null
      {5, 7, 3 * k + 1, {}, 0, 2, 3},
  };
  if (test::on_gpu) {
    for (int steps = 1; steps <= 6; ++steps) list.push_back({2 * m + 8, 2 * n + 16, steps * k});
    list.push_back({10 * m - 1, 2 * n + 1, k + 1, {1, 1}, 1});
  }
  return list;
}

/// Raw sums from the parts of K, added up.
template <class Sum>
test::plain_matrix total_of(const std::vector<Sum>& partial_sums, const scenario& run) {
  test::plain_matrix total{run.m, run.n, std::vector<double>(partial_sums.size() / run.splits)};
  for (std::size_t i = 0; i < partial_sums.size(); ++i) total.elements[i % total.elements.size()] += partial_sums[i];
  return total;
}

template <class Setup>
void check(int variant, const scenario& run) {
  using problem_type = typename Setup::problem;
  using input = typename problem_type::input;
  using output = typename problem_type::output;
  using sum = typename problem_type::accumulator;
  const tiled_variant config = gpukit::detail::tiled_variants<typename Setup::vendor, input>().at(variant);
  INFO(name_of(config.kernel) << " " << config.tile_m << "x" << config.tile_n << " on " << run.m << "x" << run.n << "x"
                              << run.k);

  std::mt19937_64 random(run.m + run.k);
  const test::random_matrix<input, problem_type::layout_a> a(run.m, run.k, run.batches, run.place, random);
  const test::random_matrix<input, problem_type::layout_b> b(run.k, run.n, run.batches, run.place, random);
  const test::random_matrix<output, by_rows> c(run.m, run.n, run.batches, run.place, random);
  auto partial_sums = test::guarded<sum>::poisoned(run.splits > 1 ? run.splits * run.batches * run.m * run.n : 0);
  problem_type problem{{c.view, c.view, alpha, static_cast<sum>(run.beta), {}, {}}, a.view, b.view};
  problem.splits = run.splits;
  problem.partial_sums = partial_sums.data();
  gpukit::detail::launch_tiled<typename Setup::vendor>(problem, variant, {});

  const bool is_split = run.splits > 1;
  if (is_split) CHECK(c.read().elements == c.values.elements);
  const double tolerance = config.is_tf32 ? test::tf32_tolerance : test::sum_tolerance<sum>;
  const double rounding = sizeof(output) == 2 ? 0x1p-11 : test::sum_tolerance<sum>;
  const auto is_right = [&](double got, int row, int column, int batch) {
    const test::dot_product dot(a.values, b.values, row, column, batch);
    const double scaled = alpha * dot.value + run.beta * c.values(row, column, batch);
    const double expected = is_split ? dot.value : add_position{}(scaled, {row, column, batch});
    return std::abs(got - expected) <= tolerance * alpha * dot.magnitude + rounding * (std::abs(expected) + 4);
  };
  CHECK(test::count_wrong(is_split ? total_of(partial_sums.read(), run) : c.read(), is_right) == 0);
}

/// Calls `body(index, variant)` for each variant that the device can run.
template <class Vendor, class Input, class Body>
void for_each_variant(const Body& body) {
  int index = 0;
  for (const tiled_variant& variant : gpukit::detail::tiled_variants<Vendor, Input>()) {
    if (variant.min_architecture <= gpukit::detail::current_target<Vendor>().architecture &&
        variant.shared_bytes <= gpukit::current_device_properties<Vendor>().shared_bytes_per_block) {
      body(index, variant);
    }
    ++index;
  }
}

template <class Vendor, class Input>
bool offers(gemm_kernel kernel) {
  const auto variants = gpukit::detail::tiled_variants<Vendor, Input>();
  return std::any_of(variants.begin(), variants.end(), [&](const tiled_variant& one) { return one.kernel == kernel; });
}

template <class Vendor, class Input>
void check_table() {
  const auto variants = gpukit::detail::tiled_variants<Vendor, Input>();
  CHECK(variants[0].kernel == gemm_kernel::fma);
  CHECK(variants[0].shared_bytes <= std::size_t{Vendor::shared_bytes_per_block});
  for (const tiled_variant& variant : variants) {
    CHECK(variant.shared_bytes <= std::size_t{99} * 1024);  // what sm_86 and sm_89 have
    CHECK(std::count_if(variants.begin(), variants.end(), [&](const tiled_variant& other) {
            return other.kernel == variant.kernel && other.tile_m == variant.tile_m && other.tile_n == variant.tile_n;
          }) == 1);
  }
}

}  // namespace

TEMPLATE_LIST_TEST_CASE("every variant of the tiled kernel is right at edges, offsets, batches and splits", "",
                        setups) {
  for_each_variant<typename TestType::vendor, typename TestType::problem::input>(
      [](int index, const tiled_variant& variant) {
        for (const scenario& run : scenarios_for(variant)) check<TestType>(index, run);
      });
}

TEMPLATE_LIST_TEST_CASE("whole tiles go round the pipeline in any order of threads", "", setups) {
  for_each_variant<typename TestType::vendor, typename TestType::problem::input>(
      [](int index, const tiled_variant& variant) {
        test::in_every_order([&] { check<TestType>(index, {variant.tile_m, variant.tile_n, 5 * variant.tile_k}); });
      });
}

TEMPLATE_LIST_TEST_CASE("the variants are distinct, and one fits every chip", "", test::vendors) {
  check_table<TestType, half>();
  check_table<TestType, float>();
  check_table<TestType, std::int8_t>();
  if constexpr (TestType::has_fp64) check_table<TestType, double>();
}

#ifdef GPUKIT_SIMULATE
TEST_CASE("an AMD chip without matrix cores still computes their plan") {
  using config = gpukit::detail::tiled_config<vendor::amd_cdna, half, missing_cores, 128, 128, 32, 256, 2, 1>;
  const gpukit::device_buffer<half> ones(std::vector<half>(70, 1.0F));
  auto c = test::guarded<float>::poisoned(1);
  const setup<vendor::amd_cdna, half, by_rows>::problem problem{{{}, gpukit::row_major(c.data(), 1, 1), 1, 0, {}},
                                                                gpukit::row_major(ones.data(), 1, 70),
                                                                gpukit::row_major(ones.data(), 70, 1)};
  gpukit::detail::launch_tiled_config<vendor::amd_cdna, config>(problem, {});
  CHECK(c.read().front() == 70);
}

TEST_CASE("the traits choose the atoms") {
  CHECK(offers<vendor::nvidia, half>(gemm_kernel::mma_sync));
  CHECK(offers<test::nvidia_without_ptx, half>(gemm_kernel::wmma));
  CHECK_FALSE(offers<test::nvidia_without_ptx, half>(gemm_kernel::mma_sync));
  CHECK(offers<vendor::amd_cdna, half>(gemm_kernel::matrix_core));
  CHECK_FALSE(offers<vendor::amd_rdna, half>(gemm_kernel::matrix_core));
  CHECK(offers<vendor::metax, half>(gemm_kernel::matrix_core) == gpukit::detail::matrix_cores_requested);
  CHECK(offers<vendor::iluvatar, half>(gemm_kernel::matrix_core) == gpukit::detail::matrix_cores_requested);
}
#else
TEST_CASE("lines may lie more than 2^31 elements apart", "[huge]") {
  // A and B are the same 2x2 matrix, whose second row starts where an int cannot reach.
  constexpr std::int64_t pitch = (std::int64_t{1} << 31) + 16;
  gpukit::device_buffer<std::int8_t> memory(pitch + 2);
  const std::vector<std::int8_t> elements{1, 2, 3, 4};
  for (const int row : {0, 1}) {
    REQUIRE(gpukit::detail::api::copy_bytes(memory.data() + row * pitch, &elements[2 * row], 2, {}) == 0);
  }
  const auto both = gpukit::row_major(memory.data(), 2, 2, pitch);
  for_each_variant<vendor::native, std::int8_t>([&](int index, const tiled_variant& /*variant*/) {
    auto c = test::guarded<std::int32_t>::poisoned(4);
    const setup<vendor::native, std::int8_t, by_rows>::problem problem{
        {{}, gpukit::row_major(c.data(), 2, 2), 1, 0, {}}, both, both};
    gpukit::detail::launch_tiled<vendor::native>(problem, index, {});
    CHECK(c.read() == std::vector<std::int32_t>{7, 10 - 1, 15 + 1, 22});  // with add_position
  });
}
#endif
