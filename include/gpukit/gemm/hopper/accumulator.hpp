// A consumer thread's share of a tile's sums. Each warpgroup owns 64 rows, and each of its warps 16.
#pragma once

#include <cstdint>
#include <gpukit/arch/hopper/wgmma.hpp>
#include <gpukit/gemm/hopper/operand.hpp>
#include <gpukit/gemm/hopper/pipeline.hpp>
#include <gpukit/runtime/hopper.hpp>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::detail::hopper {

template <class Form>
struct accumulator {
  /// Starts one step's products. They end in the background; with `keep` false they replace the sums.
  GPUKIT_DEVICE void multiply_add(const stage& operands, unsigned warp, bool keep) {
    const std::uint64_t a = a_tile<Form>::descriptor(operands.a + warp / warps_per_group * 64 * step_bytes);
    const std::uint64_t b = b_tile<Form>::descriptor(operands.b);
    begin_wgmma_group();
    GPUKIT_UNROLL
    for (int quarter = 0; quarter < 4; ++quarter) {
      wgmma<typename Form::input, Form::a_is_k_major, Form::b_is_k_major>(
          sums, a + quarter * a_tile<Form>::next_quarter, b + quarter * b_tile<Form>::next_quarter,
          keep || quarter > 0);
    }
    end_wgmma_group();
  }

  GPUKIT_DEVICE static void wait_for_previous_step() { wait_for_wgmma<1>(); }

  GPUKIT_DEVICE void wait_for_all_steps() {
    wait_for_wgmma<0>();
    GPUKIT_UNROLL
    for (auto& sum : sums) pin_register(sum);
  }

  /// In wgmma's order: four for each eight columns.
  typename Form::sum sums[Form::tile().n / 2];
};

/// Calls `use(constant)` for the constant below `Count` that equals `index`. Registers can be named only by
/// constants; this lets a loop over them stay a loop, so that the code around `use` exists once.
template <int Count, class Use>
GPUKIT_DEVICE void with_constant(int index, const Use& use) {
  GPUKIT_UNROLL
  for (int constant = 0; constant < Count; ++constant) {
    if (constant == index) use(constant);
  }
}

}  // namespace gpukit::detail::hopper

#endif
