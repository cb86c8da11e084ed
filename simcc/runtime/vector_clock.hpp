// How far a thread knows each thread of the grid to have come. A thread's time counts the barriers and fences that it
// has passed. Neighbours mostly have the same time, so the clock holds runs of threads.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace gpukit::simcc {

/// The latest times whose reads and whose writes are known to have ended. Time starts at 1.
struct progress {
  std::uint32_t reads = 0;
  std::uint32_t writes = 0;
};

class vector_clock {
 public:
  [[nodiscard]] bool empty() const { return runs_.empty(); }

  [[nodiscard]] progress at(std::uint32_t thread) const {
    const auto found =
        std::partition_point(runs_.begin(), runs_.end(), [&](const run& each) { return each.end <= thread; });
    return found == runs_.end() ? progress{} : found->times;
  }

  /// For threads that follow all that the clock has so far.
  void append(std::uint32_t first, std::uint32_t count, progress times) {
    if (first > (empty() ? 0 : runs_.back().end)) extend(first, {});
    extend(first + count, times);
  }

  void join(const vector_clock& other) {
    if (other.empty()) return;
    vector_clock both;
    both.runs_.reserve(runs_.size() + other.runs_.size());
    auto mine = runs_.cbegin();
    auto theirs = other.runs_.cbegin();
    while (mine != runs_.cend() || theirs != other.runs_.cend()) {
      const run left = mine != runs_.cend() ? *mine : run{};
      const run right = theirs != other.runs_.cend() ? *theirs : run{};
      const std::uint32_t end = std::min(left.end, right.end);
      both.extend(end,
                  {std::max(left.times.reads, right.times.reads), std::max(left.times.writes, right.times.writes)});
      if (left.end == end) ++mine;
      if (right.end == end) ++theirs;
    }
    runs_.swap(both.runs_);
  }

 private:
  struct run {
    std::uint32_t end = UINT32_MAX;
    progress times;
  };

  void extend(std::uint32_t end, progress times) {
    if (!empty() && runs_.back().times.reads == times.reads && runs_.back().times.writes == times.writes) {
      runs_.back().end = end;
    } else {
      runs_.push_back({end, times});
    }
  }

  std::vector<run> runs_;
};

}  // namespace gpukit::simcc
