// Kernels written on <gpukit/tile.hpp>, on each backend.
#include <cstdint>
#include <gpukit/tile.hpp>
#include <numeric>
#include <tuple>
#include <vector>

#include "support/catch.hpp"
#include "support/guarded.hpp"
#include "support/vendors.hpp"
#include "vendors.hpp"
#include "versus/gemm/tile_gemm_example.hpp"

namespace {

using gpukit::bfloat16;
using gpukit::float8_e4m3;
using gpukit::float8_e5m2;
using gpukit::matrix_view;
using gpukit::detail::convert;
namespace vendor = gpukit::vendor;
using vendor::native;

constexpr auto by_rows = layout::row_major;
constexpr auto by_columns = layout::col_major;

/// Small integers, with poison between the lines.
template <class T, layout Layout>
struct matrix {
  matrix(int rows, int columns, int seed, int padding)
      : shape{nullptr, rows, columns, gpukit::detail::round_up(Layout == by_rows ? columns : rows, 16) + padding},
        seed(seed),
        device(values([&](int row, int column) { return at(row, column); })) {}

  [[nodiscard]] int at(int row, int column) const { return (row * seed + column * 3 + row * column % 5) % 7 - 3; }

  template <class Value>
  [[nodiscard]] std::vector<T> values(const Value& value) const {
    std::vector<T> all(shape.lines() * shape.leading_dimension, test::poison<T>());
    for (int row = 0; row < shape.rows; ++row) {
      for (int column = 0; column < shape.columns; ++column)
        all[shape.offset(row, column)] = convert<T>(value(row, column));
    }
    return all;
  }

  template <class Value>
  [[nodiscard]] bool holds(const Value& value) const {
    const std::vector<T> expected = values(value);
    return std::equal(expected.begin(), expected.end(), device.read().begin(), test::same_bits<T>);
  }

  matrix_view<T, Layout> view() { return {device.data(), shape.rows, shape.columns, shape.leading_dimension}; }

  matrix_view<T, Layout> shape;
  int seed;
  test::guarded<T> device;
};

template <class A, class B>
int product_at(const A& a, const B& b, int row, int column, int depth) {
  int sum = 0;
  for (int k = 0; k < depth; ++k) sum += a.at(row, k) * b.at(k, column);
  return sum;
}

template <class Vendor>
void check_example(int m, int n, int k, int padding) {
  CAPTURE(m, n, k, padding);
  matrix<half, by_rows> a(m, k, 2, padding);
  matrix<half, by_rows> b(k, n, 4, padding);
  matrix<half, by_rows> c(m, n, 1, padding);
  tile::launch<tile_gemm, Vendor>({}, a.view(), b.view(), c.view());
  CHECK(c.holds([&](int row, int column) { return product_at(a, b, row, column, k); }));
}

/// C = 2·A·B + C, once with A from shared memory and once from registers; and the greatest of each row of A·B, plus the
/// sum of that row of A.
template <layout LayoutA, layout LayoutB, layout LayoutC, int Depth>
struct in_layouts {
  template <class Backend>
  struct kernel {
    using block = tile::block_shape<Backend, 64>;
    using sum = typename block::sum;

    tile::global<block, 64, Depth, LayoutA> a;
    tile::global<block, Depth, 96, LayoutB> b;
    matrix_view<sum, LayoutC> c;
    matrix_view<sum, by_rows> of_rows;
    tile::pipeline<block> pipeline{tile::count(c.rows, 64), a, b};

    struct work {
      int row;
      int steps;
    };

    [[nodiscard]] __device__ work find(int number) const { return {number * 64, tile::count(a.columns(), Depth)}; }

    template <class Stage>
    __device__ void load(const work& item, int step, Stage& stage) const {
      stage.load(a, {item.row, step * Depth});
      stage.load(b, {step * Depth, 0});
    }

    template <class Stages>
    __device__ void compute(const work& item, Stages& stages) const {
      tile::accumulator<block, 96> sums;
      tile::per_row<block> of_a;
      stages.for_each([&](auto stage) {
        const auto elements = tile::load(stage[a]);
        of_a += tile::reduce_rows(elements, gpukit::op::plus{});
        sums.multiply_add(stage[a], stage[b]);
        if constexpr (Backend::is_hopper && !block::sums_are_fragments) {
          sums.multiply_add(stage[a], stage[b]);
        } else {
          sums.wait();
          sums.multiply_add(LayoutA == by_rows ? tile::as_a(elements) : tile::as_a(stage[a]), stage[b]);
          // The operand has been destroyed, so its product has ended, and this adds no NaN.
          of_a += tile::reduce_rows(sums.finished(), gpukit::op::maximum{}) * sum{0};
        }
      });
      auto twice = sums.wait();
      tile::store(c, {item.row, 0}, twice + tile::load<block, 96>(c, {item.row, 0}));
      twice.mask([&](int /*row*/, int column) { return column < b.columns(); }, -100000);
      tile::store(of_rows, {item.row, 0}, tile::reduce_rows(twice, gpukit::op::maximum{}) / sum{2} + of_a);
    }
  };
};

template <class Backend, layout LayoutA, layout LayoutB, layout LayoutC = by_rows, int Depth = 32>
struct setup {
  using backend = Backend;
  using kernels = in_layouts<LayoutA, LayoutB, LayoutC, Depth>;
  using a = matrix<typename Backend::input, LayoutA>;
  using b = matrix<typename Backend::input, LayoutB>;
  using sum = gpukit::detail::accumulator_for<typename Backend::input>;
  using c = matrix<sum, LayoutC>;
};

template <class Setup>
void check_operations(int padding) {
  constexpr int m = 150;
  constexpr int n = 91;
  constexpr int k = 170;
  typename Setup::a a(m, k, 2, padding);
  typename Setup::b b(k, n, 4, padding);
  typename Setup::c c(m, n, 5, padding);
  matrix<typename Setup::sum, by_rows> of_rows(m, 1, 1, 0);
  tile::launch_on<Setup::kernels::template kernel, typename Setup::backend>({}, a.view(), b.view(), c.view(),
                                                                            of_rows.view());
  CHECK(c.holds([&](int row, int column) { return 2 * product_at(a, b, row, column, k) + c.at(row, column); }));
  const auto of_row = [&](int row, int /*column*/) {
    int greatest = -100000;
    int total = 0;
    for (int column = 0; column < n; ++column) greatest = std::max(greatest, product_at(a, b, row, column, k));
    for (int along = 0; along < k; ++along) total += a.at(row, along);
    return greatest + total;
  };
  CHECK(of_rows.holds(of_row));
}

template <class Vendor, class Input>
using on = tile::warp_backend<Vendor, Input>;
template <class Input>
using on_hopper = tile::hopper_backend<Input>;

using warp_setups = std::tuple<
    setup<on<native, half>, by_columns, by_columns>, setup<on<native, std::int8_t>, by_rows, by_rows, by_columns>,
    setup<on<native, double>, by_columns, by_rows>, setup<on<test::cautious, std::int8_t>, by_columns, by_rows>,
    setup<on<native, float>, by_rows, by_columns>, setup<on<native, float8_e5m2>, by_rows, by_rows>,
#ifdef GPUKIT_SIMULATE
    setup<on<vendor::amd_cdna, half>, by_columns, by_rows>,
    setup<on<test::iluvatar_with_cores, half>, by_rows, by_columns>,
#endif
    setup<on<test::nvidia_without_ptx, half>, by_columns, by_rows>>;
using hopper_setups = std::tuple<setup<on_hopper<half>, by_columns, by_rows, by_rows, 128>,
                                 setup<on_hopper<bfloat16>, by_rows, by_columns, by_columns, 128>,
                                 setup<on_hopper<std::int8_t>, by_rows, by_columns, by_rows, 128>,
                                 setup<on_hopper<float8_e4m3>, by_rows, by_columns, by_rows, 128>,
                                 setup<on_hopper<float>, by_rows, by_columns, by_rows, 64>>;

/// Reads back what it has just stored, adds to a value for each row in place, and replaces half of an accumulator.
template <class Backend>
struct in_place {
  using block = tile::block_shape<Backend, 64>;

  tile::global<block, 64, 64> a;
  tile::global<block, 64, 32> b;
  matrix_view<float, by_rows> c;
  matrix_view<float, by_rows> of_rows;
  int batch;
  tile::pipeline<block> pipeline{1, a, b};

  struct work {
    int steps = 1;
  };

  [[nodiscard]] __device__ work find(int /*number*/) const { return {}; }

  template <class Stage>
  __device__ void load(const work& /*item*/, int /*step*/, Stage& stage) const {
    stage.load(a, {});
    stage.load(b, {});
  }

  template <class Stages>
  __device__ void compute(const work& /*item*/, Stages& stages) const {
    tile::accumulator<block, 64> sums;
    sums.finished().fill(Backend::is_hopper ? 7 : 8);
    stages.for_each([&](auto stage) { sums.multiply(stage[a], stage[b]); });
    tile::store(c, {0, 0, batch}, sums.wait());
    const auto totals = tile::reduce_rows(tile::load<block, 64>(c, {}), gpukit::op::plus{});
    tile::store(of_rows, {}, tile::load<block, 1>(of_rows, {}) + totals);
  }
};

void check_in_place(int padding, int batch = 0) {
  matrix<half, by_rows> a(64, 64, 2, padding);
  matrix<half, by_rows> b(64, 32, 4, padding);
  matrix<float, by_rows> c(64, 64, 1, 0);
  matrix<float, by_rows> of_rows(64, 1, 5, 1);  // unaligned, which does not keep the kernel from TMA
  tile::launch<in_place>({}, a.view(), b.view(), gpukit::batched(c.view(), 1, 4096), of_rows.view(), batch);
  const int kept = test::has_hopper() && padding == 0 ? 7 : 8;
  const auto c_at = [&](int row, int column) { return column < 32 ? product_at(a, b, row, column, 64) : kept; };
  const auto of_row = [&](int row, int /*column*/) {
    int total = of_rows.at(row, 0);
    for (int column = 0; column < 64; ++column) total += c_at(row, column);
    return total;
  };
  CHECK(c.holds(c_at));
  CHECK(of_rows.holds(of_row));
}

__global__ void write_depths(int* depths) {
  gpukit::pdl_launch_dependents();
  depths[threadIdx.x] = static_cast<int>(threadIdx.x * 5 % 4 * 64);
}

/// Work item i multiplies the first `depths[i]` columns of A, which may be none.
template <class Backend>
struct with_depths {
  using block = tile::block_shape<Backend, 64>;

  tile::global<block, 64, 64> a;
  tile::global<block, 64, 32> b;
  matrix_view<float, by_rows> c;
  const int* depths;
  tile::schedule schedule;
  int mistake = 0;
  tile::pipeline<block> pipeline{c.rows / 64, schedule, tile::multicast(a), b};

  struct work {
    int number;
    int steps;
  };

  [[nodiscard]] __device__ work find(int number) const { return {number, depths[number / schedule.cluster_size] / 64}; }

  template <class Stage>
  __device__ void load(const work& /*item*/, int step, Stage& stage) const {
    stage.load(a, {0, step * 64 + (mistake == 1 ? 4 : 0)});
    stage.load(b, {step * 64, 0});
  }

  template <class Stages>
  __device__ void compute(const work& item, Stages& stages) const {
    tile::accumulator<block, 32> sums;
#ifdef GPUKIT_SIMULATE
    for (int turn = 0; mistake == 2 && turn < item.steps; ++turn) stages.next();
    if (mistake == 3) return;
    if (mistake == 5 && item.steps > 0) stages.in_turn([&] { stages.for_each([](auto /*stage*/) {}); });
    for (int turn = 0; mistake == 4 && turn < item.steps; ++turn) {
      const auto stage = stages.next();
      sums.multiply_add(stage[a], stage[b]);
      stages.release();
    }
#endif
    stages.for_each([&](auto stage) { sums.multiply_add(stage[a], stage[b]); });
    tile::store(c, {item.number * 64, 0}, sums.wait());
  }
};

void check_depths(int items, tile::schedule schedule, int padding, int mistake = 0) {
  matrix<half, by_rows> a(64, 192, 2, padding);
  matrix<half, by_rows> b(192, 32, 4, padding);
  matrix<float, by_rows> c(items * 64, 32, 1, 0);
  gpukit::device_buffer<int> depths(std::vector(items, 1 << 20));
  gpukit::launch(write_depths, {1, items}, depths.data());
  tile::launch<with_depths>({}, a.view(), b.view(), c.view(), depths.data(), schedule, mistake);
  CHECK(c.holds([&](int row, int column) {
    return product_at(a, b, row % 64, column, row / 64 / schedule.cluster_size * 5 % 4 * 64);
  }));
}

#ifdef GPUKIT_SIMULATE
using example_vendors = decltype(std::tuple_cat(
    test::vendors{}, std::tuple<test::nvidia_without_ptx, test::metax_with_cores, test::iluvatar_with_cores>{}));
#else
using example_vendors = test::vendors;
#endif

}  // namespace

TEMPLATE_LIST_TEST_CASE("the example's GEMM is right for ragged, unaligned and empty shapes", "", example_vendors) {
  check_example<TestType>(130, 140, 70, 0);
  check_example<TestType>(1, 3, 5, 1);
  check_example<TestType>(9, 8, 0, 0);
  check_example<TestType>(0, 8, 8, 0);
}

TEST_CASE("the example's GEMM is right where a block has several tiles, and the ring several laps") {
  GPUKIT_NEEDS_HOPPER();
  check_example<native>(gpukit::current_device_properties().multiprocessors * 128 + 136, 264, 200, 0);
}

TEMPLATE_LIST_TEST_CASE("warps load, multiply, reduce and store tiles of each type and layout", "", warp_setups) {
  test::in_every_order([] { check_operations<TestType>(0); });
  check_operations<TestType>(1);
}

#if GPUKIT_HOPPER_HOST
TEMPLATE_LIST_TEST_CASE("warpgroups load, multiply, reduce and store tiles of each type and layout", "",
                        hopper_setups) {
  GPUKIT_NEEDS_HOPPER();
  test::in_every_order([] { check_operations<TestType>(0); });
  CHECK_THROWS_WITH(check_operations<TestType>(1), test::mentions("TMA needs"));
}
#endif

TEST_CASE("a warp's loads and stores of one matrix keep their order, and a narrow product leaves the other sums") {
  const int padding = GENERATE(0, 1);
  test::in_every_order([&] { check_in_place(padding); });
}

TEST_CASE("work items may be empty, and come from what the kernel before has written") {
  const int items = gpukit::current_device_properties().multiprocessors * 4;
  test::in_every_order([&] {
    check_depths(items, {}, 0);
    check_depths(items, tile::schedule::dynamic(), 0);
    check_depths(items, tile::schedule::in_clusters(4), 0);
    check_depths(items, tile::schedule::in_clusters(4), 1);
  });
}

TEST_CASE("a pipeline names what it cannot plan") {
  CHECK_THROWS_WITH(check_depths(6, tile::schedule::in_clusters(3), 0),
                    test::mentions("a cluster of 3 must be 1, 2, 4 or 8"));
  CHECK_THROWS_WITH(check_depths(6, tile::schedule::in_clusters(4), 0), test::mentions("divide the 6 work items"));
  CHECK_THROWS_WITH(tile::order(1 << 16, 1 << 15), test::mentions("more than an int counts"));
  using block = tile::block_shape<on<native, float>, 64>;
  tile::global<block, 256, 256> large(gpukit::row_major<float>(nullptr, 0, 0));
  CHECK_THROWS_WITH(tile::pipeline<block>(1, large), test::mentions("bytes of shared memory for a block"));
}

#ifdef GPUKIT_SIMULATE
TEST_CASE("the simulator names a kernel's misuse of its stages, on either backend") {
  const int padding = GENERATE(0, 1);
  CHECK_THROWS_WITH(check_depths(4, {}, padding, 1), test::mentions("a multiple of 16 bytes into its line"));
  CHECK_THROWS_WITH(check_depths(4, {}, padding, 2),
                    test::mentions("a third stage") || test::mentions("released every step"));
  CHECK_THROWS_WITH(check_depths(4, {}, padding, 3), test::mentions("released every step"));
  CHECK_THROWS_WITH(check_depths(4, {}, padding, 5), test::mentions("releases a stage within in_turn"));
  CHECK_THROWS_WITH(check_in_place(padding, 1), test::mentions("its batch must exist"));
}

TEST_CASE("the simulator reports an early release even where no stage is used twice") {
  CHECK_THROWS_WITH(check_depths(2, {}, 0, 4), test::mentions("released before the wait for a product"));
}
#endif
