// The FP8 types, quantize, and the copy of a scaled matrix.
#if !defined(GPUKIT_SIMULATE) && __has_include(<cuda_fp8.h>)
#include <cuda_fp8.h>
#endif

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <gpukit/copy.hpp>
#include <gpukit/reduce.hpp>
#include <tuple>
#include <vector>

#include "gemm/exact.hpp"
#include "support/vendors.hpp"

namespace {

using gpukit::float8_e4m3;
using gpukit::float8_e5m2;
using gpukit::layout;
using gpukit::position;
using gpukit::row_major;
using gpukit::scale_block;
using gpukit::scaled;
using gpukit::detail::bit_cast;
using gpukit::detail::convert;
using gpukit::vendor::native;
using test::exact_batch;
using test::mentions;

constexpr layout by_rows = layout::row_major;
constexpr layout by_columns = layout::col_major;
constexpr std::int64_t whole = 1 << 30;

/// The value of a positive code, from the standard's formula.
template <class T>
double value_of(int code) {
  constexpr int mantissa_bits = std::is_same_v<T, float8_e4m3> ? 3 : 2;
  constexpr int bias = (1 << (6 - mantissa_bits)) - 1;
  const int exponent = code >> mantissa_bits;
  const int mantissa = code % (1 << mantissa_bits) + (exponent > 0 ? 1 << mantissa_bits : 0);
  return std::ldexp(mantissa, std::max(exponent, 1) - bias - mantissa_bits);
}

template <class To, class From>
std::vector<To> converted_on_device(const std::vector<From>& values) {
  gpukit::device_buffer<From> from(values);
  gpukit::device_buffer<To> to(from.size());
  gpukit::copy(from.data(), from.size(), to.data());
  return to.to_vector();
}

/// Magnitudes that differ from row to row and from column to column.
double varied(position at) {
  const auto digits = static_cast<double>((at.row * 131 + at.column * at.column + at.batch * 7) % 251 - 125);
  return std::ldexp(digits, static_cast<int>((at.row / 3 + at.column / 5) % 9) - 6);
}

template <class Vendor, class From, layout FromLayout, class To, layout ToLayout, layout ScaleLayout = by_rows>
void check_quantize(std::int64_t rows, std::int64_t columns, scale_block block, test::levels spaced = {}) {
  CAPTURE(Vendor::name, rows, columns, block.rows, block.columns, spaced.padding);
  const std::int64_t down = gpukit::detail::ceil_div(rows, block.rows);
  const std::int64_t across = gpukit::detail::ceil_div(columns, block.columns);
  const auto number_of = [&](position at) { return (at.batch * down + at.row) * across + at.column; };
  std::vector<float> maxima(spaced.inner * down * across);
  exact_batch<From, FromLayout> from(rows, columns, spaced, [&](position at) {
    float& most = maxima[number_of({at.row / block.rows, at.column / block.columns, at.batch})];
    most = std::max(most, static_cast<float>(std::abs(varied(at))));
    return varied(at);
  });
  const auto scale_of = [&](position at) {
    constexpr float greatest = std::is_integral_v<To> ? 127 : std::is_same_v<To, float8_e4m3> ? 448 : 57344;
    return std::max(maxima[number_of(at)] / greatest, FLT_MIN);
  };
  const auto scale_at = [&](position at) {
    return scale_of({at.row / block.rows, at.column / block.columns, at.batch});
  };
  const auto value_at = [&](position at) {
    const float quotient = static_cast<float>(varied(at)) / scale_at(at);
    return convert<To>(std::is_integral_v<To> ? std::rint(quotient) : quotient);
  };
  const auto seven = [](position /*at*/) { return 7; };

  exact_batch<To, ToLayout> values(rows, columns, spaced, seven);
  exact_batch<float, ScaleLayout> scales(down, across, spaced, seven);
  const auto both = scaled(values.view(), scales.view(), block);
  gpukit::quantize<Vendor>(from.view(), both);
  REQUIRE(scales.count_differences({down, across, spaced, scale_of}) == 0);
  REQUIRE(values.count_differences({rows, columns, spaced, value_at}) == 0);

  gpukit::copy<Vendor>(both, from.view());
  const auto product_at = [&](position at) { return convert<float>(value_at(at)) * scale_at(at); };
  REQUIRE(from.count_differences({rows, columns, spaced, product_at}) == 0);
}

/// Quantizes one row with one scale.
template <class To>
std::pair<std::vector<float>, float> quantized(const std::vector<float>& row) {
  const auto count = static_cast<std::int64_t>(row.size());
  gpukit::device_buffer<float> from(row);
  gpukit::device_buffer<To> values(count);
  gpukit::device_buffer<float> scale(std::vector<float>{NAN});
  gpukit::quantize(row_major(from.data(), 1, count),
                   scaled(row_major(values.data(), 1, count), row_major(scale.data(), 1, 1)));
  const std::vector<To> found = values.to_vector();
  return {{found.begin(), found.end()}, scale.to_vector()[0]};
}

}  // namespace

TEMPLATE_TEST_CASE("FP8 rounds to the nearest, ties to even, and saturates, on the host and on the device", "",
                   float8_e4m3, float8_e5m2) {
  constexpr int greatest = std::is_same_v<TestType, float8_e4m3> ? 0x7e : 0x7b;
  std::vector<float> given{NAN, INFINITY, -INFINITY, 1e6F, 1e-30F};
  std::vector<int> codes{0x7f, greatest, 0x80 | greatest, greatest, 0};
  for (int code = 0; code <= greatest; ++code) {
    const auto exact = static_cast<float>(value_of<TestType>(code));
    const auto tie = static_cast<float>((exact + value_of<TestType>(code + 1)) / 2);
    const int next = std::min(code + 1, greatest);
    given.insert(given.end(), {exact, -exact, std::nextafter(tie, 0.0F), tie, std::nextafter(tie, INFINITY)});
    codes.insert(codes.end(), {code, 0x80 | code, code, code % 2 == 0 ? code : next, next});
  }
  const std::vector<TestType> rounded = converted_on_device<TestType>(given);
  const std::vector<float> widened = converted_on_device<float>(rounded);
  for (std::size_t index = 0; index < given.size(); ++index) {
    CAPTURE(given[index]);
    REQUIRE(bit_cast<std::uint8_t>(TestType(given[index])) == codes[index]);
    REQUIRE(bit_cast<std::uint8_t>(rounded[index]) == codes[index]);
#ifdef __CUDA_FP8_H__
    REQUIRE(__nv_cvt_float_to_fp8(given[index], __NV_SATFINITE, greatest == 0x7e ? __NV_E4M3 : __NV_E5M2) ==
            codes[index]);
#endif
    if (index == 0) continue;
    const double value = value_of<TestType>(codes[index] % 0x80) * (codes[index] >= 0x80 ? -1 : 1);
    REQUIRE((rounded[index] == value && widened[index] == value));
  }
  CHECK((std::isnan(widened[0]) && std::isnan(static_cast<float>(rounded[0]))));
  CHECK(bit_cast<float8_e5m2>(std::uint8_t{0xfc}) == -INFINITY);
}

TEST_CASE("FP8 is reduced in float") {
  std::vector<float8_e4m3> values(1000, 3);
  values[777] = 448;
  gpukit::device_buffer<float8_e4m3> in(values);
  gpukit::device_buffer<float> sum(1);
  gpukit::device_buffer<float8_e4m3> most(1);
  gpukit::device_buffer<std::int64_t> place(1);
  gpukit::sum(in.data(), in.size(), sum.data());
  gpukit::maximum(in.data(), in.size(), most.data());
  gpukit::argmax(in.data(), in.size(), place.data());
  CHECK(sum.to_vector()[0] == 999 * 3 + 448);
  CHECK(most.to_vector()[0] == 448);
  CHECK(place.to_vector()[0] == 777);
}

TEST_CASE("quantize and copy are exact for any block, in either layout") {
  const scale_block block =
      GENERATE(scale_block{1, 128}, scale_block{128, 128}, scale_block{128, 1}, scale_block{1, whole},
               scale_block{whole, 1}, scale_block{whole, whole}, scale_block{1, 1}, scale_block{7, 20});
  const std::int64_t rows = test::on_gpu ? 1100 : 135;
  const std::int64_t columns = test::on_gpu ? 700 : 150;
  check_quantize<native, gpukit::bfloat16, by_rows, float8_e4m3, by_rows, by_columns>(rows, columns, block);
  check_quantize<native, float, by_rows, std::int8_t, by_columns>(rows, columns, block, {1, 1, false, false, 3});
  check_quantize<native, gpukit::half, by_columns, float8_e5m2, by_rows>(21, 37, block, {2});
}

TEST_CASE("quantize is exact in tiles that lie wholly in the matrix, aligned or not") {
  const auto [rows, padding] = GENERATE(std::pair{128, 0}, std::pair{128, 8}, std::pair{48, 0});
  const test::levels spaced{1, 1, false, false, padding};
  check_quantize<native, gpukit::bfloat16, by_rows, float8_e4m3, by_rows>(rows, 144, {1, 128}, spaced);
  check_quantize<native, float, by_rows, float8_e4m3, by_columns>(rows, 80, {128, 1}, spaced);
}

TEST_CASE("a block that shared memory cannot hold takes two passes") {
  const auto [rows, columns, block] =
      GENERATE(std::tuple{2, 70001, scale_block{1, whole}}, std::tuple{2100, 35, scale_block{whole, 1}},
               std::tuple{300, 310, scale_block{290, 301}});
  const std::size_t shared_bytes = gpukit::current_device_properties().shared_bytes_per_block;
  REQUIRE_FALSE(gpukit::detail::tile_for_quantize(rows, columns, block, false, 4, shared_bytes).has_whole_blocks);
  check_quantize<native, float, by_rows, float8_e4m3, by_rows>(rows, columns, block);
}

TEMPLATE_LIST_TEST_CASE("quantize is right for every vendor, in any thread order", "", test::vendors) {
  test::in_every_order([] { check_quantize<TestType, float, by_rows, float8_e4m3, by_rows>(9, 260, {1, 128}); });
}

TEST_CASE("zeros get a finite scale, and what is not a number stays so") {
  CHECK(quantized<float8_e4m3>({0, 0}) == std::pair{std::vector<float>{0, 0}, FLT_MIN});
  CHECK(quantized<float8_e4m3>({}).second == FLT_MIN);
  const auto [values, scale] = quantized<float8_e4m3>({1000, NAN, -500});
  CHECK((values[0] == 448 && std::isnan(values[1]) && values[2] == -224 && scale == 1000.0F / 448));
  CHECK(std::isinf(quantized<float8_e4m3>({1, -INFINITY}).second));
  CHECK(std::isnan(quantized<std::int8_t>({1, NAN, 2}).second));
}

TEST_CASE("quantize and copy refuse views that do not fit") {
  gpukit::device_buffer<float> wide(100);
  gpukit::device_buffer<float8_e4m3> narrow(100);
  const auto from = row_major(wide.data(), 4, 10);
  const auto values = row_major(narrow.data(), 4, 10);
  const auto scales = row_major(wide.data() + 50, 4, 1);
  CHECK_THROWS_WITH(gpukit::quantize(from, scaled(values, scales, {1, 8})), mentions("need 4x2 scales, not 4x1"));
  CHECK_THROWS_WITH(gpukit::copy(scaled(values, scales, {2, 10}), from), mentions("need 2x1 scales, not 4x1"));
  CHECK_THROWS_WITH(gpukit::quantize(row_major(wide.data(), 4, 9), scaled(values, scales)), mentions("from is 4x9"));
  CHECK_THROWS_WITH(gpukit::quantize(from, scaled(values, row_major(wide.data(), 4, 1))), mentions("scales overlap"));
  CHECK_THROWS_WITH(gpukit::copy(scaled(values, row_major(wide.data(), 4, 1)), from), mentions("overlaps the scales"));
  CHECK_THROWS_WITH(gpukit::quantize(gpukit::batched(from, 2, 0), scaled(gpukit::batched(values, 2, 40), scales)),
                    mentions("the scales have a batch count of 1"));
}
