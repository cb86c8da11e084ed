// Which accesses CUDA's memory model orders before which: the happens-before relation of one grid.
#pragma once

#include <algorithm>
#include <cstdint>
#include <gpukit/simulator/observer.hpp>
#include <memory>
#include <unordered_map>
#include <vector>

#include "vector_clock.hpp"

namespace gpukit::simcc {

namespace simulator = detail::simulator;

/// It tracks the running cluster's threads, which are numbered through the grid.
class ordering {
 public:
  void start_grid(int cluster_size) {
    block_size_ = static_cast<std::uint32_t>(volume(simulator::blockDim));
    warp_size_ = simulator::warpSize;
    threads_.resize(std::size_t{block_size_} * cluster_size);
    in_grid_.clear();
  }

  void start_cluster(std::int64_t number) {
    first_ = static_cast<std::uint32_t>(number * threads_.size());
    std::fill(threads_.begin(), threads_.end(), thread_state{nothing_});
    in_cluster_.clear();
  }

  void enter(int rank, int thread) {
    block_start_ = rank * block_size_;
    current_ = block_start_ + thread;
  }

  [[nodiscard]] std::uint32_t thread() const { return first_ + current_; }
  [[nodiscard]] std::uint32_t time() const { return threads_[current_].time; }

  /// The time that the thread's last fence ended, or 0 if it has made a plain write since. An atomic that follows the
  /// fence counts as part of that time, since a thread that sees the atomic knows that it has happened.
  [[nodiscard]] std::uint32_t& fenced_time() { return threads_[current_].fenced_time; }

  /// Whether that thread's access at that time is ordered before what the running thread does now.
  [[nodiscard]] bool follows(std::uint32_t other, std::uint32_t time, bool is_write) const {
    if (other == thread()) return true;
    const progress known = threads_[current_].knows->seen.at(other);
    return time <= (is_write ? known.writes : known.reads);
  }

  /// 0 for the running thread, 1 within its warp, 2 within its block and 3 beyond.
  [[nodiscard]] int distance_to(std::uint32_t other) const {
    const std::uint32_t in_block = other - first_ - block_start_;
    if (in_block >= block_size_) return 3;
    const std::uint32_t differences = in_block ^ (current_ - block_start_);
    return differences >= warp_size_ ? 2 : differences > 0 ? 1 : 0;
  }

  void synchronize_block() {
    meet(block_start_, block_size_, true, [](std::uint32_t /*index*/) { return true; });
  }

  void synchronize_lanes(simulator::lane_mask lanes, bool orders_writes) {
    const std::uint32_t first = (current_ - block_start_) / warp_size_ * warp_size_;
    meet(block_start_ + first, std::min(warp_size_, block_size_ - first), orders_writes,
         [&](std::uint32_t lane) { return (lanes >> lane & 1) != 0; });
  }

  void release(const void* key) { in_cluster_[key].join(end_time()); }
  void acquire(const void* key) { acquire(in_cluster_, key); }

  void fence(simulator::fence_scope scope) {
    fenced_time() = time();
    knowledge known = end_time();
    known.fenced_for_block = known.seen;
    if (scope == simulator::fence_scope::device) known.fenced_for_device = known.seen;
    threads_[current_].knows = std::make_shared<knowledge>(std::move(known));
  }

  /// An atomic write passes on what fences have covered, to the threads that read the location atomically.
  void write_atomically(const void* address, bool is_global) {
    const knowledge& known = *threads_[current_].knows;
    if (!known.fenced_for_block.empty()) in_cluster_[address].seen.join(known.fenced_for_block);
    if (is_global && !known.fenced_for_device.empty()) in_grid_[address].seen.join(known.fenced_for_device);
  }

  void read_atomically(const void* address) {
    acquire(in_cluster_, address);
    acquire(in_grid_, address);
  }

 private:
  struct knowledge {
    void join(const knowledge& other) {
      seen.join(other.seen);
      fenced_for_block.join(other.fenced_for_block);
      fenced_for_device.join(other.fenced_for_device);
    }

    vector_clock seen;
    // The parts of it that came before a fence. A barrier passes these on too, so one thread can signal for all.
    vector_clock fenced_for_block;
    vector_clock fenced_for_device;
  };

  struct thread_state {
    std::shared_ptr<const knowledge> knows;
    std::uint32_t time = 1;
    std::uint32_t fenced_time = 0;
  };

  using releases = std::unordered_map<const void*, knowledge>;

  /// Returns what the running thread knows, with all that it has done itself.
  knowledge end_time() {
    thread_state& self = threads_[current_];
    knowledge known;
    known.seen.append(thread(), 1, {self.time, self.time});
    known.join(*self.knows);
    ++self.time;
    return known;
  }

  void acquire(const releases& from, const void* key) {
    const auto found = from.find(key);
    if (found == from.end()) return;
    auto known = std::make_shared<knowledge>(found->second);
    known->join(*threads_[current_].knows);
    threads_[current_].knows = std::move(known);
  }

  /// The members go on with one time, which keeps them a single run in every clock.
  template <class IsMember>
  void meet(std::uint32_t first, std::uint32_t count, bool orders_writes, const IsMember& is_member) {
    const auto for_members = [&](const auto& visit) {
      for (std::uint32_t index = 0; index < count; ++index) {
        if (is_member(index)) visit(first + index, threads_[first + index]);
      }
    };
    std::uint32_t time = 0;
    for_members([&](std::uint32_t /*index*/, const thread_state& each) { time = std::max(time, each.time); });
    const auto known = std::make_shared<knowledge>();
    for_members([&](std::uint32_t index, const thread_state& /*each*/) {
      known->seen.append(first_ + index, 1, {time, orders_writes ? time : 0});
    });
    std::shared_ptr<const knowledge> joined;
    for_members([&](std::uint32_t /*index*/, thread_state& each) {
      if (each.knows != joined) known->join(*(joined = each.knows));
      each = {known, time + 1, each.fenced_time};
    });
  }

  std::shared_ptr<const knowledge> nothing_ = std::make_shared<knowledge>();
  std::vector<thread_state> threads_;
  releases in_cluster_;
  releases in_grid_;
  std::uint32_t block_size_ = 0;
  std::uint32_t warp_size_ = 0;
  std::uint32_t first_ = 0;
  // These count within the cluster.
  std::uint32_t block_start_ = 0;
  std::uint32_t current_ = 0;
};

}  // namespace gpukit::simcc
