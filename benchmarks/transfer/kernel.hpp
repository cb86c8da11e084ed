#pragma once

#include <gpukit/arch/clock.hpp>
#include <gpukit/arch/uncached.hpp>
#include <gpukit/runtime.hpp>

#include "transfer/job.hpp"

namespace bench::transfer {

/// On the simulator more threads only make the barriers slower.
inline constexpr int block_threads = gpukit::detail::api::is_simulated ? 64 : 512;

enum class place : std::uint8_t { memory, ub };

/// The block copies `bytes`, a multiple of `Unit`. It has no barrier.
template <class Vendor, int Unit, place From, place To>
GPUKIT_DEVICE void move(const unsigned char* from, unsigned char* to, std::int64_t bytes) {
  constexpr int in_flight = 4;
  constexpr int step = block_threads * Unit;
  for (std::int64_t first = threadIdx.x * Unit; first < bytes; first += in_flight * step) {
    gpukit::detail::pack<unsigned char, Unit> held[in_flight] = {};
    GPUKIT_UNROLL
    for (int index = 0; index < in_flight; ++index) {
      const std::int64_t offset = first + index * step;
      if (offset >= bytes) continue;
      held[index] = From == place::ub ? gpukit::detail::load_pack<Unit>(from + offset)
                                      : gpukit::detail::load_uncached<Vendor, Unit>(from + offset);
    }
    GPUKIT_UNROLL
    for (int index = 0; index < in_flight; ++index) {
      const std::int64_t offset = first + index * step;
      if (offset >= bytes) continue;
      To == place::ub ? gpukit::detail::store_pack(to + offset, held[index])
                      : gpukit::detail::store_uncached<Vendor, Unit>(to + offset, held[index]);
    }
  }
}

/// A block's share of a job. It goes through the UB in chunks of the UB's size.
template <class Vendor, int Unit>
class slice {
 public:
  GPUKIT_DEVICE explicit slice(const job& work)
      : work_(work), from_(work.from + blockIdx.x * work.stride), to_(work.to + blockIdx.x * work.stride) {}

  GPUKIT_DEVICE void load_chunk(std::int64_t offset) const {
    transfer::move<Vendor, Unit, place::memory, place::ub>(from_ + offset, gpukit::dynamic_shared(),
                                                           chunk_bytes(offset));
    __syncthreads();
  }

  GPUKIT_DEVICE void store_chunk(std::int64_t offset) const {
    transfer::move<Vendor, Unit, place::ub, place::memory>(gpukit::dynamic_shared(), to_ + offset, chunk_bytes(offset));
    __syncthreads();
  }

  GPUKIT_DEVICE void pass() const {
    if (work_.path == route::direct) {
      transfer::move<Vendor, Unit, place::memory, place::memory>(from_, to_, work_.bytes);
      __syncthreads();
    } else {
      for (std::int64_t offset = 0; offset < work_.bytes; offset += work_.ub_bytes) {
        if (work_.path != route::out_of_ub) load_chunk(offset);
        if (work_.path != route::into_ub) store_chunk(offset);
      }
    }
    if (work_.path != route::into_ub) wait_for_writes();
  }

  /// The last chunk is as the last pass left it. The others were overwritten, so they are loaded once more.
  GPUKIT_DEVICE void copy_out_what_was_loaded() const {
    const std::int64_t last = (work_.bytes - 1) / work_.ub_bytes * work_.ub_bytes;
    store_chunk(last);
    for (std::int64_t offset = 0; offset < last; offset += work_.ub_bytes) {
      load_chunk(offset);
      store_chunk(offset);
    }
  }

 private:
  [[nodiscard]] GPUKIT_DEVICE std::int64_t chunk_bytes(std::int64_t offset) const {
    return gpukit::detail::smaller<std::int64_t>(work_.ub_bytes, work_.bytes - offset);
  }

  /// A store returns at once, so without this a pass would end with its bytes still on their way. After a barrier,
  /// one thread's fence covers the whole block's writes.
  GPUKIT_DEVICE void wait_for_writes() const {
    if (threadIdx.x == 0) work_.writes_remote ? __threadfence_system() : __threadfence();
    __syncthreads();
  }

  const job& work_;
  const unsigned char* from_;
  unsigned char* to_;
};

/// The clock that gpukit's spin kernel counts. This waits for its next step, so that no pass is too short to see.
template <class Vendor>
GPUKIT_DEVICE std::int64_t next_tick() {
  namespace detail = gpukit::detail;
  const auto now = [] {
    return detail::has_device_clock<Vendor> ? detail::device_nanoseconds<Vendor>() : detail::multiprocessor_cycles();
  };
  const std::int64_t before = now();
  std::int64_t after = before;
  while (after == before) after = now();
  return after;
}

template <class Vendor, int Unit>
static __global__ void __launch_bounds__(block_threads) transfer_kernel(const job work) {
  const slice<Vendor, Unit> mine(work);
  if (work.path == route::out_of_ub) mine.load_chunk(0);

  const std::int64_t start = threadIdx.x == 0 ? next_tick<Vendor>() : 0;
  __syncthreads();
  for (int pass = 0; pass < work.passes; ++pass) mine.pass();
  if (threadIdx.x == 0) work.ticks[blockIdx.x] = next_tick<Vendor>() - start;

  if (work.path == route::into_ub) mine.copy_out_what_was_loaded();
}

}  // namespace bench::transfer
