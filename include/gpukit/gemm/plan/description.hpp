// All that the planner knows of a GEMM and of a device: plain data, so that it can be tested without a GPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <gpukit/gemm/problem/tile_config.hpp>
#include <gpukit/matrix/view.hpp>
#include <gpukit/runtime/numeric.hpp>
#include <gpukit/tile/hopper/source.hpp>

namespace gpukit::detail {

struct gemm_device {
  int multiprocessors = 1;
  /// The architecture of the loaded code, as in compiled_target.
  int architecture = 0;
  std::size_t shared_bytes_per_block = 0;
  /// All zeros where the Hopper kernel cannot run.
  tile::hopper::cluster_capacity clusters{};
  std::size_t l2_bytes = 0;
  /// A Hopper GPU that runs code built for another architecture.
  bool lacks_sm_90a = false;
};

struct operand_description {
  bool is_k_major = true;
  /// The alignment of its pointer and strides, in bytes, as far as it matters: a power of two up to 128.
  int alignment = 128;
  /// 1 if the batch shares it.
  std::int64_t batches = 1;

  [[nodiscard]] bool is_aligned() const { return alignment >= 16; }

  bool operator==(const operand_description& other) const {
    return is_k_major == other.is_k_major && alignment == other.alignment && batches == other.batches;
  }
};

struct gemm_description {
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  std::int64_t batches = 1;
  element_kind input = element_kind::float16;
  element_kind output = element_kind::float16;
  operand_description a = {};
  operand_description b = {};
  int c_alignment = 128;
  bool allows_tf32 = false;
  std::size_t scratch_limit = SIZE_MAX;

  [[nodiscard]] int input_bytes() const { return description_of(input).bytes; }
  [[nodiscard]] int output_bytes() const { return description_of(output).bytes; }
  [[nodiscard]] int accumulator_bytes() const { return description_of(description_of(input).accumulator).bytes; }
  /// Whether the tensor cores would round the inputs, which the caller has not allowed.
  [[nodiscard]] bool forbids_tensor_cores() const { return input == element_kind::float32 && !allows_tf32; }

  bool operator==(const gemm_description& other) const {
    return m == other.m && n == other.n && k == other.k && batches == other.batches && input == other.input &&
           output == other.output && a == other.a && b == other.b && c_alignment == other.c_alignment &&
           allows_tf32 == other.allows_tf32 && scratch_limit == other.scratch_limit;
  }
};

using tile::hopper::alignment_of;

template <class Problem>
gemm_description describe(const Problem& problem, bool allows_tf32 = false, std::size_t scratch_limit = SIZE_MAX) {
  const auto operand = [](const auto& view, bool is_k_major) {
    return operand_description{is_k_major, detail::alignment_of(view), view.batch_count};
  };
  return {problem.m(),
          problem.n(),
          problem.k(),
          problem.c.batch_count,
          element_traits<typename Problem::input>::kind,
          element_traits<typename Problem::output>::kind,
          operand(problem.a, problem.a.is_row_major),
          operand(problem.b, !problem.b.is_row_major),
          detail::alignment_of(problem.c),
          allows_tf32,
          scratch_limit};
}

}  // namespace gpukit::detail
