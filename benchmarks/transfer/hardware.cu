#include <algorithm>
#include <gpukit/runtime/reach.hpp>
#include <gpukit/runtime/residency.hpp>
#include <gpukit/timing/event_timer.hpp>
#include <gpukit/timing/spin.hpp>

#include "harness/vendors.hpp"
#include "transfer/hardware.hpp"
#include "transfer/kernel.hpp"

namespace bench::transfer::hardware {

int count_devices() { return bench::count_devices(); }

bool can_reach(int peer) { return gpukit::detail::can_reach_peer(peer); }

int most_ub_bytes() {
  return with_vendor([](auto vendor) {
    return static_cast<int>(gpukit::current_device_properties<decltype(vendor)>().shared_bytes_per_block);
  });
}

int most_blocks(int ub_bytes) {
  return with_vendor([&](auto vendor) {
    using chosen = decltype(vendor);
    const auto fit = [&](auto kernel) {
      return gpukit::detail::resident_blocks<chosen>(kernel, block_threads, ub_bytes);
    };
    return std::min(fit(transfer_kernel<chosen, chosen::vector_bytes>), fit(transfer_kernel<chosen, 1>));
  });
}

/// Holds the blocks' clock against the timer. A launch's own time drops out of the difference between two spins.
double ticks_per_microsecond() {
  if (is_simulated) return 1000;
  gpukit::event_timer timer;
  const auto time_of = [&](std::int64_t ticks) {
    gpukit::microseconds shortest = gpukit::microseconds::max();
    for (int round = 0; round < 4; ++round) {
      timer.start({});
      gpukit::detail::spin(std::chrono::nanoseconds(ticks), {});
      timer.stop();
      shortest = std::min<gpukit::microseconds>(shortest, timer.elapsed());
    }
    return shortest.count();
  };
  constexpr std::int64_t few = 1'000'000;
  constexpr std::int64_t many = 11'000'000;
  return (many - few) / (time_of(many) - time_of(few));
}

void enqueue(const job& work) {
  with_vendor([&](auto vendor) {
    using chosen = decltype(vendor);
    constexpr int wide = chosen::vector_bytes;
    gpukit::launch<chosen>(work.bytes >= wide ? transfer_kernel<chosen, wide> : transfer_kernel<chosen, 1>,
                           {work.blocks, block_threads, static_cast<std::size_t>(work.ub_bytes)}, work);
    return true;
  });
}

}  // namespace bench::transfer::hardware
