// Computes a dot product in one launch: the last block to finish adds up the partial sums of all the blocks.
#include <cstdio>
#include <cstdlib>
#include <vector>

#define gpuErrchk(ans) gpuAssert((ans), __FILE__, __LINE__)
inline void gpuAssert(cudaError_t code, const char* file, int line) {
  if (code == cudaSuccess) return;
  fprintf(stderr, "GPUassert: %s %s %d\n", cudaGetErrorString(code), file, line);
  exit(2);
}

__device__ unsigned int blocksDone = 0;
__device__ float dotResult;

template <unsigned int BLOCK>
__global__ void dot(const float* a, const float* b, volatile float* partials, int n) {
  __shared__ float cache[BLOCK];
  __shared__ bool isLast;
  const unsigned int tid = threadIdx.x;

  float sum = 0.0f;
  for (int i = blockIdx.x * BLOCK + tid; i < n; i += gridDim.x * BLOCK) sum += a[i] * b[i];
  cache[tid] = sum;
#pragma unroll
  for (unsigned int s = BLOCK / 2; s > 0; s /= 2) {
    __syncthreads();
    if (tid < s) cache[tid] += cache[tid + s];
  }

  if (tid == 0) {
    partials[blockIdx.x] = cache[0];
    __threadfence();
    // The counter wraps to zero, ready for the next launch.
    isLast = atomicInc(&blocksDone, gridDim.x - 1) == gridDim.x - 1;
    __threadfence();
  }
  __syncthreads();

  if (isLast && tid < 32) {
    float total = 0.0f;
    for (unsigned int i = tid; i < gridDim.x; i += 32) total += partials[i];
    for (int mask = 16; mask > 0; mask >>= 1) total += __shfl_xor_sync(0xffffffffu, total, mask);
    if (tid == 0) dotResult = total;
  }
}

int main() {
  const int N = 40000, BLOCKS = 50;
  std::vector<float> a(N), b(N);
  for (int i = 0; i < N; i++) {
    a[i] = (i % 13) * 0.5f;
    b[i] = (i % 7 - 2) * 0.25f;
  }

  float *dA, *dB, *dPartials;
  gpuErrchk(cudaMalloc(&dA, N * sizeof(float)));
  gpuErrchk(cudaMalloc(&dB, N * sizeof(float)));
  gpuErrchk(cudaMalloc(&dPartials, BLOCKS * sizeof(float)));
  gpuErrchk(cudaMemcpy(dA, a.data(), N * sizeof(float), cudaMemcpyHostToDevice));
  gpuErrchk(cudaMemcpy(dB, b.data(), N * sizeof(float), cudaMemcpyHostToDevice));

  int failures = 0;
  for (int n : {N, 12345}) {
    dot<128><<<BLOCKS, 128>>>(dA, dB, dPartials, n);
    gpuErrchk(cudaPeekAtLastError());
    float got, want = 0.0f;
    gpuErrchk(cudaMemcpyFromSymbol(&got, dotResult, sizeof(got)));
    for (int i = 0; i < n; i++) want += a[i] * b[i];
    printf("n = %d: dot = %.3f\n", n, got);
    failures += got != want;
  }
  cudaFree(dA);
  cudaFree(dB);
  cudaFree(dPartials);
  return failures;
}
