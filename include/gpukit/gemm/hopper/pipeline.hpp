// The ring of shared-memory stages between the producer, which loads them, and the consumers, which multiply them.
#pragma once

#include <cstdint>
#include <gpukit/arch/hopper/barrier.hpp>
#include <gpukit/arch/hopper/threads.hpp>
#include <gpukit/arch/hopper/wgmma.hpp>
#include <gpukit/gemm/hopper/arguments.hpp>
#include <gpukit/runtime/hopper.hpp>
#include <gpukit/runtime/launch.hpp>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::detail::hopper {

/// Where things lie in the block's shared memory. Each stage has a barrier that counts the bytes which fill it, and
/// one that counts the warps which are done with it.
class shared_layout {
 public:
  static constexpr int full_to_empty = max_stages * barrier_bytes;

  GPUKIT_DEVICE explicit shared_layout(const shared_memory_plan& plan)
      : plan_(plan),
        start_(same_in_warp((address_of(dynamic_shared()) + tile_alignment - 1) / tile_alignment * tile_alignment)) {}

  [[nodiscard]] GPUKIT_DEVICE const shared_memory_plan& plan() const { return plan_; }
  [[nodiscard]] GPUKIT_DEVICE shared_address first_stage() const { return start_; }
  [[nodiscard]] GPUKIT_DEVICE shared_address output_patch(unsigned index) const {
    return start_ + plan_.output_offset + index * patch_bytes;
  }
  [[nodiscard]] GPUKIT_DEVICE shared_address full(unsigned stage) const {
    return start_ + usable_shared_bytes + stage * barrier_bytes;
  }
  /// Counts the partial sums that arrive when the cluster splits K.
  [[nodiscard]] GPUKIT_DEVICE shared_address sums_arrived() const { return full(2 * max_stages); }

  /// 128 bytes whose contents do not matter.
  [[nodiscard]] GPUKIT_DEVICE shared_address unread_line() const { return full(3 * max_stages); }

  /// For one lane of each consumer warp: a warp can only set up one barrier at a time.
  /// A stage is empty once every block that this one loads for has released it.
  template <int Warps>
  GPUKIT_DEVICE void initialize_barriers(unsigned warp, const cluster_shape& cluster) const {
    GPUKIT_UNROLL
    for (int first = 0; first < max_stages; first += Warps) {
      if (first + warp >= static_cast<unsigned>(plan_.stages)) break;
      initialize_barrier(full(first + warp), 1);
      initialize_barrier(full(first + warp) + full_to_empty, Warps * (cluster.m + cluster.n - 1));
    }
    if (warp == Warps - 1) initialize_barrier(sums_arrived(), Warps + 1);
    publish_barriers();
  }

 private:
  const shared_memory_plan& plan_;
  shared_address start_;
};

/// A place in the ring. The parity flips with each lap.
struct ring_position {
  int index = 0;
  int parity = 0;

  /// Moves on, and returns the place that it left.
  GPUKIT_DEVICE ring_position advance(int stages) {
    const ring_position left = *this;
    if (++index == stages) *this = {0, parity ^ 1};
    return left;
  }
};

class producer_end {
 public:
  struct stage {
    shared_address a;
    shared_address b;
    shared_address full;
  };

  GPUKIT_DEVICE explicit producer_end(const shared_layout& memory) : memory_(memory) {}

  GPUKIT_DEVICE stage wait_until_empty() {
    const ring_position at = next_.advance(memory_.plan().stages);
    wait_for_phase(memory_.full(at.index) + shared_layout::full_to_empty, at.parity ^ 1);
    const shared_address a = memory_.first_stage() + at.index * memory_.plan().stage_bytes;
    return {a, a + memory_.plan().b_offset, memory_.full(at.index)};
  }

  /// A block must not exit while others can still signal its barriers.
  GPUKIT_DEVICE void wait_until_all_empty() {
    GPUKIT_NO_UNROLL
    for (int count = 0; count < memory_.plan().stages; ++count) wait_until_empty();
  }

 private:
  shared_layout memory_;
  ring_position next_;
};

/// Each consumer warp has its own.
class consumer_end {
 public:
  struct stage {
    descriptor_address a;
    descriptor_address b;
  };

  /// Lane r signals the block of rank r, if that one loads into this block's stages.
  GPUKIT_DEVICE consumer_end(const shared_layout& memory, const cluster_place& place, int first_row)
      : stages_(memory.plan().stages),
        stride_(in_descriptor_units(memory.plan().stage_bytes)),
        first_{as_descriptor_address(memory.first_stage() + first_row * line_bytes),
               as_descriptor_address(memory.first_stage() + memory.plan().b_offset)},
        first_full_(memory.full(0)),
        signals_(((place.sharers_of_a().ranks | place.sharers_of_b().ranks) >> lane() & 1) != 0),
        first_empty_(in_block(signals_ ? static_cast<int>(lane()) : 0, first_full_ + shared_layout::full_to_empty)) {}

  GPUKIT_DEVICE stage wait_until_full() {
    previous_ = current_;
    const ring_position at = next_.advance(stages_);
    current_ = at.index;
    wait_for_phase(first_full_ + at.index * barrier_bytes, at.parity);
    return {first_.a + at.index * stride_, first_.b + at.index * stride_};
  }

  /// These hand a stage back to the producers.
  GPUKIT_DEVICE void release_previous() const { release(previous_); }
  GPUKIT_DEVICE void release_current() const { release(current_); }

 private:
  GPUKIT_DEVICE void release(int index) const {
    if (signals_) arrive(first_empty_ + index * barrier_bytes);
  }

  int stages_;
  int stride_;
  stage first_;
  shared_address first_full_;
  bool signals_;
  shared_address first_empty_;
  ring_position next_;
  int previous_ = 0;
  int current_ = 0;
};

}  // namespace gpukit::detail::hopper

#endif
