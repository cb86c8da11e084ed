// A copy with more and more arithmetic on the way, which traces the roofline: fmas / 4 FLOPs for each byte.
#include "cases/case.hpp"

namespace bench::cases::intensity {
namespace {

/// `factor` and `addend` are 1, which the compiler must not know.
template <class Wide>
__global__ void __launch_bounds__(block_size)
    intensity_kernel(const Wide* in, Wide* out, std::int64_t count, int fmas, float factor, float addend) {
  constexpr int unrolled = 32;
  const std::int64_t i = thread_index();
  if (i >= count) return;
  Wide values = in[i];
  const auto step = [&] {
    for (float& each : values.items) each = each * factor + addend;
  };
  GPUKIT_NO_UNROLL
  for (; fmas >= unrolled; fmas -= unrolled) {
    GPUKIT_UNROLL
    for (int done = 0; done < unrolled; ++done) step();
  }
  for (; fmas > 0; --fmas) step();
  out[i] = values;
}

struct benchmark {
  static constexpr const char* summary = "From bound by memory to bound by fp32 arithmetic";
  static parameter_list parameters() {
    return {count("fmas", {1, 1 << 14}, {1, 4, 16, 32, 64, 128, 256, 1024}, powers(1, 4096), {1, 33}),
            bytes("size", {16, 1024_GiB}, {256_MiB}, {1_GiB}, {10'000})};
  }

  template <class Vendor>
  static void run(trial& here) {
    using floats = wide<Vendor>;
    const std::int64_t count = floats::count_in(here.number("size"));
    const int fmas = static_cast<int>(here.number("fmas"));
    const auto in = here.input<float>(count * floats::size);
    const auto out = here.output<float>(in.size);
    here.expect(out, [&](std::int64_t i) { return in[i] + fmas; }, {1e-6});
    here.measure(arithmetic(2.0 * fmas * in.size, limit::fp32).moving(2 * in.bytes()), [&](stream_ref stream) {
      gpukit::launch<Vendor>(intensity_kernel<floats>, cover(count, stream), floats::over(in), floats::over(out), count,
                             fmas, 1, 1);
    });
  }
};

const registration<benchmark> registered(__FILE__);

}  // namespace
}  // namespace bench::cases::intensity
