// cub::DeviceRadixSort over keys whose 32 bits are all random.
#include <algorithm>
#include <vector>

#include "cases/support/cub.hpp"

#ifdef GPUKIT_BENCH_CUB
#include <cub/device/device_radix_sort.cuh>
#endif

namespace bench::cases::radix_sort {
namespace {

/// The same for any order of the keys.
[[maybe_unused]] std::uint64_t fingerprint(const std::vector<unsigned>& keys) {
  std::uint64_t sum = 0;
  for (const std::uint64_t key : keys) sum += key * (key + 0x9e3779b97f4a7c15U);
  return sum;
}

struct benchmark : cub_case {
  static constexpr const char* summary = "Sorting 32-bit keys";

#ifdef GPUKIT_BENCH_CUB
  template <class Vendor>
  static void run(trial& here) {
    const int items = static_cast<int>(here.number("items"));
    const auto out = here.output<unsigned>(items);
    const std::uint64_t seed = here.next_seed();
    const auto half_key = [&](std::int64_t index) { return static_cast<unsigned>(uniform_at(seed, index) * 0x1p16F); };
    std::vector<unsigned> keys(items);
    for (std::int64_t i = 0; i < items; ++i) keys[i] = half_key(2 * i) << 16U | half_key(2 * i + 1);
    const auto in = here.upload(keys);
    here.expect(out, "the keys in order", [&](const std::vector<unsigned>& sorted) {
      return std::is_sorted(sorted.begin(), sorted.end()) && fingerprint(sorted) == fingerprint(keys);
    });
    const auto sort = [&](void* scratch, std::size_t& bytes, stream_ref stream) {
      return cub::DeviceRadixSort::SortKeys(scratch, bytes, in.data, out.data, items, 0, 32, stream.get());
    };
    measure_cub(here, "DeviceRadixSort", items, 2 * in.bytes(), sort);
  }
#endif
};

const registration<benchmark> registered(__FILE__);

}  // namespace
}  // namespace bench::cases::radix_sort
