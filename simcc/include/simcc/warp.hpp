// The warp's matches and reductions.
#pragma once

#include <array>
#include <cstring>
#include <simcc/language.hpp>

namespace gpukit::simcc {

template <class T>
struct gather_record {
  T offered;
  std::array<T, simulator::max_warp_size>* values;
  simulator::lane_mask present;

  static void combine(simulator::lanes<gather_record> warp) {
    for (int to = 0; to < warpSize; ++to) {
      for (int from = 0; warp.has(to) && from < warpSize; ++from) {
        if (!warp.has(from)) continue;
        (*warp[to].values)[from] = warp[from].offered;
        warp[to].present |= simulator::lane_mask{1} << from;
      }
    }
  }
};

/// Calls `visit(lane, its value)` for each lane of the mask, from the lowest up.
template <class T, class Visit>
void visit_lanes(simulator::mask_argument mask, const T& value, const Visit& visit) {
  std::array<T, simulator::max_warp_size> values;
  gather_record<T> mine{value, &values, 0};
  simulator::converge(mine, mask.checked());
  for (int lane = 0; lane < warpSize; ++lane) {
    if ((mine.present >> lane & 1) != 0) visit(lane, values[lane]);
  }
}

/// Combines the values of the mask's lanes before `end`. With none, it gives `T{}`.
template <class T, class Combine>
T fold_lanes(simulator::mask_argument mask, const T& value, Combine combine, int end = simulator::max_warp_size) {
  T total{};
  bool is_first = true;
  simcc::visit_lanes(mask, value, [&](int lane, const T& other) {
    if (lane >= end) return;
    total = is_first ? other : static_cast<T>(combine(total, other));
    is_first = false;
  });
  return total;
}

template <class T>
simulator::lane_mask lanes_that_match(simulator::mask_argument mask, const T& value) {
  simulator::lane_mask equal = 0;
  simcc::visit_lanes(mask, value, [&](int lane, const T& other) {
    equal |= simulator::lane_mask{std::memcmp(&other, &value, sizeof value) == 0} << lane;
  });
  return equal;
}

}  // namespace gpukit::simcc

template <class T>
auto __match_any_sync(gpukit::simcc::simulator::mask_argument mask, T value) {
  return gpukit::simcc::simulator::as_ballot(gpukit::simcc::lanes_that_match(mask, value));
}

template <class T>
auto __match_all_sync(gpukit::simcc::simulator::mask_argument mask, T value, int* are_equal) {
  *are_equal = gpukit::simcc::lanes_that_match(mask, value) == gpukit::simcc::simulator::lanes_that_agree(mask, true);
  return gpukit::simcc::simulator::as_ballot(*are_equal != 0 ? mask.checked() : 0);
}

#define GPUKIT_WARP_REDUCTION(name, expression)                                                \
  template <class T>                                                                           \
  auto __reduce_##name##_sync(gpukit::simcc::simulator::mask_argument mask, T value) {         \
    return gpukit::simcc::fold_lanes(mask, +value, [](auto a, auto b) { return expression; }); \
  }
GPUKIT_WARP_REDUCTION(add, a + b)
GPUKIT_WARP_REDUCTION(min, b < a ? b : a)
GPUKIT_WARP_REDUCTION(max, a < b ? b : a)
GPUKIT_WARP_REDUCTION(and, (a & b))
GPUKIT_WARP_REDUCTION(or, a | b)
GPUKIT_WARP_REDUCTION(xor, a ^ b)
#undef GPUKIT_WARP_REDUCTION
