// The Hopper kernel's producer of scales. They are too few and too loosely aligned for TMA, so a whole warp gathers
// them with cp.async, from either layout, into the start of a stage.
#pragma once

#include <cstdint>
#include <gpukit/arch/async_copy.hpp>
#include <gpukit/arch/dependent_launch.hpp>
#include <gpukit/gemm/mainloop/scale_source.hpp>
#include <gpukit/gemm/scheduler/work_tile.hpp>
#include <gpukit/tile/hopper/ring.hpp>

#if GPUKIT_HOPPER_HOST

namespace gpukit::detail::hopper {

/// A stage has an entry for each of A's rows, then `entries` for B or the gate, and then as many for up.
template <int Operands>
struct scale_sources {
  scale_source of[Operands];
  /// The columns that an entry stands for.
  int group = 1;
  int entries = 0;
  bool promotes = false;
  /// Each step has scales of its own, a lane for each of B's entries, and A's are neighbours that start 16-byte
  /// vectors.
  bool has_vectors = false;
  /// As the flag that tells wgmma to add, a false that ptxas cannot see makes it finish with the old sums first. Else
  /// it would start the next product early, in registers that it does not have.
  bool never = false;
};

#if GPUKIT_HOPPER_DEVICE

/// Goes along K through an operand's scales.
class scale_cursor {
 public:
  GPUKIT_DEVICE void seek(const scale_source& from, const work_tile& tile) {
    const auto [block, step] = from.steps_per_block.divide(tile.steps.first);
    steps_left_ = from.steps_per_block.value() - step;
    first_ = from.data_or_one() + block * from.k_stride + tile.batch * from.batch_stride +
             tile.outer_batch * from.outer_batch_stride;
  }

  [[nodiscard]] GPUKIT_DEVICE const float* at(const scale_source& from, unsigned block) const {
    return from.blocks_on(first_, block);
  }

  GPUKIT_DEVICE void copy(const scale_source& from, unsigned block, float* to) const {
    detail::start_async_copy<vendor::nvidia, sizeof(float)>(to, at(from, block));
  }

  GPUKIT_DEVICE void advance(const scale_source& from) {
    if (--steps_left_ > 0) return;
    steps_left_ = from.steps_per_block.value();
    first_ += from.k_stride;
  }

 private:
  const float* first_ = nullptr;
  int steps_left_ = 0;
};

/// Scales that change along K come with every step, and others with a tile's last. The loop is kept short: it sets the
/// pace of small tiles, and takes issue slots from the consumers of large ones.
template <class Config>
class scale_loader {
 public:
  GPUKIT_DEVICE explicit scale_loader(const typename Config::arguments& given) : given_(given) {}

  GPUKIT_DEVICE void seek(const work_tile& tile) {
    GPUKIT_UNROLL
    for (int operand = 0; operand < operands; ++operand) cursors_[operand].seek(of(operand), tile);
    GPUKIT_UNROLL
    for (int pass = 0; pass < passes; ++pass) {
      int row = tile.row + pass * warp_size + own();
      if constexpr (Config::tile().gathers) row = given_.gathered.rows[row];
      row_blocks_[pass] = of(0).block_of(row);
    }
    has_vectors_ = given_.scales.has_vectors && tile.row % 4 == 0 && tile.row + Config::tile().m - 1 <= of(0).last;
    column_ = tile.column + own() * given_.scales.group;
    GPUKIT_UNROLL
    for (int product = 0; product < products; ++product) column_blocks_[product] = of(1 + product).block_of(column_);
  }

  GPUKIT_DEVICE void load(producer<typename Config::roles>& ring, int steps) {
    gpukit::pdl_wait<vendor::nvidia>();
    if (Config::scaling::has_blocks && has_vectors_) return load_vectors(ring, steps);
    GPUKIT_NO_UNROLL
    for (; steps > 0; --steps) join_copies(ring.next(), steps == 1);
  }

  /// One step. The warp may have started other copies into the stage.
  GPUKIT_DEVICE void join_copies(empty_stage stage, bool is_last) {
    if (Config::scaling::has_blocks || is_last) gather(&shared_at<float>(stage.start) + own());
    stage.expect_copies_of_warp();
  }

  /// No thread may exit with copies in flight.
  GPUKIT_DEVICE static void finish(producer<typename Config::roles>& ring) {
    detail::wait_for_all_async_copies<vendor::nvidia>();
    ring.finish(false);
  }

 private:
  static constexpr int operands = Config::arguments::operands;
  static constexpr int products = operands - 1;
  static constexpr int passes = Config::tile().m / warp_size;

  GPUKIT_DEVICE static int own() { return static_cast<int>(lane()); }
  [[nodiscard]] GPUKIT_DEVICE const scale_source& of(int operand) const { return given_.scales.of[operand]; }

  /// The usual case, in half the instructions.
  GPUKIT_DEVICE void load_vectors(producer<typename Config::roles>& ring, int steps) const {
    const float* from[operands] = {cursors_[0].at(of(0), row_blocks_[0] + 3 * own())};
    GPUKIT_UNROLL
    for (int operand = 1; operand < operands; ++operand) {
      from[operand] = cursors_[operand].at(of(operand), column_blocks_[operand - 1]);
    }
    GPUKIT_NO_UNROLL
    for (; steps > 0; --steps) {
      const empty_stage stage = ring.next();
      float* const to = &shared_at<float>(stage.start);
      GPUKIT_UNROLL
      for (int first = 0; first < Config::tile().m; first += 4 * warp_size) {
        if (first + 4 * own() >= Config::tile().m) break;
        detail::start_async_copy<vendor::nvidia, 16>(to + first + 4 * own(), from[0] + first);
      }
      GPUKIT_UNROLL
      for (int product = 0; product < products; ++product) {
        if (own() >= given_.scales.entries) break;
        detail::start_async_copy<vendor::nvidia, 4>(to + Config::tile().m + product * given_.scales.entries + own(),
                                                    from[1 + product]);
      }
      stage.expect_copies_of_warp();
      GPUKIT_UNROLL
      for (int operand = 0; operand < operands; ++operand) from[operand] += of(operand).k_stride;
    }
  }

  /// `to` is this lane's first entry.
  GPUKIT_DEVICE void gather(float* to) {
    GPUKIT_UNROLL
    for (int pass = 0; pass < passes; ++pass) cursors_[0].copy(of(0), row_blocks_[pass], to + pass * warp_size);
    GPUKIT_UNROLL
    for (int product = 0; product < products; ++product) {
      const scale_source& from = of(1 + product);
      float* const entry = to + Config::tile().m + product * given_.scales.entries;
      if (own() < given_.scales.entries) cursors_[1 + product].copy(from, column_blocks_[product], entry);
      GPUKIT_NO_UNROLL
      for (int first = warp_size; first < given_.scales.entries;
           first += warp_size) {  // only with an entry for each column
        if (first + own() < given_.scales.entries) {
          cursors_[1 + product].copy(from, from.block_of(column_ + first), entry + first);
        }
      }
    }
    if constexpr (Config::scaling::has_blocks) {
      GPUKIT_UNROLL
      for (int operand = 0; operand < operands; ++operand) cursors_[operand].advance(of(operand));
    }
  }

  const typename Config::arguments& given_;
  scale_cursor cursors_[operands];
  bool has_vectors_ = false;
  // Of this lane's entries: the blocks of its rows, its first column, and that column's block.
  unsigned row_blocks_[passes] = {};
  int column_ = 0;
  unsigned column_blocks_[products] = {};
};

#endif

}  // namespace gpukit::detail::hopper

#endif
