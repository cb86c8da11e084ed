// Prints a hash of the bits that each family of exactly specified intrinsics gives over awkward arguments.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include <cstdio>
#include <cstring>

namespace cg = cooperative_groups;
using namespace nvcuda;

__managed__ unsigned long long hashes[16];

template <class... Values>
__device__ void add(int family, Values... values) {
  unsigned long long hash = threadIdx.x;
  const auto mix = [&](auto value) {
    unsigned long long bits = 0;
    memcpy(&bits, &value, sizeof value);
    hash = (hash ^ bits ^ hash >> 29) * 0x9e3779b97f4a7c15;
  };
  (mix(values), ...);
  atomicAdd(&hashes[family], hash);
}

template <int M, int N, int K, class Input, class Stored, class Sum>
__device__ void multiply(int family) {
  __shared__ __align__(32) Stored a[32 * 16], b[32 * 16];
  __shared__ __align__(32) Sum c[M * N];
  for (int i = threadIdx.x; i < 32 * 16; i += 32) a[i] = Stored(float(i % 7 - 3)), b[i] = Stored(float(i % 5 - 2));
  __syncwarp(0xffffffff);
  wmma::fragment<wmma::matrix_a, M, N, K, Input, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, M, N, K, Input, wmma::col_major> right;
  wmma::fragment<wmma::accumulator, M, N, K, Sum> sums;
  wmma::fill_fragment(sums, Sum(1.0F));
  wmma::load_matrix_sync(left, a, 16);
  wmma::load_matrix_sync(right, b, 16);
  wmma::mma_sync(sums, left, right, sums);
  wmma::store_matrix_sync(c, sums, M, wmma::mem_col_major);
  __syncwarp(0xffffffff);
  for (int i = threadIdx.x; i < M * N; i += 32) add(family, i, float(c[i]) + 0.0F);
}

__global__ void matrices() {
  multiply<32, 8, 16, half, half, half>(12);
  multiply<8, 32, 16, nv_bfloat16, nv_bfloat16, float>(12);
  multiply<16, 16, 16, signed char, signed char, int>(13);
  multiply<16, 16, 8, wmma::precision::tf32, float, float>(13);
  multiply<8, 8, 4, double, double, double>(13);
}

__global__ void scalars(const int4* input) {
  const unsigned u = (threadIdx.x + 1) * 2654435761U, v = u * u + 12345;
  const int i = u, j = v;
  const float x = __fmul_rn(i >> 8, 0x1p-17F), y = __fmul_rn(j >> 12 | 1, 0x1p-15F), big = __fmul_rn(x, 1e8F);
  add(0, __brev(u), __mul24(i, j), __umul24(u, v), __mulhi(i, j), __umulhi(u, v), __sad(i, j, 1), __usad(u, v, 1));
  add(1, __byte_perm(u, v, v & 0x7777), __funnelshift_l(u, v, v), __funnelshift_r(u, v, u), __dp4a(i, j, 3),
      __dp4a(u, v, 3U));
  add(1, __vadd4(u, v), __vsubss4(u, v), __vaddus4(u, v), __vabsdiffu4(u, v), __vcmpeq4(u, v & 0xff00ff),
      int(100 * erfinvf(0.5F)));
  add(2, __fadd_rd(x, y), __fmul_ru(x, y), __fdiv_rz(x, y), __frcp_rd(y), __fsqrt_ru(fabsf(x)), __fmaf_rz(x, y, x),
      __ddiv_ru(x, y));
  add(3, __float2int_rn(big), __float2uint_rd(x), __float2ll_ru(y), __int2float_rz(i), __uint2float_ru(u),
      __double2int_rz(big));

  const half h = __float2half(x), g = __float2half_rz(y);
  const half2 pair = __halves2half2(h, g), other = __floats2half2_rn(y, 0.3F);
  add(4, g, __float2half_ru(x), __float2half_rd(big), __hadd(h, g), __hmul(h, g), __hfma(h, g, h), __hmax(h, g), -h,
      hrint(h));
  add(5, __hadd2(pair, other), __hfma2(pair, other, pair), pair * other, __hgt2(pair, other), __hbgt2(pair, other),
      __habs2(pair), __lowhigh2highlow(pair), __half2int_rd(h), __int2half_rn(j >> 18), __hmul_sat(h, g), h < g);
  const nv_bfloat16 b = __float2bfloat16(x), c = __float2bfloat16_rd(y);
  const nv_bfloat162 two = __halves2bfloat162(b, c);
  add(6, c, __hsub(b, c), __hfma(b, c, b), __hmul2(two, __low2bfloat162(two)), __high2float(two), __bfloat162int_rz(b),
      b * c);

  add(7, __match_any_sync(~0U, u % 5), __reduce_add_sync(~0U, u), __reduce_min_sync(~0U, i), __reduce_xor_sync(~0U, v),
      ~__ballot_sync(~0U, i > 0));
  const auto block = cg::this_thread_block();
  const auto warp = cg::tiled_partition<32>(block);
  const auto tile = cg::tiled_partition<4>(warp);
  add(8, tile.meta_group_rank(), tile.meta_group_size(), tile.shfl_up(u, 1), tile.shfl_down(u, 3), tile.shfl(u, 2),
      tile.ballot(i > 0));
  add(9, cg::reduce(warp, x, cg::plus<float>()), cg::reduce(tile, j, cg::less<int>()), cg::exclusive_scan(tile, u));
  const auto alike = cg::labeled_partition(warp, int(u % 3));
  add(10, unsigned(alike.size()), unsigned(alike.thread_rank()), alike.shfl(u, 0),
      cg::reduce(alike, u, cg::plus<unsigned>()));

  __shared__ int4 staged[64];
  __pipeline_memcpy_async(&staged[threadIdx.x], &input[threadIdx.x], 16, 4);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  add(11, staged[threadIdx.x].z, staged[threadIdx.x].w);
}

int main() {
  cudaPitchedPtr volume;
  cudaMalloc3D(&volume, make_cudaExtent(512, 2, 2));
  cudaMemset3D(volume, 3, make_cudaExtent(512, 2, 2));
  scalars<<<1, 64>>>(static_cast<int4*>(volume.ptr));
  matrices<<<1, 32>>>();
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  for (int family = 0; family < 14; ++family) printf("%2d %016llx\n", family, hashes[family]);
}
