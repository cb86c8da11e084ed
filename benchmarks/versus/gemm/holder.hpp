// Stands in for a communication kernel: it keeps some SMs to itself while GEMMs run on the others.
#pragma once

#include <algorithm>
#include <cstdint>
#include <gpukit/arch/clock.hpp>
#include <gpukit/runtime.hpp>
#include <gpukit/timing/duration.hpp>
#include <optional>

namespace bench::gemm {

/// Each block stays until `*renewals` has not changed for `patience` cycles.
static __global__ void hold_multiprocessor(const volatile int* renewals, volatile int* arrivals,
                                           std::int64_t patience) {
  using gpukit::detail::multiprocessor_cycles;
  arrivals[blockIdx.x] = 1;
  for (int seen = -1; seen != *renewals;) {
    seen = *renewals;
    const std::int64_t start = multiprocessor_cycles();
    while (multiprocessor_cycles() - start < patience) {
    }
  }
}

/// The blocks leave by themselves, since whatever frees memory waits for the whole device.
class multiprocessor_holder {
 public:
  /// After each `hold`, they stay for at least `span`.
  multiprocessor_holder(int count, gpukit::milliseconds span) : span_(span), flags_(1 + count) {}
  multiprocessor_holder(const multiprocessor_holder&) = delete;
  multiprocessor_holder& operator=(const multiprocessor_holder&) = delete;
  ~multiprocessor_holder() { gpukit::detail::discard(gpukit::detail::api::synchronize_stream(stream_.get())); }

  /// Returns once every block is on its SM.
  void hold() {
    volatile int* const flags = flags_.data();
    if (!since_hold_ || since_hold_->elapsed() > span_ / 2) launch();
    flags[0] = flags[0] + 1;
    since_hold_.emplace();
  }

 private:
  void launch() {
    constexpr double most_cycles_per_millisecond = 2.5e6;
    stream_.synchronize();
    volatile int* const flags = flags_.data();
    std::fill_n(flags, flags_.size(), 0);
    gpukit::launch(hold_multiprocessor,
                   {flags_.size() - 1, 1, gpukit::current_device_properties().shared_bytes_per_block, stream_},
                   flags_.device_data(), flags_.device_data() + 1,
                   static_cast<std::int64_t>(span_.count() * most_cycles_per_millisecond));
    while (std::count(flags + 1, flags + flags_.size(), 0) > 0) {
    }
  }

  gpukit::milliseconds span_;
  gpukit::mapped_buffer<int> flags_;
  gpukit::stream stream_;
  std::optional<gpukit::detail::stopwatch> since_hold_;
};

}  // namespace bench::gemm
