/* Builds a byte histogram from per-block copies in shared memory, sizing the grid from the device properties. */
#include <cuda_runtime.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NUM_BINS 256
#define SIZE (1 << 17)

#define CUDA_CHECK(call)                                                                        \
  do {                                                                                          \
    cudaError_t status_ = (call);                                                               \
    if (status_ != cudaSuccess) {                                                               \
      fprintf(stderr, "%s:%d: %s: %s\n", __FILE__, __LINE__, #call, cudaGetErrorName(status_)); \
      exit(EXIT_FAILURE);                                                                       \
    }                                                                                           \
  } while (0)

__global__ void histogram_kernel(const uchar4* data, size_t count, unsigned int* bins) {
  __shared__ unsigned int local[NUM_BINS];
  for (int b = threadIdx.x; b < NUM_BINS; b += blockDim.x) local[b] = 0;
  __syncthreads();

  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    uchar4 v = data[i];
    atomicAdd(&local[v.x], 1);
    atomicAdd(&local[v.y], 1);
    atomicAdd(&local[v.z], 1);
    atomicAdd(&local[v.w], 1);
  }
  __syncthreads();

  for (int b = threadIdx.x; b < NUM_BINS; b += blockDim.x)
    if (local[b] > 0) atomicAdd(bins + b, local[b]);
}

int main(int argc, char** argv) {
  int devices = 0;
  cudaDeviceProp prop;
  CUDA_CHECK(cudaGetDeviceCount(&devices));
  CUDA_CHECK(cudaSetDevice(0));
  CUDA_CHECK(cudaGetDeviceProperties(&prop, 0));
  fprintf(stderr, "Device 0 of %d: %s, compute %d.%d, %d SMs, %zu MiB, %zu bytes of shared memory per block\n", devices,
          prop.name, prop.major, prop.minor, prop.multiProcessorCount, prop.totalGlobalMem >> 20,
          prop.sharedMemPerBlock);

  static unsigned char buffer[SIZE];
  unsigned int expected[NUM_BINS] = {0}, bins[NUM_BINS];
  uint32_t seed = 2024;
  for (int i = 0; i < SIZE; i++) {
    seed = seed * 1664525u + 1013904223u;
    buffer[i] = (seed >> 25) + ((seed >> 16) & 127);
    expected[buffer[i]]++;
  }

  unsigned char* d_buffer;
  unsigned int* d_bins;
  CUDA_CHECK(cudaMalloc((void**)&d_buffer, SIZE));
  CUDA_CHECK(cudaMalloc((void**)&d_bins, sizeof bins));
  CUDA_CHECK(cudaMemcpy(d_buffer, buffer, SIZE, cudaMemcpyHostToDevice));
  CUDA_CHECK(cudaMemset(d_bins, 0, sizeof bins));
  int blocks = min(2 * prop.multiProcessorCount, 96);
  histogram_kernel<<<blocks, 4 * prop.warpSize>>>((const uchar4*)d_buffer, SIZE / 4, d_bins);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaMemcpy(bins, d_bins, sizeof bins, cudaMemcpyDeviceToHost));

  for (int b = 15; b < NUM_BINS; b += 56) printf("bin %3d: %u\n", b, bins[b]);
  CUDA_CHECK(cudaFree(d_buffer));
  CUDA_CHECK(cudaFree(d_bins));
  CUDA_CHECK(cudaDeviceReset());
  return memcmp(bins, expected, sizeof bins) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
