// Right ways to share memory that have no barrier where a race checker might look for one.
#include <cstdio>

struct Hit {
  float distance;
  bool is_hit;
};

struct Best {
  double value;
  int index;
};

__device__ int lock, total, found;
__device__ unsigned arrived;
__device__ float largest;

__global__ void add_under_lock() {
  if (threadIdx.x % 32 != 0) return;
  while (atomicCAS(&lock, 0, 1) != 0) {
  }
  __threadfence();
  *(volatile int*)&total += 1;
  found += 2;
  __threadfence();
  atomicExch(&lock, 0);
}

__global__ void maximum_by_exchange() {
  const float mine = (threadIdx.x * 37 + blockIdx.x * 11) % 101;
  int* const address = (int*)&largest;
  int old = *address, assumed;
  while (__int_as_float(old) < mine) {
    assumed = old;
    old = atomicCAS(address, assumed, __float_as_int(mine));
    if (old == assumed) break;
  }
}

__global__ void test_before_maximum(int* most) {
  if (*most < 9) atomicMax(most, 9);
}

__global__ void same_value_from_all(int* flag) {
  if (threadIdx.x % 3 == 0) *flag = 7;
}

__global__ void wait_for_another_warp(int* result) {
  __shared__ int message;
  __shared__ volatile int is_sent;
  if (threadIdx.x == 0) is_sent = 0;
  __syncthreads();
  if (threadIdx.x == 32) {
    message = 42;
    __threadfence_block();
    is_sent = 1;
  } else if (threadIdx.x == 0) {
    while (!is_sent) {
    }
    __threadfence_block();
    *result = message;
  }
}

__global__ void one_signals_for_all(int* values, int* result) {
  values[blockIdx.x * blockDim.x + threadIdx.x] = threadIdx.x;
  __threadfence();
  __syncthreads();
  if (threadIdx.x > 0 || atomicAdd(&arrived, 1) != gridDim.x - 1) return;
  __threadfence();
  for (int i = 0; i < gridDim.x * blockDim.x; ++i) *result += values[i];
  arrived = 0;
}

__global__ void padded_structs_and_halves_of_a_warp(int* result) {
  __shared__ Best best[32];
  __shared__ char letters[32];
  best[threadIdx.x].value = letters[threadIdx.x] = threadIdx.x;
  best[threadIdx.x].index = threadIdx.x;
  __shared__ Hit hits[64];
  hits[threadIdx.x].distance = hits[threadIdx.x].is_hit = true;
  hits[32 + threadIdx.x] = hits[threadIdx.x];
  __syncwarp(threadIdx.x < 16 ? 0xffff : 0xffff0000);
  const Best other = best[threadIdx.x ^ 8];
  atomicAdd(result, other.index * letters[threadIdx.x ^ 1]);
}

int main() {
  int *values, *results, host[4];
  cudaMalloc(&values, 5 * 64 * sizeof(int));
  cudaMalloc(&results, sizeof host);
  cudaMemset(results, 0, sizeof host);
  add_under_lock<<<6, 96>>>();
  maximum_by_exchange<<<4, 64>>>();
  test_before_maximum<<<2, 64>>>(results);
  same_value_from_all<<<3, 64>>>(results);
  wait_for_another_warp<<<1, 64>>>(results + 1);
  one_signals_for_all<<<5, 64>>>(values, results + 2);
  padded_structs_and_halves_of_a_warp<<<1, 32>>>(results + 3);
  cudaMemcpy(host, results, sizeof host, cudaMemcpyDeviceToHost);
  int count;
  float most;
  cudaMemcpyFromSymbol(&count, total, sizeof count);
  cudaMemcpyFromSymbol(&most, largest, sizeof most);
  printf("%d %g %d %d %d %d\n", count, most, host[0], host[1], host[2], host[3]);
}
