// Neighbouring lanes read words that are `stride` apart. The bandwidth counts only the words that were asked for.
#include <algorithm>
#include <gpukit/block/reduce.hpp>

#include "cases/case.hpp"

namespace bench::cases::strides {
namespace {

constexpr int loads = 16;
constexpr std::int64_t line_bytes = 128;

template <class Vendor>
__global__ void __launch_bounds__(block_size)
    strided_kernel(const unsigned* in, std::int64_t count, int stride, unsigned* sums) {
  const std::int64_t first = std::int64_t{blockIdx.x} * loads * block_size + threadIdx.x;
  unsigned loaded[loads] = {};
  GPUKIT_UNROLL
  for (int load = 0; load < loads; ++load) {
    if (first + load * block_size < count) loaded[load] = in[(first + load * block_size) * stride];
  }
  unsigned sum = 0;
  for (const unsigned each : loaded) sum += each;
  sum = gpukit::block::reduce<Vendor>(sum);
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

struct benchmark {
  static constexpr const char* summary = "Reading every so many words of device memory";
  static parameter_list parameters() {
    return {count("stride", {1, 1 << 16}, powers(1, 32), powers(1, 256), {1, 3}),
            bytes("size", {16, 1024_GiB}, {1_GiB}, {2_GiB}, {30'000})};
  }

  template <class Vendor>
  static void run(trial& here) {
    constexpr int stretch = loads * block_size;
    const int stride = static_cast<int>(here.number("stride"));
    const auto in = here.input<unsigned>(here.number("size") / std::int64_t{sizeof(unsigned)}, 0, 1 << 16);
    const std::int64_t count = ceil_div(in.size, stride);
    const auto sums = here.output<unsigned>(ceil_div(count, stretch));
    here.expect(sums, [&](std::int64_t block) {
      double sum = 0;
      for (std::int64_t i = block * stretch; i < std::min(count, (block + 1) * stretch); ++i) sum += in[i * stride];
      return sum;
    });
    const double touched = std::min<double>(in.bytes(), count * line_bytes);
    here.measure(bandwidth(count * sizeof(unsigned)).touching(touched), [&](stream_ref stream) {
      gpukit::launch<Vendor>(strided_kernel<Vendor>, {sums.size, block_size, 0, stream}, in.data, count, stride,
                             sums.data);
    });
  }
};

const registration<benchmark> registered(__FILE__);

}  // namespace
}  // namespace bench::cases::strides
