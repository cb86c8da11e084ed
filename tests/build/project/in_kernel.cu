// Every in-kernel call, on a user's own types. It has no host code, so NVRTC can compile it too.
#include <gpukit/block/copy.hpp>
#include <gpukit/block/gemm_tile.hpp>
#include <gpukit/block/reduce.hpp>
#include <gpukit/warp/reduce.hpp>

namespace user {

struct card : gpukit::vendor::native {};

struct pair {
  float first;
  float second;
};

struct add_pairs {
  __device__ pair operator()(pair left, pair right) const {
    return {left.first + right.first, left.second + right.second};
  }
};

struct doubling {
  __device__ void operator()(int /*row*/, int /*column*/, float& sum) const { sum *= 2; }
};

template <class Input, class Atom = gpukit::warp::default_atom<card, Input>>
__device__ void multiply(const Input* from, float* to) {
  using tile = gpukit::block::gemm_tile<card, Input, 64, 64, 32, 128, Atom>;
  const auto square = gpukit::row_major(from, 64, 64);
  tile sums;
  sums.multiply_add(square, square, *gpukit::dynamic_shared<typename tile::template pipeline<>>());
  auto& a = *gpukit::dynamic_shared<typename tile::template a_tile<>>();
  auto& b = *gpukit::dynamic_shared<typename tile::template b_tile<>>();
  a.load(square);
  b.set(0, 0, *from);
  sums.multiply_add(a, b);
  sums.for_each(doubling{});
  sums.store(gpukit::transposed(gpukit::submatrix(gpukit::col_major(to, 64, 64), 0, 0, 64, 64)));
}

__global__ void every_kernel_call(pair* pairs, int* counts, const gpukit::half* halves, float* floats);
__global__ void every_kernel_call(pair* pairs, int* counts, const gpukit::half* halves, float* floats) {
  __shared__ pair staged[64];
  gpukit::block::copy<card>(pairs, 64, staged);
  gpukit::block::copy_async<card>(pairs, 64, staged);
  gpukit::block::wait_for_copies<card>();
  pairs[0] = gpukit::block::all_reduce<card>(staged[0], add_pairs{});
  pairs[1] = gpukit::warp::all_reduce<card>(staged[1], add_pairs{});
  counts[0] = gpukit::block::reduce(counts[1]);
  floats[0] = gpukit::warp::reduce(floats[1], gpukit::op::maximum{});
  user::multiply(halves, floats);
  user::multiply<gpukit::half, gpukit::warp::wmma_atom<card, gpukit::half>>(halves, floats);
  user::multiply(floats, floats);

  using widening = gpukit::block::gemm_tile<card, gpukit::half, 64, 64, 32, 128>;
  widening().multiply_add(gpukit::row_major(reinterpret_cast<const gpukit::float8_e4m3*>(halves), 64, 64),
                          gpukit::row_major(reinterpret_cast<const gpukit::float8_e5m2*>(halves), 64, 64),
                          *gpukit::dynamic_shared<widening::pipeline<>>());
  floats[1] = gpukit::float8_e4m3(floats[2]) + gpukit::float8_e5m2(floats[3]);
}

}  // namespace user
