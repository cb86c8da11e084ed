// Each block sums a stretch of an array, so that next to nothing is written.
#include <gpukit/block/reduce.hpp>

#include "cases/case.hpp"

namespace bench::cases::read {
namespace {

constexpr int loads = 8;

template <class Vendor, class Wide>
__global__ void __launch_bounds__(block_size) read_kernel(const Wide* in, std::int64_t count, unsigned* sums) {
  const std::int64_t first = std::int64_t{blockIdx.x} * loads * block_size + threadIdx.x;
  Wide loaded[loads] = {};
  GPUKIT_UNROLL
  for (int load = 0; load < loads; ++load) {
    if (first + load * block_size < count) loaded[load] = in[first + load * block_size];
  }
  unsigned sum = 0;
  for (const Wide& values : loaded) {
    for (const unsigned each : values.items) sum += each;
  }
  sum = gpukit::block::reduce<Vendor>(sum);
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

struct benchmark {
  static constexpr const char* summary = "Reading device memory";
  static parameter_list parameters() { return {array_size()}; }

  template <class Vendor>
  static void run(trial& here) {
    using words = wide<Vendor, unsigned>;
    constexpr int stretch = loads * block_size * words::size;
    const std::int64_t count = words::count_in(here.number("size"));
    const auto in = here.input<unsigned>(count * words::size, 0, 1 << 16);
    const auto sums = here.output<unsigned>(ceil_div(in.size, stretch));
    here.expect(sums, [&](std::int64_t block) { return in.sum(block * stretch, stretch); });
    here.measure(bandwidth(in.bytes()), [&](stream_ref stream) {
      gpukit::launch<Vendor>(read_kernel<Vendor, words>, {sums.size, block_size, 0, stream}, words::over(in), count,
                             sums.data);
    });
  }
};

const registration<benchmark> registered(__FILE__);

}  // namespace
}  // namespace bench::cases::read
