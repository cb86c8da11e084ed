// The small kernels that run around a sample. All are launched the ordinary way and none lets the next kernel start
// early, so dependent launch cannot carry work across the edge of the timed region.
#pragma once

#include <cstdint>
#include <gpukit/arch/clock.hpp>
#include <gpukit/runtime/backend.hpp>

namespace gpukit::detail {

/// In mapped memory. Each sample has a new ticket, so nothing is ever reset.
struct gate_state {
  unsigned opened_for;
  unsigned gave_up_on;
};

struct clock_reading {
  std::int64_t cycles;
  std::int64_t nanoseconds;
};

inline constexpr int flush_block_size = 256;
/// The smallest unit in which a cache is filled: an NVIDIA sector.
inline constexpr int flush_stride_words = 32 / sizeof(unsigned);

/// Holds the stream until the host has enqueued the whole sample. If the host waits for the device instead, each
/// would wait for the other, so the gate gives up after about a tenth of a second and says so.
template <class Vendor>
static __global__ void gate_kernel(volatile gate_state* state, unsigned ticket) {
  constexpr std::int64_t patience = 200'000'000;
  const std::int64_t start = multiprocessor_cycles();
  while (state->opened_for != ticket) {
    if (multiprocessor_cycles() - start > patience) {
      state->gave_up_on = ticket;
      return;
    }
  }
  // The last launches may still be on their way to the device.
  constexpr std::int64_t settling = 40'000;
  const std::int64_t opened = multiprocessor_cycles();
  while (multiprocessor_cycles() - opened < settling) {
  }
}

/// Evicts L2 by reading zeros. Writing would leave dirty lines, and the timed call would pay for their write-back.
template <class Vendor>
static __global__ void __launch_bounds__(flush_block_size) flush_kernel(unsigned* zeros, std::int64_t words) {
  const std::int64_t thread = std::int64_t{blockIdx.x} * flush_block_size + threadIdx.x;
  const std::int64_t step = std::int64_t{gridDim.x} * flush_block_size * flush_stride_words;
  unsigned seen = 0;
  for (std::int64_t word = thread * flush_stride_words; word < words; word += step) seen |= zeros[word];
  if (seen != 0) zeros[0] = seen;  // never, but the compiler has to keep the loads
}

/// Counts cycles against time. Both ends fall on a step of the timer, so its coarseness costs no accuracy.
template <class Vendor>
static __global__ void clock_kernel(clock_reading* reading) {
  if constexpr (has_device_clock<Vendor>) {
    const auto first_step_after = [](std::int64_t time) {
      std::int64_t now = device_nanoseconds<Vendor>();
      while (now <= time) now = device_nanoseconds<Vendor>();
      return clock_reading{multiprocessor_cycles(), now};
    };
    const clock_reading start = first_step_after(device_nanoseconds<Vendor>());
    const clock_reading end = first_step_after(start.nanoseconds + 10'000);
    *reading = {end.cycles - start.cycles, end.nanoseconds - start.nanoseconds};
  } else {
    *reading = {};
  }
}

template <class Vendor>
static __global__ void empty_kernel() {}

/// The calling file's own copies of the kernels. The classes that launch them are shared between files.
struct timing_kernels {
  void (*gate)(volatile gate_state*, unsigned);
  void (*flush)(unsigned*, std::int64_t);
  void (*clock)(clock_reading*);
  void (*empty)();
};

template <class Vendor>
static timing_kernels kernels_of_this_file() {
  return {gate_kernel<Vendor>, flush_kernel<Vendor>, clock_kernel<Vendor>, empty_kernel<Vendor>};
}

}  // namespace gpukit::detail
