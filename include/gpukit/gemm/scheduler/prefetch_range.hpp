// The prefetch range is what the first wave of tiles loads first. Fetching it into L2 can come before the PDL wait,
// since whatever the prior kernel still writes goes through the same L2.
#pragma once

#include <cstdint>
#include <gpukit/arch/cache_hints.hpp>
#include <gpukit/arch/dependent_launch.hpp>
#include <gpukit/gemm/problem/tile_config.hpp>
#include <gpukit/gemm/scheduler/split.hpp>
#include <gpukit/matrix/view.hpp>
#include <gpukit/runtime/fast_divisor.hpp>
#include <gpukit/runtime/hopper.hpp>
#include <gpukit/tile/hopper/flag.hpp>
#include <gpukit/vendor/nvidia.hpp>

#if GPUKIT_HOPPER_HOST

namespace gpukit::detail::hopper {

/// An operand's cache lines in the prefetch range: the start of each part of K, for some of its rows.
class operand_range {
 public:
  operand_range() = default;

  /// `view` has K along its rows, as A does.
  template <class T, layout Layout>
  operand_range(const matrix_view<T, Layout>& view, int rows, int depth, int parts)
      : data_(reinterpret_cast<const unsigned char*>(view.data)),
        pitch_(view.leading_dimension * sizeof(T)),
        k_stride_(view.is_row_major ? sizeof(T) : pitch_),
        per_line_(ceil_div((view.is_row_major ? depth : rows) * int{sizeof(T)}, swizzle_row_bytes)),
        per_part_((view.is_row_major ? rows : depth) * per_line_.value()),
        count_(per_part_.value() * parts) {}

  [[nodiscard]] GPUKIT_HOST_DEVICE int count() const { return count_; }

  template <class FirstK>
  GPUKIT_DEVICE const void* address(int index, const FirstK& first_k_of) const {
    const auto [part, in_part] = per_part_.divide(index);
    const auto [line, piece] = per_line_.divide(in_part);
    return data_ + first_k_of(part) * k_stride_ + line * pitch_ + piece * swizzle_row_bytes;
  }

 private:
  const unsigned char* data_ = nullptr;
  std::int64_t pitch_ = 0;
  std::int64_t k_stride_ = 0;
  fast_divisor per_line_;
  fast_divisor per_part_;
  int count_ = 0;
};

template <int Operands>
struct prefetch_range {
  [[nodiscard]] bool is_empty() const { return operands[0].count() == 0; }

  operand_range operands[Operands];
  /// No part of K has its range start after this k.
  int last_k = 0;
};

#if GPUKIT_HOPPER_DEVICE

/// The first `threads` of each of the grid's first `blocks` call this, and share the range among them. They stop early
/// once `is_too_late()`.
template <class Config, int Operands, class IsTooLate>
GPUKIT_DEVICE void prefetch_first_tiles(const prefetch_range<Operands>& range, step_partition steps, int threads,
                                        unsigned blocks, const IsTooLate& is_too_late) {
  auto index = static_cast<int>(blockIdx.x * threads + threadIdx.x);
  const auto first_k_of = [&](int part) { return smaller(steps[part].first * Config::step_length, range.last_k); };
  GPUKIT_UNROLL
  for (const operand_range& operand : range.operands) {
    GPUKIT_NO_UNROLL
    for (; index < operand.count(); index += static_cast<int>(blocks) * threads) {
      if (is_too_late()) return;
      prefetch_into_l2<vendor::nvidia>(operand.address(index, first_k_of));
    }
    index -= operand.count();
  }
}

/// Once the prior kernel has ended, the other blocks load for themselves, and prefetches would only hold them up. So
/// the block's last warp watches for that.
template <class Config>
GPUKIT_DEVICE void run_prefetch_block(const typename Config::arguments& given, const block_memory& memory) {
  constexpr int threads = Config::roles::threads - warp_size;
  gpukit::pdl_launch_dependents<vendor::nvidia>();
  const block_flag has_ended(memory, threadIdx.x == threads);
  if (threadIdx.x < threads) {
    hopper::prefetch_first_tiles<Config>(given.range, given.tiles.steps, threads, given.grid.prefetch_blocks,
                                         [&] { return has_ended.is_raised(); });
  } else if (threadIdx.x == threads) {
    gpukit::pdl_wait<vendor::nvidia>();
    has_ended.raise();
  }
}

#endif

}  // namespace gpukit::detail::hopper

#endif
