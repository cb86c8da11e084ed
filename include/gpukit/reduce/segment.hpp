// How a group of threads takes in a run of adjacent elements.
#pragma once

#include <cstdint>
#include <gpukit/runtime/numeric.hpp>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

struct line_segment {
  /// Where its first element is in the input, and in its line.
  std::int64_t start = 0;
  std::int64_t first_index = 0;
  int length = 0;
};

struct thread_group {
  int rank;
  int size;
};

/// This thread's share of the whole, aligned packs from `begin` up to `end`.
template <class Reader, class Reduction>
GPUKIT_DEVICE auto absorb_packs(const Reader& reader, Reduction& reduction, std::int64_t first_index, int begin,
                                int end, thread_group group) {
  auto state = reduction.identity;
  const int step = group.size * Reader::size;
  GPUKIT_NO_UNROLL
  for (int first = begin + group.rank * Reader::size; first < end; first += Reader::unroll * step) {
    typename Reader::in_flight values[Reader::unroll];
    GPUKIT_UNROLL
    for (int turn = 0, place = first; turn < Reader::unroll; ++turn, place += step) {
      if (place < end) reader.fetch(place, values[turn]);
    }
    GPUKIT_UNROLL
    for (int turn = 0, place = first; turn < Reader::unroll; ++turn, place += step) {
      if (place < end) reduction.absorb(state, reader.deliver(values[turn]), first_index + place, 1);
    }
  }
  return state;
}

/// This thread's share of the segment that `reader` starts at. The loose elements around its packs go one by one.
template <class Reader, class Reduction>
GPUKIT_DEVICE auto absorb_segment(const Reader& reader, Reduction& reduction, line_segment segment,
                                  thread_group group) {
  if constexpr (Reader::size == 1) {
    return detail::absorb_packs(reader, reduction, segment.first_index, 0, segment.length, group);
  } else {
    const int before = smaller(segment.length, -reader.misalignment() & (Reader::size - 1));
    const int packed = (segment.length - before) & -Reader::size;
    const int loose_count = segment.length - packed;
    const auto place_of = [=](int loose) { return loose < before ? loose : loose + packed; };

    // The first is asked for early, so that it is in flight together with the packs.
    int loose = group.rank;
    decltype(reader.one(0)) value{};
    if (loose < loose_count) value = reader.one(place_of(loose));
    const auto state = detail::absorb_packs(reader, reduction, segment.first_index, before, before + packed, group);
    if (loose >= loose_count) return state;

    auto loose_state = reduction.identity;
    GPUKIT_NO_UNROLL
    for (;;) {
      reduction.absorb(loose_state, value, segment.first_index + place_of(loose), 1);
      loose += group.size;
      if (loose >= loose_count) return reduction(state, loose_state);
      value = reader.one(place_of(loose));
    }
  }
}

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
