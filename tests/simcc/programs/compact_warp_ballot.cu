// Filters the primes out of an array with warp votes, a per-warp staging buffer and one atomic per warp.
#include <algorithm>
#include <iostream>
#include <vector>

#define FULL_MASK 0xffffffff
#define WARPS_PER_BLOCK 4

namespace filter {

struct Counters {
  int kept, emptyWarps, fullWarps;
};

__host__ __device__ __noinline__ bool is_prime(int v) {
  for (int d = 2; d * d <= v; d++)
    if (v % d == 0) return false;
  return v > 1;
}

__global__ void keep_primes(int* dst, Counters* counters, const int* src, int n) {
  __shared__ int staging[WARPS_PER_BLOCK][32];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int lane = threadIdx.x & 31, warp = threadIdx.x >> 5;
  const bool keep = i < n && is_prime(src[i]);

  if (!__any_sync(FULL_MASK, keep)) {
    if (lane == 0) atomicAdd(&counters->emptyWarps, 1);
    return;
  }
  if (__all_sync(FULL_MASK, keep) && lane == 0) atomicAdd(&counters->fullWarps, 1);

  const unsigned votes = __ballot_sync(FULL_MASK, keep);
  const int count = __popc(votes), leader = __ffs(votes) - 1;
  int base = 0;
  if (lane == leader) base = atomicAdd(&counters->kept, count);
  base = __shfl_sync(FULL_MASK, base, leader);

  if (keep) staging[warp][__popc(votes & ((1u << lane) - 1))] = src[i];
  __syncwarp();
  if (lane < count) dst[base + lane] = staging[warp][lane];
}

}  // namespace filter

int main() {
  const int n = 10000, threads = WARPS_PER_BLOCK * 32, blocks = (n + threads - 1) / threads;
  std::vector<int> src(n), expected;
  for (int i = 0; i < n; i++) src[i] = i < 100 ? i * i + i + 41 : i * 7 % 9973 * (i / 500 % 4 == 3 ? 4 : 1);

  int empty = 0, full = 0;
  for (int first = 0; first < blocks * threads; first += 32) {
    const size_t before = expected.size();
    for (int i = first; i < std::min(first + 32, n); i++)
      if (filter::is_prime(src[i])) expected.push_back(src[i]);
    empty += expected.size() == before;
    full += expected.size() == before + 32;
  }

  int *d_src, *d_dst;
  filter::Counters counters = {}, *d_counters;
  cudaMalloc(&d_src, n * sizeof(int));
  cudaMalloc(&d_dst, n * sizeof(int));
  cudaMalloc(&d_counters, sizeof(counters));
  cudaMemcpy(d_src, src.data(), n * sizeof(int), cudaMemcpyHostToDevice);
  cudaMemset(d_counters, 0, sizeof(counters));
  filter::keep_primes<<<blocks, threads>>>(d_dst, d_counters, d_src, n);
  cudaMemcpy(&counters, d_counters, sizeof(counters), cudaMemcpyDeviceToHost);
  std::vector<int> kept(counters.kept);
  cudaMemcpy(kept.data(), d_dst, kept.size() * sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(d_src);
  cudaFree(d_dst);
  cudaFree(d_counters);

  std::sort(kept.begin(), kept.end());
  std::sort(expected.begin(), expected.end());
  if (kept != expected || counters.emptyWarps != empty || counters.fullWarps != full) {
    std::cout << "mismatch\n";
    return 1;
  }
  std::cout << kept.size() << " primes from " << kept.front() << " to " << kept.back() << '\n';
  std::cout << counters.emptyWarps << " empty warps, " << counters.fullWarps << " full warps\n";
}
