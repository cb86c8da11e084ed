/* Sums an integer array with a shared-memory tree, relaunching the kernel until one value is left. */
#include <stdio.h>
#include <stdlib.h>

#define THREADS 128

__global__ void reduce(const int* g_in, int* g_out, unsigned int n) {
  extern __shared__ int sdata[];
  unsigned int tid = threadIdx.x;
  unsigned int i = blockIdx.x * (blockDim.x * 2) + threadIdx.x;

  int sum = (i < n) ? g_in[i] : 0;
  if (i + blockDim.x < n) sum += g_in[i + blockDim.x];
  sdata[tid] = sum;

  for (unsigned int s = blockDim.x / 2; s > 0; s >>= 1) {
    __syncthreads();
    if (tid < s) sdata[tid] += sdata[tid + s];
  }
  if (tid == 0) g_out[blockIdx.x] = sdata[0];
}

int main(void) {
  unsigned int n = 70001;
  size_t bytes = n * sizeof(int);
  int* h_in = (int*)malloc(bytes);
  int expected = 0, result = 0;
  for (unsigned int i = 0; i < n; i++) {
    h_in[i] = (int)(i * 37 % 201) - 90;
    expected += h_in[i];
  }

  int *d_a, *d_b;
  cudaMalloc((void**)&d_a, bytes);
  cudaMalloc((void**)&d_b, bytes);
  cudaMemcpy(d_a, h_in, bytes, cudaMemcpyHostToDevice);

  while (n > 1) {
    unsigned int blocks = (n + 2 * THREADS - 1) / (2 * THREADS);
    reduce<<<blocks, THREADS, THREADS * sizeof(int)>>>(d_a, d_b, n);
    printf("%u values -> %u\n", n, blocks);
    int* tmp = d_a;
    d_a = d_b;
    d_b = tmp;
    n = blocks;
  }
  cudaMemcpy(&result, d_a, sizeof(int), cudaMemcpyDeviceToHost);

  cudaError_t err = cudaGetLastError();
  if (err != cudaSuccess) {
    fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(err));
    return 2;
  }
  printf("sum = %d, expected %d\n", result, expected);
  cudaFree(d_a);
  cudaFree(d_b);
  free(h_in);
  return result == expected ? 0 : 1;
}
