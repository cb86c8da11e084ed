#include <algorithm>
#include <cstdint>
#include <gpukit/block/gemm_tile.hpp>
#include <limits>
#include <random>
#include <tuple>
#include <type_traits>
#include <vector>

#include "matrices.hpp"
#include "support/catch.hpp"
#include "support/vendors.hpp"
#include "vendors.hpp"

namespace {

using gpukit::bfloat16;
using gpukit::float8_e4m3;
using gpukit::float8_e5m2;
using gpukit::half;
using gpukit::layout;
using gpukit::matrix_view;
using gpukit::warp::default_atom;
using gpukit::warp::fma_atom;
using gpukit::warp::mma_sync_atom;
using gpukit::warp::wmma_atom;
namespace vendor = gpukit::vendor;
using vendor::native;

constexpr auto by_rows = layout::row_major;
constexpr auto by_columns = layout::col_major;

/// 96 is no power of two, and does not share out evenly among the threads that load it.
template <class Vendor, class Input, class Atom, layout LayoutA, layout LayoutB, int N = 32, int K = 32>
struct setup {
  using vendor = Vendor;
  using input = Input;
  using tile = gpukit::block::gemm_tile<Vendor, Input, 96, N, K, 2 * Vendor::warp_size, Atom>;
  using sum = typename tile::accumulator;
  using a_view = matrix_view<const Input, LayoutA>;
  using b_view = matrix_view<const Input, LayoutB>;
  using c_view = matrix_view<sum, LayoutB>;
  static constexpr layout layout_a = LayoutA;
  static constexpr layout layout_b = LayoutB;
  static constexpr bool is_tf32 = std::is_same_v<Atom, mma_sync_atom<Vendor, float>>;
};

template <class Vendor, class Input, layout LayoutA, layout LayoutB>
using with_default = setup<Vendor, Input, default_atom<Vendor, Input>, LayoutA, LayoutB>;

/// The atom if the whole build has it, else the default.
template <template <class, class> class Atom, class Input, layout LayoutA, layout LayoutB, int K = 32>
using preferring = setup<native, Input, gpukit::detail::if_usable<Atom<native, Input>, default_atom<native, Input>>,
                         LayoutA, LayoutB, 32, K>;

#ifdef GPUKIT_SIMULATE
struct narrow_warps : vendor::defaults {
  static constexpr int warp_size = 16;
};
#endif

// Between them, these and the tiled kernel's tests load A and B both ways for each atom and size of element.
// clang-format off
using setups = std::tuple<
#ifdef GPUKIT_SIMULATE
    with_default<test::metax_with_cores, half, by_rows, by_rows>,
    with_default<test::iluvatar_with_cores, bfloat16, by_columns, by_columns>,
    setup<vendor::iluvatar, half, fma_atom<vendor::iluvatar, half>, by_rows, by_columns, 64>,
    with_default<narrow_warps, float, by_columns, by_rows>,
#endif
    with_default<native, float8_e4m3, by_rows, by_columns>,
    preferring<wmma_atom, half, by_rows, by_columns>,
    preferring<mma_sync_atom, half, by_columns, by_rows, 48>,
    preferring<mma_sync_atom, float, by_columns, by_columns, 24>,
    preferring<mma_sync_atom, double, by_rows, by_rows, 8>,
    preferring<mma_sync_atom, std::int8_t, by_columns, by_columns>>;
// clang-format on

/// The first step goes through the separate tiles, and the rest of K through the pipeline.
template <class Setup>
__global__ void product(typename Setup::a_view a, typename Setup::b_view b, typename Setup::c_view c) {
  using tile = typename Setup::tile;
  __shared__ union {
    typename tile::template pipeline<Setup::layout_a, Setup::layout_b> pipeline;
    struct {
      typename tile::template a_tile<Setup::layout_a> a;
      typename tile::template b_tile<Setup::layout_b> b;
    } tiles;
  } memory;

  tile sums;
  if (const std::int64_t rest = a.columns - tile::k; rest > 0) {
    sums.multiply_add(gpukit::submatrix(a, 0, tile::k, a.rows, rest), gpukit::submatrix(b, tile::k, 0, rest, b.columns),
                      memory.pipeline);
  }
  memory.tiles.a.load(a);
  memory.tiles.b.load(b);
  __syncthreads();
  sums.multiply_add(memory.tiles.a, memory.tiles.b);
  sums.store(c);
}

template <class Tile, class A, layout LayoutA, class B, layout LayoutB>
__global__ void widening_product(matrix_view<A, LayoutA> a, matrix_view<B, LayoutB> b, matrix_view<float, by_rows> c) {
  __shared__ typename Tile::template pipeline<LayoutA, LayoutB> pipeline;
  Tile sums;
  sums.multiply_add(a, b, pipeline);
  sums.store(c);
}

/// A tile of `Input` takes one FP8 type for A and the other for B.
template <class Vendor, class Input, layout LayoutA, layout LayoutB>
void check_widening(int m, int n, int k, test::placement place) {
  using tile = gpukit::block::gemm_tile<Vendor, Input, 64, 32, 32, 2 * Vendor::warp_size>;
  CAPTURE(Vendor::name, m, n, k, place.offset);
  std::mt19937_64 random(k);
  const test::random_matrix<float8_e4m3, LayoutA> a(m, k, 1, place, random);
  const test::random_matrix<float8_e5m2, LayoutB> b(k, n, 1, place, random);
  const test::random_matrix<float, by_rows> c(m, n, 1, place, random);
  gpukit::launch<Vendor>(widening_product<tile, float8_e4m3, LayoutA, float8_e5m2, LayoutB>, {1, tile::threads}, a.view,
                         b.view, c.view);
  const auto is_right = [&](double got, int row, int column, int /*batch*/) {
    const test::dot_product dot(a.values, b.values, row, column);
    return std::abs(got - dot.value) <= test::sum_tolerance<float> * dot.magnitude;
  };
  CHECK(test::count_wrong(c.read(), is_right) == 0);
}

/// Starts every sum at `start`, and adds a product of matrices that are `value` everywhere.
template <class Tile, class Input>
__global__ void constant_product(typename Tile::accumulator start, Input value, typename Tile::accumulator* c) {
  __shared__ typename Tile::template a_tile<> a;
  __shared__ typename Tile::template b_tile<> b;
  for (int k = static_cast<int>(threadIdx.x); k < Tile::k; k += Tile::threads) {
    for (int row = 0; row < Tile::m; ++row) a.set(row, k, value);
    for (int column = 0; column < Tile::n; ++column) b.set(k, column, value);
  }
  __syncthreads();
  Tile sums;
  sums.for_each([&](int /*row*/, int /*column*/, auto& sum) { sum += start; });
  sums.multiply_add(a, b);
  sums.store(gpukit::row_major(c, Tile::m, Tile::n));
}

/// What all of the tile holds after constant_product.
template <class Atom, class Input>
auto constant_result(typename Atom::accumulator start, Input value) {
  using tile = gpukit::block::gemm_tile<native, Input, 32, 32, 32, native::warp_size, Atom>;
  auto c = test::guarded<typename tile::accumulator>::poisoned(tile::m * tile::n);
  gpukit::launch(constant_product<tile, Input>, {1, tile::threads}, start, value, c.data());
  const auto sums = c.read();
  REQUIRE(std::count(sums.begin(), sums.end(), sums[0]) == c.size());
  return sums[0];
}

/// C is larger than A·B, so the zeros beyond A and B are checked too, and larger than the tile, which must leave the
/// rest alone.
template <class Setup>
void check_product(int m, int n, int k, test::placement place) {
  using tile = typename Setup::tile;
  INFO(m << "x" << n << "x" << k << " at offset " << place.offset);
  std::mt19937_64 random(k);
  const test::random_matrix<typename Setup::input, Setup::layout_a> a(m, k, 1, place, random);
  const test::random_matrix<typename Setup::input, Setup::layout_b> b(k, n, 1, place, random);
  const test::random_matrix<typename Setup::sum, Setup::layout_b> c(tile::m + 1, tile::n - 1, 1, place, random);
  gpukit::launch<typename Setup::vendor>(product<Setup>, {1, tile::threads}, a.view, b.view, c.view);

  const double tolerance = Setup::is_tf32 ? test::tf32_tolerance : test::sum_tolerance<typename Setup::sum>;
  const auto is_right = [&](double got, int row, int column, int /*batch*/) {
    if (row >= tile::m) return got == c.values(row, column);
    if (row >= m || column >= n) return got == 0;
    const test::dot_product dot(a.values, b.values, row, column);
    return std::abs(got - dot.value) <= tolerance * dot.magnitude;
  };
  CHECK(test::count_wrong(c.read(), is_right) == 0);
}

}  // namespace

TEMPLATE_LIST_TEST_CASE("a tile holds the top left corner of the product", "", setups) {
  using tile = typename TestType::tile;
  test::in_every_order([] {
    check_product<TestType>(tile::m + 5, tile::n + 5, 5 * tile::k, {});
    check_product<TestType>(tile::m - 3, tile::n - 5, 2 * tile::k + 1, {});
    check_product<TestType>(tile::m, tile::n, 3 * tile::k - 1, {1, 1});
    check_product<TestType>(3, 2, 1, {0, 3});
  });
}

TEST_CASE("a tile of a wider type takes FP8 in any mix, and loses nothing of it") {
  test::in_every_order([] {
    check_widening<native, half, by_rows, by_columns>(64, 32, 160, {});
    check_widening<native, half, by_rows, by_columns>(61, 27, 95, {1, 1});
    check_widening<native, float, by_columns, by_rows>(61, 27, 65, {});
  });
}

TEST_CASE("integer sums wrap") {
  using limits = std::numeric_limits<std::int32_t>;
  constexpr std::int8_t lowest = -128;
  constexpr std::int32_t wrapped = limits::min() + 32 * 128 * 128 - 1;
  CHECK(constant_result<fma_atom<native, std::int8_t>>(limits::max(), lowest) == wrapped);
  CHECK(constant_result<default_atom<native, std::int8_t>>(limits::max(), lowest) == wrapped);
}

TEST_CASE("floats keep every bit unless the TF32 atom is named, which rounds to nearest") {
  CHECK(constant_result<default_atom<native, float>>(0, 1 + 0x1p-14F) == 32 * (1 + 0x1p-13F));
  using tf32 = gpukit::detail::if_usable<mma_sync_atom<native, float>, fma_atom<native, float>>;
  if (std::is_same_v<tf32, mma_sync_atom<native, float>>) CHECK(constant_result<tf32>(0, 2 - 0x1p-14F) == 128);
}

#ifdef GPUKIT_SIMULATE
TEST_CASE("the default atom follows the traits") {
  using gpukit::warp::matrix_core_atom;
  using test::nvidia_without_ptx;
  STATIC_REQUIRE(std::is_same_v<default_atom<vendor::amd_cdna, half>, matrix_core_atom<vendor::amd_cdna, half>>);
  STATIC_REQUIRE(std::is_same_v<default_atom<vendor::amd_rdna, half>, fma_atom<vendor::amd_rdna, half>>);
  STATIC_REQUIRE(std::is_same_v<default_atom<vendor::nvidia, half>, mma_sync_atom<vendor::nvidia, half>>);
  STATIC_REQUIRE(std::is_same_v<default_atom<nvidia_without_ptx, half>, wmma_atom<nvidia_without_ptx, half>>);
}
#endif
