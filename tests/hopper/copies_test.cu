// TMA, and Hopper's other ways into and out of shared memory. The simulator's models pass the same cases as the chip.
#include <cstdint>
#include <cstring>
#include <gpukit/arch/rounding.hpp>
#include <gpukit/matrix.hpp>
#include <vector>

#include "hopper/launch.hpp"

#if GPUKIT_HOPPER_HOST

namespace {

using namespace gpukit::detail::hopper;
using gpukit::device_buffer;
using bytes = std::vector<std::uint8_t>;

constexpr int image_bytes = 32 * 128;
constexpr std::uint8_t untouched = 0xee;

/// Where byte `byte` of swizzle row `row` lies.
int place_in_image(int row, int byte) { return row * 128 + (byte / 16 ^ row % 8) * 16 + byte % 16; }

/// The block of rank 0 loads a box into the blocks of `ranks`, or into its own if that is 0. Each shows its memory.
struct load_box {
  static constexpr int threads = 128;
  tensor_map map;
  box_corner corner;
  int first_row;
  int box_bytes;
  int ranks;
  std::uint8_t* images;

#if GPUKIT_HOPPER_DEVICE
  __device__ void run() const {
    const auto [full, unused, tile] = test::shared_places();
    const bool receives = ranks == 0 || (ranks >> rank_in_cluster() & 1) != 0;
    for (unsigned byte = threadIdx.x; byte < image_bytes; byte += threads)
      shared_at<std::uint8_t>(tile + byte) = untouched;
    if (threadIdx.x == 0) mbarrier_init(full, 1);
    fence_mbarrier_init();
    fence_proxy_async();
    __syncthreads();
    cluster_arrive();
    cluster_wait();
    if (threadIdx.x == 0) mbarrier_arrive_expect_tx(full, receives ? box_bytes : 0);
    if (threadIdx.x == 1 && rank_in_cluster() == 0) {
      prefetch_tensor_map(map);
      if (ranks == 0) tma_load(tile + first_row * 128, map, corner, full, cache_policy::none);
      if (ranks != 0) tma_load_multicast(ranks, tile + first_row * 128, map, corner, full, cache_policy::evict_first);
    }
    mbarrier_wait(full, 0);
    for (unsigned byte = threadIdx.x; byte < image_bytes; byte += threads) {
      images[blockIdx.x * image_bytes + byte] = shared_at<std::uint8_t>(tile + byte);
    }
    cluster_arrive();
    cluster_wait();
  }
#endif
};

/// Two matrices of 20 rows and 45 columns, whose rows are 64 elements apart.
template <class T>
struct two_matrices {
  static constexpr int rows = 20;
  static constexpr int columns = 45;
  static constexpr int pitch = 64;

  static std::vector<T> numbered() {
    std::vector<T> values(2 * rows * pitch);
    for (std::size_t index = 0; index < values.size(); ++index) values[index] = static_cast<T>(index * 40503 | 1);
    return values;
  }

  tensor_map map(tensor_box box) {
    return make_tensor_map(gpukit::batched(gpukit::row_major(on_device.data(), rows, columns, pitch), 2, rows * pitch),
                           box);
  }

  /// What shared memory holds after a load.
  [[nodiscard]] bytes image(tensor_box box, box_corner corner, int first_row) const {
    bytes image(image_bytes, untouched);
    for (int line = 0; line < box.lines; ++line) {
      for (int index = 0; index < box.line_length; ++index) {
        const int row = corner.line + line;
        const int column = corner.in_line + index;
        const bool is_inside = row >= 0 && row < rows && column >= 0 && column < columns && corner.batch < 2;
        const T value = is_inside ? on_host[(corner.batch * rows + row) * pitch + column] : T{};
        std::memcpy(&image[place_in_image(first_row + line, index * int{sizeof(T)})], &value, sizeof value);
      }
    }
    return image;
  }

  std::vector<T> on_host = numbered();
  device_buffer<T> on_device{on_host};
};

bytes loaded_images(const tensor_map& map, box_corner corner, int first_row, int box_bytes, int blocks = 1,
                    int ranks = 0) {
  device_buffer<std::uint8_t> images(std::int64_t{blocks} * image_bytes);
  test::launch_cluster(load_box{map, corner, first_row, box_bytes, ranks, images.data()}, blocks);
  return images.to_vector();
}

/// Stores two boxes of 8 lines, one below the other, and spoils the memory of each as soon as its wait allows.
struct store_boxes {
  static constexpr int threads = 64;
  tensor_map map;
  box_corner corner;
  const std::uint8_t* image;

#if GPUKIT_HOPPER_DEVICE
  __device__ void run() const {
    const shared_address tile = test::shared_places().tile;
    for (unsigned byte = threadIdx.x; byte < 2048; byte += threads) shared_at<std::uint8_t>(tile + byte) = image[byte];
    fence_proxy_async();
    __syncthreads();
    if (threadIdx.x != 5) return;
    tma_store(map, corner, tile, cache_policy::normal);
    tma_store(map, {corner.in_line, corner.line + 8, corner.batch}, tile + 1024, cache_policy::evict_first);
    tma_store_wait_read<1>();
    for (int byte = 0; byte < 1024; ++byte) shared_at<std::uint8_t>(tile + byte) = 0;
    tma_store_wait_read<0>();
    for (int byte = 1024; byte < 2048; ++byte) shared_at<std::uint8_t>(tile + byte) = 0;
  }
#endif
};

/// A lane's register i holds 100 i + 2 lane and the number after it. stmatrix puts the 32 rows in reverse order; behind
/// them come the registers as st.shared.v4 and two st.shared.v2 write them. The last lane leaves its output alone.
struct store_registers {
  static constexpr int threads = 32;
  gpukit::half* out;

#if GPUKIT_HOPPER_DEVICE
  __device__ void run() const {
    const shared_address tile = test::shared_places().tile;
    std::uint32_t words[4];
    for (int word = 0; word < 4; ++word) {
      const float pair[] = {static_cast<float>(word * 100 + 2 * lane()),
                            static_cast<float>(word * 100 + 2 * lane() + 1)};
      words[word] = gpukit::detail::rounded_pack<gpukit::half, 2>(pair).words[0];
    }
    stmatrix(tile + (31 - lane()) * 16, words);
    st_shared_v4(tile + 512 + lane() * 16, words);
    st_shared_v2(tile + 1024 + lane() * 16, words);
    st_shared_v2(tile + 1024 + lane() * 16 + 8, words + 2);
    synchronize_warp();
    for (int part = 0; part < 3; ++part) {
      st_global_v4_if(lane() != 31, out + part * 256 + lane() * 8, ld_shared_v4(tile + part * 512 + lane() * 16),
                      store_policy(part == 0));
    }
  }
#endif
};

}  // namespace

TEST_CASE("a load's fourth coordinate is the outer batch") {
  GPUKIT_NEEDS_HOPPER();
  two_matrices<std::uint16_t> both;
  // Each matrix is taken as two of ten rows.
  const auto top = gpukit::row_major(both.on_device.data(), 10, both.columns, both.pitch);
  const tensor_map map = make_tensor_map(gpukit::batched(top, 2, 10 * both.pitch, 2, 20 * both.pitch), {64, 4});
  CHECK(loaded_images(map, {0, 2, 1, 1}, 0, 512) == both.image({64, 4}, {0, 12, 1}, 0));
  CHECK(loaded_images(map, {0, 2, 0, 2}, 0, 512) == both.image({64, 4}, {0, 2, 2}, 0));
}

TEMPLATE_TEST_CASE("a TMA load swizzles by address, fills in zeros, and gives a short line a whole swizzle row", "",
                   std::uint8_t, std::uint16_t, std::uint32_t) {
  GPUKIT_NEEDS_HOPPER();
  const int line_bytes = GENERATE(128, 48);
  const int first_row = GENERATE(0, 3);
  const auto corner = GENERATE(box_corner{0, 0, 0}, box_corner{32, 13, 1}, box_corner{-16, -2, 1}, box_corner{0, 0, 2});
  CAPTURE(line_bytes, first_row, corner.in_line, corner.line, corner.batch);
  const tensor_box box{line_bytes / int{sizeof(TestType)}, 11};
  two_matrices<TestType> matrices;
  CHECK(loaded_images(matrices.map(box), corner, first_row, line_bytes * box.lines) ==
        matrices.image(box, corner, first_row));
}

TEST_CASE("a multicast reaches the blocks of its mask, and no others") {
  GPUKIT_NEEDS_HOPPER();
  const int ranks = GENERATE(0b1111, 0b0101, 0b1010);
  const tensor_box box{64, 16};
  two_matrices<std::uint16_t> matrices;
  bytes expected;
  for (int rank = 0; rank < 4; ++rank) {
    const bytes image = (ranks >> rank & 1) != 0 ? matrices.image(box, {8, 6, 1}, 8) : bytes(image_bytes, untouched);
    expected.insert(expected.end(), image.begin(), image.end());
  }
  test::in_every_order([&] { CHECK(loaded_images(matrices.map(box), {8, 6, 1}, 8, 128 * 16, 4, ranks) == expected); });
}

TEST_CASE("TMA rounds const floats to TF32, with ties to even") {
  GPUKIT_NEEDS_HOPPER();
  const device_buffer<float> values(std::vector{1 + 0x1p-11F, 1 + 0x3p-11F, -1 - 0x1.004p-11F, 1 + 0x1.ff8p-12F});
  const bytes image =
      loaded_images(make_tensor_map(gpukit::row_major(values.data(), 1, 4), {4, 1, false, true}), {}, 0, 16);
  std::vector<float> loaded(4);
  std::memcpy(loaded.data(), image.data(), 16);
  CHECK(loaded == std::vector{1.0F, 1 + 0x1p-9F, -1 - 0x1p-10F, 1.0F});
}

TEST_CASE("a TMA store is clipped to the last row, and to the 16 bytes that hold the last column") {
  GPUKIT_NEEDS_HOPPER();
  using matrix = two_matrices<std::uint16_t>;
  matrix matrices;
  std::vector<std::uint16_t> expected = matrices.on_host;
  bytes image(2048);
  for (int line = 0; line < 16; ++line) {
    for (int index = 0; index < 64; ++index) {
      const auto value = static_cast<std::uint16_t>(line * 256 + index * 2);
      std::memcpy(&image[place_in_image(line, index * 2)], &value, 2);
      if (7 + line < matrix::rows && 16 + index < 48) expected[(7 + line) * matrix::pitch + 16 + index] = value;
    }
  }
  const device_buffer<std::uint8_t> on_device(image);
  test::launch_cluster(store_boxes{matrices.map({64, 8}), {16, 7, 0}, on_device.data()});
  CHECK(matrices.on_device.to_vector() == expected);
}

TEST_CASE("stmatrix lays out four 8x8 matrices, and plain vectors keep their order") {
  GPUKIT_NEEDS_HOPPER();
  device_buffer<gpukit::half> out(std::vector(768, gpukit::half(-1.0F)));
  test::launch_cluster(store_registers{out.data()});
  const std::vector<gpukit::half> halves = out.to_vector();
  std::vector<int> expected(768, -1);
  for (int index = 0; index < 248; ++index) {
    const int row = 31 - index / 8;
    expected[index] = row / 8 * 100 + row % 8 * 8 + index % 8;
    expected[256 + index] = expected[512 + index] = index % 8 / 2 * 100 + index / 8 * 2 + index % 2;
  }
  CHECK(std::vector<float>(halves.begin(), halves.end()) == std::vector<float>(expected.begin(), expected.end()));
}

TEST_CASE("an illegal tensor map is refused") {
  GPUKIT_NEEDS_HOPPER();
  device_buffer<std::uint16_t> values(4096);
  const auto encode = [&](int offset, std::int64_t pitch, tensor_box box) {
    make_tensor_map(gpukit::row_major(values.data() + offset, 8, 64, pitch), box);
  };
  const auto reason = [](const char* simulated) { return test::mentions(test::on_gpu ? "to TMA failed" : simulated); };
  CHECK_NOTHROW(encode(8, 72, {64, 256}));
  CHECK_THROWS_WITH(encode(4, 72, {64, 8}), reason("address is no multiple of 16"));
  CHECK_THROWS_WITH(encode(8, 68, {64, 8}), reason("a stride is 136 bytes"));
  CHECK_THROWS_WITH(encode(8, std::int64_t{1} << 39, {64, 8}), reason("under 2^40"));
  CHECK_THROWS_WITH(encode(8, 72, {64, 257}), reason("a side of the box is 257"));
  CHECK_THROWS_WITH(encode(8, 72, {64, 0}), reason("a side of the box is 0"));
  CHECK_THROWS_WITH(encode(8, 72, {60, 8}), reason("has 120 bytes"));
  CHECK_THROWS_WITH(encode(8, 72, {72, 8}), reason("has 144 bytes"));
}

#endif
