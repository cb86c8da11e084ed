// C = A·B for row-major squares, with fp32 sums.
#include <gpukit/gemm.hpp>

#include "cases/case.hpp"
#include "cases/support/blas.hpp"

namespace bench::cases::gemm {
namespace {

template <class Vendor, class T>
void measure_gpukit(trial& here, const figure& rate, int n, const T* a_data, const T* b_data, T* c_data) {
  const auto a = gpukit::row_major(a_data, n, n);
  const auto b = gpukit::row_major(b_data, n, n);
  const auto c = gpukit::row_major(c_data, n, n);
  const gpukit::gemm_kernel kernel = gpukit::plan_gemm<Vendor>(a, b, c).kernel;
  const bool falls_back = rate.limit == limit::matrix && kernel == gpukit::gemm_kernel::fma;
  here.measure(rate.along(gpukit::name_of(kernel), falls_back),
               [&](stream_ref stream) { gpukit::gemm<Vendor>(a, b, c, stream); });
}

struct benchmark {
  static constexpr const char* summary = "Matrix multiplication beside the vendor's BLAS";
  static parameter_list parameters() {
    return {choice("type", {"fp16", "fp32"}), count("n", {1, 1 << 16}, powers(1024, 8192), powers(256, 16'384), {40})};
  }

  template <class Vendor>
  static void run(trial& here) {
    here.is("type", "fp16") ? run_as<Vendor, gpukit::half>(here) : run_as<Vendor, float>(here);
  }

  template <class Vendor, class T>
  static void run_as(trial& here) {
    constexpr bool is_half = sizeof(T) == 2;
    const int n = static_cast<int>(here.number("n"));
    const auto a = here.input<T>(std::int64_t{n} * n);
    const auto b = here.input<T>(a.size);
    const auto c = here.output<T>(a.size);
    const auto product_at = [&](std::int64_t i) {
      double sum = 0;
      for (std::int64_t k = 0; k < n; ++k) sum += a[i / n * n + k] * b[k * n + i % n];
      return sum;
    };
    // A typical element is √n / 3. A BLAS may round each part of a split K to half; it may not round floats to TF32.
    const double error = is_half ? 0x1p-8 : 0x1p-21 * std::sqrt(n);
    here.expect(c, product_at, {error, error * std::sqrt(n) / 3});

    const figure rate =
        arithmetic(2.0 * n * c.size, is_half ? limit::matrix : limit::fp32).moving(3 * c.bytes()).resting();
    measure_gpukit<without_ptx<Vendor>>(here, rate, n, a.data, b.data, c.data);
    // Unrounded floats take the same kernel with PTX as without.
    if constexpr (Vendor::allows_ptx && is_half) {
      if (here.is_tuned()) measure_gpukit<Vendor>(here, rate.tuned(), n, a.data, b.data, c.data);
    }
    measure_blas(here, rate, n, a.data, b.data, c.data);
  }
};

const registration<benchmark> registered(__FILE__);

}  // namespace
}  // namespace bench::cases::gemm
