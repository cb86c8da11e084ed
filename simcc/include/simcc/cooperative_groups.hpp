// Cooperative groups within a block. A group is the whole block, or some lanes of one warp.
#pragma once

#include <cuda_pipeline.h>

#include <cstddef>
#include <simcc/warp.hpp>
#include <type_traits>

namespace gpukit::simcc {

using simulator::lane_mask;
using simulator::source_location;

/// The lanes of `mask` before this one.
inline unsigned rank_among(lane_mask mask) {
  return __builtin_popcountll(mask & ~(simulator::all_lanes << block().lane()));
}

/// The `count` lanes of `mask` from its lane number `first` on.
inline lane_mask part_of(lane_mask mask, unsigned first, unsigned count) {
  for (; first > 0; --first) mask &= mask - 1;
  lane_mask rest = mask;
  for (; count > 0; --count) rest &= rest - 1;
  return mask ^ rest;
}

}  // namespace gpukit::simcc

namespace cooperative_groups {

class thread_group {
 public:
  explicit thread_group(gpukit::simcc::lane_mask lanes) : lanes_(lanes) {}

  void sync(gpukit::simcc::source_location where = gpukit::simcc::source_location::current()) const {
    if (lanes_ == 0) return __syncthreads(where);
    __syncwarp(lanes_);
  }

  [[nodiscard]] unsigned thread_rank() const {
    return lanes_ == 0 ? gpukit::simcc::block().thread() : gpukit::simcc::rank_among(lanes_);
  }
  [[nodiscard]] unsigned size() const {
    return lanes_ == 0 ? gpukit::simcc::block().size() : __builtin_popcountll(lanes_);
  }
  [[nodiscard]] unsigned num_threads() const { return size(); }

  /// 0 stands for the whole block.
  [[nodiscard]] gpukit::simcc::lane_mask lanes() const { return lanes_; }

 private:
  gpukit::simcc::lane_mask lanes_;
};

class thread_block : public thread_group {
 public:
  thread_block() : thread_group(0) {}

  static dim3 group_index() { return blockIdx; }
  static dim3 thread_index() { return threadIdx; }
  static dim3 group_dim() { return blockDim; }
  static dim3 dim_threads() { return blockDim; }
};

class coalesced_group : public thread_group {
 public:
  explicit coalesced_group(gpukit::simcc::lane_mask lanes, unsigned number = 0, unsigned count = 1)
      : thread_group(lanes), number_(number), count_(count) {}

  [[nodiscard]] unsigned meta_group_rank() const { return number_; }
  [[nodiscard]] unsigned meta_group_size() const { return count_; }

  template <class T>
  T shfl(T value, unsigned rank) const {
    return from(value, rank % size());
  }
  template <class T>
  T shfl_up(T value, unsigned distance) const {
    return from(value, thread_rank() - distance);
  }
  template <class T>
  T shfl_down(T value, unsigned distance) const {
    return from(value, thread_rank() + distance);
  }
  template <class T>
  T shfl_xor(T value, unsigned bits) const {
    return from(value, thread_rank() ^ bits);
  }

  [[nodiscard]] int any(int predicate) const { return __any_sync(lanes(), predicate); }
  [[nodiscard]] int all(int predicate) const { return __all_sync(lanes(), predicate); }
  [[nodiscard]] unsigned ballot(int predicate) const {
    return by_rank(gpukit::simcc::simulator::lanes_that_agree(lanes(), predicate != 0));
  }
  template <class T>
  unsigned match_any(T value) const {
    return by_rank(gpukit::simcc::lanes_that_match(lanes(), value));
  }

 private:
  /// A rank outside the group gives the caller's own value.
  template <class T>
  T from(T value, unsigned rank) const {
    const int lane =
        rank < size() ? __builtin_ctzll(gpukit::simcc::part_of(lanes(), rank, 1)) : gpukit::simcc::block().lane();
    return gpukit::simcc::simulator::shuffle(value, lane, lanes());
  }

  [[nodiscard]] unsigned by_rank(gpukit::simcc::lane_mask chosen) const {
    gpukit::simcc::lane_mask bits = 0;
    for (unsigned rank = 0; rank < size(); ++rank) {
      bits |= gpukit::simcc::lane_mask{(gpukit::simcc::part_of(lanes(), rank, 1) & chosen) != 0} << rank;
    }
    return gpukit::simcc::simulator::checked_ballot(bits);
  }

  unsigned number_;
  unsigned count_;
};

inline thread_block this_thread_block() { return {}; }

inline coalesced_group coalesced_threads(
    gpukit::simcc::source_location where = gpukit::simcc::source_location::current()) {
  return coalesced_group(gpukit::simcc::simulator::lanes_at(where));
}

inline coalesced_group tiled_partition(const thread_group& parent, unsigned size) {
  using namespace gpukit::simcc;
  if (size == 0 || size > static_cast<unsigned>(warpSize) || (size & (size - 1)) != 0) {
    block().fail("a tile of ", size, " threads is not supported, only powers of two up to the warp size");
  }
  const unsigned rank = parent.lanes() == 0 ? block().lane() : parent.thread_rank();
  const lane_mask lanes =
      part_of(parent.lanes() == 0 ? simulator::all_lanes : parent.lanes(), rank / size * size, size);
  return coalesced_group(lanes, parent.thread_rank() / size, (parent.size() + size - 1) / size);
}

template <unsigned Size, class Parent = void>
class thread_block_tile : public coalesced_group {
 public:
  explicit thread_block_tile(const coalesced_group& tile) : coalesced_group(tile) {}
  template <class OtherParent>
  thread_block_tile(const thread_block_tile<Size, OtherParent>& other) : coalesced_group(other) {}

  static constexpr unsigned size() { return Size; }
  static constexpr unsigned num_threads() { return Size; }
};

template <unsigned Size, class Parent>
thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
  static_assert(Size <= gpukit::vendor::native::warp_size, "simcc does not support tiles that are larger than a warp");
  return thread_block_tile<Size, Parent>(tiled_partition(parent, Size));
}

inline thread_block_tile<1> this_thread() { return tiled_partition<1>(this_thread_block()); }

template <class Label>
coalesced_group labeled_partition(const coalesced_group& parent, Label label) {
  return coalesced_group(gpukit::simcc::lanes_that_match(parent.lanes(), label));
}
inline coalesced_group binary_partition(const coalesced_group& parent, bool side) {
  return labeled_partition(parent, side);
}

class grid_group {
 public:
  static unsigned long long num_blocks() { return volume(gridDim); }
  static unsigned long long block_rank() {
    return (static_cast<unsigned long long>(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  static unsigned long long size() { return num_blocks() * volume(blockDim); }
  static unsigned long long num_threads() { return size(); }
  static unsigned long long thread_rank() { return block_rank() * volume(blockDim) + gpukit::simcc::block().thread(); }
  static dim3 block_index() { return blockIdx; }
  static dim3 dim_blocks() { return gridDim; }

  [[gnu::error("simcc does not support a grid-wide sync")]] void sync() const;
};

inline grid_group this_grid() { return {}; }

inline void sync(const thread_group& group,
                 gpukit::simcc::source_location where = gpukit::simcc::source_location::current()) {
  group.sync(where);
}
[[gnu::error("simcc does not support a grid-wide sync")]] void sync(const grid_group& grid);

#define GPUKIT_GROUP_OPERATION(name, expression)                      \
  template <class T>                                                  \
  struct name {                                                       \
    T operator()(const T& a, const T& b) const { return expression; } \
  };
GPUKIT_GROUP_OPERATION(plus, a + b)
GPUKIT_GROUP_OPERATION(less, b < a ? b : a)
GPUKIT_GROUP_OPERATION(greater, a < b ? b : a)
GPUKIT_GROUP_OPERATION(bit_and, (a & b))
GPUKIT_GROUP_OPERATION(bit_or, a | b)
GPUKIT_GROUP_OPERATION(bit_xor, a ^ b)
#undef GPUKIT_GROUP_OPERATION

/// A whole tile combines in the toolkit's order, a butterfly, so that floats get the same bits.
template <class T, class Combine>
T reduce(const coalesced_group& group, T value, Combine combine) {
  const unsigned size = group.size();
  if ((size & (size - 1)) != 0) return gpukit::simcc::fold_lanes(group.lanes(), value, combine);
  for (unsigned bits = size / 2; bits > 0; bits /= 2) value = combine(value, group.shfl_xor(value, bits));
  return value;
}

template <class T, class Combine = plus<T>>
T inclusive_scan(const coalesced_group& group, T value, Combine combine = {}) {
  return gpukit::simcc::fold_lanes(group.lanes(), value, combine, gpukit::simcc::block().lane() + 1);
}

template <class T, class Combine = plus<T>>
T exclusive_scan(const coalesced_group& group, T value, Combine combine = {}) {
  return gpukit::simcc::fold_lanes(group.lanes(), value, combine, gpukit::simcc::block().lane());
}

/// Each of the group's threads takes a share.
inline void memcpy_async(const thread_group& group, void* to, const void* from, std::size_t bytes) {
  const std::size_t first = bytes * group.thread_rank() / group.size();
  const std::size_t end = bytes * (group.thread_rank() + 1) / group.size();
  gpukit::simcc::start_async_copy(static_cast<char*>(to) + first, static_cast<const char*>(from) + first, end - first);
}

inline void wait(const thread_group& group,
                 gpukit::simcc::source_location where = gpukit::simcc::source_location::current()) {
  __pipeline_commit();
  __pipeline_wait_prior(0);
  group.sync(where);
}

}  // namespace cooperative_groups
