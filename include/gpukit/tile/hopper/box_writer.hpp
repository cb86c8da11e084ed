// Writes a warp tile of results to a row-major matrix, a box at a time.
#pragma once

#include <cstdint>
#include <gpukit/arch/hopper/global_memory.hpp>
#include <gpukit/arch/hopper/threads.hpp>
#include <gpukit/arch/hopper/tma.hpp>
#include <gpukit/matrix/view.hpp>
#include <gpukit/tile/hopper/box.hpp>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::tile::hopper {
inline namespace GPUKIT_RUNTIME {

/// `streams` is for a matrix that cannot stay in L2, whose stores should not push other data out.
/// With `KeepsAddress`, seek works out where the stores go, which takes two registers from then on.
template <class Output, int MaxColumns, bool KeepsAddress = true>
class box_writer : public box_layout<Output, MaxColumns> {
  using base = box_layout<Output, MaxColumns>;

 public:
  GPUKIT_DEVICE box_writer(const matrix_view<Output, layout::row_major>& matrix, ptx::shared_address buffer)
      : matrix_(matrix), buffer_(buffer) {}

  /// Moves to the warp tile that starts at row `first` of the window.
  GPUKIT_DEVICE void seek(const output_window& window, int first) {
    base::seek(window, first);
    if constexpr (KeepsAddress) first_piece_ = base::first_piece(matrix_);
  }

  /// Returns once TMA no longer reads any of the buffers. A block must not exit before.
  GPUKIT_DEVICE static void release_buffers() {
    ptx::tma_store_wait_read<0>();
    ptx::synchronize_warp();
  }

  /// Returns once TMA no longer reads the buffer that the next box goes into, if boxes take turns in up to two.
  GPUKIT_DEVICE static void release_buffer(const memory_plan& plan) {
    if (plan.buffers == 2) {
      ptx::tma_store_wait_read<1>();
    } else {
      ptx::tma_store_wait_read<0>();
    }
  }

  /// The next box goes into, or leaves from, this one of the warp's buffers.
  GPUKIT_DEVICE void choose_buffer(int index, const memory_plan& plan) { slot_ = index * plan.buffer_stride; }

  /// Puts a box into a buffer that has been released, whole or in parts: `Count` of the lane's words from `first` on,
  /// both multiples of four. One of the two calls below must follow.
  template <int Count = base::words>
  GPUKIT_DEVICE void stage(const std::uint32_t* results, int first = 0) const {
    if (first == 0) ptx::synchronize_warp();
    GPUKIT_UNROLL
    for (int word = 0; word < Count; word += 4) {
      const ptx::shared_address to = buffer_ + slot_ + base::offset_of_words(first + word);
      if constexpr (base::is_wide) {
        ptx::st_shared_v2(to, results + word);
        ptx::st_shared_v2(to + 8 * swizzle_row_bytes, results + word + 2);
      } else {
        ptx::stmatrix(to, results + word);
      }
    }
  }

  /// Sends the staged box with the warp's own stores, which end sooner than TMA's.
  GPUKIT_DEVICE void send(int box, bool streams) const {
    send(box, streams, [] {});
  }

  /// The same, with a call of `reuse()` as soon as the box has been read from its buffer.
  template <class Reuse>
  GPUKIT_DEVICE void send(int box, bool streams, const Reuse& reuse) const {
    ptx::synchronize_warp();
    uint4 values[base::passes];
    GPUKIT_UNROLL
    for (int pass = 0; pass < base::passes; ++pass) {
      values[pass] = ptx::ld_shared_v4(buffer_ + slot_ + base::offset_of_pass(pass));
    }
    reuse();
    const ptx::cache_policy policy = ptx::store_policy(streams);
    base::for_each_piece(
        KeepsAddress ? first_piece_ : base::first_piece(matrix_), matrix_.leading_dimension, box,
        [&](int pass, Output* to, bool is_own) { ptx::st_global_v4_if(is_own, to, values[pass], policy); });
  }

  /// Sends the staged box with TMA, which does not hold the warp up when memory is busy. The box must be whole. The
  /// next one goes into the other of two buffers, if there are two. If it `adds`, floats are added to the matrix.
  GPUKIT_DEVICE void send_in_background(int box, bool streams, const box_map& to, const memory_plan& plan,
                                        bool has_batches = true, bool adds = false) {
    ptx::fence_proxy_async();
    ptx::synchronize_warp();
    ptx::box_corner corner = base::corner();
    if (!has_batches) corner.batch = 0;
    corner.in_line += box * base::columns;
    if (ptx::elect_one()) {
      const ptx::cache_policy policy = ptx::store_policy(streams);
      adds ? ptx::tma_store_add(to.map, corner, buffer_ + slot_, policy)
           : ptx::tma_store(to.map, corner, buffer_ + slot_, policy);
    }
    ptx::synchronize_warp();
    slot_ = plan.buffer_stride - slot_;
  }

 private:
  const matrix_view<Output, layout::row_major>& matrix_;
  ptx::shared_address buffer_;
  int slot_ = 0;
  Output* first_piece_ = nullptr;
};

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::tile::hopper

#endif
