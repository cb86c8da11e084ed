// STREAM's triad: two arrays are read and one is written.
#include "cases/case.hpp"

namespace bench::cases::triad {
namespace {

template <class Wide>
__global__ void __launch_bounds__(block_size) triad_kernel(Wide* a, const Wide* b, const Wide* c, std::int64_t count) {
  const std::int64_t i = thread_index();
  if (i >= count) return;
  Wide sum = b[i];
  const Wide scaled = c[i];
  for (int item = 0; item < Wide::size; ++item) sum.items[item] += 3 * scaled.items[item];
  a[i] = sum;
}

struct benchmark {
  static constexpr const char* summary = "a = b + 3c in device memory";
  static parameter_list parameters() { return {array_size()}; }

  template <class Vendor>
  static void run(trial& here) {
    using floats = wide<Vendor>;
    const std::int64_t count = floats::count_in(here.number("size"));
    const auto a = here.output<float>(count * floats::size);
    const auto b = here.input<float>(a.size);
    const auto c = here.input<float>(a.size);
    here.expect(a, [&](std::int64_t i) { return b[i] + 3 * c[i]; }, {0, 1e-6});
    here.measure(bandwidth(3 * a.bytes()).computing(2.0 * a.size), [&](stream_ref stream) {
      gpukit::launch<Vendor>(triad_kernel<floats>, cover(count, stream), floats::over(a), floats::over(b),
                             floats::over(c), count);
    });
  }
};

const registration<benchmark> registered(__FILE__);

}  // namespace
}  // namespace bench::cases::triad
