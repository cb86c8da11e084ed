// The general way out, for any type, alignment and beta: sums pass through shared memory a patch at a time.
// When the cluster splits K, the patches are dealt out to its blocks, and each adds up and writes its own.
#pragma once

#include <cstdint>
#include <gpukit/gemm/hopper/accumulator.hpp>
#include <gpukit/gemm/hopper/patch.hpp>
#include <gpukit/gemm/hopper/schedule.hpp>
#include <gpukit/runtime/hopper.hpp>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::detail::hopper {

template <class Form>
class patch_store {
 public:
  using arguments = kernel_arguments<typename Form::problem>;

  GPUKIT_DEVICE patch_store(const arguments& given, const shared_layout<Form>& memory, shared_address buffer, int warp)
      : given_(given), memory_(memory), buffer_(buffer), warp_(warp) {}

  GPUKIT_DEVICE void store(const accumulator<Form>& sums, const assignment& tile) const {
    const int blocks = Form::tile().splits_in_cluster() ? given_.cluster.split : 1;
    // Patches are numbered warp by warp. Alone, a warp writes its own.
    int first = warp_ * per_warp;
    int end = first + per_warp;
    int stride = 1;
    if (blocks > 1) {
      end = exchange(sums, tile);
      first = warp_ * blocks + rank_in_cluster();
      stride = Form::tile().consumer_warps() * blocks;
    }
    GPUKIT_NO_UNROLL
    for (int number = first; number < end; number += stride) {
      const shared_address start = blocks > 1 ? inbox(number - rank_in_cluster()) : stage(sums, number - first);
      const int row = accumulator<Form>::first_row(number / per_warp, number % per_warp / per_slab);
      const position corner{tile.row + row, tile.column + number % per_slab * patch_columns, tile.batch};
      patch<typename Form::problem>(start, blocks).write(given_, corner, tile.split);
    }
  }

 private:
  static constexpr int per_slab = Form::tile().n / patch_columns;
  static constexpr int per_warp = accumulator<Form>::slabs * per_slab;

  /// This thread's four sums in the given eight columns of one of the warp's patches.
  GPUKIT_DEVICE static const auto* four_sums(const accumulator<Form>& sums, int index, int eighth) {
    return &sums.sums[index / per_slab][index % per_slab * 16 + eighth * 4];
  }

  [[nodiscard]] GPUKIT_DEVICE shared_address inbox(int slot) const { return memory_.output() + slot * patch_bytes; }

  GPUKIT_DEVICE shared_address stage(const accumulator<Form>& sums, int index) const {
    synchronize_warp();
    with_constant<per_warp>(index, [&](int chosen) {
      GPUKIT_UNROLL
      for (int eighth = 0; eighth < 4; ++eighth)
        store_four(buffer_ + patch_offset(eighth, lane()), four_sums(sums, chosen, eighth));
    });
    synchronize_warp();
    return buffer_;
  }

  /// Sends patch p to block p % blocks, where the copies from all blocks lie in a row, and waits for this block's.
  /// Returns the number of patches; those below C's last row are left out. A splitting cluster has a single tile,
  /// so the inbox is used once.
  GPUKIT_DEVICE int exchange(const accumulator<Form>& sums, const assignment& tile) const {
    const fast_divisor blocks = given_.cluster_split;
    const int rank = rank_in_cluster();
    const int rows = smaller(static_cast<int>(given_.problem.m()) - tile.row, Form::tile().m);
    const int patches = ceil_div(rows, patch_rows) * per_warp;
    const int owned = blocks.divide(patches - rank + blocks.value() - 1).quotient;
    if (threadIdx.x == 0) arrive_expecting(memory_.sums_arrived(), owned * blocks.value() * patch_bytes);
    wait_for_cluster();  // the other blocks' barriers are ready

    if (warp_ * per_warp < patches) {
      GPUKIT_UNROLL
      for (int index = 0; index < per_warp; ++index) {
        const int number = warp_ * per_warp + index;
        const int owner = blocks.divide(number).remainder;
        const shared_address to = in_block(owner, inbox(number - owner + rank));
        const shared_address barrier = in_block(owner, memory_.sums_arrived());
        GPUKIT_UNROLL
        for (int eighth = 0; eighth < 4; ++eighth)
          send_four(to + patch_offset(eighth, lane()), four_sums(sums, index, eighth), barrier);
      }
    }
    wait_for_phase_from_cluster(memory_.sums_arrived(), 0);
    return patches;
  }

  const arguments& given_;
  shared_layout<Form> memory_;
  shared_address buffer_;
  int warp_;
};

}  // namespace gpukit::detail::hopper

#endif
