// Runs the blocks of one cluster, which live together. Without clusters, each block is one. A block runs for as long as
// it can, and the hardware that works in the background gets a turn only when no thread can run.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <gpukit/compat/visibility.hpp>
#include <gpukit/simulator/scheduler.hpp>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace gpukit::detail::simulator {

/// The model of a part of the chip, with its state for one cluster.
class hardware_unit {
 public:
  virtual ~hardware_unit() = default;

  /// Ends a piece of background work for which the block of this rank waits. False if there is none.
  virtual bool finish_work_for(int /*rank*/) { return false; }
  /// The thread is running_block's current one. It is not running, so a mistake is told with report().
  virtual void after_thread_ends() {}
  /// Lines for the report of a deadlock.
  [[nodiscard]] virtual std::string state() const { return {}; }
};

struct grid_launch {
  std::function<void()> kernel;
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes;
  int warp_size;
  /// The device's compute capability.
  int architecture;
  int cluster_size;
  /// With PDL, the grid starts before the one before it has ended.
  bool is_dependent;
  bool is_users_kernel;
  std::function<std::string()> name;
  memory_span arguments = {};
};

class cluster_scheduler {
 public:
  explicit cluster_scheduler(const grid_launch& launch) : launch_(launch) {
    blocks_.reserve(launch.cluster_size);
    while (size() < launch.cluster_size) blocks_.emplace_back(launch.kernel, launch.shared_bytes, size(), failure_);
  }

  /// Runs the grid's cluster of this number. Returns what went wrong, or nothing.
  std::string run(std::int64_t number) {
    observe<&observer::start_cluster>(number);
    units_.clear();
    prior_grid_runs_ = launch_.is_dependent;
    turns_ = in_current_order(size());
    for (rank_ = 0; rank_ < size(); ++rank_) {
      blocks_[rank_].start(unflatten(number * size() + rank_, gridDim));
      if (rank_ + 1 < size()) blocks_[rank_].memory().set_aside();
    }
    enter(--rank_);
    while (failure_.empty() && (run_a_thread() || finish_background_work())) {
    }
    if (failure_.empty()) check_that_all_ended();
    return failure_;
  }

  [[nodiscard]] bool has_waited_for_prior_grid() const { return has_waited_; }

  // The rest is called by the kernel's threads, and by the hardware units.

  [[nodiscard]] int size() const { return static_cast<int>(blocks_.size()); }
  [[nodiscard]] int architecture() const { return launch_.architecture; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] block_scheduler& block(int rank) { return blocks_[rank]; }

  /// A unit is made when a thread of the cluster first needs it.
  template <class Unit>
  GPUKIT_PROCESS_WIDE Unit& unit() {
    static char key;
    for (const auto& [known, unit] : units_) {
      if (known == &key) return static_cast<Unit&>(*unit);
    }
    auto made = std::make_unique<Unit>();  // it may make others
    return static_cast<Unit&>(*units_.emplace_back(&key, std::move(made)).second);
  }

  /// Wakes the threads of block `rank` that wait for `event`, and runs them before the calling thread goes on.
  void give_way(int rank, const awaited& event) {
    put_first(rank);
    running_block->give_way([&] { blocks_[rank].wake(event); });
  }

  /// The prior grid ends as late as it can: when the block has nothing else to do.
  void wait_for_prior_grid() {
    has_waited_ = true;
    running_block->wait_until(prior_grid_, source_location::current(), [&] { return !prior_grid_runs_; });
  }

  /// Ends the launch if the prior grid may still be using global memory.
  template <class... Parts>
  void require_prior_grid_ended(const Parts&... access) {
    if (prior_grid_runs_) running_block->fail(access..., " before the PDL wait, while the prior kernel still runs");
  }

 private:
  struct prior_grid : awaited {
    [[nodiscard]] std::string name() const override { return "the prior kernel"; }
  };

  void put_first(int rank) {
    const auto turn = std::find(turns_.begin(), turns_.end(), rank);
    std::rotate(turns_.begin(), turn, turn + 1);
  }

  void enter(int rank) {
    if (rank != rank_) {
      blocks_[rank_].memory().set_aside();
      blocks_[rank].memory().bring_back();
    }
    rank_ = rank;
    running_block = &blocks_[rank];
    blockIdx = running_block->index();
  }

  bool run_a_thread() {
    for (const std::int64_t rank : turns_) {
      block_scheduler& block = blocks_[rank];
      if (!block.can_run() && launch_.is_dependent && block.wake(prior_grid_)) prior_grid_runs_ = false;
      if (!block.can_run()) continue;
      if (rank != turns_.front()) put_first(static_cast<int>(rank));
      if (rank != rank_) enter(static_cast<int>(rank));
      if (block.run_next_thread()) {
        for (const auto& [key, unit] : units_) unit->after_thread_ends();
      }
      return true;
    }
    return false;
  }

  bool finish_background_work() {
    for (const std::int64_t rank : turns_) {
      for (const auto& [key, unit] : units_) {
        if (unit->finish_work_for(static_cast<int>(rank))) return true;
      }
    }
    return false;
  }

  void check_that_all_ended() {
    std::string state;
    for (const block_scheduler& block : blocks_) state += block.describe_waits();
    for (const auto& [key, unit] : units_) state += unit->state();
    for (block_scheduler& block : blocks_) block.report_deadlock(state);
    for (block_scheduler& block : blocks_) block.report_divergence();
  }

  const grid_launch& launch_;
  std::string failure_;
  std::vector<block_scheduler> blocks_;
  std::vector<std::int64_t> turns_;  // the first block that can run does
  std::vector<std::pair<const char*, std::unique_ptr<hardware_unit>>> units_;
  int rank_ = 0;
  prior_grid prior_grid_;
  bool prior_grid_runs_ = false;
  bool has_waited_ = false;
};

GPUKIT_PROCESS_WIDE inline thread_local cluster_scheduler* running_cluster = nullptr;

/// Runs a grid, one cluster at a time. Returns what went wrong, or nothing.
inline std::string run_grid(const grid_launch& launch) {
  gridDim = launch.grid;
  blockDim = launch.block;
  warpSize = launch.warp_size;
  cluster_scheduler scheduler(launch);
  running_cluster = &scheduler;
  observe<&observer::start_grid>(
      observed_grid{launch.name, launch.cluster_size, launch.is_users_kernel, scheduler.block(0).memory().pieces(),
                    launch.arguments, [] { running_block->yield(); },
                    [](const void* address) { return device_heap::instance().owner_of(address).has_value(); }});
  std::string failure;
  for (const std::int64_t number : in_current_order(volume(launch.grid) / launch.cluster_size)) {
    failure = scheduler.run(number);
    if (!failure.empty()) break;
  }
  observe<&observer::end_grid>();
  running_cluster = nullptr;
  running_block = nullptr;
  const bool never_waits = failure.empty() && launch.is_dependent && !scheduler.has_waited_for_prior_grid();
  return never_waits ? "it was launched with PDL, and no thread waits for the prior kernel" : failure;
}

}  // namespace gpukit::detail::simulator
