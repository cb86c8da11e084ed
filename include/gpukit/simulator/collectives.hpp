// CUDA's barriers, shuffles and votes.
#pragma once

#include <gpukit/simulator/ballot.hpp>
#include <gpukit/simulator/coordinates.hpp>
#include <gpukit/simulator/scheduler.hpp>
#include <gpukit/simulator/warp.hpp>
#include <type_traits>

namespace gpukit::detail::simulator {

/// A mask as a kernel passes it. It covers as many lanes as its type has bits: a signed one is not extended.
class mask_argument {
 public:
  template <class Integer>
  mask_argument(Integer bits) : bits_(static_cast<std::make_unsigned_t<decltype(+bits)>>(bits)) {}

  /// Ends the launch unless the mask holds the calling lane.
  [[nodiscard]] lane_mask checked() const {
    const int lane = running_block->lane();
    if ((bits_ >> lane & 1) != 0) return bits_;
    running_block->fail("the mask of a warp-wide operation misses lane ", lane, " of a ", warpSize,
                        "-lane warp, which calls it",
                        lane >= 32 && bits_ >> 32 == 0 ? "; a 32-bit mask covers half of this warp" : "");
  }

 private:
  lane_mask bits_;
};

/// The value of lane `source` in the caller's group of `width` lanes. Outside the group, the caller's own.
template <class T>
T shuffle_in_group(mask_argument mask, T value, int source, int width) {
  if (width < 1 || width > warpSize || (width & (width - 1)) != 0) {
    running_block->fail("a shuffle's width is ", width, ", no power of two up to the warp size");
  }
  const int lane = running_block->lane();
  const int first = lane / width * width;
  const int from = first + source >= 0 && source < width ? first + source : lane;
  const T received = simulator::shuffle(value, from, mask.checked());
  if (the_observer != nullptr && ((mask.checked() & ~running_block->lanes_that_met()) >> from & 1) != 0) {
    running_block->fail("the shuffle reads lane ", from, ", which is in its mask but has ended or does not exist");
  }
  return received;
}

inline int place_in_group(int width) { return running_block->lane() & (width - 1); }

struct vote_record {
  bool agrees;
  lane_mask agreeing;

  static void combine(lanes<vote_record> warp) {
    lane_mask agreeing = 0;
    for (int lane = 0; lane < warpSize; ++lane) agreeing |= lane_mask{warp.has(lane) && warp[lane].agrees} << lane;
    for (int lane = 0; lane < warpSize; ++lane) {
      if (warp.has(lane)) warp[lane].agreeing = agreeing;
    }
  }
};

inline lane_mask lanes_that_agree(mask_argument mask, bool agrees) {
  vote_record vote{agrees, 0};
  converge(vote, mask.checked());
  return vote.agreeing;
}

inline lane_mask lanes_at(source_location where) { return running_block->lanes_that_reach(where); }

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): CUDA's spelling
namespace cuda_words {

inline int __syncthreads_count(int predicate, source_location where = source_location::current()) {
  return running_block->synchronize_block(where, predicate != 0);
}
inline int __syncthreads_or(int predicate, source_location where = source_location::current()) {
  return __syncthreads_count(predicate, where) > 0;
}
inline int __syncthreads_and(int predicate, source_location where = source_location::current()) {
  return __syncthreads_count(predicate == 0, where) == 0;
}
inline void __syncthreads(source_location where = source_location::current()) {
  running_block->synchronize_block(where);
}

inline void __syncwarp(mask_argument mask = all_lanes) { synchronize_warp(mask.checked()); }
inline ballot __activemask(source_location where = source_location::current()) { return as_ballot(lanes_at(where)); }

template <class T>
T __shfl_sync(mask_argument mask, T value, int source, int width = warpSize) {
  return simulator::shuffle_in_group(mask, value, source & (width - 1), width);
}
template <class T>
T __shfl_up_sync(mask_argument mask, T value, int distance, int width = warpSize) {
  const int place = place_in_group(width);
  return simulator::shuffle_in_group(mask, value, place >= distance ? place - distance : place, width);
}
template <class T>
T __shfl_down_sync(mask_argument mask, T value, int distance, int width = warpSize) {
  return simulator::shuffle_in_group(mask, value, place_in_group(width) + distance, width);
}
/// Alone among the shuffles, it can reach into earlier groups.
template <class T>
T __shfl_xor_sync(mask_argument mask, T value, int bits, int width = warpSize) {
  const int lane = running_block->lane();
  return simulator::shuffle_in_group(mask, value, (lane ^ bits) - (lane - place_in_group(width)), width);
}

inline ballot __ballot_sync(mask_argument mask, int predicate) {
  return as_ballot(lanes_that_agree(mask, predicate != 0));
}
inline int __any_sync(mask_argument mask, int predicate) { return lanes_that_agree(mask, predicate != 0) != 0; }
inline int __all_sync(mask_argument mask, int predicate) { return lanes_that_agree(mask, predicate == 0) == 0; }

// HIP's and Iluvatar's forms without a mask take in the lanes that reach the call.

template <class T>
T __shfl(T value, int source, int width = warpSize, source_location where = source_location::current()) {
  return __shfl_sync(lanes_at(where), value, source, width);
}
template <class T>
T __shfl_up(T value, int distance, int width = warpSize, source_location where = source_location::current()) {
  return __shfl_up_sync(lanes_at(where), value, distance, width);
}
template <class T>
T __shfl_down(T value, int distance, int width = warpSize, source_location where = source_location::current()) {
  return __shfl_down_sync(lanes_at(where), value, distance, width);
}
template <class T>
T __shfl_xor(T value, int bits, int width = warpSize, source_location where = source_location::current()) {
  return __shfl_xor_sync(lanes_at(where), value, bits, width);
}
inline ballot __ballot(int predicate, source_location where = source_location::current()) {
  return __ballot_sync(lanes_at(where), predicate);
}
inline int __any(int predicate, source_location where = source_location::current()) {
  return __any_sync(lanes_at(where), predicate);
}
inline int __all(int predicate, source_location where = source_location::current()) {
  return __all_sync(lanes_at(where), predicate);
}

}  // namespace cuda_words
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

}  // namespace gpukit::detail::simulator
