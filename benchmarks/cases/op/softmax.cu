// Three passes over each row: its largest element, the sum of the exponentials, and the result.
#include "cases/case.hpp"
#include "cases/support/rows.hpp"

namespace bench::cases::softmax {
namespace {

/// gpukit::op::maximum would be PTX on NVIDIA's chips.
struct larger {
  GPUKIT_DEVICE float operator()(float left, float right) const { return fmaxf(left, right); }
};

template <class Vendor, class Wide>
__global__ void __launch_bounds__(most_row_threads) softmax_kernel(const Wide* in, Wide* out, int length) {
  float largest = -INFINITY;
  for_row(in, length, [&](int, const Wide& values) {
    for (const float each : values.items) largest = fmaxf(largest, each);
  });
  largest = gpukit::block::all_reduce<Vendor>(largest, larger{});

  float sum = 0;
  for_row(in, length, [&](int, const Wide& values) {
    for (const float each : values.items) sum += __expf(each - largest);
  });
  const float scale = 1 / gpukit::block::all_reduce<Vendor>(sum);

  for_row(in, length, [&](int index, Wide values) {
    for (float& each : values.items) each = __expf(each - largest) * scale;
    out[std::int64_t{blockIdx.x} * length + index] = values;
  });
}

struct benchmark {
  static constexpr const char* summary = "Softmax along the rows of a matrix of floats";
  static parameter_list parameters() { return row_parameters(); }

  template <class Vendor>
  static void run(trial& here) {
    using floats = wide<Vendor>;
    const row_shape<Vendor> shape(here);
    const auto in = here.input<float>(shape.rows * shape.columns, -4, 4);
    const auto out = here.output<float>(in.size);
    const auto softmax_at = [&](std::int64_t i) {
      double sum = 0;
      for (int column = 0; column < shape.columns; ++column) sum += std::exp(in[i - i % shape.columns + column]);
      return std::exp(in[i]) / sum;
    };
    here.expect(out, softmax_at, {1e-4});
    here.measure(bandwidth(in.bytes() + out.bytes()), [&](stream_ref stream) {
      gpukit::launch<Vendor>(softmax_kernel<Vendor, floats>, shape.config(stream), floats::over(in), floats::over(out),
                             shape.length());
    });
  }
};

const registration<benchmark> registered(__FILE__);

}  // namespace
}  // namespace bench::cases::softmax
