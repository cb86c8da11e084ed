// Warp-wide operations. A model of an instruction is a record with a `combine` that sees every lane's record.
#pragma once

#include <gpukit/simulator/scheduler.hpp>

namespace gpukit::detail::simulator {

template <class Record>
struct lanes {
  const lane_records& records;

  [[nodiscard]] bool has(int lane) const { return records[lane] != nullptr; }
  Record& operator[](int lane) const { return *static_cast<Record*>(records[lane]); }
};

/// Waits for the lanes of `mask`, then has `Record::combine(lanes<Record>)` run once for them all.
template <class Record>
void converge(Record& mine, lane_mask mask = all_lanes) {
  running_block->converge(mask, [](const lane_records& records) { Record::combine(lanes<Record>{records}); }, &mine);
}

inline void synchronize_warp(lane_mask mask = all_lanes) {
  running_block->converge(mask, [](const lane_records& /*records*/) {}, nullptr);
}

template <class T>
struct shuffle_record {
  T offered;
  int source;
  T received;

  static void combine(lanes<shuffle_record> warp) {
    for (int lane = 0; lane < warpSize; ++lane) {
      if (!warp.has(lane)) continue;
      shuffle_record& self = warp[lane];
      if (warp.has(self.source)) {
        self.received = warp[self.source].offered;
      } else {
        std::memset(static_cast<void*>(&self.received), poison_byte, sizeof(T));  // undefined on a GPU
      }
    }
  }
};

/// The value that lane `source` offers.
template <class T>
T shuffle(T value, int source, lane_mask mask = all_lanes) {
  shuffle_record<T> record{value, source, value};
  converge(record, mask);
  return record.received;
}

}  // namespace gpukit::detail::simulator
