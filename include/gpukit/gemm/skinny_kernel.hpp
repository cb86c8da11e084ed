// The skinny kernel, for a D with few rows or few columns, which takes as long as reading the wide operand. Only its
// start and its end can shrink, so it sets nothing up and no block waits for another. A block has some lines of the
// wide operand and all of K, which its warps share out.
#pragma once

#include <gpukit/arch/architecture.hpp>
#include <gpukit/arch/dependent_launch.hpp>
#include <gpukit/gemm/epilogue/finish.hpp>
#include <gpukit/gemm/mainloop/skinny.hpp>
#include <type_traits>

namespace gpukit::detail::skinny {
inline namespace GPUKIT_RUNTIME {

template <class Result, bool IsScaled>
struct kernel_arguments {
  operand<Result::products> wide;
  operand<1> narrow;
  /// Of a line.
  int bytes;
  /// The lines of each product in a block's tile.
  int tile_lines;
  /// The narrow operand is B.
  bool is_swapped;
  std::conditional_t<IsScaled, scale_source, op::unchanged> scales[1 + Result::products];
  Result result;
};

template <class Problem, int M, int MaxN, int Warps, int Steps>
class block_tile {
 public:
  using arguments = kernel_arguments<typename Problem::result, Problem::is_scaled>;

  GPUKIT_DEVICE explicit block_tile(const arguments& given)
      : given_(given),
        warp_(static_cast<int>(threadIdx.x / 32)),
        first_(static_cast<int>(blockIdx.x) * given.tile_lines),
        lines_(smaller(given.tile_lines, given.wide.lines - first_)) {}

  GPUKIT_DEVICE void run() const {
    __shared__ memory shared;
    auto& [parts, line_scales] = shared;
    float scale = 0;
    sums own = sum(scale);
    if (has_line_scales && threadIdx.x < M + MaxN) line_scales[threadIdx.x] = scale;
    pdl_launch_dependents<vendor::nvidia>();
    GPUKIT_UNROLL
    for (int index = 0; index < narrow_groups * wide_groups * 2; ++index) {
      const int narrow = index / 2 / wide_groups;
      const int wide = index / 2 % wide_groups;
      parts[warp_][narrow * group_lines + lane_line()][wide * group_lines + 2 * lane_place() + index % 2] =
          own.at(narrow, wide, index % 2);
    }
    __syncthreads();
    store(shared);
  }

 private:
  static constexpr int products = Problem::products;
  static constexpr int narrow_groups = M / group_lines;
  static constexpr int wide_groups = MaxN / group_lines;
  static constexpr int most_lines = MaxN / products;
  static constexpr int pitch = MaxN | group_lines;  // free of bank conflicts
  static constexpr bool has_blocks = Problem::scaling_type::has_blocks;
  static constexpr bool has_line_scales = Problem::is_scaled && !has_blocks;

  struct memory {
    alignas(8) float parts[Warps][M][pitch];
    float line_scales[M + MaxN];
  };

  struct no_block_scales {
    template <class... Ignored>
    GPUKIT_DEVICE explicit no_block_scales(const Ignored&... /*arguments*/) {}
  };

  using sums = warp_sums<narrow_groups, wide_groups>;
  using element = multiplied_as<typename Problem::input>;

  /// Without blocks, the first threads each load the `scale` of one line meanwhile.
  [[nodiscard]] GPUKIT_DEVICE sums sum([[maybe_unused]] float& scale) const {
    constexpr int stride = Warps * Steps * step_bytes;
    const unsigned start = warp_ * Steps * step_bytes + lane_place() * lane_bytes;
    line_reader<typename Problem::b_input, wide_groups, products, Steps> wide(given_.wide, first_, first_ + lines_ - 1,
                                                                              start);
    line_reader<typename Problem::input, narrow_groups, 1, Steps> narrow(given_.narrow, 0, given_.narrow.lines - 1,
                                                                         start);
    pdl_wait<vendor::nvidia>();

    if constexpr (has_line_scales) {
      const auto own = static_cast<int>(threadIdx.x);
      if (own < M) scale = *given_.scales[0].first_of(own);
      GPUKIT_UNROLL
      for (int product = 0; product < products; ++product) {
        const int line = own - M - product * most_lines;
        if (line >= 0 && line < most_lines) scale = *given_.scales[1 + product].first_of(first_ + line);
      }
    }
    sums totals;
    std::conditional_t<has_blocks, block_scales<narrow_groups, wide_groups, products, Steps>, no_block_scales> scales(
        given_.scales, first_);
    GPUKIT_NO_UNROLL
    for (int first = warp_ * Steps; first * step_bytes < given_.bytes; first += Warps * Steps) {
      const int left = given_.bytes - first * step_bytes - lane_place() * lane_bytes;
      wide.template load<false>(left, stride);
      narrow.template load<true>(left, stride);
      if constexpr (has_blocks) scales.load(first, (given_.bytes - 1) / step_bytes);
      synchronize_warp();  // or ptxas moves some loads down to their use, to save registers
      GPUKIT_UNROLL
      for (int step = 0; step < Steps; ++step) {
        if constexpr (has_blocks) {
          sums of_step;
          of_step.template add_step<element>(narrow, wide, step);
          scales.add_scaled(step, of_step, totals);
        } else {
          totals.template add_step<element>(narrow, wide, step);
        }
      }
    }
    return totals;
  }

  /// Each thread adds up the warps' sums of an element, always in the same order.
  GPUKIT_DEVICE void store(const memory& shared) const {
    const auto& [parts, line_scales] = shared;
    const output_corner<typename Problem::result> corner(given_.result, 0, 0, 0, 0);
    GPUKIT_NO_UNROLL
    for (unsigned index = threadIdx.x; index < static_cast<unsigned>(given_.narrow.lines * most_lines);
         index += Warps * 32) {
      const auto narrow = static_cast<int>(index / most_lines);
      const auto wide = static_cast<int>(index % most_lines);
      float totals[products] = {};
      GPUKIT_UNROLL
      for (int part = 0; part < Warps * products; ++part) {
        totals[part % products] += parts[part / products][narrow][part % products * most_lines + wide];
      }
      if constexpr (has_line_scales) {
        GPUKIT_UNROLL
        for (int product = 0; product < products; ++product) {
          totals[product] = totals[product] * line_scales[M + product * most_lines + wide] * line_scales[narrow];
        }
      }
      const int row = given_.is_swapped ? first_ + wide : narrow;
      const int column = given_.is_swapped ? narrow : first_ + wide;
      if (wide < lines_) corner.finish_element(totals, row, column, {row, column, 0});
    }
  }

  const arguments& given_;
  int warp_;
  int first_;
  int lines_;
};

}  // namespace GPUKIT_RUNTIME

template <class Problem, int M, int MaxN, int Warps, int Steps>
static __global__ void __launch_bounds__(Warps * 32, 1)
    gemm_kernel([[maybe_unused]] const kernel_arguments<typename Problem::result, Problem::is_scaled> given) {
  if constexpr (pass_has_architecture<min_architecture(sizeof(typename Problem::input))>)
    block_tile<Problem, M, MaxN, Warps, Steps>(given).run();
}

}  // namespace gpukit::detail::skinny
