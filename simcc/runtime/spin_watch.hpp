// Notices threads that wait for a value to change. Left alone, one would never let the thread run that changes it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "shadow.hpp"

namespace gpukit::simcc {

enum class spin : std::uint8_t { no, for_now, for_ever };

class spin_watch {
 public:
  void start_turn() { repeats_in_turn_ = 0; }

  /// Atomic and plain accesses are counted apart, since a loop that waits may make both. A plain one has other reasons
  /// to repeat, so it takes longer to count as endless.
  spin note(const unsigned char* address, std::size_t bytes, access_kind kind) {
    if (kind == access_kind::write) polls_ = {};
    poll& last = polls_[int{is_atomic(kind)}];
    if (address != last.address || bytes > sizeof last.value) {
      last = {address};
      return spin::no;
    }
    std::uint64_t value = 0;
    std::memcpy(&value, address, bytes);
    last = {address, value, value == last.value ? last.repeats + 1 : 0};
    if (last.repeats > (is_atomic(kind) ? 20'000'000 : 300'000'000)) return spin::for_ever;
    return std::min(++repeats_in_turn_, last.repeats) > 256 ? spin::for_now : spin::no;
  }

 private:
  struct poll {
    const unsigned char* address = nullptr;
    std::uint64_t value = 0;
    std::int64_t repeats = 0;
  };

  std::array<poll, 2> polls_{};
  std::int64_t repeats_in_turn_ = 0;
};

}  // namespace gpukit::simcc
