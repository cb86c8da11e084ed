// C = A·B for row-major squares, with fp32 sums. For FP8, B is column-major, as wgmma needs it, and C is half.
#include <gpukit/gemm.hpp>

#include "cases/case.hpp"
#include "cases/support/blas.hpp"

namespace bench::cases::gemm {
namespace {

template <class Vendor, class A, class B, class C>
void measure_gpukit(trial& here, figure rate, A a, B b, C c) {
  const gpukit::gemm_kernel kernel = gpukit::plan_gemm<Vendor>(a, b, c).kernel;
  const bool falls_back = rate.limit == limit::matrix && kernel == gpukit::gemm_kernel::fma;
  // The tiled kernel widens FP8 to 16 bits, so only the Hopper kernel can reach the peak for 8.
  if (sizeof *a.data == 1 && kernel == gpukit::gemm_kernel::hopper) rate = rate.against(limit::matrix_8_bit);
  here.measure(rate.along(gpukit::name_of(kernel), falls_back),
               [&](stream_ref stream) { gpukit::gemm<Vendor>(a, b, c, stream); });
}

struct benchmark {
  static constexpr const char* summary = "Matrix multiplication beside the vendor's BLAS";
  static parameter_list parameters() {
    return {choice("type", {"fp16", "fp32", "fp8"}),
            count("n", {1, 1 << 16}, powers(1024, 8192), powers(256, 16'384), {40})};
  }

  template <class Vendor>
  static void run(trial& here) {
    if (here.is("type", "fp8")) return run_as<Vendor, gpukit::float8_e4m3, gpukit::half>(here);
    here.is("type", "fp16") ? run_as<Vendor, gpukit::half>(here) : run_as<Vendor, float>(here);
  }

  template <class Vendor, class Input, class Output = Input>
  static void run_as(trial& here) {
    constexpr bool is_fp8 = sizeof(Input) == 1;
    constexpr bool is_float = std::is_same_v<Input, float>;
    const int n = static_cast<int>(here.number("n"));
    const auto a = here.input<Input>(std::int64_t{n} * n);
    const auto b = here.input<Input>(a.size);
    const auto c = here.output<Output>(a.size);
    constexpr gpukit::layout b_layout = is_fp8 ? gpukit::layout::col_major : gpukit::layout::row_major;
    const auto a_view = gpukit::row_major(a.data, n, n);
    const gpukit::matrix_view<Input, b_layout> b_view{b.data, n, n, n};
    const auto c_view = gpukit::row_major(c.data, n, n);
    const auto product_at = [&](std::int64_t i) {
      double sum = 0;
      for (std::int64_t k = 0; k < n; ++k) sum += a[a_view.offset(i / n, k)] * b[b_view.offset(k, i % n)];
      return sum;
    };
    // A typical element is √n / 3. A BLAS may round each part of a split K to half; it may not round floats to TF32.
    const double error = is_float ? 0x1p-21 * std::sqrt(n) : 0x1p-8;
    here.expect(c, product_at, {error, error * std::sqrt(n) / 3});

    const figure rate = arithmetic(2.0 * n * c.size, is_float ? limit::fp32 : limit::matrix)
                            .moving(a.bytes() + b.bytes() + c.bytes())
                            .resting();
    measure_gpukit<without_ptx<Vendor>>(here, rate, a_view, b_view, c_view);
    // Unrounded floats take the same kernel with PTX as without.
    if constexpr (Vendor::allows_ptx && !is_float) {
      if (here.is_tuned()) measure_gpukit<Vendor>(here, rate.tuned(), a_view, b_view, c_view);
    }
    if constexpr (is_fp8) {
      here.note("cublasGemmEx takes no FP8, so gpukit stands alone");
    } else {
      measure_blas(here, rate, n, a.data, b.data, c.data);
    }
  }
};

const registration<benchmark> registered(__FILE__);

}  // namespace
}  // namespace bench::cases::gemm
