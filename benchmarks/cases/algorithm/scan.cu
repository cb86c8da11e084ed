// cub::DeviceScan over 32-bit integers.
#include "cases/support/cub.hpp"

#ifdef GPUKIT_BENCH_CUB
#include <cub/device/device_scan.cuh>
#endif

namespace bench::cases::scan {
namespace {

struct benchmark : cub_case {
  static constexpr const char* summary = "The exclusive prefix sums of 32-bit integers";

#ifdef GPUKIT_BENCH_CUB
  template <class Vendor>
  static void run(trial& here) {
    const int items = static_cast<int>(here.number("items"));
    const auto in = here.input<unsigned>(items, 0, 4);
    const auto out = here.output<unsigned>(items);
    here.expect(out, "the prefix sums", [&](const std::vector<unsigned>& sums) {
      unsigned sum = 0;
      for (int i = 0; i < items; sum += static_cast<unsigned>(in[i++])) {
        if (sums[i] != sum) return false;
      }
      return true;
    });
    measure_cub(here, "DeviceScan", items, 2 * in.bytes(), [&](void* scratch, std::size_t& bytes, stream_ref stream) {
      return cub::DeviceScan::ExclusiveSum(scratch, bytes, in.data, out.data, items, stream.get());
    });
  }
#endif
};

const registration<benchmark> registered(__FILE__);

}  // namespace
}  // namespace bench::cases::scan
