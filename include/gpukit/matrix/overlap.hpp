// Whether two strided pieces of memory share a byte. Interleaved pieces, like two blocks of one matrix, need not.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <gpukit/matrix/view.hpp>
#include <gpukit/runtime/numeric.hpp>
#include <utility>

namespace gpukit::detail {

struct repetition {
  std::int64_t count = 1;
  std::int64_t stride = 0;

  [[nodiscard]] std::int64_t reach() const { return (count - 1) * stride; }
};

/// `run` contiguous bytes at `start`, repeated in up to three directions. Strides are in bytes and not negative.
struct footprint {
  const void* start = nullptr;
  std::int64_t run = 0;
  repetition lines{};
  repetition batches{};
  repetition outer_batches{};

  [[nodiscard]] std::int64_t span() const { return run + lines.reach() + batches.reach() + outer_batches.reach(); }
};

/// The view must have passed its checks.
template <class T, layout Layout>
footprint footprint_of(const matrix_view<T, Layout>& view) {
  if (view.empty()) return {};
  constexpr std::int64_t bytes = sizeof(T);
  const auto repeated = [](std::int64_t count, std::int64_t stride) {
    return repetition{count, count > 1 ? stride * bytes : 0};
  };
  return {view.data, view.line_length() * bytes, repeated(view.lines(), view.leading_dimension),
          repeated(view.batch_count, view.batch_stride), repeated(view.outer_batch_count, view.outer_batch_stride)};
}

/// Searches for a sum of strides, each taken fewer times than its count, that lies in a given interval.
class stride_search {
 public:
  void add(repetition added) {
    if (added.reach() == 0) return;
    std::size_t place = 0;
    while (terms_.at(place).stride > added.stride) ++place;
    if (terms_.at(place).stride == added.stride) {
      terms_.at(place).count += added.count - 1;
      return;
    }
    for (; place < terms_.size(); ++place) std::swap(terms_.at(place), added);
  }

  bool finds(std::int64_t low, std::int64_t high, std::size_t level = 0) {  // NOLINT(misc-no-recursion): six deep
    if (level == terms_.size() || terms_.at(level).stride == 0) return low <= 0 && high >= 0;
    if (high < 0) return false;
    std::int64_t rest = 0;
    for (std::size_t inner = level + 1; inner < terms_.size(); ++inner) rest += terms_.at(inner).reach();
    const auto [count, stride] = terms_.at(level);
    const std::int64_t first = low > rest ? (low - rest - 1) / stride + 1 : 0;
    for (std::int64_t times = first; times <= smaller(count - 1, high / stride) && steps_left_ > 0; ++times) {
      --steps_left_;
      if (finds(low - times * stride, high - times * stride, level + 1)) return true;
    }
    return false;
  }

 private:
  std::array<repetition, 6> terms_{};  // by falling stride
  // Equal strides take a step or two. Only unequal ones that interleave for this long go undecided.
  int steps_left_ = 1 << 17;
};

inline bool overlap(const footprint& left, const footprint& right) {
  if (left.run == 0 || right.run == 0) return false;
  const auto distance = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(right.start) -
                                                  reinterpret_cast<std::uintptr_t>(left.start));
  if (distance >= left.span() || -distance >= right.span()) return false;
  // Count the right one's repetitions backwards from its last byte: then all the strides add up.
  stride_search search;
  for (const footprint& each : {left, right}) {
    for (const repetition& term : {each.lines, each.batches, each.outer_batches}) search.add(term);
  }
  const std::int64_t last = distance + right.span() - 1;
  return search.finds(last - (left.run - 1) - (right.run - 1), last);
}

/// Whether two entries of one level of the footprint share a byte.
inline bool level_overlaps(const footprint& whole, repetition footprint::* level) {
  if ((whole.*level).count < 2) return false;
  footprint first = whole;
  footprint others = whole;
  (first.*level).count = 1;
  --(others.*level).count;
  others.start = static_cast<const char*>(whole.start) + (whole.*level).stride;
  return overlap(first, others);
}

/// Whether two matrices of a batch, or of a batch of batches, share a byte.
inline bool batches_overlap(const footprint& whole) {
  return level_overlaps(whole, &footprint::batches) || level_overlaps(whole, &footprint::outer_batches);
}

}  // namespace gpukit::detail
