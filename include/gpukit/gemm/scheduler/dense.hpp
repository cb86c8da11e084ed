// The Hopper kernel's scheduler for one matrix or a batch. Each cluster has its first tile from the start. With a
// counter, it draws the later ones as it gets to them, so a cluster that starts late or runs slowly takes fewer.
// Without one, each of n clusters takes every nth tile of the order.
#pragma once

#include <gpukit/arch/dependent_launch.hpp>
#include <gpukit/gemm/scheduler/work_tile.hpp>
#include <gpukit/tile/hopper/queue.hpp>
#include <gpukit/tile/hopper/ring.hpp>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::detail::hopper {

/// This block's part of the cluster's tile in that row and column of tiles, in the first matrix.
template <class Arguments>
GPUKIT_DEVICE output_window window_at(const Arguments& given, int tile_row, int tile_column,
                                      const cluster_place& place) {
  const tiling& tiles = given.tiles;
  const int row = tiles.first_row + (tile_row * given.cluster.along_m.count + place.row()) * tiles.rows;
  const int column = tiles.first_column + (tile_column * given.cluster.along_n.count + place.column()) * tiles.columns;
  const int moved_row = smaller(row, tiles.last_row);
  const int moved_column = smaller(column, tiles.last_column);
  return {moved_row,
          moved_column,
          0,
          {row - moved_row, smaller(static_cast<int>(given.result.m()) - moved_row, tiles.rows)},
          {column - moved_column, smaller(static_cast<int>(given.result.n()) - moved_column, tiles.columns)}};
}

template <class Config>
class dense_scheduler {
  using arguments = typename Config::arguments;

 public:
  /// One consumer warp calls this before the ring is set up.
  GPUKIT_DEVICE static void set_up(const arguments& given) {
    if (draws(given)) work_queue(block_memory::reserved_start(), entries).set_up();
  }

  /// In each block, the one thread that `leads` passes the drawn numbers on to the rest. It must be a producer.
  template <class Ring>
  GPUKIT_DEVICE dense_scheduler(const arguments& given, const Ring& /*ring*/, bool leads = false)
      : given_(given),
        queue_(block_memory::reserved_start(), entries),
        leads_(leads && draws(given)),
        index_(find_first()),
        tile_(find_tile()) {}

  /// A warp calls this as late as it can before its first stage. This scheduler needs nothing of the ring before.
  template <class Ring>
  GPUKIT_DEVICE static void wait_until_ready(const Ring& ring) {
    ring.wait_until_ready();
  }

  /// Every cluster has a first tile. Saying so spares a kernel's start the test.
  [[nodiscard]] GPUKIT_DEVICE bool has_tile() const { return has_tile_; }
  [[nodiscard]] GPUKIT_DEVICE work_tile tile() const { return tile_; }

  /// A producer calls this before it loads a tile, which hides the latency of drawing the next. With one draw for each
  /// tile, the last takes the counter back to 0.
  GPUKIT_DEVICE void look_ahead() {
    if (!leads_ || rank_in_cluster() != 0) return;
    gpukit::pdl_wait<vendor::nvidia>();
    drawn_ = atomicInc(given_.counter, given_.grid.end_tile - given_.grid.first_tile - 1);
  }

  /// Makes the block's last tile its only one, and returns how many came before. Tiles must not be drawn.
  GPUKIT_DEVICE int skip_to_last() {
    const int skipped = (given_.grid.end_tile - 1 - index_) / given_.grid.clusters;
    index_ += skipped * given_.grid.clusters;
    tile_ = find_tile();
    tile_.is_first = true;
    return skipped;
  }

  GPUKIT_DEVICE void advance() {
    advance([] {});
  }

  /// Finding the next tile takes several hundred clocks, and registers. `then()` comes before that, once `has_tile` is
  /// known.
  template <class Then>
  GPUKIT_DEVICE void advance(const Then& then) {
    index_ = draws(given_) ? take_drawn() : index_ + given_.grid.clusters;
    has_tile_ = index_ < given_.grid.end_tile;
    then();
    if (has_tile_) tile_ = find_tile();
  }

 private:
  /// The ring holds at most two drawn tiles, and a warp that stores falls at most three more behind.
  static constexpr unsigned entries = 8;

  GPUKIT_DEVICE static bool draws(const arguments& given) {
    return Config::tile().may_draw_tiles() && given.grid.draws_tiles;
  }

  [[nodiscard]] GPUKIT_DEVICE int find_first() const {
    const grid_shape& grid = given_.grid;
    return grid.first_tile + given_.cluster.size.divide(static_cast<int>(blockIdx.x) - grid.prefetch_blocks).quotient;
  }

  GPUKIT_DEVICE int take_drawn() {
    const grid_shape& grid = given_.grid;
    if (leads_ && rank_in_cluster() == 0) {
      queue_.write({drawn_, 0, 0, 0}, given_.cluster.size.value() > 1);
    } else if (leads_) {
      queue_.expect();
    }
    return grid.first_tile + grid.clusters + static_cast<int>(queue_.read().x);
  }

  [[nodiscard]] GPUKIT_DEVICE work_tile find_tile() const {
    const tiling& tiles = given_.tiles;
    const cluster_place place(given_.cluster);
    const tile::index found = tiles.order[index_];
    output_window window = hopper::window_at(given_, found.row, found.column, place);
    const division batch = tiles.inner_batches.divide(found.batch);
    window.batch = batch.remainder;
    window.outer_batch = batch.quotient;
    return {window, found.split, tiles.steps[found.split * given_.cluster.parts.value() + place.part()],
            index_ < given_.grid.first_tile + given_.grid.clusters,
            !draws(given_) && index_ + given_.grid.clusters >= given_.grid.end_tile};
  }

  const arguments& given_;
  work_queue queue_;
  bool leads_;
  unsigned drawn_ = 0;
  int index_;
  work_tile tile_;
  bool has_tile_ = true;
};

struct ready_ring {
  template <class Ring>
  GPUKIT_DEVICE explicit ready_ring(const Ring& ring) {
    ring.wait_until_ready();
  }
};

/// For a warp that has more to set up than the producers of A and B. It waits for the ring before all else, which lets
/// those start first.
template <class Config>
struct patient_scheduler : ready_ring, dense_scheduler<Config> {
  template <class Ring>
  GPUKIT_DEVICE patient_scheduler(const typename Config::arguments& given, const Ring& ring, bool /*leads*/ = false)
      : ready_ring(ring), dense_scheduler<Config>(given, ring) {}

  template <class Ring>
  GPUKIT_DEVICE static void wait_until_ready(const Ring& /*ring*/) {}
};

}  // namespace gpukit::detail::hopper

#endif
