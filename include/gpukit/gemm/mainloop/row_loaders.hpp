// The Hopper kernel's producers of an A whose rows are routed. Both load only the rows that a tile has, which for a
// small group are few.
#pragma once

#include <cstdint>
#include <gpukit/arch/async_copy.hpp>
#include <gpukit/arch/dependent_launch.hpp>
#include <gpukit/gemm/scheduler/work_tile.hpp>
#include <gpukit/tile/gather.hpp>
#include <gpukit/tile/hopper/source.hpp>

#if GPUKIT_HOPPER_HOST

namespace gpukit::detail::hopper {

/// A K-major source of gathered rows, in bytes. It is aligned to 16 of them.
struct row_source {
  gather<gemm_side::outer> rows;
  const unsigned char* data = nullptr;
  std::int64_t batch_stride = 0;
  std::int64_t outer_batch_stride = 0;
  int row_bytes = 0;
  std::uint32_t pitch = 0;
};

#if GPUKIT_HOPPER_DEVICE

/// One thread loads a group's rows by TMA, a slice at a time.
template <class Config>
class slice_loader {
 public:
  GPUKIT_DEVICE explicit slice_loader(const typename Config::arguments& given)
      : loader_(given.sources[0], given.maps[0]) {
    loader_.prefetch_maps();
  }

  [[nodiscard]] GPUKIT_DEVICE bool is_multicast() const { return loader_.is_multicast(); }

  GPUKIT_DEVICE void seek(const work_tile& tile) {
    loader_.seek(tile.row, 0);
    slices_ = ceil_div(larger(tile.rows.end, 0), slice_rows);
  }

  GPUKIT_DEVICE void load(producer<typename Config::roles>& ring, int steps) {
    gpukit::pdl_wait<vendor::nvidia>();
    GPUKIT_NO_UNROLL
    for (; steps > 0; --steps) {
      empty_stage stage = ring.next();
      stage.expect(slices_ * loader_.bytes());
      GPUKIT_NO_UNROLL
      for (int slice = 0; slice < slices_; ++slice, stage.start += slice_rows * swizzle_row_bytes) {
        is_multicast() ? loader_.template load<true>(stage) : loader_.template load<false>(stage);
        loader_.move(slice_rows, 0);
      }
      loader_.move(-slices_ * slice_rows, Config::step_length);
    }
  }

 private:
  loader<typename Config::input, 1, 0> loader_;
  int slices_ = 0;
};

/// TMA cannot gather, so a whole warp copies each slice with cp.async. Eight lanes take a row, and swizzle it by hand.
template <class Config>
class gathering_loader {
 public:
  GPUKIT_DEVICE gathering_loader(const typename Config::arguments& given, unsigned slice)
      : from_(given.gathered), first_row_(static_cast<int>(slice * slice_rows + lane() / pieces)) {}

  GPUKIT_DEVICE void seek(const work_tile& tile) {
    gpukit::pdl_wait<vendor::nvidia>();
    GPUKIT_UNROLL
    for (int pass = 0; pass < passes; ++pass) rows_[pass] = from_.rows[std::int64_t{tile.row} + row_of(pass)];
    const int done = tile.steps.first * swizzle_row_bytes + static_cast<int>(lane() % pieces * piece_bytes);
    next_ = from_.data + tile.batch * from_.batch_stride + tile.outer_batch * from_.outer_batch_stride + done;
    bytes_left_ = from_.row_bytes - done;
    rows_left_ = tile.rows.end - first_row_;
  }

  GPUKIT_DEVICE void load(producer<typename Config::roles>& ring, int steps) {
    GPUKIT_NO_UNROLL
    for (; steps > 0; --steps, next_ += swizzle_row_bytes, bytes_left_ -= swizzle_row_bytes) {
      const empty_stage stage = ring.next();
      const int bytes = larger(smaller(bytes_left_, piece_bytes), 0);
      const unsigned place = first_row_ * swizzle_row_bytes + (lane() % pieces ^ lane() / pieces) * piece_bytes;
      GPUKIT_UNROLL
      for (int pass = 0; pass < passes; ++pass) {
        if (pass * rows_per_pass >= rows_left_) continue;
        const shared_address to = stage.start + Config::tile().scale_bytes() +
                                  (place ^ pass % 2 * rows_per_pass * piece_bytes) +
                                  pass * rows_per_pass * swizzle_row_bytes;
        detail::start_async_copy<vendor::nvidia, piece_bytes>(&shared_at<uint4>(to),
                                                              next_ + std::uint64_t{rows_[pass]} * from_.pitch, bytes);
      }
      stage.expect_copies_of_warp();
    }
  }

 private:
  static constexpr int piece_bytes = 16;
  static constexpr int pieces = swizzle_row_bytes / piece_bytes;
  static constexpr int rows_per_pass = warp_size / pieces;
  static constexpr int passes = slice_rows / rows_per_pass;

  [[nodiscard]] GPUKIT_DEVICE int row_of(int pass) const { return first_row_ + pass * rows_per_pass; }

  const row_source& from_;
  int first_row_;
  unsigned rows_[passes];
  const unsigned char* next_ = nullptr;
  int bytes_left_ = 0;
  int rows_left_ = 0;
};

#endif

}  // namespace gpukit::detail::hopper

#endif
