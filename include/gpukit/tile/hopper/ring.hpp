// The ring of shared-memory stages between the producers, which load them, and the consumers, which multiply them.
// Each stage has a full barrier, which counts the bytes that TMA has written, and an empty barrier, which counts the
// consumer warps that have released it. The parity of a barrier's phase flips with each lap of the ring.
#pragma once

#include <gpukit/arch/hopper/mbarrier.hpp>
#include <gpukit/arch/hopper/threads.hpp>
#include <gpukit/arch/hopper/tma.hpp>
#include <gpukit/arch/hopper/wgmma.hpp>
#include <gpukit/runtime/dynamic_shared.hpp>
#include <gpukit/tile/hopper/cluster.hpp>
#include <gpukit/tile/hopper/geometry.hpp>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::tile::hopper {

/// Where things lie in the block's dynamic shared memory, behind the `reserved` bytes that the kernel keeps for itself.
class block_memory {
 public:
  static constexpr int full_to_empty = max_stages * ptx::mbarrier_bytes;
  static_assert(3 * full_to_empty + swizzle_row_bytes <= barrier_area_bytes);

  GPUKIT_DEVICE explicit block_memory(const memory_plan& plan, int reserved = 0)
      : plan_(plan),
        barriers_(ptx::same_in_warp(reserved_start()) + reserved),
        start_((barriers_ + barrier_area_bytes + tile_alignment - 1) / tile_alignment * tile_alignment) {}

  GPUKIT_DEVICE static ptx::shared_address reserved_start() { return ptx::address_of(dynamic_shared()); }

  [[nodiscard]] GPUKIT_DEVICE const memory_plan& plan() const { return plan_; }
  [[nodiscard]] GPUKIT_DEVICE ptx::shared_address first_stage() const { return start_; }
  [[nodiscard]] GPUKIT_DEVICE ptx::shared_address buffer(unsigned index) const {
    return start_ + plan_.buffer_offset + index * subtile_bytes;
  }
  [[nodiscard]] GPUKIT_DEVICE ptx::shared_address full(unsigned stage) const {
    return barriers_ + stage * ptx::mbarrier_bytes;
  }
  /// The barrier that counts the bytes of a sum across the cluster.
  [[nodiscard]] GPUKIT_DEVICE ptx::shared_address sums_arrived() const { return full(2 * max_stages); }
  /// A barrier for a consumer warp's own use. The ring does not set it up.
  [[nodiscard]] GPUKIT_DEVICE ptx::shared_address own_barrier(unsigned warp) const {
    return full(2 * max_stages + 1 + warp);
  }

  /// One of the two between the consumers and a store warp, which sets them up.
  [[nodiscard]] GPUKIT_DEVICE ptx::shared_address handover_barrier(unsigned index) const {
    return full(3 * max_stages - 2 + index);
  }

  /// One of 32 words that nothing else uses.
  [[nodiscard]] GPUKIT_DEVICE unsigned& spare_word(unsigned index) const {
    return ptx::shared_at<unsigned>(full(3 * max_stages) + index * 4);
  }

 private:
  const memory_plan& plan_;
  ptx::shared_address barriers_;
  ptx::shared_address start_;
};

/// A stage that a producer may fill.
struct empty_stage {
  /// Each producer calls this once for the stage, with the bytes that its loads bring from all blocks together.
  GPUKIT_DEVICE void expect(int bytes) const { ptx::mbarrier_arrive_expect_tx(full, bytes); }
  /// A whole warp that has started cp.async copies into the stage calls this in its place.
  GPUKIT_DEVICE void expect_copies_of_warp(int other_bytes = 0) const {
    ptx::mbarrier_expect_async_copies(full);
    ptx::synchronize_warp();
    if (ptx::lane() == 0) expect(other_bytes);
  }

  ptx::shared_address start;
  ptx::shared_address full;
};

/// A producer's end of the ring. The cluster barrier is slow, so threads arrive when they make their end, and wait as
/// late as they can.
template <class Roles>
class producer {
 public:
  GPUKIT_DEVICE producer(const block_memory& memory, const cluster_shape& cluster)
      : memory_(memory), has_cluster_(cluster.size.value() > 1) {
    if (has_cluster_) ptx::cluster_arrive();
  }

  /// Comes before the first stage. Until then the consumers are held back too: they would slow the producers down, and
  /// can set themselves up during the first load's latency.
  GPUKIT_DEVICE void wait_until_ready() const {
    Roles::synchronize_all();
    if (has_cluster_) ptx::cluster_wait();
  }

  GPUKIT_DEVICE empty_stage next() {
    const empty_stage stage{memory_.first_stage() + index_ * memory_.plan().stage_bytes, memory_.full(index_)};
    ptx::mbarrier_wait(stage.full + block_memory::full_to_empty, parity_);
    const bool wraps = ++index_ == memory_.plan().stages;
    index_ = wraps ? 0 : index_;
    parity_ ^= int{wraps};
    return stage;
  }

  /// Comes last. A block that multicasts must not exit while others can still signal its barriers.
  GPUKIT_DEVICE void finish(bool has_multicast) {
    // The cluster barrier before a sum across the cluster counts every live thread, so the producer arrives too.
    if (memory_.plan().buffer_reuses_stages) ptx::cluster_arrive();
    if (has_multicast) {
      GPUKIT_NO_UNROLL
      for (int count = 0; count < memory_.plan().stages; ++count) next();
    }
    if (memory_.plan().buffer_reuses_stages) ptx::cluster_wait();
  }

 private:
  block_memory memory_;
  bool has_cluster_;
  int index_ = 0;
  int parity_ = 1;
};

/// A consumer warp's end of the ring. It steps through addresses, since a multiplication would delay each wgmma.
template <class Roles>
class consumer {
 public:
  /// Comes first, and returns when the block's own barriers are ready. A warp can only set up one barrier at a time, so
  /// the warps share the work. A stage is empty once every block that this one multicasts to has released it, in each
  /// of the `readers` warps that read it.
  GPUKIT_DEVICE static void set_up(const block_memory& memory, const cluster_shape& cluster, unsigned warp,
                                   int readers = Roles::consumer_warps) {
    constexpr int warps = Roles::consumer_warps;
    if (ptx::elect_one()) {
      GPUKIT_UNROLL
      for (int first = 0; first < max_stages; first += warps) {
        if (first + warp >= static_cast<unsigned>(memory.plan().stages)) break;
        const ptx::shared_address full = memory.full(first + warp);
        ptx::mbarrier_init(full, Roles::producer_warps);
        ptx::mbarrier_init(full + block_memory::full_to_empty,
                           readers * (cluster.along_m.count + cluster.along_n.count - 1));
      }
      if (warp == warps - 1) ptx::mbarrier_init(memory.sums_arrived(), 1);
      ptx::fence_mbarrier_init();
    }
    if (cluster.size.value() > 1) ptx::cluster_arrive();
    Roles::synchronize_all();
  }

  GPUKIT_DEVICE consumer(const block_memory& memory, const cluster_shape& cluster)
      : has_cluster_(cluster.size.value() > 1),
        stride_(memory.plan().stage_bytes),
        first_{memory.full(0), {memory.first_stage(), ptx::as_descriptor_address(memory.first_stage())}},
        last_full_(memory.full(memory.plan().stages - 1)),
        signals_((cluster_place(cluster).loading_ranks() >> ptx::lane() & 1) != 0),
        full_to_empty_(
            ptx::mapa(signals_ ? static_cast<int>(ptx::lane()) : 0, first_.full + block_memory::full_to_empty) -
            first_.full) {}

  /// Comes before the first stage, even in a thread that touches no other block, because racecheck holds all threads
  /// until the last has come here.
  GPUKIT_DEVICE void wait_until_ready() const {
    if (has_cluster_) ptx::cluster_wait();
  }

  /// Waits until the next stage is full. wgmma needs a fence for operands that cp.async has brought.
  template <bool HasCopiedOperands = false>
  GPUKIT_DEVICE shared_place next() {
    wait_for_next();
    return take_next<HasCopiedOperands>();
  }

  /// The two halves of `next`. A warp that asks `is_next_full` while a product runs can mostly leave out the first.
  GPUKIT_DEVICE void wait_for_next() const { ptx::mbarrier_wait(next_.full, parity_); }
  [[nodiscard]] GPUKIT_DEVICE bool is_next_full() const { return ptx::mbarrier_test(next_.full, parity_); }

  template <bool HasCopiedOperands = false>
  GPUKIT_DEVICE shared_place take_next() {
    if constexpr (HasCopiedOperands) ptx::fence_proxy_async();
    const shared_place stage = next_.start;
    previous_ = latest_;
    latest_ = next_.full;
    const bool wraps = latest_ == last_full_;
    next_ = wraps ? first_ : place{next_.full + ptx::mbarrier_bytes, stage + stride_};
    parity_ ^= int{wraps};
    return stage;
  }

  /// Passes over stages that are for other warps. Before its next wait, the warp must know that they have been filled.
  GPUKIT_DEVICE void skip(int stages) {
    GPUKIT_NO_UNROLL
    for (; stages > 0; --stages) take_next();
  }

  /// The last stage that `next` gave.
  [[nodiscard]] GPUKIT_DEVICE ptx::shared_address latest_stage() const { return stage_of(latest_); }

  /// These hand a stage back to the producers: the last that `next` gave, or the one before.
  GPUKIT_DEVICE void release_latest() const { release(latest_); }
  GPUKIT_DEVICE void release_previous() const { release(previous_); }

 private:
  struct place {
    ptx::shared_address full;
    shared_place start;
  };

  [[nodiscard]] GPUKIT_DEVICE ptx::shared_address stage_of(ptx::shared_address full) const {
    return first_.start.address + (full - first_.full) / ptx::mbarrier_bytes * stride_;
  }

  /// Lane r arrives in the block of rank r, if that block loads into this one.
  GPUKIT_DEVICE void release(ptx::shared_address full) const {
#if GPUKIT_HOPPER_SIMULATED
    ptx::require_no_wgmma_reads(stage_of(full), stride_);
#endif
    if (signals_) ptx::mbarrier_arrive(full + full_to_empty_);
  }

  bool has_cluster_;
  int stride_;
  place first_;
  ptx::shared_address last_full_;
  bool signals_;
  unsigned full_to_empty_;
  place next_ = first_;
  ptx::shared_address latest_ = 0;
  ptx::shared_address previous_ = 0;
  int parity_ = 0;
};

}  // namespace gpukit::tile::hopper

#endif
