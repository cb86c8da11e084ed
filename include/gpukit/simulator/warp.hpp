// Warp-wide operations. A model of an instruction is a record with a `combine` that sees every lane's record.
#pragma once

#include <cstddef>
#include <cstring>
#include <gpukit/simulator/scheduler.hpp>
#include <type_traits>

namespace gpukit::detail::simulator {

template <class Record>
struct lanes {
  const lane_records& records;

  [[nodiscard]] bool has(int lane) const { return records[lane] != nullptr; }
  Record& operator[](int lane) const { return *static_cast<Record*>(records[lane]); }
};

/// Waits for the lanes of `mask`, then has `Record::combine(lanes<Record>)` run once for them all.
template <class Record>
void converge(Record& mine, lane_mask mask = all_lanes, warp_ordering ordering = warp_ordering::reads) {
  running_block->converge(
      mask, [](const lane_records& records) { Record::combine(lanes<Record>{records}); }, &mine, ordering);
}

inline void synchronize_warp(lane_mask mask = all_lanes) {
  running_block->converge(mask, [](const lane_records& /*records*/) {}, nullptr, warp_ordering::reads_and_writes);
}

template <class T>
struct shuffle_record {
  T offered;
  int source;
  T received;

  /// What comes from an absent lane is undefined on a GPU. Here such values go through each kind of poison in turn.
  static void combine(lanes<shuffle_record> warp) {
    std::size_t absent = 0;
    for (int lane = 0; lane < warpSize; ++lane) {
      if (!warp.has(lane)) continue;
      shuffle_record& self = warp[lane];
      if (warp.has(self.source)) {
        self.received = warp[self.source].offered;
      } else {
        const int byte = poison_byte(absent++);
        const bool stands_for_least = std::is_unsigned_v<T> && byte == least_poison_byte;
        std::memset(static_cast<void*>(&self.received), stands_for_least ? 0 : byte, sizeof(T));
        // A right kernel may add such values up and drop the sum, which must not overflow under UBSan.
        if constexpr (std::is_integral_v<T> && std::is_signed_v<T> && sizeof(T) >= 4) self.received >>= 7;
      }
    }
  }
};

/// The value that lane `source` offers.
template <class T>
T shuffle(T value, int source, lane_mask mask = all_lanes) {
  shuffle_record<T> record{value, source, value};
  simulator::converge(record, mask);
  return record.received;
}

}  // namespace gpukit::detail::simulator
