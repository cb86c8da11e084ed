// setmaxnreg, and the instructions that single out a thread or end one.
#pragma once

#include <algorithm>
#include <gpukit/simulator/collectives.hpp>
#include <gpukit/simulator/hopper/shared_window.hpp>
#include <string>
#include <vector>

namespace gpukit::detail::simulator {

/// A block's registers. Each thread is taken to start with the most that an SM's 65536 allow, as it does when the
/// launch bounds name the block's size and one block for each SM. A thread that exits gives none back.
class register_pool : public awaited {
 public:
  void resize(int registers, source_location where) {
    if (running_block->size() % 128 != 0) running_block->fail(where, ": setmaxnreg needs a block of whole warpgroups");
    int& own = held_[running_block->thread()];
    running_block->wait_until(*this, where, [&] { return registers - own <= spare_; });
    spare_ += own - registers;
    if (registers < own) running_block->wake(*this);
    own = registers;
  }

  [[nodiscard]] std::string name() const override {
    return text_of("registers: setmaxnreg is over the budget of ", at_launch_, " for each of ", held_.size(),
                   " threads");
  }

 private:
  int at_launch_ = std::min(65536 / running_block->size() / 8 * 8, 256);
  std::vector<int> held_ = std::vector(running_block->size(), at_launch_);
  int spare_ = 0;
};

struct register_unit : hardware_unit {
  std::vector<register_pool> pools = std::vector<register_pool>(running_cluster->size());
};

template <int Registers>
void set_registers(source_location where) {
  static_assert(Registers >= 24 && Registers <= 256 && Registers % 8 == 0,
                "gpukit: setmaxnreg takes a multiple of 8 from 24 to 256");
  hopper_unit<register_unit>(where).pools[running_cluster->rank()].resize(Registers, where);
}

namespace hopper_instructions {

template <int Registers>
void setmaxnreg_dec(source_location where = source_location::current()) {
  set_registers<Registers>(where);
}

template <int Registers>
void setmaxnreg_inc(source_location where = source_location::current()) {
  set_registers<Registers>(where);
}

inline bool elect_one() { return running_block->lane() == __builtin_ctzll(lanes_that_agree(all_lanes, true)); }

[[noreturn]] inline void exit_thread() { running_block->exit_thread(); }

inline int rank_in_cluster() { return running_cluster->rank(); }

}  // namespace hopper_instructions
}  // namespace gpukit::detail::simulator
