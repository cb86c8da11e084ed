// The tiled kernel's schedulers, which give each block one tile and one part of K.
#pragma once

#include <cstdint>
#include <gpukit/gemm/problem/epilogues.hpp>
#include <gpukit/gemm/scheduler/group_finder.hpp>
#include <gpukit/gemm/scheduler/split.hpp>
#include <gpukit/runtime/dynamic_shared.hpp>
#include <gpukit/tile/gather.hpp>
#include <gpukit/tile/order.hpp>

namespace gpukit::detail {

struct tiled_work {
  /// The tile's first element. Its batch counts through both levels.
  position corner;
  /// Of D, or of the tile's group.
  std::int64_t end_row;
  int inner_batch;
  int outer_batch;
  int split;
  std::int64_t first_k;
  std::int64_t depth;
};

inline constexpr int tiled_band_height = 8;

/// For tiles of `Rows` by `Columns` of D, and steps of `Depth`. The numbers of tiles and of steps must fit an int.
template <int Rows, int Columns, int Depth>
class tiled_scheduler {
 public:
  template <class Problem>
  explicit tiled_scheduler(const Problem& problem)
      : order_(ceil_div(problem.m(), Rows), ceil_div(problem.n(), Columns), problem.batches(), tiled_band_height,
               problem.splits),
        inner_batches_(static_cast<int>(problem.d.batch_count)),
        parts_(static_cast<int>(ceil_div(problem.k(), Depth)), problem.splits) {}

  [[nodiscard]] int blocks() const { return order_.count(); }
  [[nodiscard]] std::int64_t longest_part() const { return std::int64_t{parts_[0].count} * Depth; }

  template <class Problem>
  [[nodiscard]] GPUKIT_DEVICE tiled_work own_work(const Problem& problem) const {
    const tile::index index = order_[static_cast<int>(blockIdx.x)];
    const auto [outer_batch, inner_batch] = inner_batches_.divide(index.batch);
    const step_range steps = parts_[index.split];
    const std::int64_t first_k = std::int64_t{steps.first} * Depth;
    return {{std::int64_t{index.row} * Rows, std::int64_t{index.column} * Columns, index.batch},
            problem.m(),
            inner_batch,
            outer_batch,
            index.split,
            first_k,
            smaller(problem.k() - first_k, std::int64_t{steps.count} * Depth)};
  }

 private:
  tile::order order_;
  fast_divisor inner_batches_;
  step_partition parts_;
};

/// The grid has a block for each tile that any groups could need, and the surplus ones get no rows.
template <int Rows, int Columns, gemm_side Along>
class tiled_group_scheduler {
 public:
  template <class Problem>
  explicit tiled_group_scheduler(const Problem& problem)
      : order_(is_along_k ? ceil_div(problem.m(), Rows) : 1, ceil_div(problem.n(), Columns), 1, tiled_band_height),
        tiling_(problem.routing.ends, problem.routing.groups, is_along_k ? problem.k() : problem.m(),
                is_along_k ? 0 : Rows, order_.count()),
        k_(problem.k()) {}

  [[nodiscard]] std::int64_t blocks() const {
    return order_.count() *
           (is_along_k ? tiling_.groups : group_tiling::most_tile_rows(tiling_.groups, tiling_.length, Rows));
  }
  [[nodiscard]] std::int64_t longest_part() const { return k_; }

  /// All threads call this, after the PDL wait. It uses the block's shared memory meanwhile.
  template <class Problem>
  [[nodiscard]] GPUKIT_DEVICE tiled_work own_work(const Problem& problem) const {
    auto& shared = *dynamic_shared<search>();
    if (threadIdx.x == 0) shared.found = {};
    group_finder finder(tiling_);
    finder.survey(true, static_cast<int>(threadIdx.x), shared.sums, [] { __syncthreads(); });
    finder.find(static_cast<int>(blockIdx.x), [&](const group_tile& found) { shared.found = found; });
    __syncthreads();
    const auto [group, first, end, column] = shared.found;
    __syncthreads();
    if constexpr (is_along_k) {
      const tile::index index = order_[column];
      return {{std::int64_t{index.row} * Rows, std::int64_t{index.column} * Columns, group},
              problem.m(),
              group,
              0,
              0,
              first,
              end - first};
    } else {
      return {{first, std::int64_t{column} * Columns, group}, end, group, 0, 0, 0, k_};
    }
  }

 private:
  static constexpr bool is_along_k = Along == gemm_side::k;

  struct search {
    group_finder::sums sums;
    group_tile found;
  };

  tile::order order_;
  group_tiling tiling_;
  std::int64_t k_;
};

}  // namespace gpukit::detail
