// gpukit-bench transfer: copies through shared memory, with the options and files of Ascend SHMEM's ascendc_perftest.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "harness/command.hpp"
#include "harness/output.hpp"
#include "harness/ranks.hpp"
#include "harness/require.hpp"
#include "harness/table.hpp"
#include "transfer/trial.hpp"

namespace bench::transfer {
namespace {

/// Of a device, or with none of the host. Pinned memory cannot be swapped out, so the host keeps half.
std::size_t usable_bytes(std::optional<int> device) {
  if (!device) return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE) / 2;
  const int local = gpukit::current_device();
  std::size_t free = 0;
  gpukit::set_current_device(*device);
  gpukit::detail::check(gpukit::detail::api::get_free_bytes(&free), "asking for the free memory");
  gpukit::set_current_device(local);
  return free;
}

void require_memory(const test_type& test, const device_pair& devices, const sweep& all) {
  const std::optional<int> from = test.reads_remote ? devices.remote : devices.local;
  const std::optional<int> to = test.writes_remote ? devices.remote : devices.local;
  const std::uint64_t needed = static_cast<std::uint64_t>(all.span()) * (from == to ? 2 : 1);
  for (const std::optional<int>& device : {from, to}) {
    const std::size_t usable = usable_bytes(device);
    require(needed <= usable,
            "too little memory: {} with {} blocks of 2^{} bytes needs {} MiB on {}, which has {} MiB to "
            "give. Lower the exponent (--exponent, --exponent-range) or the blocks (--block-size, --block-range)",
            test.name, all.blocks.last, all.exponents.last, needed >> 20, name_of(device), usable >> 20);
  }
}

/// Throws, saying what to change, unless the machine can run every job.
void require_possible(const sweep& all, const device_pair& devices) {
  const int largest_ub = *std::max_element(all.ub_kilobytes.begin(), all.ub_kilobytes.end());
  for (const test_type& test : all.tests) {
    const int ub = test.path == route::direct ? 0 : largest_ub;
    require(ub << 10 <= hardware::most_ub_bytes(),
            "--ub-size {0} is over the limit: a block on device {1} has {2} KB of shared memory, so give "
            "--ub-size {2} or less",
            ub, devices.local, hardware::most_ub_bytes() >> 10);
    const int most_blocks = hardware::most_blocks(ub << 10);
    require(all.blocks.last <= most_blocks,
            "{} blocks cannot run at once: device {} holds {} with a UB of {} KB. Lower --block-size or "
            "--block-range{}",
            all.blocks.last, devices.local, most_blocks, ub,
            most_blocks < hardware::most_blocks(0) ? ", or --ub-size" : "");
    require(!test.uses_remote() || !devices.remote || hardware::can_reach(*devices.remote),
            "device {} has no peer access to {}: choose another pair with --device1 and --device2, or give "
            "--device2 host",
            devices.local, name_of(devices.remote));
    require_memory(test, devices, all);
  }
}

std::string place_of(const mismatch& fault, const job& work, const data_type& type) {
  const std::int64_t within = fault.offset % work.stride;
  const std::string element = within < work.bytes ? fmt::format("element {}", within / type.bytes) : "past its end";
  return fmt::format(
      "in block {} at byte {} ({}): expected 0x{:02x}, found 0x{:02x}, with {} blocks of {} bytes and a UB of {} KB",
      fault.offset / work.stride, within, element, fault.expected, fault.found, work.blocks, work.bytes,
      work.ub_bytes >> 10);
}

class transfer_command : public command {
  void declare(option_list& options) override { arguments_.declare(options); }

  [[nodiscard]] bool needs_device() const override { return false; }

  bool run(report& results) override {
    rank_ = find_job_place().rank;
    sweep_ = arguments_.chosen_sweep();
    devices_ = arguments_.chosen_devices(hardware::count_devices());
    results.platform = open_device(devices_.local);
    require_possible(sweep_, devices_);
    fmt::print("Local: device {}. Remote: {}{}. Passes: {}.\n", devices_.local, name_of(devices_.remote),
               devices_.remote ? "" : " (mapped memory)", sweep_.passes);
    const double ticks_per_microsecond = hardware::ticks_per_microsecond();
    results.summary = {{"local", name_of(devices_.local)},
                       {"remote", name_of(devices_.remote)},
                       {"rank", rank_},
                       {"loop_count", sweep_.passes},
                       {"ticks_per_microsecond", ticks_per_microsecond}};

    bool passed = true;
    for (const test_type& test : sweep_.tests) {
      trial memory(test, devices_, sweep_, ticks_per_microsecond);
      for (const data_type& type : sweep_.types) passed = run_file(test, type, memory, results) && passed;
    }
    return passed;
  }

  /// A job that fails its verification gets no row.
  bool run_file(const test_type& test, const data_type& type, trial& memory, report& results) const {
    const bool is_direct = test.path == route::direct;
    const std::string path = in_output_folder(
        arguments_.outdir(), fmt::format("{}_{}_{}{}.csv", rank_, test.name, type.name, is_direct ? "_direct" : ""));
    const output file(path);
    const int devices_used = test.uses_remote() && devices_.remote && devices_.remote != devices_.local ? 2 : 1;
    fmt::print("\n{} {}{}: {}\n", test.name, type.name, is_direct ? " direct" : "", path);

    table rows({"DataSize/B", "Npus", "Blocks", "UBsize/KB", "Bandwidth/GB/s", "CoreMaxTime/us", "SingleCoreTime/us"});
    bool passed = true;
    memory.refill();
    for (const job& work : sweep_.jobs(test)) {
      const outcome found = memory.run(work);
      record& fields = results.results.emplace_back(record{{"test_type", test.name},
                                                           {"data_type", type.name},
                                                           {"method", is_direct ? "direct" : "staged"},
                                                           {"bytes", work.bytes},
                                                           {"devices", devices_used},
                                                           {"blocks", work.blocks},
                                                           {"ub_kilobytes", work.ub_bytes >> 10},
                                                           {"verified", !found.fault}});
      if (found.fault) {
        fmt::print("[Verification] FAILED: Data mismatch {}\n", place_of(*found.fault, work, type));
        passed = false;
        continue;
      }
      const double bandwidth = static_cast<double>(work.bytes) * work.blocks / found.slowest_block / 1e3;
      rows.add_row({std::to_string(work.bytes), std::to_string(devices_used), std::to_string(work.blocks),
                    std::to_string(work.ub_bytes >> 10), plain_decimal(bandwidth), plain_decimal(found.slowest_block),
                    plain_decimal(found.mean_block)});
      fields.insert(fields.end(), {{"gigabytes_per_second", bandwidth},
                                   {"slowest_block_microseconds", found.slowest_block},
                                   {"mean_block_microseconds", found.mean_block},
                                   {"kernel_microseconds", found.whole_kernel}});
    }
    file.write(rows.csv());
    rows.print();
    if (!is_simulated && (!test.uses_remote() || devices_.remote == devices_.local)) {
      fmt::print("Passes repeat their addresses, so while all blocks' bytes fit the {} MiB of L2, this is its speed.\n",
                 gpukit::current_device_properties().l2_bytes >> 20);
    }
    if (passed) fmt::print("[Verification] SUCCESS\n");
    return passed;
  }

  arguments arguments_;
  sweep sweep_{};
  device_pair devices_{};
  std::int64_t rank_ = 0;
};

const registration<transfer_command> registered("transfer",
                                                "Time copies to and from remote memory through shared memory");

}  // namespace
}  // namespace bench::transfer
