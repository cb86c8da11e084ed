// cub::DeviceSelect, which keeps a random half of the items.
#include "cases/support/cub.hpp"

#ifdef GPUKIT_BENCH_CUB
#include <cub/device/device_select.cuh>
#endif

namespace bench::cases::select {
namespace {

struct is_odd {
  GPUKIT_HOST_DEVICE bool operator()(unsigned item) const { return item % 2 == 1; }
};

struct benchmark : cub_case {
  static constexpr const char* summary = "Keeping the odd ones among 32-bit integers";

#ifdef GPUKIT_BENCH_CUB
  template <class Vendor>
  static void run(trial& here) {
    const int items = static_cast<int>(here.number("items"));
    const auto in = here.input<unsigned>(items, 0, 1 << 24);
    const auto out = here.output<unsigned>(items);
    const auto kept = here.output<unsigned>(1);
    std::vector<unsigned> right;
    for (int i = 0; i < items; ++i) {
      if (const auto item = static_cast<unsigned>(in[i]); is_odd{}(item)) right.push_back(item);
    }
    const auto selected = out.first(static_cast<std::int64_t>(right.size()));
    here.expect(selected, [&](std::int64_t i) { return right[i]; });
    here.expect(kept, [&](std::int64_t) { return selected.size; });
    const auto select = [&](void* scratch, std::size_t& bytes, stream_ref stream) {
      return cub::DeviceSelect::If(scratch, bytes, in.data, out.data, kept.data, items, is_odd{}, stream.get());
    };
    measure_cub(here, "DeviceSelect", items, in.bytes() + selected.bytes(), select);
  }
#endif
};

const registration<benchmark> registered(__FILE__);

}  // namespace
}  // namespace bench::cases::select
