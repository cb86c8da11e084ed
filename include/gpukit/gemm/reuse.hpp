// Tells the operands that a program keeps coming back to from those that only pass through L2, as a model's weights do.
#pragma once

#include <array>
#include <cstdint>

namespace gpukit::detail {

/// Remembers which operands a host thread's calls have read, and how many bytes lay between.
class read_history {
 public:
  /// Notes a read, and returns whether a cache of that `capacity` could have kept the operand since its last one.
  bool is_reuse(const void* data, std::int64_t bytes, std::int64_t capacity) {
    read& last = reads_[reinterpret_cast<std::uintptr_t>(data) * 0x9e3779b97f4a7c15 >> (64 - index_bits)];
    const bool is_recent = last.data == data && bytes_read_ - last.bytes_before <= capacity;
    last = {data, bytes_read_};
    bytes_read_ += bytes;
    return is_recent;
  }

  static read_history& of_this_thread() {
    thread_local read_history history;
    return history;
  }

 private:
  struct read {
    const void* data;
    std::int64_t bytes_before;
  };

  static constexpr int index_bits = 8;

  std::array<read, 1 << index_bits> reads_{};
  std::int64_t bytes_read_ = 0;
};

}  // namespace gpukit::detail
