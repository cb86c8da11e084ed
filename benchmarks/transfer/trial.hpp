// A test's memory, and one measured and verified job on it.
#pragma once

#include <algorithm>
#include <gpukit/runtime.hpp>
#include <gpukit/runtime/reach.hpp>
#include <gpukit/timing/event_timer.hpp>
#include <numeric>
#include <optional>
#include <vector>

#include "harness/random.hpp"
#include "harness/vendors.hpp"
#include "transfer/hardware.hpp"
#include "transfer/sweep.hpp"

namespace bench::transfer {

/// What the destination holds before a job. The source has every other value, and never this one.
inline constexpr int unwritten = 0xff;
inline constexpr int check_threads = is_simulated ? 64 : 256;

struct mismatch {
  /// In the destination; negative if there is none.
  std::int64_t offset;
  int expected;
  int found;
};

/// Each thread leaves the first wrong byte among its own, the gaps between the slices included.
static __global__ void find_mismatches(job work, std::uint64_t seed, mismatch* firsts) {
  const std::int64_t thread = std::int64_t{blockIdx.x} * check_threads + threadIdx.x;
  const std::int64_t period = work.path == route::out_of_ub ? work.ub_bytes : work.bytes;
  firsts[thread] = {-1, 0, 0};
  for (std::int64_t offset = thread; offset < work.blocks * work.stride;
       offset += std::int64_t{gridDim.x} * check_threads) {
    const std::int64_t within = offset % work.stride;
    const std::int64_t source = offset - within + within % period;
    const int expected = within < work.bytes ? uniform_element<unsigned char>(seed, source, 0, unwritten) : unwritten;
    if (const int found = work.to[offset]; found != expected) {
      firsts[thread] = {offset, expected, found};
      return;
    }
  }
}

/// Memory that the current device's kernels can address: on `device`, or with none on the host.
class region {
 public:
  region(std::optional<int> device, std::int64_t bytes) {
    if (!device) {
      on_host_ = gpukit::mapped_buffer<unsigned char>(bytes);
      return;
    }
    const int local = gpukit::current_device();
    gpukit::set_current_device(*device);
    on_device_ = gpukit::device_buffer<unsigned char>(bytes);
    gpukit::set_current_device(local);
    gpukit::enable_peer_access(*device);
  }

  unsigned char* data() { return on_host_.size() > 0 ? on_host_.device_data() : on_device_.data(); }

 private:
  gpukit::device_buffer<unsigned char> on_device_;
  gpukit::mapped_buffer<unsigned char> on_host_;
};

/// The times are in microseconds, for one pass.
struct outcome {
  double slowest_block;
  double mean_block;
  /// By the timer around the launch: a second opinion on the blocks' clocks.
  double whole_kernel;
  std::optional<mismatch> fault;
};

class trial {
 public:
  trial(const test_type& test, const device_pair& devices, const sweep& all, double ticks_per_microsecond)
      : span_(all.span()),
        ticks_per_microsecond_(ticks_per_microsecond),
        from_(test.reads_remote ? devices.remote : devices.local, span_),
        to_(test.writes_remote ? devices.remote : devices.local, span_),
        ticks_(all.blocks.last) {}

  /// Gives the source new values.
  void refill() { fill_uniform(from_.data(), span_, ++seed_, 0, unwritten); }

  outcome run(job work) {
    work.from = from_.data();
    work.to = to_.data();
    work.ticks = ticks_.data();

    job warm_up = work;
    warm_up.passes = 1;
    hardware::enqueue(warm_up);
    // After the warm-up, so that what is verified comes from the timed launch.
    gpukit::detail::check(gpukit::detail::api::set_bytes(work.to, unwritten, work.span(), nullptr),
                          "clearing the destination");
    timer_.start({});
    hardware::enqueue(work);
    timer_.stop();

    std::vector<std::int64_t> ticks = ticks_.to_vector();
    ticks.resize(work.blocks);
    const double scale = 1 / ticks_per_microsecond_ / work.passes;
    return {scale * static_cast<double>(*std::max_element(ticks.begin(), ticks.end())),
            scale * std::accumulate(ticks.begin(), ticks.end(), 0.0) / work.blocks,
            gpukit::microseconds(timer_.elapsed()).count() / work.passes, first_mismatch(work)};
  }

 private:
  std::optional<mismatch> first_mismatch(const job& work) {
    gpukit::launch(find_mismatches, {check_blocks_, check_threads}, work, seed_, firsts_.data());
    std::optional<mismatch> first;
    for (const mismatch& each : firsts_.to_vector()) {
      if (each.offset >= 0 && (!first || each.offset < first->offset)) first = each;
    }
    return first;
  }

  std::int64_t span_;
  double ticks_per_microsecond_;
  region from_;
  region to_;
  gpukit::device_buffer<std::int64_t> ticks_;
  int check_blocks_ = is_simulated ? 1 : 2 * gpukit::current_device_properties().multiprocessors;
  gpukit::device_buffer<mismatch> firsts_{std::int64_t{check_blocks_} * check_threads};
  gpukit::event_timer timer_;
  std::uint64_t seed_ = 0;
};

}  // namespace bench::transfer
