// A counter in device memory for each stream, from which the Hopper kernel's clusters draw their tiles. Each kernel
// leaves it at 0 and draws only after its PDL wait, so a call needs no scratch and no kernel that clears it.
#pragma once

#include <cstddef>
#include <gpukit/runtime/hopper.hpp>
#include <gpukit/runtime/stream.hpp>
#include <mutex>
#include <unordered_map>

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
  void* counters = nullptr;
  check(cudaGetSymbolAddress(&counters, stream_counters<Vendor>), "finding the counters of tiles");

  static std::mutex mutex;
  static std::unordered_map<unsigned long long, std::size_t> places;
  const std::scoped_lock lock(mutex);
  if (places.size() < most_counted_streams) places.try_emplace(id, places.size());
  const auto found = places.find(id);
  return found == places.end() ? nullptr : static_cast<unsigned*>(counters) + found->second;
}

#endif

}  // namespace gpukit::detail::hopper

#endif
