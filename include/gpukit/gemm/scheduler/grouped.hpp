// The Hopper kernel's scheduler for groups. One warp of a cluster finds each tile and puts it into a queue, from which
// all warps take it. Tiles differ in length, so where scratch allows it, that warp draws the next number from a counter
// when its last tile is nearly loaded. Tiles that share an operand then run at the same time, and meet in L2.
//
// Long groups are bound by the tensor cores and short ones by memory. To keep both busy, each kind has a counter, and
// each cluster starts with one kind and goes on to the other.
#pragma once

#include <gpukit/arch/dependent_launch.hpp>
#include <gpukit/gemm/scheduler/dense.hpp>
#include <gpukit/gemm/scheduler/group_finder.hpp>
#include <gpukit/tile/hopper/queue.hpp>
#include <gpukit/tile/hopper/ring.hpp>

namespace gpukit::detail::hopper {

static_assert(queue_bytes + sizeof(group_finder::sums) <= reserved_bytes);

struct group_schedule {
  group_tiling tiling;
  /// They count the short and the long groups' tiles after each cluster's first, from 0. Without them all groups are
  /// long, and each of n clusters takes every nth tile.
  int* counters = nullptr;
  /// The clusters that start with short groups. They come first.
  int short_clusters = 0;
};

#if GPUKIT_HOPPER_DEVICE

/// Along K, the steps end with the group. `first_k` counts from its start, so it is 0 or negative.
struct group_work_tile : work_tile {
  int group_start;
  int first_k;
};

/// Any warp's end of the queue.
template <class Config>
class grouped_scheduler {
 public:
  GPUKIT_DEVICE static void set_up(const typename Config::arguments& /*given*/) {
    work_queue(block_memory::reserved_start()).set_up();
  }

  template <class Ring>
  GPUKIT_DEVICE grouped_scheduler(const typename Config::arguments& given, const Ring& ring, bool /*leads*/ = false)
      : grouped_scheduler(given) {
    ring.wait_until_ready();
    advance();
  }

  template <class Ring>
  GPUKIT_DEVICE static void wait_until_ready(const Ring& /*ring*/) {}

  [[nodiscard]] GPUKIT_DEVICE bool has_tile() const { return found_.group >= 0; }

  [[nodiscard]] GPUKIT_DEVICE group_work_tile tile() const {
    const cluster_place place(given_.cluster);
    if constexpr (Config::routing::grouped_along == gemm_side::k) {
      const tile::index in_group = given_.tiles.order[found_.column];
      output_window window = hopper::window_at(given_, in_group.row, in_group.column, place);
      window.batch = found_.group;
      const int length = found_.end - found_.first;
      const int steps = larger(ceil_div(length, Config::step_length), 1);
      return {{window, 0, {0, steps}, taken_ == 1, false}, found_.first, length - steps * Config::step_length};
    } else {
      output_window window = hopper::window_at(given_, 0, found_.column, place);
      window.row = found_.first + place.row() * given_.tiles.rows;
      window.rows = {0, smaller(found_.end - window.row, given_.tiles.rows)};
      window.batch = found_.group;
      return {{window, 0, given_.tiles.steps[0], taken_ == 1, false}, 0, 0};
    }
  }

  GPUKIT_DEVICE void advance() {
    found_ = detail::bit_cast<group_tile>(queue_.read());
    ++taken_;
  }

  template <class Then>
  GPUKIT_DEVICE void advance(const Then& then) {
    advance();
    then();
  }

 protected:
  GPUKIT_DEVICE explicit grouped_scheduler(const typename Config::arguments& given)
      : given_(given), queue_(block_memory::reserved_start()) {}

  const typename Config::arguments& given_;
  work_queue queue_;

 private:
  group_tile found_{};
  int taken_ = 0;
};

/// The end of the whole warp that fills the queue. In a cluster's second block, that warp only expects the entries.
template <class Config>
class group_leader : public grouped_scheduler<Config> {
  using base = grouped_scheduler<Config>;

 public:
  template <class Ring>
  GPUKIT_DEVICE group_leader(const typename Config::arguments& given, const Ring& ring, bool /*leads*/)
      : base(given), finder_(given.groups.tiling) {
    const int cluster = given.cluster.size.divide(static_cast<int>(blockIdx.x)).quotient;
    const bool takes_long = cluster >= given.groups.short_clusters;
    number_ = cluster - (takes_long ? given.groups.short_clusters : 0);
    ring.wait_until_ready();
    gpukit::pdl_wait<vendor::nvidia>();
    survey(takes_long);
    announce();
    base::advance();
  }

  /// Puts the next tile into the queue. It comes once before each `advance`.
  GPUKIT_DEVICE void look_ahead() {
    if (rank_in_cluster() == 0) draw_number();
    announce();
  }

 private:
  GPUKIT_DEVICE static group_finder::sums& sums() {
    return shared_at<group_finder::sums>(block_memory::reserved_start() + queue_bytes);
  }

  GPUKIT_DEVICE void survey(bool takes_long) {
    finder_.survey(takes_long, static_cast<int>(lane()), sums(), [] { synchronize_warp(); });
  }

  GPUKIT_DEVICE void draw_number() {
    const group_schedule& groups = this->given_.groups;
    if (groups.counters != nullptr) {
      number_ =
          static_cast<int>(same_in_warp(lane() == 0 ? atomicAdd(groups.counters + int{finder_.takes_long()}, 1) : 0));
    }
    number_ += finder_.takes_long() ? this->given_.grid.clusters - groups.short_clusters : groups.short_clusters;
  }

  GPUKIT_DEVICE void announce() {
    if (rank_in_cluster() == 0) {
      if (number_ >= sums().tiles && this->given_.groups.counters != nullptr && !has_changed_kind_) {
        has_changed_kind_ = true;
        survey(!finder_.takes_long());
        draw_number();
      }
      const auto write = [&](const group_tile& found) {
        this->queue_.write(detail::bit_cast<uint4>(found), this->given_.cluster.size.value() > 1);
      };
      finder_.find(number_, write);
      if (number_ >= sums().tiles && lane() == 0) write({});
    } else if (lane() == 0) {
      this->queue_.expect();
    }
    synchronize_warp();
  }

  group_finder finder_;
  int number_;
  bool has_changed_kind_ = false;
};

#endif

}  // namespace gpukit::detail::hopper
