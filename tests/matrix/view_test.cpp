#include <algorithm>
#include <array>
#include <bitset>
#include <cstdint>
#include <gpukit/matrix.hpp>
#include <numeric>
#include <random>

#include "support/catch.hpp"

using gpukit::detail::footprint_of;
using test::mentions;

namespace {

constexpr int memory_bytes = 2048;
using byte_set = std::bitset<memory_bytes>;
alignas(8) std::array<char, memory_bytes> memory;

template <class T>
auto random_view(std::mt19937& random) {
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  const int columns = below(5);
  const auto first =
      gpukit::row_major(reinterpret_cast<T*>(memory.data()) + below(40), below(5), columns, columns + below(12));
  return gpukit::batched(first, 1 + below(4), below(40));
}

template <class View>
byte_set bytes_of(const View& view, std::int64_t batch) {
  byte_set bytes;
  for (int row = 0; row < view.rows; ++row) {
    for (int column = 0; column < view.columns; ++column) {
      const auto start = reinterpret_cast<char*>(&view(row, column, batch)) - memory.data();
      for (std::size_t byte = 0; byte < sizeof *view.data; ++byte) bytes.set(start + byte);
    }
  }
  return bytes;
}

template <class View>
byte_set bytes_of(const View& view) {
  byte_set bytes;
  for (int batch = 0; batch < view.batch_count; ++batch) bytes |= bytes_of(view, batch);
  return bytes;
}

}  // namespace

TEST_CASE("views address their elements by layout, leading dimension and batch") {
  std::array<int, 100> values{};
  std::iota(values.begin(), values.end(), 0);
  const auto rows = gpukit::row_major(values.data(), 3, 4, 10);
  CHECK(rows(2, 3) == 23);
  CHECK(gpukit::col_major(values.data(), 3, 4)(2, 1) == 5);
  CHECK(gpukit::transposed(rows)(3, 2) == 23);
  CHECK(gpukit::submatrix(rows, 1, 2, 2, 2)(1, 0) == 22);
  CHECK(gpukit::batched(rows, 2, 50)(1, 1, 1) == 61);
  CHECK(gpukit::row_major(values.data(), 1 << 20, 1 << 20).offset(1 << 19, 0) == std::int64_t{1} << 39);
}

TEST_CASE("overlap agrees with marking every byte") {
  std::mt19937 random(1);
  constexpr int trials = 30000;
  int overlapping = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const auto left = random_view<std::int16_t>(random);
    const auto right = gpukit::transposed(random_view<std::int32_t>(random));
    const bool shared = (bytes_of(left) & bytes_of(right)).any();
    const bool batches_share = bytes_of(left).count() < bytes_of(left, 0).count() * left.batch_count;
    overlapping += shared ? 1 : 0;
    CAPTURE(trial);
    REQUIRE(gpukit::detail::overlap(footprint_of(left), footprint_of(right)) == shared);
    REQUIRE(gpukit::detail::overlap(footprint_of(right), footprint_of(left)) == shared);
    REQUIRE(gpukit::detail::batches_overlap(footprint_of(left)) == batches_share);
  }
  CHECK(std::min(overlapping, trials - overlapping) > trials / 10);
}

TEST_CASE("blocks of a huge matrix overlap only where they share a column") {
  constexpr std::int64_t rows = 1 << 30;
  const auto whole = gpukit::row_major(memory.data(), rows, 100);
  const auto left = footprint_of(gpukit::submatrix(whole, 0, 0, rows, 50));
  CHECK_FALSE(gpukit::detail::overlap(left, footprint_of(gpukit::submatrix(whole, 0, 50, rows, 50))));
  CHECK(gpukit::detail::overlap(left, footprint_of(gpukit::submatrix(whole, 0, 49, rows, 50))));
}

TEST_CASE("a bad view is refused with its name and value") {
  auto* const data = reinterpret_cast<float*>(memory.data());
  const auto check = [](const auto& view) { gpukit::detail::check_output_view("call", "X", view); };
  CHECK_NOTHROW(check(gpukit::row_major<float>(nullptr, 0, 3)));
  CHECK_THROWS_WITH(check(gpukit::row_major<float>(nullptr, 2, 3)), mentions("gpukit::call: X is a null pointer"));
  CHECK_THROWS_WITH(check(gpukit::row_major(data, -1, 3)), mentions("X has -1 rows"));
  CHECK_THROWS_WITH(check(gpukit::col_major(data, 4, 3, 3)), mentions("leading dimension of 3, less than its 4 rows"));
  CHECK_THROWS_WITH(check(gpukit::row_major(data, 1LL << 32, 1, 1LL << 32)), mentions("past the limit"));
  CHECK_THROWS_WITH(check(gpukit::batched(gpukit::row_major(data, 2, 3), 2, 5)), mentions("its batches overlap"));
  CHECK_THROWS_WITH(check(gpukit::batched(gpukit::row_major(data, 2, 3), 2, -6)), mentions("batch stride of -6"));
}
