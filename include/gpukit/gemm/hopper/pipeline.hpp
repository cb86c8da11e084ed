// The ring of shared-memory stages between the producer, which loads them, and the consumers, which multiply them.
#pragma once

#include <cstdint>
#include <gpukit/arch/hopper/barrier.hpp>
#include <gpukit/arch/hopper/threads.hpp>
#include <gpukit/gemm/hopper/arguments.hpp>
#include <gpukit/runtime/hopper.hpp>
#include <gpukit/runtime/launch.hpp>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::detail::hopper {

/// One step of K: a tile of A, a tile of B, and the barrier on which their bytes are counted.
struct stage {
  shared_address a;
  shared_address b;
  shared_address full;
};

/// Where things lie in the block's shared memory: the stages, the output's area, then the barriers.
template <class Form>
class shared_layout {
 public:
  GPUKIT_DEVICE explicit shared_layout(const kernel_arguments<typename Form::problem>& given)
      : stages_(given.stages),
        first_stage_((address_of(dynamic_shared()) + tile_alignment - 1) / tile_alignment * tile_alignment),
        output_(first_stage_ + stages_ * Form::tile().stage_bytes()),
        barriers_(output_ + given.output_bytes) {}

  [[nodiscard]] GPUKIT_DEVICE int stages() const { return stages_; }
  [[nodiscard]] GPUKIT_DEVICE shared_address inbox() const {
    return Form::tile().inbox_reuses_stages() ? first_stage_ : output_;
  }
  [[nodiscard]] GPUKIT_DEVICE shared_address warp_buffer(unsigned warp) const {
    return output_ + warp * Form::tile().staging_bytes_per_warp();
  }
  [[nodiscard]] GPUKIT_DEVICE shared_address full(unsigned index) const { return barriers_ + index * barrier_bytes; }
  [[nodiscard]] GPUKIT_DEVICE shared_address empty(unsigned index) const { return full(max_stages + index); }
  /// Counts the partial sums that arrive when the cluster splits K.
  [[nodiscard]] GPUKIT_DEVICE shared_address sums_arrived() const { return full(2 * max_stages); }

  GPUKIT_DEVICE stage operator[](int index) const {
    const shared_address a = first_stage_ + index * Form::tile().stage_bytes();
    return {a, a + Form::tile().m * step_bytes, full(index)};
  }

  /// For one lane of each consumer warp: a warp can only set up one barrier at a time.
  /// A stage that a pair shares is empty once the warps of both blocks have released it.
  GPUKIT_DEVICE void initialize_barriers(unsigned warp, cluster_shape cluster) const {
    constexpr int warps = Form::tile().consumer_warps();
    GPUKIT_UNROLL
    for (int round = 0; round < ceil_div(Form::tile().stages_beside(0), warps); ++round) {
      initialize_barrier(full(round * warps + warp), 1);
      initialize_barrier(empty(round * warps + warp), warps * cluster.m * cluster.n);
    }
    if (warp == 0) initialize_barrier(sums_arrived(), 1);
    publish_barriers();
  }

 private:
  int stages_;
  shared_address first_stage_;
  shared_address output_;
  shared_address barriers_;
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

template <class Form>
class producer_end {
 public:
  GPUKIT_DEVICE explicit producer_end(const shared_layout<Form>& memory) : memory_(memory) {}

  GPUKIT_DEVICE stage wait_until_empty() {
    const ring_position at = next_.advance(memory_.stages());
    wait_for_phase(memory_.empty(at.index), at.parity ^ 1);
    return memory_[at.index];
  }

  /// A block must not exit while the other of its pair can still signal its barriers.
  GPUKIT_DEVICE void wait_until_all_empty() {
    GPUKIT_NO_UNROLL
    for (int count = 0; count < memory_.stages(); ++count) wait_until_empty();
  }

 private:
  shared_layout<Form> memory_;
  ring_position next_;
};

/// Each consumer warp has its own.
template <class Form>
class consumer_end {
 public:
  /// Lane r signals the block of rank r in a pair; otherwise lane 0 signals this block.
  GPUKIT_DEVICE consumer_end(const shared_layout<Form>& memory, cluster_shape cluster)
      : memory_(memory),
        signals_(lane() < (cluster.is_pair() ? 2 : 1)),
        first_empty_(in_block(cluster.is_pair() ? static_cast<int>(lane() % 2) : rank_in_cluster(), memory.empty(0))) {}

  GPUKIT_DEVICE stage wait_until_full() {
    const ring_position at = next_.advance(memory_.stages());
    wait_for_phase(memory_.full(at.index), at.parity);
    return memory_[at.index];
  }

  /// Hands the oldest stage that this warp holds back to the producers.
  GPUKIT_DEVICE void release_oldest() {
    const ring_position at = oldest_.advance(memory_.stages());
    if (signals_) arrive(first_empty_ + at.index * barrier_bytes);
  }

 private:
  shared_layout<Form> memory_;
  bool signals_;
  shared_address first_empty_;
  ring_position next_;
  ring_position oldest_;
};

}  // namespace gpukit::detail::hopper

#endif
