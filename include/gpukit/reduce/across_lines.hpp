// Reduces across the lines of a matrix: the columns of a row-major one. A thread walks down one pack of columns with
// a state for each, and the threads of a block that share columns then meet in shared memory.
#pragma once

#include <cstdint>
#include <gpukit/arch/dependent_launch.hpp>
#include <gpukit/arch/launch_bounds.hpp>
#include <gpukit/arch/ragged_pack.hpp>
#include <gpukit/arch/wide_divisor.hpp>
#include <gpukit/block/reduce.hpp>
#include <gpukit/reduce/plan.hpp>
#include <gpukit/reduce/target.hpp>
#include <gpukit/runtime/launch.hpp>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

/// The vendor's pack, or a narrower one if its states would take more than 16 registers.
template <class Vendor, class T, class State>
constexpr reduce_traits across_traits() {
  int size = pack_size<Vendor, T>;
  while (size > 1 && size * sizeof(T) > 4 && size * sizeof(State) > 64) size /= 2;
  return {size, size * sizeof(T) >= 16 ? 4 : 8, sizeof(State), Vendor::max_block_size};
}

template <class T>
struct across_problem {
  const T* data;
  readable_range<T> readable;
  reduce_shape shape;
  std::int64_t segment_length;
  wide_divisor tiles;
  wide_divisor segments;
};

/// One column of a few packs.
template <class Pack, int Size>
struct pack_column {
  static constexpr int size = Size;

  const Pack* packs;
  int column;

  GPUKIT_DEVICE auto operator[](int index) const { return packs[index][column]; }
};

/// One thread's way down a pack of columns: every `step`-th line from `line` up to `end`.
template <class T, int Size, class Reduction>
struct column_walk {
  using state = typename Reduction::accumulator;

  /// In line `line`.
  const T* first;
  std::int64_t stride;
  /// Fewer than `Size` at the matrix's right edge.
  int columns;
  std::int64_t line;
  std::int64_t end;
  int step;

  /// Whether `count` lines are left whose packs can be read whole.
  [[nodiscard]] GPUKIT_DEVICE bool has_whole(int count, readable_range<T> readable) const {
    return line + (count - 1) * step < end &&
           readable.has(first - detail::misalignment(first, Size), (count - 1) * stride + 3 * Size);
  }

  template <int Count>
  GPUKIT_DEVICE void take_aligned(Reduction& reduction, state* states) {
    pack<T, Size> packs[Count];
    GPUKIT_UNROLL
    for (int turn = 0; turn < Count; ++turn) packs[turn] = detail::load_pack<Size>(first + turn * stride);
    absorb(packs, reduction, states);
  }

  template <int Count>
  GPUKIT_DEVICE void take_straddling(Reduction& reduction, state* states) {
    straddling_pack<T, Size> in_flight[Count];
    GPUKIT_UNROLL
    for (int turn = 0; turn < Count; ++turn) in_flight[turn].load(first + turn * stride);
    pack<T, Size> packs[Count];
    GPUKIT_UNROLL
    for (int turn = 0; turn < Count; ++turn) packs[turn] = in_flight[turn].joined();
    absorb(packs, reduction, states);
  }

  GPUKIT_DEVICE void take_one(readable_range<T> readable, Reduction& reduction, state* states) {
    straddling_pack<T, Size> in_flight;
    in_flight.load(first, {0, columns}, readable);
    const pack<T, Size> packs[] = {in_flight.joined()};
    absorb(packs, reduction, states);
  }

  template <int Count>
  GPUKIT_DEVICE void absorb(const pack<T, Size> (&packs)[Count], Reduction& reduction, state* states) {
    GPUKIT_UNROLL
    for (int column = 0; column < Size; ++column) {
      if (column < columns)
        reduction.absorb(states[column], pack_column<pack<T, Size>, Count>{packs, column}, line, step);
    }
    first += Count * stride;
    line += Count * step;
  }
};

template <int Unroll, class T, int Size, class Reduction, class State>
GPUKIT_DEVICE void walk_down(column_walk<T, Size, Reduction> walk, const across_problem<T>& problem,
                             Reduction& reduction, State* states) {
  const readable_range<T> readable = problem.readable;
  if (detail::misalignment(walk.first, Size) == 0 && problem.shape.leading_dimension % Size == 0) {
    GPUKIT_NO_UNROLL
    while (walk.has_whole(Unroll, readable)) walk.template take_aligned<Unroll>(reduction, states);
  }
  GPUKIT_NO_UNROLL
  while (walk.line < walk.end) {
    if (Size > 1 && walk.has_whole(4, readable)) {
      walk.template take_straddling<4>(reduction, states);
    } else {
      walk.take_one(readable, reduction, states);
    }
  }
}

/// Leaves in the first of `height` rows of `width` states what their columns reduce to.
template <class States, class Reduction>
GPUKIT_DEVICE void fold_rows(States& states, int width, int height, Reduction& reduction) {
  __syncthreads();
  for (int rows = height; rows > 1; rows = (rows + 1) / 2) {
    const int distance = (rows + 1) / 2 * width;
    for (int index = thread_rank(); index < rows / 2 * width; index += threads_in_block()) {
      states[index] = reduction(states[index], states[index + distance]);
    }
    __syncthreads();
  }
}

}  // namespace GPUKIT_RUNTIME

template <class Vendor, int Size, int Unroll, class T, class Reduction, class Out>
static __global__ void GPUKIT_LAUNCH_BOUNDS(reduce_block_size, across_blocks_per_multiprocessor)
    reduce_across_lines_kernel(across_problem<T> problem, Reduction reduction,
                               reduce_target<typename Reduction::accumulator, Out> target) {
  using state = typename Reduction::accumulator;
  const reduce_shape& shape = problem.shape;
  const auto [stretch, tile] = problem.tiles.divide(blockIdx.x);
  const auto [batch, segment] = problem.segments.divide(stretch);
  const int width = static_cast<int>(blockDim.x) * Size;
  const auto height = static_cast<int>(blockDim.y);
  const std::int64_t first_column = tile * width + threadIdx.x * Size;
  const std::int64_t line = segment * problem.segment_length + threadIdx.y;
  const column_walk<T, Size, Reduction> walk{
      problem.data + batch * shape.batch_stride + line * shape.leading_dimension + first_column,
      height * shape.leading_dimension,
      static_cast<int>(smaller(shape.results - first_column, Size)),
      line,
      smaller((segment + 1) * problem.segment_length, shape.length),
      height};
  wait_for_prior_kernels<Vendor>();
  let_next_kernel_start<Vendor>();

  state states[Size];
  GPUKIT_UNROLL
  for (state& each : states) each = reduction.identity;
  if (walk.columns > 0) detail::walk_down<Unroll>(walk, problem, reduction, states);

  __shared__ shared_values<state, reduce_block_size * Size> shared;
  GPUKIT_UNROLL
  for (int column = 0; column < Size; ++column) shared[thread_rank() * Size + column] = states[column];
  detail::fold_rows(shared, width, height, reduction);
  for (int column = thread_rank(); column < smaller(shape.results - tile * width, width);
       column += threads_in_block()) {
    const std::int64_t result = batch * shape.results + tile * width + column;
    target.write(result * problem.segments.value() + segment, reduction, shared[column]);
  }
}

template <class Vendor, class T, class Reduction, class Out>
static void launch_across_lines(const T* data, const Reduction& reduction, const reduce_shape& shape,
                                const across_plan& plan, reduce_target<typename Reduction::accumulator, Out> target,
                                stream_ref stream) {
  constexpr reduce_traits traits = across_traits<Vendor, T, typename Reduction::accumulator>();
  static_assert(reduce_block_size * traits.pack_size * traits.state_bytes <= Vendor::shared_bytes_per_block,
                "gpukit: this accumulator is too large for a reduction across a matrix's lines");
  const std::int64_t span = shape.length == 0 ? 0
                                              : (shape.batch_count - 1) * shape.batch_stride +
                                                    (shape.length - 1) * shape.leading_dimension + shape.results;
  detail::launch_dependent<Vendor>(
      reduce_across_lines_kernel<Vendor, traits.pack_size, traits.unroll, T, Reduction, Out>,
      {plan.tiles * plan.segments.count * shape.batch_count, {plan.width, plan.height}, 0, stream},
      {data,
       {data, data + span},
       shape,
       plan.segments.length,
       wide_divisor(plan.tiles),
       wide_divisor(plan.segments.count)},
      reduction, target);
}

}  // namespace gpukit::detail
