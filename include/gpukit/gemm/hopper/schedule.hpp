// The work of one persistent block: every so-manyth tile of the order.
#pragma once

#include <cstdint>
#include <gpukit/arch/hopper/threads.hpp>
#include <gpukit/gemm/hopper/arguments.hpp>
#include <gpukit/runtime/hopper.hpp>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::detail::hopper {

/// One tile of C, by its first element, and the part of K to sum for it. The second block of a pair may get a tile
/// outside C: it still has to load its half of the shared operand.
struct assignment {
  int row;
  int column;
  int batch;
  int split;
  step_range steps;
};

template <class Form>
class schedule {
 public:
  using arguments = kernel_arguments<typename Form::problem>;

  struct sentinel {};

  GPUKIT_DEVICE explicit schedule(const arguments& given) : given_(given), index_(cluster_index()) { look_up(); }

  // It is its own iterator. Each tile is looked up before it is needed, the first while the prior kernel still runs.
  [[nodiscard]] GPUKIT_DEVICE schedule begin() const { return *this; }
  [[nodiscard]] GPUKIT_DEVICE sentinel end() const { return {}; }
  GPUKIT_DEVICE bool operator!=(sentinel /*end*/) const { return index_ < given_.order.count(); }
  GPUKIT_DEVICE assignment operator*() const { return current_; }
  GPUKIT_DEVICE void operator++() {
    index_ += cluster_count();
    if (*this != end()) look_up();
  }

 private:
  GPUKIT_DEVICE void look_up() {
    const cluster_shape cluster = given_.cluster;
    const auto along = [](int blocks, int index) { return index * blocks + (blocks > 1 ? rank_in_cluster() : 0); };
    const tile_index tile = given_.order[index_];
    current_ = {along(cluster.m, tile.row) * Form::tile().m, along(cluster.n, tile.column) * Form::tile().n, tile.batch,
                tile.split, given_.steps[along(cluster.split, tile.split)]};
  }

  const arguments& given_;
  int index_;
  assignment current_{};
};

}  // namespace gpukit::detail::hopper

#endif
