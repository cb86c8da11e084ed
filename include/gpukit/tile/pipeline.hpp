// The host's plan for a kernel's pipeline: its work items, what a stage holds, and how many stages there are.
#pragma once

#include <algorithm>
#include <gpukit/runtime/device.hpp>
#include <gpukit/tile/global.hpp>
#include <tuple>

namespace gpukit {
namespace detail {

template <class Global>
struct multicast_part {
  Global& matrix;
};

template <class... Parts>
struct alternative_parts {
  std::tuple<Parts...> parts;
};

}  // namespace detail

namespace tile {
inline namespace GPUKIT_RUNTIME {

/// How work items are dealt out on Hopper, where blocks are persistent. By default each of n blocks takes every nth.
struct schedule {
  /// `size` work items in a row run together in a cluster: 1, 2, 4 or 8. They must have equally many steps.
  static schedule in_clusters(int size) { return {size, false}; }

  /// A block takes the next work item when it is ready for one, which suits items of unequal length. The counter for
  /// that is scratch.
  static schedule dynamic() { return {1, true}; }

  int cluster_size = 1;
  bool is_dynamic = false;
};

/// Says that a cluster's work items load the same tile of this matrix at each step, so that it is read only once.
template <class Global>
detail::multicast_part<Global> multicast(Global& matrix) {
  return {matrix};
}

/// Says that a step loads only one of these, so that they can share their place in a stage.
template <class... Parts>
detail::alternative_parts<Parts...> one_of(Parts&&... parts) {
  return {{std::forward<Parts>(parts)...}};
}

template <class Block>
class pipeline {
 public:
  /// A stage has room for each part: a `global`, `multicast(global)` or `one_of(parts...)`.
  template <class... Parts>
  pipeline(std::int64_t work_items, schedule dealing, Parts&&... parts)
      : work_items_(static_cast<int>(work_items)), is_dynamic_(dealing.is_dynamic && dealing.cluster_size == 1) {
    detail::require(work_items >= 0 && work_items <= most_work_items, "tile::pipeline", "there are ", work_items,
                    " work items, outside 0 to ", most_work_items);
    const int size = dealing.cluster_size;
    detail::require(size >= 1 && size <= hopper::max_cluster_size && (size & (size - 1)) == 0 && work_items % size == 0,
                    "tile::pipeline", "a cluster of ", size, " must be 1, 2, 4 or 8, and divide the ", work_items,
                    " work items");
    if (Block::is_hopper) cluster_ = hopper::cluster_shape(size);
    ((memory_.stage_bytes = lay_out(memory_.stage_bytes, parts)), ...);
    choose_stages();
  }

  template <class First, class... Parts, std::enable_if_t<!std::is_same_v<std::decay_t<First>, schedule>, int> = 0>
  pipeline(std::int64_t work_items, First&& first, Parts&&... parts)
      : pipeline(work_items, schedule{}, first, parts...) {}

  [[nodiscard]] GPUKIT_HOST_DEVICE int work_items() const { return work_items_; }
  [[nodiscard]] GPUKIT_HOST_DEVICE const hopper::memory_plan& memory() const { return memory_; }
  [[nodiscard]] GPUKIT_HOST_DEVICE const hopper::cluster_shape& cluster_shape() const { return cluster_; }
  [[nodiscard]] bool is_dynamic() const { return is_dynamic_; }
  /// False if TMA cannot load one of the matrices.
  [[nodiscard]] bool can_load() const { return can_load_; }
  [[nodiscard]] int shared_bytes() const { return fixed_bytes + memory_.stages * memory_.stage_bytes; }

  /// The warps' buffers come first in shared memory.
  static constexpr int buffer_bytes = Block::warps * Block::buffer_bytes;

 private:
  static constexpr std::int64_t most_work_items = 1 << 30;
  static constexpr int fixed_bytes =
      buffer_bytes + (Block::is_hopper ? hopper::barrier_area_bytes + hopper::tile_alignment : 0);

  // Each of these returns where its part ends.
  template <int Rows, int Columns, layout Layout>
  int lay_out(int offset, global<Block, Rows, Columns, Layout>& matrix, int multicast = 1) {
    can_load_ &= matrix.place_at(offset, multicast);
    return offset + matrix.tile_bytes;
  }

  template <class Global>
  int lay_out(int offset, const detail::multicast_part<Global>& part) {
    return lay_out(offset, part.matrix, cluster_.size.value());
  }

  template <class... Parts>
  int lay_out(int offset, const detail::alternative_parts<Parts...>& either) {
    return std::apply([&](auto&... parts) { return std::max({this->lay_out(offset, parts)...}); }, either.parts);
  }

  /// A Hopper block has its SM to itself. Any other leaves room for a second if it can, and gains from more than two
  /// stages only with cp.async.
  void choose_stages() {
    const auto limit = static_cast<int>(current_device_properties<typename Block::vendor>().shared_bytes_per_block);
    const auto stages_in = [&](int bytes) { return (bytes - fixed_bytes) / detail::larger(memory_.stage_bytes, 1); };
    detail::require(stages_in(limit) >= 2, "tile::pipeline", "two stages of ", memory_.stage_bytes,
                    " bytes with their padding, and ", fixed_bytes, " for the warps' buffers, are over this device's ",
                    limit, " bytes of shared memory for a block. Choose smaller tiles for this backend");
    const int beside_another = stages_in(limit / 2 - 1024);
    memory_.stages = Block::is_hopper ? std::min(stages_in(limit), hopper::max_stages)
                     : !Block::backend::loads_asynchronously
                         ? 2
                         : std::min(beside_another >= 3 ? beside_another : stages_in(limit), 4);
  }

  int work_items_;
  bool is_dynamic_;
  bool can_load_ = true;
  hopper::memory_plan memory_;
  hopper::cluster_shape cluster_;
};

}  // namespace GPUKIT_RUNTIME
}  // namespace tile
}  // namespace gpukit
