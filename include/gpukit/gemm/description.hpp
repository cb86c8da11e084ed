// All that the planner knows of a GEMM and of a device: plain data, so that it can be tested without a GPU.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <gpukit/gemm/hopper/tiles.hpp>
#include <gpukit/matrix/view.hpp>
#include <gpukit/runtime/numeric.hpp>

namespace gpukit::detail {

/// For each size of cluster, how many run at once. All zeros where the Hopper kernel cannot run.
using cluster_capacity = std::array<int, hopper::max_cluster_size + 1>;

struct gemm_device {
  int multiprocessors = 1;
  /// That of the loaded code, as in compiled_target.
  int architecture = 0;
  std::size_t shared_bytes_per_block = 0;
  cluster_capacity clusters{};
};

struct operand_description {
  bool is_k_major = true;
  /// Its pointer and strides are multiples of 16 bytes.
  bool is_aligned = true;
  /// 1 if the batch shares it.
  std::int64_t batches = 1;
};

struct gemm_description {
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  std::int64_t batches = 1;
  int input_bytes = 2;
  int output_bytes = 2;
  operand_description a;
  operand_description b;
  bool c_is_aligned = true;
  bool allows_tf32 = false;
  std::size_t scratch_limit = SIZE_MAX;

  [[nodiscard]] int accumulator_bytes() const { return larger(input_bytes, 4); }
};

/// Whether the copy engine can address the view: 16-byte multiples throughout, and strides under 2^40 bytes.
template <class T, layout Layout>
bool fits_copy_engine(const matrix_view<T, Layout>& view) {
  const auto fits = [](std::int64_t count, std::int64_t stride) {
    constexpr std::int64_t bytes = sizeof(T);
    return count <= 1 || (stride * bytes % 16 == 0 && stride * bytes < std::int64_t{1} << 40);
  };
  return is_aligned(view.data, 16) && fits(view.lines(), view.leading_dimension) &&
         fits(view.batch_count, view.batch_stride);
}

template <class Problem>
gemm_description describe(const Problem& problem, bool allows_tf32, std::size_t scratch_limit) {
  const auto operand = [](const auto& view, bool is_k_major) {
    return operand_description{is_k_major, detail::fits_copy_engine(view), view.batch_count};
  };
  return {problem.m(),
          problem.n(),
          problem.k(),
          problem.c.batch_count,
          sizeof(typename Problem::input),
          sizeof(typename Problem::output),
          operand(problem.a, problem.a.is_row_major),
          operand(problem.b, !problem.b.is_row_major),
          detail::fits_copy_engine(problem.c),
          allows_tf32,
          scratch_limit};
}

}  // namespace gpukit::detail
