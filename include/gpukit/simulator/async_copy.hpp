// One thread's asynchronous copies. A copy spoils its destination when it starts and lands only at its wait, so both
// starting too early and reading too early give a wrong answer.
#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <gpukit/simulator/poison.hpp>
#include <utility>
#include <vector>

namespace gpukit::detail::simulator {

class async_copy_queue {
 public:
  void start(void* to, const void* from, int bytes, int source_bytes) {
    poison(to, bytes);
    pending_.push_back({to, from, bytes, source_bytes, committed_groups_});
  }

  void commit() { ++committed_groups_; }

  /// Lands every committed group but the newest `groups_left`.
  void wait(int groups_left) {
    auto copy = pending_.begin();
    for (; copy != pending_.end() && copy->group < committed_groups_ - groups_left; ++copy) copy->land();
    pending_.erase(pending_.begin(), copy);
  }

  /// Takes every copy out of the queue, and returns a function that lands them.
  [[nodiscard]] std::function<void()> hand_over() {
    return [copies = std::exchange(pending_, {})] {
      for (const pending_copy& copy : copies) copy.land();
    };
  }

  void abandon() { pending_.clear(); }

 private:
  struct pending_copy {
    void* to;
    const void* from;
    int bytes;
    int source_bytes;
    std::int64_t group;

    void land() const {
      std::memset(to, 0, bytes);
      if (source_bytes > 0) std::memcpy(to, from, source_bytes);
    }
  };

  std::vector<pending_copy> pending_;
  std::int64_t committed_groups_ = 0;
};

}  // namespace gpukit::detail::simulator
