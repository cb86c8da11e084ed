// mbarriers. Their counts are kept beside shared memory, together with the copies that will complete on them. A copy
// lands only when a thread waits for its phase, and then only once no thread can run. That wait holds all threads
// together, which would hide a missing barrier, so in shuffled order the first waiter goes on at once.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <gpukit/simulator/hopper/shared_window.hpp>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace gpukit::detail::simulator {

struct mbarrier : awaited {
  [[nodiscard]] std::string name() const override {
    return text_of("the mbarrier at offset ", offset_of(address), " in rank ", rank_of(address));
  }

  shared_address address = 0;
  source_location initialized_at{};
  /// The thread that set it up, until that thread's next fence.
  int unfenced_thread = -1;
  int arrivals_per_phase = 0;
  int waiters = 0;
  std::int64_t phase = 0;
  bool has_seen_last_phase = true;
  phase_keys keys{};

  // The rest describes the current phase.
  int arrivals = 0;
  std::int64_t expected_bytes = 0;
  std::int64_t bytes_in_flight = 0;
  std::vector<std::function<void()>> landings;
  source_location last_copy_at{};
};

inline std::string as_text(const mbarrier& barrier) {
  return text_of(barrier.name(), ", set up at ", barrier.initialized_at, ", is in phase ", barrier.phase, " with ",
                 barrier.arrivals, " of ", barrier.arrivals_per_phase, " arrivals and ", barrier.bytes_in_flight,
                 " of ", barrier.expected_bytes, " bytes");
}

class mbarrier_unit : public hardware_unit {
 public:
  void initialize(shared_address address, int arrivals, source_location where) {
    window_.check_own("the mbarrier", address, sizeof mark, sizeof mark, where);
    if (arrivals < 1 || arrivals > most_counted) {
      running_block->fail(where, ": an mbarrier counts 1 to ", most_counted, " arrivals, not ", arrivals);
    }
    std::memcpy(window_.find(address, sizeof mark).generic, &mark, sizeof mark);
    mbarrier& barrier = barriers_[address] = {};
    barrier.address = address;
    barrier.initialized_at = where;
    barrier.unfenced_thread = running_block->thread();
    barrier.arrivals_per_phase = arrivals;
    unfenced_.push_back(address);
  }

  /// Makes the barriers that this thread has set up visible to TMA and to other blocks.
  void fence() {
    const auto fences = [&](shared_address address) {
      int& thread = barriers_.at(address).unfenced_thread;
      if (is_own(address) && thread == running_block->thread()) thread = -1;
      return thread < 0;
    };
    unfenced_.erase(std::remove_if(unfenced_.begin(), unfenced_.end(), fences), unfenced_.end());
  }

  void arrive(shared_address address, int bytes, source_location where) {
    mbarrier& barrier = find(address, !is_own(address), where);
    if (barrier.arrivals == barrier.arrivals_per_phase) running_block->fail(where, ": surplus arrival: ", barrier);
    if (!barrier.has_seen_last_phase) {
      running_block->fail(where, ": surplus arrival, as no thread has waited for the phase before: ", barrier);
    }
    observe<&observer::release>(&barrier.keys[barrier.phase % 2]);
    ++barrier.arrivals;
    barrier.expected_bytes += bytes;
    if (bytes < 0 || barrier.expected_bytes > most_counted) {
      running_block->fail(where, ": a phase can expect 0 to ", most_counted, " bytes: ", barrier);
    }
    check_for_surplus_bytes(barrier, where);
    if (barrier.arrivals < barrier.arrivals_per_phase || barrier.expected_bytes > 0 || !barrier.landings.empty())
      return;
    end_phase(barrier);
    running_cluster->give_way(rank_of(address), barrier);
  }

  /// `land()` will write the copy's bytes.
  template <class Land>
  void start_copy(shared_address address, int bytes, const Land& land, source_location where) {
    mbarrier& barrier = find(address, true, where);
    observe<&observer::release>(&barrier.keys[barrier.phase % 2]);
    barrier.bytes_in_flight += bytes;
    barrier.landings.emplace_back(land);
    barrier.last_copy_at = where;
    check_for_surplus_bytes(barrier, where);
  }

  /// As on the chip, a waiter knows only the parity, so it misses a phase if the next one ends too.
  void wait(shared_address address, int parity, source_location where) {
    mbarrier& barrier = find(address, false, where);
    if (parity != 0 && parity != 1) running_block->fail(where, ": a phase's parity is 0 or 1, not ", parity);
    if (current_order.direction == simulation_order::kind::shuffled && barrier.phase % 2 == parity)
      land_copies(barrier);
    ++barrier.waiters;
    running_block->wait_until(barrier, where, [&] { return barrier.phase % 2 != parity; });
    --barrier.waiters;
    observe<&observer::acquire>(&barrier.keys[parity]);
    barrier.has_seen_last_phase = true;
  }

  bool test(shared_address address, int parity, source_location where) {
    const bool has_ended = find(address, false, where).phase % 2 != parity;
    if (has_ended) wait(address, parity, where);
    return has_ended;
  }

  bool finish_work_for(int rank) override {
    for (auto& [address, barrier] : barriers_) {
      if (rank_of(address) == rank && barrier.waiters > 0 && land_copies(barrier)) return true;
    }
    return false;
  }

  void after_thread_ends() override {
    if (running_block->live_threads() > 0) return;
    for (const auto& [address, barrier] : barriers_) {
      if (!is_own(address) || barrier.landings.empty()) continue;
      running_block->report(text_of(barrier.last_copy_at, ": the block exits with this copy in flight: ", barrier));
    }
  }

  [[nodiscard]] std::string state() const override {
    std::string lines;
    for (const auto& [address, barrier] : barriers_) lines += text_of("\n  ", barrier);
    return lines;
  }

 private:
  static constexpr int most_counted = (1 << 20) - 1;
  /// What stands in shared memory for a barrier.
  static constexpr std::uint64_t mark = 0x726569727261626d;

  static bool is_own(shared_address address) { return rank_of(address) == running_cluster->rank(); }

  mbarrier& find(shared_address address, bool needs_fence, source_location where) {
    window_.check("the mbarrier", address, sizeof mark, sizeof mark, where);
    const auto found = barriers_.find(address);
    if (found == barriers_.end()) {
      running_block->fail(where, ": the mbarrier at offset ", offset_of(address), " in rank ", rank_of(address),
                          " is uninitialised");
    }
    mbarrier& barrier = found->second;
    if (std::memcmp(window_.find(address, sizeof mark).generic, &mark, sizeof mark) != 0) {
      running_block->fail(where, ": the barrier's memory has been overwritten: ", barrier);
    }
    if (needs_fence && barrier.unfenced_thread >= 0) {
      running_block->fail(where, ": a copy or another block uses an mbarrier with no fence after its init at ",
                          barrier.initialized_at);
    }
    return barrier;
  }

  static void check_for_surplus_bytes(const mbarrier& barrier, source_location where) {
    if (barrier.arrivals == barrier.arrivals_per_phase && barrier.bytes_in_flight > barrier.expected_bytes) {
      running_block->fail(where, ": surplus bytes: ", barrier);
    }
  }

  /// False unless they are all that the phase lacks.
  static bool land_copies(mbarrier& barrier) {
    if (barrier.arrivals < barrier.arrivals_per_phase || barrier.bytes_in_flight < barrier.expected_bytes) return false;
    const unobserved landing;
    for (const auto& land : barrier.landings) land();
    end_phase(barrier);
    running_cluster->block(rank_of(barrier.address)).wake(barrier);
    return true;
  }

  static void end_phase(mbarrier& barrier) {
    ++barrier.phase;
    barrier.has_seen_last_phase = false;
    barrier.arrivals = 0;
    barrier.expected_bytes = barrier.bytes_in_flight = 0;
    barrier.landings.clear();
  }

  shared_window& window_ = running_cluster->unit<shared_window>();
  std::map<shared_address, mbarrier> barriers_;
  std::vector<shared_address> unfenced_;
};

namespace hopper_instructions {

inline void mbarrier_init(shared_address barrier, int arrivals, source_location where = source_location::current()) {
  hopper_unit<mbarrier_unit>(where).initialize(barrier, arrivals, where);
}

inline void fence_mbarrier_init(source_location where = source_location::current()) {
  hopper_unit<mbarrier_unit>(where).fence();
}

inline void mbarrier_arrive(shared_address barrier, source_location where = source_location::current()) {
  hopper_unit<mbarrier_unit>(where).arrive(barrier, 0, where);
}

inline void mbarrier_arrive_expect_tx(shared_address barrier, int bytes,
                                      source_location where = source_location::current()) {
  hopper_unit<shared_window>(where).check_own("the mbarrier", barrier, hopper::mbarrier_bytes, hopper::mbarrier_bytes,
                                              where);
  hopper_unit<mbarrier_unit>(where).arrive(barrier, bytes, where);
}

inline void mbarrier_expect_async_copies(shared_address barrier, source_location where = source_location::current()) {
  hopper_unit<shared_window>(where).check_own("the mbarrier", barrier, hopper::mbarrier_bytes, hopper::mbarrier_bytes,
                                              where);
  hopper_unit<mbarrier_unit>(where).start_copy(barrier, 0, running_block->async_copies().hand_over(), where);
}

inline void mbarrier_wait(shared_address barrier, int parity, source_location where = source_location::current()) {
  hopper_unit<shared_window>(where).check_own("the mbarrier", barrier, hopper::mbarrier_bytes, hopper::mbarrier_bytes,
                                              where);
  hopper_unit<mbarrier_unit>(where).wait(barrier, parity, where);
}

inline bool mbarrier_test(shared_address barrier, int parity, source_location where = source_location::current()) {
  hopper_unit<shared_window>(where).check_own("the mbarrier", barrier, hopper::mbarrier_bytes, hopper::mbarrier_bytes,
                                              where);
  return hopper_unit<mbarrier_unit>(where).test(barrier, parity, where);
}

inline void mbarrier_wait_cluster(shared_address barrier, int parity,
                                  source_location where = source_location::current()) {
  mbarrier_wait(barrier, parity, where);
}

}  // namespace hopper_instructions
}  // namespace gpukit::detail::simulator
