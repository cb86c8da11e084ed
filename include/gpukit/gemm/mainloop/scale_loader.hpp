// The Hopper kernel's producer of scales. They are too few and too loosely aligned for TMA, so a whole warp gathers
// them with cp.async, from either layout, into the start of a stage.
#pragma once

#include <cstdint>
#include <gpukit/arch/async_copy.hpp>
#include <gpukit/arch/dependent_launch.hpp>
#include <gpukit/gemm/problem/scaling.hpp>
#include <gpukit/gemm/scheduler/dense.hpp>
#include <gpukit/tile/hopper/ring.hpp>

#if GPUKIT_HOPPER_HOST

namespace gpukit::detail::hopper {

/// An operand's scales. A stage has an entry for each of the tile's rows or columns, or for each group of them.
struct scale_source {
  scale_source() = default;

  /// The operand has `side` rows or columns, and a tile `extent` of them. Its entries lie at `offset` in a stage.
  scale_source(const scale_table<const float>& table, std::int64_t side, int extent, int offset)
      : data(table.data),
        stride(table.rows.stride),
        k_stride(table.columns.stride),
        batch_stride(table.batch_stride),
        outer_batch_stride(table.outer_batch_stride),
        block(static_cast<int>(smaller(table.rows.block, side))),
        steps_per_block(table.columns.is_constant() ? 1 : static_cast<int>(table.columns.block / scaled_step)),
        side(static_cast<int>(side)),
        extent(extent),
        offset(offset),
        entry_bits(table.rows.block == 1 ? 0 : 4) {
    static_assert(1 << 4 == scale_group);
  }

  const float* data = nullptr;
  std::int64_t stride = 0;
  std::int64_t k_stride = 0;
  std::int64_t batch_stride = 0;
  std::int64_t outer_batch_stride = 0;
  fast_divisor block;
  fast_divisor steps_per_block;
  int side = 0;
  int extent = 0;
  int offset = 0;
  /// An entry stands for 2^entry_bits rows or columns.
  int entry_bits = 0;
};

template <int Operands>
struct scale_sources {
  scale_source of[Operands];
  bool promotes = false;
  /// As the flag that tells wgmma to add, a false that ptxas cannot see makes it finish with the old sums first. Else
  /// it would start the next product early, in registers that it does not have.
  bool never = false;
};

#if GPUKIT_HOPPER_DEVICE

/// Scales that change along K come with every step, and others with a tile's last.
template <class Config>
class scale_loader {
 public:
  GPUKIT_DEVICE explicit scale_loader(const typename Config::arguments& given) : sources_(given.scales.of) {}

  GPUKIT_DEVICE void seek(const work_tile& tile) {
    GPUKIT_UNROLL
    for (int operand = 0; operand < operands; ++operand) {
      const scale_source& from = sources_[operand];
      const int first = operand == 0 ? tile.row : tile.column;
      const int own = static_cast<int>(lane()) << from.entry_bits;
      first_[operand] = from.data + from.block.divide(first + own).quotient * from.stride +
                        tile.batch * from.batch_stride + tile.outer_batch * from.outer_batch_stride;
      left_[operand] = smaller(from.side - first, from.extent) - own;
    }
  }

  GPUKIT_DEVICE void load(producer<typename Config::roles>& ring, step_range steps) const {
    const int end = steps.first + steps.count;
    GPUKIT_NO_UNROLL
    for (int step = steps.first; step < end; ++step) {
      const empty_stage stage = ring.next();
      if (Config::scaling::has_blocks || step == end - 1) {
        gpukit::pdl_wait<vendor::nvidia>();
        GPUKIT_UNROLL
        for (int operand = 0; operand < operands; ++operand) gather(operand, stage, step);
        stage.expect_async_copies();
      }
      synchronize_warp();
      if (elect_one()) stage.expect(0);
      synchronize_warp();
    }
  }

  /// Comes last: no thread may exit with copies in flight.
  GPUKIT_DEVICE static void finish() {
    detail::commit_async_copies<vendor::nvidia>();
    detail::wait_for_async_copies<vendor::nvidia>();
  }

 private:
  static constexpr int operands = Config::arguments::operands;

  /// Only an operand with a scale for each row has more entries than the warp has lanes.
  GPUKIT_DEVICE void gather(int operand, empty_stage stage, int step) const {
    const scale_source& from = sources_[operand];
    float* const entries = &shared_at<float>(stage.start + from.offset) + lane();
    if (from.data == nullptr) {
      if (left_[operand] > 0) *entries = 1;
      return;
    }
    const float* scale = first_[operand] + from.steps_per_block.divide(step).quotient * from.k_stride;
    const int most = operand == 0 ? Config::tile().m : Config::tile().max_n / Config::result::products;
    GPUKIT_UNROLL
    for (int first = 0; first < most; first += warp_size, scale += warp_size * from.stride) {
      if (first == warp_size && from.entry_bits > 0) break;
      if (first < left_[operand]) detail::start_async_copy<vendor::nvidia, sizeof(float)>(entries + first, scale);
    }
  }

  const scale_source* sources_;
  // For each operand: the scale of this lane's first entry, and the rows from that one to the tile's end.
  const float* first_[operands];
  int left_[operands];
};

#endif

}  // namespace gpukit::detail::hopper

#endif
