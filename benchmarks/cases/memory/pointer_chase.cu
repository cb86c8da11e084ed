// One thread follows pointers round a random cycle through every cache line of the working set.
#include <numeric>
#include <utility>
#include <vector>

#include "cases/case.hpp"

namespace bench::cases::pointer_chase {
namespace {

constexpr int steps = is_simulated ? 100 : 16'384;
/// More than any L1 holds.
constexpr std::int64_t first_level_bytes = 512_KiB;

struct alignas(128) line {
  const line* next;
};

__global__ void __launch_bounds__(block_size) link_kernel(line* lines, const unsigned* order, std::int64_t count) {
  const std::int64_t i = thread_index();
  if (i < count) lines[order[i]].next = lines + order[(i + 1) % count];
}

/// Leaves the caches as a lap would, in a small part of a lap's time.
__global__ void __launch_bounds__(block_size)
    lap_kernel(const line* lines, const unsigned* order, std::int64_t count, unsigned* cursor) {
  for (std::int64_t i = threadIdx.x; i < count; i += block_size) {
    if (lines[order[i]].next == nullptr) *cursor = 0;  // never, but the compiler has to keep the loads
  }
}

/// Goes on where the last call stopped, or a cache would hold the few lines that a call visits. L1 does not outlast a
/// kernel, so the whole block first loads the `preloaded` lines.
__global__ void __launch_bounds__(block_size)
    chase_kernel(const line* lines, int preloaded, unsigned* cursor, unsigned* end) {
  for (int i = static_cast<int>(threadIdx.x); i < preloaded; i += block_size) {
    if (lines[i].next == nullptr) *end = 0;
  }
  __syncthreads();
  if (threadIdx.x != 0) return;
  const line* at = lines + *cursor;
  for (int step = 0; step < steps; ++step) at = at->next;
  *cursor = *end = static_cast<unsigned>(at - lines);
}

std::vector<unsigned> shuffled(std::int64_t count, std::uint64_t seed) {
  std::vector<unsigned> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (std::int64_t i = 1; i < count; ++i) {
    std::swap(order[i], order[static_cast<std::size_t>(double{uniform_at(seed, i)} * static_cast<double>(i + 1))]);
  }
  return order;
}

struct benchmark {
  static constexpr const char* summary = "The latency of a load, from L1 to device memory";
  static parameter_list parameters() {
    return {bytes("size", {1_KiB, 16_GiB}, powers(16_KiB, 1_GiB), powers(4_KiB, 4_GiB), {1_KiB, 100_KiB})};
  }

  template <class Vendor>
  static void run(trial& here) {
    const auto lines = here.scratch<line>(here.number("size") / std::int64_t{sizeof(line)});
    const std::vector<unsigned> order = shuffled(lines.size, here.next_seed());
    const auto order_on_device = here.upload(order);
    const auto cursor = here.upload({order.front()});
    const auto end = here.output<unsigned>(1);
    gpukit::launch<Vendor>(link_kernel, cover(lines.size, {}), lines.data, order_on_device.data, lines.size);
    gpukit::launch<Vendor>(lap_kernel, {1, block_size}, lines.data, order_on_device.data, lines.size, cursor.data);
    here.expect(end, [&](std::int64_t) { return order[steps % lines.size]; });

    const int preloaded = lines.bytes() <= first_level_bytes ? static_cast<int>(lines.size) : 0;
    here.measure(latency(steps, nanoseconds).touching(lines.bytes()), [&](stream_ref stream) {
      gpukit::launch<Vendor>(chase_kernel, {1, block_size, 0, stream}, lines.data, preloaded, cursor.data, end.data);
    });
  }
};

const registration<benchmark> registered(__FILE__);

}  // namespace
}  // namespace bench::cases::pointer_chase
