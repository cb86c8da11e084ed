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
        loader_.load_any(stage);
        loader_.move(slice_rows, 0);
      }
      loader_.move(-slices_ * slice_rows, Config::step_length);
    }
  }

  GPUKIT_DEVICE void finish(producer<typename Config::roles>& ring) const { ring.finish(loader_.is_multicast()); }

 private:
  loader<typename Config::input, 1, 0> loader_;
  int slices_ = 0;
};

/// For a warp that only gathers.
struct no_loader {
  GPUKIT_DEVICE static void seek(const work_tile& /*tile*/) {}
  GPUKIT_DEVICE static void join_copies(empty_stage stage, bool /*is_last*/) { stage.expect_copies_of_warp(); }
  template <class Ring>
  GPUKIT_DEVICE static void finish(Ring& ring) {
    ring.finish(false);
  }
};

/// TMA cannot gather, so a whole warp copies its share of the rows with cp.async. Eight lanes take a row, and swizzle
/// it by hand. One warp could not keep up, and there are only four, so each runs an `Other` loader too.
template <class Config, class Other>
class gathering_loader {
 public:
  GPUKIT_DEVICE gathering_loader(const typename Config::arguments& given, unsigned warp, const Other& other)
      : from_(given.gathered), other_(other), first_row_(static_cast<int>(warp * share)) {}

  GPUKIT_DEVICE void seek(const work_tile& tile) {
    gpukit::pdl_wait<vendor::nvidia>();
    GPUKIT_UNROLL
    for (int pass = 0; pass < passes; ++pass) rows_[pass] = from_.rows[std::int64_t{tile.row} + row_of(pass)];
    const int done = tile.steps.first * swizzle_row_bytes;
    next_ = from_.data + tile.batch * from_.batch_stride + tile.outer_batch * from_.outer_batch_stride + done +
            own_piece() * piece_bytes;
    bytes_left_ = from_.row_bytes - done;
    has_rows_ = first_row_ < tile.rows.end;
    other_.seek(tile);
  }

  GPUKIT_DEVICE void load(producer<typename Config::roles>& ring, int steps) {
    GPUKIT_NO_UNROLL
    for (; steps > 0; --steps, next_ += swizzle_row_bytes, bytes_left_ -= swizzle_row_bytes) {
      const empty_stage stage = ring.next();
      if (has_rows_ && bytes_left_ >= swizzle_row_bytes) {
        copy_rows(stage, piece_bytes);
      } else if (has_rows_) {
        copy_rows(stage, larger(smaller(bytes_left_ - own_piece() * piece_bytes, piece_bytes), 0));
      }
      other_.join_copies(stage, steps == 1);
    }
  }

  /// No thread may exit with copies in flight.
  GPUKIT_DEVICE void finish(producer<typename Config::roles>& ring) const {
    detail::wait_for_all_async_copies<vendor::nvidia>();
    other_.finish(ring);
  }

 private:
  static constexpr int piece_bytes = 16;
  static constexpr int pieces = swizzle_row_bytes / piece_bytes;
  static constexpr int rows_per_pass = warp_size / pieces;
  static constexpr int share = Config::tile().m / gathering_warps;
  static constexpr int passes = share / rows_per_pass;

  GPUKIT_DEVICE static int own_piece() { return static_cast<int>(lane() % pieces); }
  [[nodiscard]] GPUKIT_DEVICE int row_of(int pass) const {
    return first_row_ + pass * rows_per_pass + static_cast<int>(lane() / pieces);
  }

  /// It has no branch, so that each copy gets registers of its own and need not wait for the one before.
  GPUKIT_DEVICE void copy_rows(empty_stage stage, int bytes) const {
    const unsigned place = row_of(0) * swizzle_row_bytes + (own_piece() ^ lane() / pieces) * piece_bytes;
    GPUKIT_UNROLL
    for (int pass = 0; pass < passes; ++pass) {
      const shared_address to = stage.start + Config::tile().scale_bytes() +
                                (place ^ pass % 2 * rows_per_pass * piece_bytes) +
                                pass * rows_per_pass * swizzle_row_bytes;
      detail::start_async_copy<vendor::nvidia, piece_bytes>(&shared_at<uint4>(to),
                                                            next_ + std::uint64_t{rows_[pass]} * from_.pitch, bytes);
    }
  }

  const row_source& from_;
  Other other_;
  int first_row_;
  unsigned rows_[passes] = {};
  const unsigned char* next_ = nullptr;
  int bytes_left_ = 0;
  bool has_rows_ = false;
};

#endif

}  // namespace gpukit::detail::hopper

#endif
