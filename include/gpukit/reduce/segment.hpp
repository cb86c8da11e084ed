// How a group of threads takes in a run of adjacent elements.
#pragma once

#include <cstdint>
#include <gpukit/arch/ragged_pack.hpp>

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

template <class Values, class Reduction, class State>
GPUKIT_DEVICE void absorb_part(const Values& values, pack_part part, std::int64_t first_index, Reduction& reduction,
                               State& state) {
  GPUKIT_UNROLL
  for (int index = 0; index < Values::size; ++index) {
    using one = pack<decltype(values[index]), 1>;
    if (part.has(index)) reduction.absorb(state, one{values[index]}, first_index + index, 1);
  }
}

/// This thread's share of the segment that `reader` starts at.
template <class Reader, class Reduction>
GPUKIT_DEVICE auto absorb_segment(const Reader& reader, Reduction& reduction, line_segment segment,
                                  thread_group group) {
  constexpr int size = Reader::size;
  if constexpr (size == 1) {
    return detail::absorb_packs(reader, reduction, segment.first_index, 0, segment.length, group);
  } else {
    const int begin = -reader.misalignment() & (size - 1);
    const int end = begin + (larger(segment.length - begin, 0) & -size);

    // The last thread has the fewest whole packs, so it takes the ragged ones, in flight together with its others.
    const bool has_ragged = group.rank == group.size - 1 && (begin > 0 || end < segment.length);
    const pack_part head_part{size - begin, smaller(size - begin + segment.length, size)};
    const pack_part tail_part{0, segment.length - end};
    typename Reader::in_flight head{};
    typename Reader::in_flight tail{};
    if (has_ragged) {
      if (!head_part.empty()) reader.fetch(begin - size, head_part, head);
      if (!tail_part.empty()) reader.fetch(end, tail_part, tail);
    }
    const auto state = detail::absorb_packs(reader, reduction, segment.first_index, begin, end, group);
    if (!has_ragged) return state;

    auto ragged = reduction.identity;
    detail::absorb_part(reader.deliver(head), head_part, segment.first_index + begin - size, reduction, ragged);
    detail::absorb_part(reader.deliver(tail), tail_part, segment.first_index + end, reduction, ragged);
    return reduction(state, ragged);
  }
}

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
