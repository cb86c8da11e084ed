// The tiled kernel's scheduler, which gives each block one tile and one part of K.
#pragma once

#include <cstdint>
#include <gpukit/gemm/problem/epilogues.hpp>
#include <gpukit/gemm/scheduler/split.hpp>
#include <gpukit/tile/order.hpp>

namespace gpukit::detail {

struct tiled_work {
  /// The tile's first element. Its batch counts through both levels.
  position corner;
  int inner_batch;
  int outer_batch;
  int split;
  std::int64_t first_k;
  std::int64_t depth;
};

/// For tiles of `Rows` by `Columns` of D, and steps of `Depth`. The numbers of tiles and of steps must fit an int.
template <int Rows, int Columns, int Depth>
class tiled_scheduler {
 public:
  template <class Problem>
  explicit tiled_scheduler(const Problem& problem)
      : order_(ceil_div(problem.m(), Rows), ceil_div(problem.n(), Columns), problem.batches(), band_height,
               problem.splits),
        inner_batches_(static_cast<int>(problem.d.batch_count)),
        parts_(static_cast<int>(ceil_div(problem.k(), Depth)), problem.splits),
        k_(problem.k()) {}

  [[nodiscard]] int blocks() const { return order_.count(); }
  [[nodiscard]] std::int64_t longest_part() const { return std::int64_t{parts_[0].count} * Depth; }

  [[nodiscard]] GPUKIT_DEVICE tiled_work own_work() const {
    const tile::index index = order_[static_cast<int>(blockIdx.x)];
    const auto [outer_batch, inner_batch] = inner_batches_.divide(index.batch);
    const step_range steps = parts_[index.split];
    const std::int64_t first_k = std::int64_t{steps.first} * Depth;
    return {{std::int64_t{index.row} * Rows, std::int64_t{index.column} * Columns, index.batch},
            inner_batch,
            outer_batch,
            index.split,
            first_k,
            smaller(k_ - first_k, std::int64_t{steps.count} * Depth)};
  }

 private:
  static constexpr int band_height = 8;

  tile::order order_;
  fast_divisor inner_batches_;
  step_partition parts_;
  std::int64_t k_;
};

}  // namespace gpukit::detail
