// Uses cooperative groups to scan short segments with tiles and to find each block's sum and largest value.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <memory>
#include <vector>

namespace cg = cooperative_groups;

constexpr int kBlock = 256, kBlocks = 20, kSegment = 8, kN = kBlock * kBlocks;

struct Stats {
  int sum, largest;
};

template <typename Op>
__device__ int block_reduce(const cg::thread_block& block, int value, int identity, int* scratch, Op op) {
  cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
  value = cg::reduce(warp, value, op);
  if (warp.thread_rank() == 0) scratch[warp.meta_group_rank()] = value;
  block.sync();
  return cg::reduce(warp, warp.thread_rank() < warp.meta_group_size() ? scratch[warp.thread_rank()] : identity, op);
}

__global__ void stats_kernel(const int* in, int* remaining, Stats* stats) {
  __shared__ int sums[kBlock / 32], maxima[kBlock / 32];
  auto block = cg::this_thread_block();
  auto segment = cg::tiled_partition<kSegment>(block);
  const auto i = block.group_index().x * block.size() + block.thread_rank();
  const int value = in[i];

  const int prefix = cg::inclusive_scan(segment, value);
  remaining[i] = segment.shfl(prefix, segment.size() - 1) - prefix;

  const int sum = block_reduce(block, value, 0, sums, cg::plus<int>());
  const int largest = block_reduce(block, value, INT_MIN, maxima, [](int a, int b) { return max(a, b); });
  if (block.thread_rank() == 0) stats[blockIdx.x] = {sum, largest};
}

template <typename T>
auto device_array(size_t n) {
  T* p = nullptr;
  cudaMalloc(&p, n * sizeof(T));
  return std::unique_ptr<T, decltype(&cudaFree)>(p, &cudaFree);
}

int main() {
  std::vector<int> in(kN), remaining(kN);
  std::vector<Stats> stats(kBlocks);
  for (int i = 0; i < kN; ++i) in[i] = (i * i + 3 * i) % 4001 - 1500;

  auto d_in = device_array<int>(kN), d_remaining = device_array<int>(kN);
  auto d_stats = device_array<Stats>(kBlocks);
  cudaMemcpy(d_in.get(), in.data(), kN * sizeof(int), cudaMemcpyHostToDevice);
  stats_kernel<<<kBlocks, kBlock>>>(d_in.get(), d_remaining.get(), d_stats.get());
  cudaMemcpy(remaining.data(), d_remaining.get(), kN * sizeof(int), cudaMemcpyDeviceToHost);
  cudaMemcpy(stats.data(), d_stats.get(), kBlocks * sizeof(Stats), cudaMemcpyDeviceToHost);

  int errors = 0;
  for (int b = 0; b < kBlocks; ++b) {
    Stats want{0, INT_MIN};
    for (int i = b * kBlock; i < (b + 1) * kBlock; ++i) {
      want = {want.sum + in[i], std::max(want.largest, in[i])};
      int rest = 0;
      for (int j = i + 1; j % kSegment != 0; ++j) rest += in[j];
      errors += remaining[i] != rest;
    }
    errors += stats[b].sum != want.sum || stats[b].largest != want.largest;
    if (b % 8 == 0) std::printf("block %2d: sum %d, largest %d\n", b, stats[b].sum, stats[b].largest);
  }
  std::printf("remaining[0] = %d, %d errors\n", remaining[0], errors);
  return errors == 0 ? 0 : 1;
}
