// A counter in device memory for each stream, from which the Hopper kernel's clusters draw their tiles. Each kernel
// leaves it at 0 and draws only after its PDL wait, so a call needs no scratch and no kernel that clears it.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <gpukit/runtime/hopper.hpp>
#include <gpukit/runtime/stream.hpp>
#include <mutex>

#if GPUKIT_HOPPER_HOST

namespace gpukit::detail::hopper {

#if GPUKIT_HOPPER_SIMULATED

/// A simulated kernel runs on the thread that launches it, and an error may have stopped the last one.
template <class Vendor>
static unsigned* counter_of(stream_ref /*stream*/) {
  thread_local unsigned counter;
  counter = 0;
  return &counter;
}

#else

inline constexpr std::size_t most_counted_streams = 4096;

template <class Vendor>
static __device__ unsigned stream_counters[most_counted_streams];

/// Null during a capture, since a graph may later run in any stream, and once too many streams have had a counter.
template <class Vendor>
static unsigned* counter_of(stream_ref stream) {
  if (stream.is_capturing()) return nullptr;
  unsigned long long id = 0;
  check(cudaStreamGetId(stream.get(), &id), "identifying a stream");
  void* counters = nullptr;  // a reset of the device moves them
  check(cudaGetSymbolAddress(&counters, stream_counters<Vendor>), "finding the counters of tiles");

  // None of these has a destructor to run, so a call from a static one still works.
  static std::mutex mutex;
  static std::array<unsigned long long, most_counted_streams> ids;
  static std::size_t known = 0;
  const std::scoped_lock lock(mutex);
  const auto place = static_cast<std::size_t>(std::find(ids.data(), ids.data() + known, id) - ids.data());
  if (place == ids.size()) return nullptr;
  if (place == known) ids.at(known++) = id;
  return static_cast<unsigned*>(counters) + place;
}

#endif

}  // namespace gpukit::detail::hopper

#endif
