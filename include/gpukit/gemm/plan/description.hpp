// All that the planner knows of a GEMM and of a device: plain data, so that it can be tested without a GPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <gpukit/gemm/problem/batch_levels.hpp>
#include <gpukit/gemm/problem/scaling.hpp>
#include <gpukit/gemm/problem/tile_config.hpp>
#include <gpukit/gemm/scheduler/group_finder.hpp>
#include <gpukit/matrix/view.hpp>
#include <gpukit/runtime/numeric.hpp>
#include <gpukit/tile/hopper/source.hpp>

namespace gpukit::detail {

/// The SMs in most of an H100's GPCs.
inline constexpr int gpc_size = 16;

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
  /// Whether the counts above leave SMs to other kernels.
  bool is_limited = false;

  /// The part of the device that a call may use. The other SMs may lie anywhere, and a cluster cannot span two GPCs, so
  /// each of those SMs or else each GPC may break one up.
  [[nodiscard]] gemm_device limited_to(int limit) const {
    if (limit >= multiprocessors) return *this;
    const int gpcs = ceil_div(multiprocessors, gpc_size);
    gemm_device part = *this;
    part.multiprocessors = limit;
    part.is_limited = true;
    for (int size = 1; size <= hopper::max_cluster_size; ++size) {
      const int certain = larger(clusters.at(size) - (multiprocessors - limit), (limit - gpcs * (size - 1)) / size);
      part.clusters.at(size) = smaller(larger(certain, 0), clusters.at(size));
    }
    return part;
  }

  bool operator==(const gemm_device& other) const {
    return multiprocessors == other.multiprocessors && architecture == other.architecture &&
           shared_bytes_per_block == other.shared_bytes_per_block && clusters == other.clusters &&
           l2_bytes == other.l2_bytes && lacks_sm_90a == other.lacks_sm_90a && is_limited == other.is_limited;
  }
};

struct operand_description {
  bool is_k_major = true;
  /// The alignment of its pointer and strides, in bytes, as far as it matters: a power of two up to 128.
  int alignment = 128;
  /// 1 if the batch shares it.
  std::int64_t batches = 1;
  /// The launches that a copy of it takes.
  std::int64_t copies = 1;
  /// The layout that the Hopper kernel needs for the routing's sake.
  hopper::major_side needed = hopper::major_side::either;
  /// If its rows are gathered, those of the source.
  std::int64_t source_rows = 0;

  [[nodiscard]] bool is_aligned() const { return alignment >= 16; }

  bool operator==(const operand_description& other) const {
    return is_k_major == other.is_k_major && alignment == other.alignment && batches == other.batches &&
           copies == other.copies && needed == other.needed && source_rows == other.source_rows;
  }
};

struct gemm_description {
  std::int64_t m = 0;
  /// The columns of sums: `products` for each of D.
  std::int64_t n = 0;
  std::int64_t k = 0;
  std::int64_t batches = 1;
  element_kind input = element_kind::float16;
  element_kind output = element_kind::float16;
  operand_description a = {};
  operand_description b = {};
  /// That of D, and of C if it is read.
  int c_alignment = 128;
  bool allows_tf32 = false;
  std::size_t scratch_limit = SIZE_MAX;
  /// Whether beta is not 0.
  bool reads_c = false;
  bool has_epilogue = false;
  /// 2 if B is gated.
  int products = 1;
  summing sums = summing::unscaled;
  gemm_side grouped_along = gemm_side::none;
  int groups = 0;
  /// A and B have different kinds of FP8.
  bool has_mixed_inputs = false;
  /// The sums are added as they are to a D of floats. L2 can do that, with the same single rounding.
  bool adds_to_d = false;

  [[nodiscard]] bool is_grouped() const { return grouped_along != gemm_side::none; }
  [[nodiscard]] bool gathers() const { return a.source_rows > 0; }
  [[nodiscard]] bool is_routed() const { return is_grouped() || gathers(); }
  /// The most rows of tiles that the device may find.
  [[nodiscard]] std::int64_t count_tile_rows(std::int64_t height) const {
    return grouped_along == gemm_side::outer ? group_tiling::most_tile_rows(groups, m, height) : ceil_div(m, height);
  }
  [[nodiscard]] bool is_scaled() const { return sums != summing::unscaled; }
  [[nodiscard]] bool promotes() const { return is_scaled() && sums != summing::at_once; }
  [[nodiscard]] int input_bytes() const { return description_of(input).bytes; }
  [[nodiscard]] int output_bytes() const { return description_of(output).bytes; }
  [[nodiscard]] int accumulator_bytes() const { return description_of(description_of(input).accumulator).bytes; }
  /// The bytes of D, which are also those of C.
  [[nodiscard]] std::int64_t d_bytes() const { return batches * m * (n / products) * output_bytes(); }
  /// Whether the tensor cores would round the inputs, which the caller has not allowed.
  [[nodiscard]] bool forbids_tensor_cores() const { return input == element_kind::float32 && !allows_tf32; }

  bool operator==(const gemm_description& other) const {
    return m == other.m && n == other.n && k == other.k && batches == other.batches && input == other.input &&
           output == other.output && a == other.a && b == other.b && c_alignment == other.c_alignment &&
           allows_tf32 == other.allows_tf32 && scratch_limit == other.scratch_limit && reads_c == other.reads_c &&
           has_epilogue == other.has_epilogue && products == other.products && sums == other.sums &&
           grouped_along == other.grouped_along && groups == other.groups &&
           has_mixed_inputs == other.has_mixed_inputs && adds_to_d == other.adds_to_d;
  }
};

using tile::hopper::alignment_of;

/// Lines that are not rows count as unaligned, since they too are written an element at a time.
template <class Result>
int output_alignment(const Result& result) {
  if (!Result::is_row_major) return sizeof(typename Result::output);
  return smaller(detail::alignment_of(result.d), result.reads_c() ? detail::alignment_of(result.c) : 128);
}

/// A C that starts where D does is D, since the call has refused any other overlap.
template <class Result>
bool adds_to_d(const Result& result) {
  if constexpr (std::is_same_v<typename Result::output, float>) {
    return result.alpha == 1 && result.beta == 1 && result.c.data == result.d.data;
  } else {
    return false;
  }
}

template <class Problem>
gemm_description describe(const Problem& problem, bool allows_tf32 = false, std::size_t scratch_limit = SIZE_MAX) {
  const auto operand = [](auto view, bool is_k_major) {
    const int alignment = detail::alignment_of(view);
    detail::merge_levels(view);
    return operand_description{is_k_major, alignment, detail::count_matrices(view),
                               smaller(view.batch_count, view.outer_batch_count)};
  };
  operand_description b = operand(problem.b, !problem.b.is_row_major);
  if (Problem::is_gated) {
    b.alignment = smaller(b.alignment, detail::alignment_of(problem.b_of(1)));
    b.copies *= 2;
  }
  using routing = typename Problem::routing_type;
  operand_description a = operand(problem.a, problem.a.is_row_major);
  a.needed = hopper::needed_major<routing>(false, true);
  b.needed = hopper::needed_major<routing>(true, true);
  if constexpr (routing::gathers_rows_of_a) {
    // The producers that gather multiply a row by 32 bits of stride.
    const bool is_far_apart = problem.a.leading_dimension * sizeof *problem.a.data > UINT32_MAX;
    a.alignment = is_far_apart ? 1 : detail::alignment_of(problem.source_of_a());
    a.source_rows = problem.source_of_a().rows;
  }
  return {problem.m(),
          problem.n() * Problem::products,
          problem.k(),
          problem.batches(),
          element_traits<typename Problem::input>::kind,
          element_traits<typename Problem::output>::kind,
          a,
          b,
          detail::output_alignment(problem),
          allows_tf32,
          scratch_limit,
          problem.reads_c(),
          Problem::has_epilogue,
          Problem::products,
          detail::summing_for(problem.scaling, problem.k()),
          routing::grouped_along,
          problem.routing.groups,
          !std::is_same_v<typename Problem::input, typename Problem::b_input>,
          detail::adds_to_d(problem)};
}

}  // namespace gpukit::detail
