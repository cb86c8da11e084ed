// wgmma in every type and layout. The simulator's model passes the same cases as the chip.
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <vector>

#include "hopper/launch.hpp"

#if GPUKIT_HOPPER_HOST

namespace {

using namespace gpukit::detail::hopper;
using gpukit::bfloat16;
using gpukit::device_buffer;
using gpukit::half;
using gpukit::detail::convert;

/// `a` and `b` have a row for each m and n. Two groups are in flight at once: `twice` sums the product two times, and
/// `once` replaces its first values with it.
template <class Input, int Columns, bool AIsKMajor, bool BIsKMajor>
struct multiply {
  using input = Input;
  using sum = std::conditional_t<std::is_integral_v<Input>, std::int32_t, float>;
  static constexpr int threads = 128;
  static constexpr int columns = Columns;
  static constexpr int depth = 128 / sizeof(Input);
  const Input* a;
  const Input* b;
  sum* twice;
  sum* once;

#if GPUKIT_HOPPER_DEVICE
  /// K-major, each m or n has a swizzle row. Otherwise each k has one, in a panel for each 64 of m or n.
  template <bool IsKMajor>
  __device__ static void fill(shared_address tile, const Input* values, int extent) {
    for (auto index = static_cast<int>(threadIdx.x); index < extent * depth; index += threads) {
      const int mn = index / depth;
      const int k = index % depth;
      const int row = IsKMajor ? mn : mn / 64 * 64 + k;
      const int byte = (IsKMajor ? k : mn % 64) * int{sizeof(Input)};
      shared_at<Input>(tile + row * 128 + (byte ^ row % 8 * 16)) = values[index];
    }
  }

  template <int Count>
  __device__ static void write(sum (&sums)[Count], sum* to) {
    GPUKIT_UNROLL
    for (int index = 0; index < Count; ++index) {
      pin_register(sums[index]);
      const unsigned row = threadIdx.x / 32 * 16 + lane() / 4 + index / 2 % 2 * 8;
      to[row * 2 * Count + index / 4 * 8 + lane() % 4 * 2 + index % 2] = sums[index];
    }
  }

  __device__ void run() const {
    const shared_address tile = test::shared_places().tile;
    fill<AIsKMajor>(tile, a, 64);
    fill<BIsKMajor>(tile + 8192, b, Columns);
    fence_proxy_async();
    __syncthreads();

    const descriptor_address of_a = as_descriptor_address(tile);
    const descriptor_address of_b = as_descriptor_address(tile + 8192);
    sum wide[Columns / 2] = {};
    sum narrow[16];
    for (sum& first : narrow) first = 8;
    for (sum& first : wide) pin_register(first);
    for (sum& first : narrow) pin_register(first);
    wgmma_fence();
    wgmma<Columns>::template start<Input, AIsKMajor, BIsKMajor>(wide, of_a, of_b, true);
    wgmma<Columns>::template start<Input, AIsKMajor, BIsKMajor>(wide, of_a, of_b, true);
    wgmma_commit();
    wgmma<32>::start<Input, AIsKMajor, BIsKMajor>(narrow, of_a, of_b, false);
    wgmma_commit();
    wgmma_wait<1>();
    write(wide, twice);
    wgmma_wait<0>();
    write(narrow, once);
  }
#endif
};

/// The same with A from registers, an instruction for each 16 of K.
template <class Input, int Columns, bool BIsKMajor>
struct multiply_from_registers : multiply<Input, Columns, true, BIsKMajor> {
#if GPUKIT_HOPPER_DEVICE
  __device__ void run() const {
    const shared_address tile = test::shared_places().tile;
    this->template fill<BIsKMajor>(tile, this->b, Columns);
    fence_proxy_async();
    __syncthreads();

    std::uint32_t words[16];
    GPUKIT_UNROLL
    for (int word = 0; word < 16; ++word) {
      const unsigned row = threadIdx.x / 32 * 16 + lane() / 4 + word % 2 * 8;
      words[word] = gpukit::detail::load_pack<2>(this->a + row * 64 + word / 2 * 8 + lane() % 4 * 2).words[0];
    }
    float wide[Columns / 2] = {};
    float narrow[16] = {};
    const auto b_at = [&](int k) { return as_descriptor_address(tile + k * (BIsKMajor ? 2 : 128)); };
    wgmma_fence();
    GPUKIT_UNROLL
    for (int k = 0; k < 128; k += 16) {
      wgmma<Columns>::template start_from_registers<Input, BIsKMajor, 64>(wide, words + k % 64 / 4, b_at(k % 64), true);
    }
    GPUKIT_UNROLL
    for (int k = 0; k < 64; k += 16)
      wgmma<32>::start_from_registers<Input, BIsKMajor, 64>(narrow, words + k / 4, b_at(k), k > 0);
    wgmma_commit();
    wgmma_wait<0>();
    this->write(wide, this->twice);
    this->write(narrow, this->once);
  }
#endif
};

/// Checks the kernel on operands that `a_at` and `b_at` give, against `a_at` as the tensor cores see it.
template <class Body, class A, class B, class Seen>
void check_product(const A& a_at, const B& b_at, const Seen& seen) {
  using input = typename Body::input;
  using sum = typename Body::sum;
  std::vector<input> a(64 * Body::depth);
  std::vector<input> b(Body::columns * Body::depth);
  for (int index = 0; index < 64 * Body::depth; ++index) a[index] = convert<input>(a_at(index));
  for (int index = 0; index < Body::columns * Body::depth; ++index) b[index] = convert<input>(b_at(index));
  const auto product = [&](int columns, float times) {
    std::vector<sum> sums;
    for (int cell = 0; cell < 64 * columns; ++cell) {
      float total = 0;
      for (int k = 0; k < Body::depth; ++k)
        total += seen(cell / columns * Body::depth + k) * b_at(cell % columns * Body::depth + k);
      sums.push_back(static_cast<sum>(times * total));
    }
    return sums;
  };

  const device_buffer<input> a_on_device(a);
  const device_buffer<input> b_on_device(b);
  test::in_every_order([&] {
    device_buffer<sum> twice(64 * Body::columns);
    device_buffer<sum> once(64 * 32);
    Body body{};
    body.a = a_on_device.data();
    body.b = b_on_device.data();
    body.twice = twice.data();
    body.once = once.data();
    test::launch_cluster(body);
    CHECK((twice.to_vector() == product(Body::columns, 2)));
    CHECK((once.to_vector() == product(32, 1)));
  });
}

using bodies = std::tuple<multiply<half, 256, true, true>, multiply<half, 80, true, false>,
                          multiply<half, 48, false, true>, multiply<bfloat16, 208, false, false>,
                          multiply<float, 112, true, true>, multiply<std::int8_t, 144, true, true>,
                          multiply_from_registers<half, 96, true>, multiply_from_registers<bfloat16, 128, false>>;

}  // namespace

TEMPLATE_LIST_TEST_CASE("wgmma multiplies the tiles that its descriptors name", "", bodies) {
  GPUKIT_NEEDS_HOPPER();
  const auto a_at = [](int index) { return static_cast<float>(index * 7919 % 251 - 128); };
  check_product<TestType>(a_at, [](int index) { return static_cast<float>(index * 4099 % 127 - 63); }, a_at);
}

TEST_CASE("wgmma cuts a float to TF32, and does not round it") {
  GPUKIT_NEEDS_HOPPER();
  check_product<multiply<float, 112, true, true>>([](int /*index*/) { return 1 + 0x1.fcp-10F; },
                                                  [](int /*index*/) { return 1.0F; },
                                                  [](int /*index*/) { return 1 + 0x1p-10F; });
}

#endif
