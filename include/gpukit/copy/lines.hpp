// Writes lines at any alignment. The destination is cut into aligned packs, its slots, and a source says what goes in
// each: elements of other lines, or one value.
#pragma once

#include <cstdint>
#include <gpukit/arch/dependent_launch.hpp>
#include <gpukit/arch/ragged_pack.hpp>
#include <gpukit/arch/wide_divisor.hpp>
#include <gpukit/copy/geometry.hpp>
#include <gpukit/runtime/launch.hpp>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

struct line_slot {
  std::int64_t batch;
  std::int64_t line;
  /// Negative where the slot starts before its line.
  std::int64_t first;
  pack_part part;
};

/// Numbers the slots of all lines in one sequence, so that short lines leave no threads idle.
template <class T, int Size>
class slot_grid {
 public:
  explicit slot_grid(const line_view<T>& lines)
      : lines_(lines),
        alignment_(alignment_for(lines.columns)),
        slots_per_line_(ceil_div(lines.columns + detail::worst_misalignment(lines, alignment_), Size)),
        lines_per_batch_(lines.rows),
        count_(slots_per_line_.value() * lines.rows * lines.batch_count) {}

  [[nodiscard]] std::int64_t count() const { return count_; }

  GPUKIT_DEVICE line_slot operator[](std::int64_t index) const {
    const wide_division in_line = slots_per_line_.divide(index);
    wide_division in_batch{0, in_line.quotient};
    if (lines_.batch_count > 1) in_batch = lines_per_batch_.divide(in_line.quotient);
    const T* const start = lines_.data + lines_.offset(in_batch.remainder, 0, in_batch.quotient);
    const std::int64_t first = in_line.remainder * Size - detail::misalignment(start, alignment_);
    return {in_batch.quotient, in_batch.remainder, first,
            index < count_ ? detail::part_inside<Size>(first, lines_.columns) : pack_part{}};
  }

  [[nodiscard]] GPUKIT_DEVICE T* address(const line_slot& of) const {
    return lines_.data + lines_.offset(of.line, of.first, of.batch);
  }

 private:
  /// A long line can spare a few empty slots to have its warps write whole cache lines.
  static int alignment_for(std::int64_t length) { return Size > 1 && length >= 256 * Size ? 8 * Size : Size; }

  line_view<T> lines_;
  int alignment_;
  wide_divisor slots_per_line_;
  wide_divisor lines_per_batch_;
  std::int64_t count_;
};

template <class From, class To, int Size>
struct line_source {
  static constexpr int size = Size;
  using in_flight = straddling_pack<From, Size>;

  line_view<const From> lines;
  readable_range<From> readable;

  GPUKIT_DEVICE void fetch(const line_slot& wanted, in_flight& values) const {
    values.load(lines.data + lines.offset(wanted.line, wanted.first, wanted.batch), wanted.part, readable);
  }
  [[nodiscard]] GPUKIT_DEVICE pack<To, Size> deliver(const line_slot& wanted, const in_flight& values) const {
    return detail::convert_pack<To>(values.joined(), wanted.part);
  }
};

template <class T, int Size>
struct constant_source {
  static constexpr int size = Size;
  struct in_flight {};

  T value;

  GPUKIT_DEVICE void fetch(const line_slot& /*wanted*/, in_flight& /*values*/) const {}
  [[nodiscard]] GPUKIT_DEVICE pack<T, Size> deliver(const line_slot& /*wanted*/, const in_flight& /*values*/) const {
    if constexpr (Size == 1) {
      return {value};
    } else {
      pack<T, Size> values{};
      GPUKIT_UNROLL
      for (int index = 0; index < Size; ++index) values.set(index, value);
      return values;
    }
  }
};

}  // namespace GPUKIT_RUNTIME

template <class Vendor, int SlotsPerThread, class Source, class To>
static __global__ void __launch_bounds__(copy_block_size)
    write_lines_kernel(Source source, slot_grid<To, Source::size> grid) {
  const std::int64_t first = std::int64_t{blockIdx.x} * SlotsPerThread * copy_block_size + threadIdx.x;
  let_next_kernel_start<Vendor>();
  wait_for_prior_kernels<Vendor>();

  line_slot slots[SlotsPerThread];
  typename Source::in_flight values[SlotsPerThread];
  GPUKIT_UNROLL
  for (int turn = 0; turn < SlotsPerThread; ++turn) {
    slots[turn] = grid[first + std::int64_t{turn} * copy_block_size];
    if (!slots[turn].part.empty()) source.fetch(slots[turn], values[turn]);
  }
  GPUKIT_UNROLL
  for (int turn = 0; turn < SlotsPerThread; ++turn) {
    if (slots[turn].part.empty()) continue;
    detail::store_part(grid.address(slots[turn]), source.deliver(slots[turn], values[turn]), slots[turn].part);
  }
}

template <class Vendor, int SlotsPerThread = 2, class Source, class To>
static void write_lines(const Source& source, const line_view<To>& to, stream_ref stream) {
  const slot_grid<To, Source::size> grid(to);
  const std::int64_t blocks = ceil_div(grid.count(), SlotsPerThread * copy_block_size);
  detail::launch_dependent<Vendor>(write_lines_kernel<Vendor, SlotsPerThread, Source, To>,
                                   {blocks, copy_block_size, 0, stream}, source, grid);
}

}  // namespace gpukit::detail
