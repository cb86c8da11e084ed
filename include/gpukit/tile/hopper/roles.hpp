// Warp specialisation: consumer warpgroups multiply, and one thread of each producer warp loads.
#pragma once

#include <gpukit/arch/hopper/threads.hpp>
#include <gpukit/tile/hopper/geometry.hpp>

namespace gpukit::tile::hopper {

/// The warps of a block whose consumers share `Rows` rows. A kernel that borrows registers needs the launch bounds
/// (threads, 1). The producers with a bit in `WholeWarps` keep all their threads. A store warp runs as one more
/// producer, but fills no stage. Busy producers, such as those that copy rows themselves, keep more registers.
template <int Rows, int Producers, bool BorrowsRegisters, unsigned WholeWarps = 0, bool HasStoreWarp = false,
          bool HasBusyProducers = false>
struct roles {
  static constexpr int consumer_groups = Rows / group_rows;
  static constexpr int consumer_warps = Rows / warp_tile_rows;
  static constexpr int producer_warps = Producers;
  static constexpr int other_warps = Producers + int{HasStoreWarp};
  static constexpr int threads = count_threads(Rows, other_warps, BorrowsRegisters);

#if GPUKIT_HOPPER_DEVICE
  /// The thread's warp, in a form that the compiler knows to be the same in all lanes.
  GPUKIT_DEVICE static unsigned find_warp() { return ptx::warp_index(); }

  /// Calls `consume()` in the consumer warps, and `produce(number)` in one thread of each producer warp, whose other
  /// threads exit unless it is a whole one.
  template <class Consume, class Produce>
  GPUKIT_DEVICE static void run(unsigned warp, const Consume& consume, const Produce& produce) {
    constexpr int consumer_registers = (consumer_groups == 3 ? 160 : 240) - (HasBusyProducers ? 8 : 0);
    constexpr int producer_registers = (consumer_groups == 3 ? 32 : 24) + (HasBusyProducers ? 8 * consumer_groups : 0);
    constexpr int launched_registers = 65536 / threads / 8 * 8;
    static_assert(!BorrowsRegisters || producer_registers + consumer_groups * consumer_registers <=
                                           (consumer_groups + 1) * launched_registers,
                  "gpukit: setmaxnreg would wait for ever for registers that the block does not have");
    // With the branches in this order the compiler puts the producers' code first, where a cold launch fetches it
    // soonest.
    if (warp < consumer_warps) {
      if constexpr (BorrowsRegisters) ptx::setmaxnreg_inc<consumer_registers>();
      consume();
    } else {
      if constexpr (BorrowsRegisters) ptx::setmaxnreg_dec<producer_registers>();
      const unsigned number = warp - consumer_warps;
      const bool is_whole = (WholeWarps >> number & 1) != 0;
      if (number >= other_warps || !(is_whole || ptx::elect_one())) ptx::exit_thread();
      produce(number);
    }
  }

  /// The producers and all consumers meet here once, when the mbarriers are set up.
  GPUKIT_DEVICE static void synchronize_all() {
    ptx::named_barrier_sync<(consumer_warps + other_warps) * ptx::warp_size>(start_barrier);
  }

  GPUKIT_DEVICE static void synchronize_consumers() {
    ptx::named_barrier_sync<consumer_warps * ptx::warp_size>(consumer_barrier);
  }

  /// With this, the consumer warpgroups do something one after another, round and round (ping-pong).
  class turns {
   public:
    /// Every consumer warp makes one, once.
    GPUKIT_DEVICE explicit turns(unsigned warp) : group_(static_cast<int>(warp / ptx::warps_per_group)) {
      if (group_ == consumer_groups - 1) pass();
    }

    template <class Issue>
    GPUKIT_DEVICE void take_turn(const Issue& issue) const {
      if constexpr (consumer_groups > 1) ptx::named_barrier_sync<two_groups>(first_turn_barrier + group_);
      issue();
      pass();
    }

   private:
    static constexpr int two_groups = 2 * ptx::warps_per_group * ptx::warp_size;

    GPUKIT_DEVICE void pass() const {
      const int next = group_ == consumer_groups - 1 ? 0 : group_ + 1;
      if constexpr (consumer_groups > 1) ptx::named_barrier_arrive<two_groups>(first_turn_barrier + next);
    }

    int group_;
  };

 private:
  static constexpr int start_barrier = 0;
  static constexpr int consumer_barrier = 1;
  static constexpr int first_turn_barrier = 2;
#endif
};

}  // namespace gpukit::tile::hopper
