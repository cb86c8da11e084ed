// The general way out: sums pass through shared memory a patch at a time. When the cluster splits K, the patches
// are dealt out to its blocks, and each adds up and writes its own.
#pragma once

#include <cstdint>
#include <gpukit/gemm/hopper/accumulator.hpp>
#include <gpukit/gemm/hopper/patch_writer.hpp>
#include <gpukit/gemm/hopper/schedule.hpp>
#include <gpukit/runtime/hopper.hpp>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::detail::hopper {

/// Made before a tile's steps, like its writer. Patches are numbered along the tile's rows.
template <class Form>
class patch_store {
 public:
  using arguments = kernel_arguments<typename Form::problem>;

  GPUKIT_DEVICE patch_store(const arguments& given, const shared_layout<Form>& memory, const assignment& tile,
                            unsigned warp)
      : writer_(given, tile),
        memory_(memory),
        blocks_(given.cluster.split),
        first_(warp * per_warp),
        end_(first_ + per_warp),
        start_(memory.warp_buffer(warp)) {
    if (blocks_ > 1) prepare_exchange(given.cluster_size, warp);
  }

  GPUKIT_DEVICE void store(const accumulator<Form>& sums) const {
    const bool is_split = blocks_ > 1;
    if (is_split) exchange(sums);
    const unsigned stride = is_split ? Form::tile().consumer_warps() * blocks_ : 1;
    GPUKIT_NO_UNROLL
    for (unsigned number = first_; number < end_; number += stride) {
      if (!is_split) stage(sums, static_cast<int>(number - first_));
      writer_.write(is_split ? start_ + (number - first_) * patch_bytes : start_, blocks_,
                    static_cast<int>(number / per_warp * patch_rows),
                    static_cast<int>(number % per_warp * patch_columns));
    }
  }

 private:
  static constexpr int per_warp = Form::tile().n / patch_columns;

  /// Calls `put(offset, four sums)` for this thread's part of one of the warp's patches.
  template <class Put>
  GPUKIT_DEVICE static void put_patch(const accumulator<Form>& sums, int index, const Put& put) {
    GPUKIT_UNROLL
    for (int eighth = 0; eighth < 4; ++eighth) put(patch_offset(eighth, lane()), &sums.sums[index * 16 + eighth * 4]);
  }

  GPUKIT_DEVICE void stage(const accumulator<Form>& sums, int index) const {
    synchronize_warp();
    with_constant<per_warp>(index, [&](int chosen) {
      put_patch(sums, chosen, [&](unsigned offset, const auto* four) { store_four(start_ + offset, four); });
    });
    synchronize_warp();
  }

  /// Patch p goes to block p % blocks, where the copies from all blocks lie in a row. Patches below C's last row are
  /// left out. A splitting cluster has a single tile, so the inbox is used once.
  GPUKIT_DEVICE void prepare_exchange(fast_divisor blocks, unsigned warp) {
    const int rank = rank_in_cluster();
    const int patches = (writer_.rows() + patch_rows - 1) / patch_rows * per_warp;
    const int owned = blocks.divide(patches - rank + blocks_ - 1).quotient;
    if (threadIdx.x == 0) arrive_expecting(memory_.sums_arrived(), owned * blocks_ * patch_bytes);
    const auto first_sent = static_cast<int>(first_);
    const int owner = blocks.divide(first_sent).remainder;
    first_owner_ = first_sent < patches ? owner : nobody;
    first_target_ = memory_.inbox() + (first_sent - owner + rank) * patch_bytes;
    first_ = warp * blocks_ + rank;
    end_ = patches;
    start_ = memory_.inbox() + warp * blocks_ * patch_bytes;
    if (!Form::tile().inbox_reuses_stages()) meet_cluster();
  }

  GPUKIT_DEVICE void exchange(const accumulator<Form>& sums) const {
    if (Form::tile().inbox_reuses_stages()) meet_cluster();
    if (first_owner_ != nobody) {
      int owner = first_owner_;
      shared_address target = first_target_;
      GPUKIT_UNROLL
      for (int index = 0; index < per_warp; ++index) {
        const shared_address to = in_block(owner, target);
        const shared_address barrier = in_block(owner, memory_.sums_arrived());
        put_patch(sums, index, [&](unsigned offset, const auto* four) { send_four(to + offset, four, barrier); });
        if (++owner == blocks_) {
          owner = 0;
          target += blocks_ * patch_bytes;
        }
      }
    }
    wait_for_phase_from_cluster(memory_.sums_arrived(), 0);
  }

  /// After this, every block's barrier is ready and its inbox is free.
  GPUKIT_DEVICE static void meet_cluster() {
    arrive_in_cluster();
    wait_for_cluster();
  }

  static constexpr int nobody = -1;

  patch_writer<Form> writer_;
  const shared_layout<Form>& memory_;
  int blocks_;
  // The patches that this warp writes, and where the first one lies.
  unsigned first_;
  unsigned end_;
  shared_address start_;
  // Where this warp sends the first patch of its sums.
  int first_owner_ = nobody;
  shared_address first_target_ = 0;
};

}  // namespace gpukit::detail::hopper

#endif
