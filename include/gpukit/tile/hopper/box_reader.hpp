// Reads a warp tile of a row-major matrix into wgmma's register layout, a box at a time. TMA brings a box into the
// warp's buffer, which takes the warp few instructions and no registers.
#pragma once

#include <cstdint>
#include <gpukit/arch/hopper/mbarrier.hpp>
#include <gpukit/arch/hopper/shared_memory.hpp>
#include <gpukit/arch/mma_sync.hpp>
#include <gpukit/tile/hopper/box.hpp>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::tile::hopper {
inline namespace GPUKIT_RUNTIME {

/// `barrier` is an mbarrier that only this warp uses. What lies outside the matrix arrives as zeros.
template <class T, int MaxColumns>
class box_reader {
  using place_type = box_layout<T, MaxColumns>;

 public:
  GPUKIT_DEVICE box_reader(const box_map& from, ptx::shared_address buffer, ptx::shared_address barrier)
      : from_(from), buffer_(buffer), barrier_(barrier) {}

  /// Comes once, before the first box.
  GPUKIT_DEVICE void set_up() const {
    if (ptx::elect_one()) {
      ptx::prefetch_tensor_map(from_.map);
      ptx::mbarrier_init(barrier_, 1);
      ptx::fence_mbarrier_init();
    }
    ptx::synchronize_warp();
  }

  /// Starts a box of the warp tile at `corner` on its way into the buffer, in place of the one before. A level of
  /// batches that shares the matrix has the coordinate 0.
  GPUKIT_DEVICE void fetch(ptx::box_corner corner, int box) const {
    corner.in_line += box * place_type::columns;
    ptx::fence_proxy_async();  // reads of the box before may still be queued, and TMA would overtake them
    ptx::synchronize_warp();
    if (ptx::elect_one()) {
      ptx::mbarrier_arrive_expect_tx(barrier_, subtile_bytes);
      ptx::tma_load(buffer_, from_.map, corner, barrier_, ptx::cache_policy::none);
    }
    ptx::synchronize_warp();
  }

  /// Returns once the box has arrived. Every box must be waited for.
  GPUKIT_DEVICE void wait() {
    ptx::mbarrier_wait(barrier_, parity_);
    parity_ ^= 1;
  }

  /// `Count` of the lane's words, from `first` on. Both are multiples of four.
  template <int Count>
  GPUKIT_DEVICE void read(const place_type& place, int first, std::uint32_t* words) const {
    GPUKIT_UNROLL
    for (int word = 0; word < Count; word += 4) read_four(buffer_ + place.offset_of_words(first + word), words + word);
  }

 private:
  GPUKIT_DEVICE static void read_four(ptx::shared_address from, std::uint32_t* four) {
    if constexpr (place_type::is_wide) {
      ptx::ld_shared_v2(from, four);
      ptx::ld_shared_v2(from + 8 * swizzle_row_bytes, four + 2);
    } else {
      std::uint32_t loaded[4];
      detail::ldmatrix<false>(loaded, &ptx::shared_at<uint4>(from));
      GPUKIT_UNROLL
      for (const std::uint32_t each : loaded) *four++ = each;
    }
  }

  const box_map& from_;
  ptx::shared_address buffer_;
  ptx::shared_address barrier_;
  int parity_ = 0;
};

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::tile::hopper

#endif
