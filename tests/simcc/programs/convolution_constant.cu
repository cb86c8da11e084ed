/* Filters an 8-bit image with a 5x5 mask held in constant memory, loading each tile with its halo. */
#include <cuda_runtime.h>
#include <device_launch_parameters.h>
#include <stdio.h>
#include <stdlib.h>

#define RADIUS 2
#define MASK_WIDTH (2 * RADIUS + 1)
#define OUT_TILE 16
#define IN_TILE (OUT_TILE + 2 * RADIUS)

__constant__ int c_mask[MASK_WIDTH][MASK_WIDTH];
__constant__ int c_divisor;

__host__ __device__ static int clampi(int v, int lo, int hi) { return min(max(v, lo), hi); }

extern "C" __global__ void convolve2D(const unsigned char* in, unsigned char* out, int width, int height) {
  __shared__ unsigned char tile[IN_TILE][IN_TILE];
  int tx = threadIdx.x, ty = threadIdx.y;
  int x = blockIdx.x * OUT_TILE + tx, y = blockIdx.y * OUT_TILE + ty;

  tile[ty][tx] = in[clampi(y - RADIUS, 0, height - 1) * width + clampi(x - RADIUS, 0, width - 1)];
  __syncthreads();

  if (tx < OUT_TILE && ty < OUT_TILE && x < width && y < height) {
    int sum = 0;
    for (int i = 0; i < MASK_WIDTH; i++)
      for (int j = 0; j < MASK_WIDTH; j++) sum += c_mask[i][j] * tile[ty + i][tx + j];
    out[y * width + x] = (unsigned char)(sum / c_divisor);
  }
}

int main() {
  const int width = 150, height = 100, size = width * height;
  int mask[MASK_WIDTH][MASK_WIDTH], divisor = 0;
  for (int i = 0; i < MASK_WIDTH; i++)
    for (int j = 0; j < MASK_WIDTH; j++) divisor += mask[i][j] = 1 + (3 * i + j * j) % 7;

  unsigned char *image = (unsigned char*)malloc(size), *result = (unsigned char*)calloc(size, 1);
  for (int i = 0; i < size; i++) image[i] = (unsigned char)((i % width * 3) ^ (i / width * 5));

  unsigned char *d_in, *d_out;
  cudaMalloc((void**)&d_in, size);
  cudaMalloc((void**)&d_out, size);
  cudaMemcpy(d_in, image, size, cudaMemcpyHostToDevice);
  cudaMemcpyToSymbol(c_mask, mask, sizeof(mask));
  cudaMemcpyToSymbol(c_divisor, &divisor, sizeof(int), 0, cudaMemcpyHostToDevice);

  dim3 dimBlock(IN_TILE, IN_TILE, 1);
  dim3 dimGrid(ceil(width / (float)OUT_TILE), ceil(height / (float)OUT_TILE), 1);
  convolve2D<<<dimGrid, dimBlock>>>(d_in, d_out, width, height);
  cudaMemcpy(result, d_out, size, cudaMemcpyDeviceToHost);

  int wrong = 0;
  unsigned int hash = 5381;
  for (int p = 0; p < size; p++) {
    int sum = 0, x = p % width - RADIUS, y = p / width - RADIUS;
    for (int i = 0; i < MASK_WIDTH; i++)
      for (int j = 0; j < MASK_WIDTH; j++)
        sum += mask[i][j] * image[clampi(y + i, 0, height - 1) * width + clampi(x + j, 0, width - 1)];
    if (result[p] != sum / divisor) wrong++;
    hash = hash * 33 + result[p];
  }
  printf("corners: %d %d %d %d\n", result[0], result[width - 1], result[size - width], result[size - 1]);
  printf("hash %08x, %d wrong pixels\n", hash, wrong);

  cudaFree(d_in);
  cudaFree(d_out);
  free(image);
  free(result);
  return wrong ? 1 : 0;
}
