// cub::DeviceHistogram over uniform floats.
#include "cases/support/cub.hpp"

#ifdef GPUKIT_BENCH_CUB
#include <cub/device/device_histogram.cuh>
#endif

namespace bench::cases::histogram {
namespace {

struct benchmark : cub_case {
  static constexpr const char* summary = "Counting floats into 256 even bins";

#ifdef GPUKIT_BENCH_CUB
  template <class Vendor>
  static void run(trial& here) {
    constexpr int bins = 256;
    const int items = static_cast<int>(here.number("items"));
    const auto in = here.input<float>(items, 0, bins);
    const auto counts = here.output<unsigned>(bins);
    std::vector<unsigned> right(bins);
    for (int i = 0; i < items; ++i) ++right[static_cast<int>(in[i])];
    here.expect(counts, [&](std::int64_t bin) { return right[bin]; });
    measure_cub(here, "DeviceHistogram", items, in.bytes(), [&](void* scratch, std::size_t& bytes, stream_ref stream) {
      return cub::DeviceHistogram::HistogramEven(scratch, bytes, in.data, counts.data, bins + 1, 0.0F, float{bins},
                                                 items, stream.get());
    });
  }
#endif
};

const registration<benchmark> registered(__FILE__);

}  // namespace
}  // namespace bench::cases::histogram
