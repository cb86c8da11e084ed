// Each thread moves one wide element. The bandwidth counts what is read and what is written.
#include "cases/case.hpp"

namespace bench::cases::copy {
namespace {

template <class Wide>
__global__ void __launch_bounds__(block_size) copy_kernel(const Wide* in, Wide* out, std::int64_t count) {
  const std::int64_t i = thread_index();
  if (i < count) out[i] = in[i];
}

struct benchmark {
  static constexpr const char* summary = "Copying within device memory";
  static parameter_list parameters() { return {array_size()}; }

  template <class Vendor>
  static void run(trial& here) {
    using floats = wide<Vendor>;
    const std::int64_t count = floats::count_in(here.number("size"));
    const auto in = here.input<float>(count * floats::size);
    const auto out = here.output<float>(in.size);
    here.expect(out, [&](std::int64_t i) { return in[i]; });
    here.measure(bandwidth(in.bytes() + out.bytes()), [&](stream_ref stream) {
      gpukit::launch<Vendor>(copy_kernel<floats>, cover(count, stream), floats::over(in), floats::over(out), count);
    });
  }
};

const registration<benchmark> registered(__FILE__);

}  // namespace
}  // namespace bench::cases::copy
