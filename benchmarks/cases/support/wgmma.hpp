// The matrix_unit case on Hopper, whose warp-wide instruction reaches only two thirds of the tensor cores' rate.
#pragma once

#include <gpukit/arch/hopper/threads.hpp>
#include <gpukit/arch/hopper/tma.hpp>
#include <gpukit/arch/hopper/wgmma.hpp>
#include <gpukit/warp/operand_tile.hpp>

#include "cases/case.hpp"

namespace bench::cases {

/// One warpgroup with the widest wgmma, over a whole swizzle row of K.
struct wgmma_shape {
  static constexpr int threads = 128;
  static constexpr int m = 64;
  static constexpr int n = 256;
  static constexpr int k = 64;
};

/// `a` and `b` are `Side` by `Depth`, and are repeated to fill the tiles. So the block's sums are copies of their
/// product, taken `rounds` times, and it writes these one after another.
template <class Input, int Side, int Depth>
static __global__ void __launch_bounds__(wgmma_shape::threads)
    wgmma_kernel([[maybe_unused]] const unsigned* a, [[maybe_unused]] const unsigned* b, [[maybe_unused]] int rounds,
                 [[maybe_unused]] float* products) {
#if GPUKIT_HOPPER_DEVICE
  namespace hopper = gpukit::detail::hopper;
  using shape = wgmma_shape;
  __shared__ __align__(1024) gpukit::detail::swizzled_tile<Input, shape::m + shape::n, shape::k, true> lines;
  const auto thread = static_cast<int>(threadIdx.x);
  for (int i = thread; i < (shape::m + shape::n) * shape::k; i += shape::threads) {
    const int line = i / shape::k;
    *lines.at(line, i % shape::k) = convert<Input>((line < shape::m ? a : b)[line % Side * Depth + i % Depth]);
  }
  hopper::fence_proxy_async();
  __syncthreads();

  const auto of_a = hopper::as_descriptor_address(hopper::address_of(lines.at(0, 0)));
  const auto of_b = hopper::as_descriptor_address(hopper::address_of(lines.at(shape::m, 0)));
  float sums[shape::n / 2]{};
  for (int round = 0; round < rounds; round += shape::k / Depth) {
    hopper::wgmma_fence();
    hopper::wgmma<shape::n>::start<Input, true, true>(sums, of_a, of_b, round > 0);
    hopper::wgmma_commit();
    hopper::wgmma_wait<1>();
  }
  hopper::wgmma_wait<0>();

  float* const own = products + std::int64_t{blockIdx.x} * shape::m * shape::n;
  GPUKIT_UNROLL
  for (int i = 0; i < shape::n / 2; ++i) {
    hopper::pin_register(sums[i]);
    const int row = thread / 32 * 16 + thread % 32 / 4 + i / 2 % 2 * 8;
    const int column = i / 4 * 8 + thread % 4 * 2 + i % 2;
    own[(column / Side * shape::m + row) * Side + column % Side] = sums[i];
  }
#endif
}

}  // namespace bench::cases
