// Named barriers and the cluster barrier. Threads may reach them from any line, and neither waits for one that has
// exited.
#pragma once

#include <array>
#include <cstdint>
#include <gpukit/simulator/hopper/shared_window.hpp>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace gpukit::detail::simulator {

/// It counts a warp as 32 threads once all its live lanes have arrived.
class named_barrier : public awaited {
 public:
  explicit named_barrier(int number) : number_(number) {}

  void arrive(int threads, source_location where) {
    if (threads != threads_ && arrived_ != decltype(arrived_){}) {
      running_block->fail(where, ": barrier ", number_, " is for ", threads, " threads here, while others wait for ",
                          threads_);
    }
    threads_ = threads;
    const int warp = running_block->thread() / 32;
    const lane_mask lane = lane_mask{1} << running_block->lane();
    if ((arrived_[warp] & lane) != 0)
      running_block->fail(where, ": a second arrival in one round of barrier ", number_);
    arrived_[warp] |= lane;
    observe<&observer::release>(&keys_[round_ % 2]);
    if (is_whole(warp)) release_if_full();
  }

  void synchronize(int threads, source_location where) {
    const int warp = running_block->thread() / 32;
    const std::int64_t round = rounds_[warp];
    arrive(threads, where);
    running_block->wait_until(*this, where, [&] { return rounds_[warp] != round; });
    observe<&observer::acquire>(&keys_[(rounds_[warp] - 1) % 2]);
  }

  void release_if_full() {
    counted_ = 0;
    for (int warp = 0; warp < most_warps; ++warp) counted_ += is_whole(warp) ? 32 : 0;
    if (counted_ < threads_) return;
    ++round_;
    for (int warp = 0; warp < most_warps; ++warp) {
      if (!is_whole(warp)) continue;
      arrived_[warp] = 0;
      rounds_[warp] = round_;
    }
    counted_ = 0;
    running_block->wake(*this);
  }

  [[nodiscard]] std::string name() const override {
    return text_of("barrier ", number_, ", which has ", counted_, " of ", threads_, " threads");
  }

 private:
  static constexpr int most_warps = 32;

  [[nodiscard]] bool is_whole(int warp) const {
    return arrived_[warp] != 0 && (running_block->live_lanes(warp) & ~arrived_[warp]) == 0;
  }

  int number_;
  int threads_ = 0;
  int counted_ = 0;
  std::array<lane_mask, most_warps> arrived_{};
  std::int64_t round_ = 0;
  /// The round that each warp was last released into.
  std::array<std::int64_t, most_warps> rounds_{};
  phase_keys keys_{};
};

class named_barrier_unit : public hardware_unit {
 public:
  named_barrier& find(int number, source_location where) {
    if (number < 0 || number >= 16) running_block->fail(where, ": there is no barrier ", number, ", only 0 to 15");
    return barriers_.try_emplace({running_cluster->rank(), number}, number).first->second;
  }

  void after_thread_ends() override {
    for (auto& [rank_and_number, barrier] : barriers_) {
      if (rank_and_number.first == running_cluster->rank()) barrier.release_if_full();
    }
  }

 private:
  std::map<std::pair<int, int>, named_barrier> barriers_;
};

class cluster_barrier : public hardware_unit, public awaited {
 public:
  void arrive(source_location where) {
    std::int64_t& round = round_of_this_thread();
    if (round != none) running_block->fail(where, ": a second arrival at the cluster barrier, with no wait in between");
    round = round_;
    count_one();
  }

  void wait(source_location where) {
    std::int64_t& round = round_of_this_thread();
    if (round == none) running_block->fail(where, ": the thread waits at the cluster barrier, but has not arrived");
    running_block->wait_until(*this, where, [&] { return round_ > round; });
    observe<&observer::acquire>(&keys_[round % 2]);
    round = none;
  }

  void after_thread_ends() override {
    if (round_of_this_thread() != round_) count_one();
  }

  [[nodiscard]] std::string name() const override {
    return text_of("the cluster barrier, which lacks ", missing_, " threads");
  }

 private:
  static constexpr std::int64_t none = -1;

  static int count_live_threads() {
    int count = 0;
    for (int rank = 0; rank < running_cluster->size(); ++rank) count += running_cluster->block(rank).live_threads();
    return count;
  }

  /// The round in which it has arrived, until it has waited.
  std::int64_t& round_of_this_thread() {
    return arrived_in_[running_cluster->rank() * running_block->size() + running_block->thread()];
  }

  void count_one() {
    observe<&observer::release>(&keys_[round_ % 2]);
    if (--missing_ > 0) return;
    ++round_;
    missing_ = count_live_threads();
    for (int rank = 0; rank < running_cluster->size(); ++rank) running_cluster->block(rank).wake(*this);
  }

  std::vector<std::int64_t> arrived_in_ =
      std::vector(static_cast<std::size_t>(running_cluster->size()) * running_block->size(), none);
  std::int64_t round_ = 0;
  int missing_ = count_live_threads();
  phase_keys keys_{};
};

namespace hopper_instructions {

template <int Threads>
void named_barrier_sync(int number, source_location where = source_location::current()) {
  static_assert(Threads > 0 && Threads % 32 == 0, "gpukit: a barrier is for whole warps");
  hopper_unit<named_barrier_unit>(where).find(number, where).synchronize(Threads, where);
}

template <int Threads>
void named_barrier_arrive(int number, source_location where = source_location::current()) {
  static_assert(Threads > 0 && Threads % 32 == 0, "gpukit: a barrier is for whole warps");
  hopper_unit<named_barrier_unit>(where).find(number, where).arrive(Threads, where);
}

inline void cluster_arrive(source_location where = source_location::current()) {
  hopper_unit<cluster_barrier>(where).arrive(where);
}
inline void cluster_wait(source_location where = source_location::current()) {
  hopper_unit<cluster_barrier>(where).wait(where);
}

}  // namespace hopper_instructions
}  // namespace gpukit::detail::simulator
