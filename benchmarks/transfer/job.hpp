#pragma once

#include <cstdint>

namespace bench::transfer {

/// The UB, Ascend's unified buffer, is a block's shared memory.
enum class route : std::uint8_t {
  /// Memory to UB to memory.
  staged,
  /// Memory to memory.
  direct,
  /// Memory to UB. Afterwards, untimed, the UB is copied out so that it can be verified.
  into_ub,
  /// UB to memory. Beforehand, untimed, the UB is filled from the start of the block's slice.
  out_of_ub,
};

/// One launch. Each block has a slice of `from` and one of `to`.
struct job {
  route path;
  int blocks;
  /// Of a slice: a power of two.
  std::int64_t bytes;
  /// 0 on the direct route.
  int ub_bytes;
  int passes;
  bool writes_remote = false;
  const unsigned char* from = nullptr;
  unsigned char* to = nullptr;
  /// Gets the time that each block took for all its passes.
  std::int64_t* ticks = nullptr;
  /// From one slice to the next. The gap keeps blocks out of each other's cache lines, and shows a write past the end.
  std::int64_t stride = (bytes + 511) / 256 * 256;

  [[nodiscard]] std::int64_t span() const { return blocks * stride; }
};

}  // namespace bench::transfer
