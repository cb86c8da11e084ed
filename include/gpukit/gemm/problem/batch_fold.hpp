// A batch that shares B is computed as one product whose M takes in the batch, and one that shares A as one whose N
// does. This gives an epilogue the caller's positions back.
#pragma once

#include <cstdint>
#include <gpukit/gemm/problem/epilogues.hpp>
#include <gpukit/runtime/fast_divisor.hpp>

namespace gpukit::detail {

enum class folded_side : std::uint8_t { none, rows, columns };

struct batch_fold {
  folded_side side = folded_side::none;
  /// Along the folded side the batch counts fastest. Otherwise each matrix follows the one before.
  bool is_interleaved = false;
  /// The length of what counts fastest.
  fast_divisor inner{1};
  /// What a step of the folded level of batches adds to the caller's batch, and a step of the other level.
  int folded_step = 1;
  int kept_step = 1;

  /// A kernel that knows `side` not to be the columns passes false, which saves it a division for each element.
  template <bool MayBeColumns>
  [[nodiscard]] GPUKIT_DEVICE position unfold(position at) const {
    if (side == folded_side::rows) split(at.row, at.batch);
    if (MayBeColumns && side == folded_side::columns) split(at.column, at.batch);
    return at;
  }

 private:
  GPUKIT_DEVICE void split(std::int64_t& index, std::int64_t& batch) const {
    const division parts = inner.divide(static_cast<int>(index));
    index = is_interleaved ? parts.quotient : parts.remainder;
    batch = batch * kept_step + std::int64_t{is_interleaved ? parts.remainder : parts.quotient} * folded_step;
  }
};

}  // namespace gpukit::detail
