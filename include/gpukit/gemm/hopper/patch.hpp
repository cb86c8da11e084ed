// A patch of sums in shared memory, and how a warp turns it into elements of C.
#pragma once

#include <cstdint>
#include <gpukit/arch/hopper/shared_memory.hpp>
#include <gpukit/arch/hopper/threads.hpp>
#include <gpukit/gemm/epilogue.hpp>
#include <gpukit/gemm/hopper/arguments.hpp>
#include <gpukit/runtime/hopper.hpp>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::detail::hopper {

template <class T, int Count>
struct alignas(16) vector_of {
  T values[Count];
};

/// A patch is written as wgmma holds it: for each eight columns, each lane has two columns of rows r and r + 8.
/// This is where those four sums lie. Lanes are shuffled so that reading along rows is free of bank conflicts too.
GPUKIT_DEVICE int patch_offset(int eighth, int holder) {
  return (eighth * warp_size + (holder ^ (eighth < 2 ? eighth : eighth + 4))) * 16;
}

/// `copies` patches in a row, one from each block that summed a part of K.
template <class Problem>
class patch {
 public:
  GPUKIT_DEVICE patch(shared_address start, int copies) : start_(start), copies_(copies) {}

  GPUKIT_DEVICE void write(const kernel_arguments<Problem>& given, position corner, int split) const {
    const Problem& problem = given.problem;
    const bool has_whole_vectors = problem.n() % width == 0 || corner.column + patch_columns <= problem.n();
    if (given.c_is_aligned && has_whole_vectors && problem.splits == 1) {
      write_vectors(problem, corner);
    } else {
      write_elements(problem, corner, split);
    }
  }

 private:
  using sum = typename Problem::accumulator;
  using output = typename Problem::output;
  static constexpr int width = 16 / sizeof(output);
  using output_vector = vector_of<output, width>;

  /// Always in the same order, so the same bits come out.
  template <int Holders>
  GPUKIT_DEVICE void add_copies(int row, int column, sum (&upper)[2 * Holders], sum (&lower)[2 * Holders]) const {
    GPUKIT_NO_UNROLL
    for (int copy = 0; copy < copies_; ++copy) {
      GPUKIT_UNROLL
      for (int holder = 0; holder < Holders; ++holder) {
        const int offset = patch_offset(column / 8, row * 4 + column % 8 / 2 + holder);
        const auto four = shared_at<vector_of<sum, 4>>(start_ + copy * patch_bytes + offset);
        upper[2 * holder] += four.values[0];
        upper[2 * holder + 1] += four.values[1];
        lower[2 * holder] += four.values[2];
        lower[2 * holder + 1] += four.values[3];
      }
    }
  }

  /// A lane takes 16 bytes of rows r and r + 8.
  GPUKIT_DEVICE void write_vectors(const Problem& problem, position corner) const {
    constexpr int lanes_per_row = patch_columns / width;
    const int column = lane() % lanes_per_row * width;
    GPUKIT_NO_UNROLL
    for (int row = lane() / lanes_per_row; row < 8; row += warp_size / lanes_per_row) {
      const position at{corner.row + row, corner.column + column, corner.batch};
      if (at.row >= problem.m() || at.column >= problem.n()) break;
      const bool has_lower = at.row + 8 < problem.m();
      auto* const upper = reinterpret_cast<output_vector*>(&problem.c(at.row, at.column, at.batch));
      auto* const lower = upper + problem.c.leading_dimension * (8 / width);
      output_vector old[2] = {};
      if (problem.reads_c()) old[0] = *upper;
      if (problem.reads_c() && has_lower) old[1] = *lower;
      sum sums[2][width] = {};
      add_copies<width / 2>(row, column, sums[0], sums[1]);
      *upper = finish(problem, sums[0], old[0], at);
      if (has_lower) *lower = finish(problem, sums[1], old[1], {at.row + 8, at.column, at.batch});
    }
  }

  GPUKIT_DEVICE static output_vector finish(const Problem& problem, const sum (&sums)[width], output_vector old,
                                            position at) {
    GPUKIT_UNROLL
    for (int index = 0; index < width; ++index) {
      const sum scaled = problem.scale(sums[index], old.values[index]);
      old.values[index] = problem.apply_epilogue(scaled, {at.row, at.column + index, at.batch});
    }
    return old;
  }

  /// A lane takes a column, so that accesses are contiguous at any alignment.
  GPUKIT_DEVICE void write_elements(const Problem& problem, position corner, int split) const {
    position at{corner.row, corner.column + lane(), corner.batch};
    if (at.column >= problem.n()) return;
    const auto rows = static_cast<int>(smaller(problem.m() - corner.row, patch_rows));
    GPUKIT_NO_UNROLL
    for (int row = 0; row < rows; ++row, ++at.row) {
      const int offset = patch_offset(lane() / 8, row % 8 * 4 + lane() % 8 / 2) + (row / 8 * 2 + lane() % 2) * 4;
      sum total = 0;
      GPUKIT_NO_UNROLL
      for (int copy = 0; copy < copies_; ++copy) total += shared_at<sum>(start_ + copy * patch_bytes + offset);
      if (problem.splits > 1) {
        problem.partial_sum(split, at) = total;
      } else {
        problem.c(at.row, at.column, at.batch) = problem.result(total, at);
      }
    }
  }

  shared_address start_;
  int copies_;
};

}  // namespace gpukit::detail::hopper

#endif
