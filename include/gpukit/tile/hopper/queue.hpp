// A queue in shared memory, in which one thread of a cluster tells all of its warps what to do next.
#pragma once

#include <gpukit/arch/hopper/mbarrier.hpp>
#include <gpukit/arch/hopper/shared_memory.hpp>
#include <gpukit/arch/hopper/threads.hpp>
#include <gpukit/tile/hopper/geometry.hpp>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::tile::hopper {

/// One warp's place in a queue of 16-byte entries, which takes `queue_bytes` from `start` on. Nothing tells the writer
/// that an entry has been read: it must be a producer that fills a stage for each, so that the ring holds it back.
class work_queue {
 public:
  /// Fewer `entries`, a power of two, are set up sooner. They suit a writer that is never that many ahead.
  GPUKIT_DEVICE explicit work_queue(ptx::shared_address start, unsigned entries = queue_entries)
      : start_(start), entries_(entries) {}

  /// One whole warp of each block calls this before the ring is set up.
  GPUKIT_DEVICE void set_up() const {
    static_assert(queue_entries == ptx::warp_size && queue_entries >= max_stages + 4);
    if (ptx::lane() < entries_) ptx::mbarrier_init(barrier(ptx::lane()), 1);
    ptx::fence_mbarrier_init();
  }

  /// A thread of the cluster's first block writes the next entry, into that block and, if it `has_second`, the other.
  GPUKIT_DEVICE void write(uint4 entry, bool has_second) const {
    const unsigned words[] = {entry.x, entry.y, entry.z, entry.w};
    const unsigned slot = count_ % entries_;
    ptx::st_shared_v4(start_ + slot * 16, words);
    ptx::mbarrier_arrive_expect_tx(barrier(slot), 0);
    if (has_second) ptx::st_async(ptx::mapa(1, start_ + slot * 16), words, ptx::mapa(1, barrier(slot)));
  }

  /// A thread of the second block calls this for each entry.
  GPUKIT_DEVICE void expect() const { ptx::mbarrier_arrive_expect_tx(barrier(count_ % entries_), 16); }

  /// Waits for the next entry. A wait with cluster scope empties L1, so only the second block uses it.
  GPUKIT_DEVICE uint4 read() {
    const unsigned slot = count_ % entries_;
    const auto parity = static_cast<int>(count_++ / entries_ % 2);
    if (ptx::rank_in_cluster() == 0) {
      ptx::mbarrier_wait(barrier(slot), parity);
    } else {
      ptx::mbarrier_wait_cluster(barrier(slot), parity);
    }
    return ptx::ld_shared_v4(start_ + slot * 16);
  }

 private:
  [[nodiscard]] GPUKIT_DEVICE ptx::shared_address barrier(unsigned slot) const {
    return start_ + queue_entries * 16 + slot * ptx::mbarrier_bytes;
  }

  ptx::shared_address start_;
  unsigned entries_;
  unsigned count_ = 0;
};

}  // namespace gpukit::tile::hopper

#endif
