// Turns a plan into a launch of the skinny kernel.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <gpukit/gemm/plan/skinny.hpp>
#include <gpukit/gemm/skinny_kernel.hpp>
#include <gpukit/runtime/launch.hpp>
#include <utility>

namespace gpukit::detail::skinny {

template <class Vendor, class Problem, class Input = typename Problem::input>
inline constexpr bool is_compiled =
    Vendor::allows_ptx && (is_16_bit_float<Input> || is_float8<Input>) && !Problem::routing_type::is_routed &&
    Problem::layout_a == layout::row_major && Problem::layout_b == layout::col_major;

template <class Problem, std::size_t... Index>
static auto kernel_table(std::index_sequence<Index...> /*indices*/) {
  constexpr auto configs = tile_configs(sizeof(typename Problem::input), Problem::products);
  return std::array{
      &gemm_kernel<Problem, configs[Index].m, configs[Index].max_n, configs[Index].warps, configs[Index].steps>...};
}

/// `view` has K along its rows, as A does.
template <int Products, class View>
operand<Products> operand_of(const View& view) {
  return {{reinterpret_cast<const unsigned char*>(view.data)},
          view.leading_dimension * sizeof *view.data,
          static_cast<int>(view.rows)};
}

template <class Problem>
static auto arguments_for(const Problem& problem, const work_division& work) {
  constexpr int products = Problem::products;
  const auto b = gpukit::transposed(problem.b);
  const auto bytes = static_cast<int>(problem.k() * sizeof *b.data);
  kernel_arguments<typename Problem::result, Problem::is_scaled> given{
      work.is_swapped ? operand_of<products>(problem.a) : operand_of<products>(b),
      work.is_swapped ? operand_of<1>(b) : operand_of<1>(problem.a),
      bytes,
      work.tile_lines,
      work.is_swapped,
      {},
      problem};
  if constexpr (Problem::is_gated) given.wide.data[1] = reinterpret_cast<const unsigned char*>(problem.up);
  if constexpr (Problem::is_scaled) {
    for (int index = 0; index <= products; ++index) {
      given.scales[index] = {problem.scaling.tables[index], index == 0 ? problem.m() : problem.n()};
    }
    if (work.is_swapped) std::swap(given.scales[0], given.scales[1]);
  }
  return given;
}

template <class Vendor, class Problem>
static void launch(const Problem& problem, const work_division& work, stream_ref stream) {
  const auto kernels = kernel_table<Problem>(std::make_index_sequence<tile_configs(1, 1).size()>{});
  detail::launch_dependent<Vendor>(kernels.at(work.config_index), {work.blocks, work.config().warps * 32, 0, stream},
                                   skinny::arguments_for(problem, work));
}

}  // namespace gpukit::detail::skinny
