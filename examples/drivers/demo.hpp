// One demonstration for every vendor: a GEMM, a sum and a transposing copy, timed and checked against the host.
#pragma once

#include <cstdio>
#include <exception>
#include <gpukit/copy.hpp>
#include <gpukit/gemm.hpp>
#include <gpukit/reduce.hpp>
#include <gpukit/timer.hpp>
#include <numeric>
#include <vector>

namespace demo {

constexpr int m = 150;
constexpr int n = 136;
constexpr int k = 72;

/// Small whole numbers, so that every product and sum is exact in any order.
inline std::vector<gpukit::half> small_numbers(int count) {
  std::vector<gpukit::half> values(count);
  for (int index = 0; index < count; ++index) values[index] = static_cast<float>(index * index % 13 % 5 - 2);
  return values;
}

inline std::vector<float> product_on_host(const std::vector<gpukit::half>& a, const std::vector<gpukit::half>& b) {
  std::vector<float> c(m * n);
  for (int row = 0; row < m; ++row) {
    for (int column = 0; column < n; ++column) {
      for (int step = 0; step < k; ++step) {
        c[row * n + column] += static_cast<float>(a[row * k + step]) * static_cast<float>(b[step * n + column]);
      }
    }
  }
  return c;
}

inline bool report(const char* what, bool is_right) {
  std::printf("  %-10s %s\n", what, is_right ? "right" : "WRONG");
  return is_right;
}

template <class Vendor>
static bool run_and_check() {
  const std::vector<gpukit::half> a_values = small_numbers(m * k);
  const std::vector<gpukit::half> b_values = small_numbers(k * n);
  const gpukit::device_buffer<gpukit::half> a_buffer(a_values);
  const gpukit::device_buffer<gpukit::half> b_buffer(b_values);
  gpukit::device_buffer<float> c_buffer(m * n);
  gpukit::device_buffer<float> by_columns(m * n);
  gpukit::device_buffer<float> total(1);
  const auto a = gpukit::row_major(a_buffer.data(), m, k);
  const auto b = gpukit::row_major(b_buffer.data(), k, n);
  const auto c = gpukit::row_major(c_buffer.data(), m, n);

  gpukit::milliseconds elapsed;
  {
    const gpukit::scoped_timer timer(elapsed);
    gpukit::gemm<Vendor>(a, b, c);
    gpukit::sum<Vendor>(c_buffer.data(), c_buffer.size(), total.data());
    gpukit::copy<Vendor>(c, gpukit::col_major(by_columns.data(), m, n));
  }
  std::printf("  %s; %.3f ms with the loading of the kernels\n", to_string(gpukit::plan_gemm<Vendor>(a, b, c)).c_str(),
              elapsed.count());

  const std::vector<float> expected = product_on_host(a_values, b_values);
  std::vector<float> expected_by_columns(m * n);
  for (int index = 0; index < m * n; ++index) expected_by_columns[index % n * m + index / n] = expected[index];
  bool is_right = report("gemm", c_buffer.to_vector() == expected);
  is_right &= report("sum", total.to_vector().front() == std::accumulate(expected.begin(), expected.end(), 0.0F));
  is_right &= report("transpose", by_columns.to_vector() == expected_by_columns);
  is_right &= report("timer", elapsed.count() > 0);
  return is_right;
}

/// Returns the program's exit status.
template <class Vendor>
static int run() try {
  gpukit::check_traits<Vendor>();
  std::printf("%s, %d lanes, on %s\n", Vendor::name, Vendor::warp_size,
              gpukit::current_device_properties<Vendor>().name.c_str());
  return run_and_check<Vendor>() ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}

}  // namespace demo
