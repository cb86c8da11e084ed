// Reads a warp tile of a row-major matrix into wgmma's register layout, a box at a time. A box comes into the warp's
// buffer by cp.async, which takes no registers and no tensor map.
#pragma once

#include <cstdint>
#include <gpukit/arch/async_copy.hpp>
#include <gpukit/arch/hopper/shared_memory.hpp>
#include <gpukit/arch/mma_sync.hpp>
#include <gpukit/tile/hopper/box.hpp>
#include <gpukit/vendor/nvidia.hpp>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::tile::hopper {
inline namespace GPUKIT_RUNTIME {

/// It reads the warp tile at which `place` stands, which may be a writer's, and so keeps no place of its own in
/// registers. What is not the window's own arrives as zeros.
template <class T, int MaxColumns>
class box_reader {
  using place_type = box_layout<T, MaxColumns>;

 public:
  GPUKIT_DEVICE box_reader(const place_type& place, const matrix_view<const T, layout::row_major>& matrix,
                           ptx::shared_address buffer)
      : place_(place), matrix_(matrix), buffer_(buffer) {}

  /// Starts a box on its way into the buffer, in place of the one before. It has no hint for L2, because ptxas 13.0
  /// turns a cp.async with one into an illegal instruction if part of its address is uniform.
  GPUKIT_DEVICE void fetch(int box) const {
    ptx::synchronize_warp();
    const auto copy = [&](int pass, const T* from, bool is_own) {
      detail::start_async_copy<vendor::nvidia, 16>(&ptx::shared_at<uint4>(buffer_ + place_.offset_of_pass(pass)), from,
                                                   is_own ? 16 : 0);
    };
    place_.for_each_piece(place_.first_piece(matrix_), matrix_.leading_dimension, box, copy);
    detail::commit_async_copies<vendor::nvidia>();
  }

  /// Returns once the box has arrived.
  GPUKIT_DEVICE static void wait() {
    detail::wait_for_async_copies<vendor::nvidia>();
    ptx::synchronize_warp();
  }

  /// `Count` of the lane's words, from `first` on. Both are multiples of four.
  template <int Count>
  GPUKIT_DEVICE void read(int first, std::uint32_t* words) const {
    GPUKIT_UNROLL
    for (int word = 0; word < Count; word += 4) read_four(first + word, words + word);
  }

 private:
  GPUKIT_DEVICE void read_four(int word, std::uint32_t* four) const {
    const ptx::shared_address from = buffer_ + place_.offset_of_words(word);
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

  const place_type& place_;
  const matrix_view<const T, layout::row_major>& matrix_;
  ptx::shared_address buffer_;
};

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::tile::hopper

#endif
