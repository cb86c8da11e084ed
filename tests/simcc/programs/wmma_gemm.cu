// Multiplies half-precision matrices on tensor cores, one 16x16 output tile per warp, and applies a ReLU.
#include <cuda_fp16.h>
#include <mma.h>
#include <stdio.h>

using namespace nvcuda;

const int WMMA_M = 16, WMMA_N = 16, WMMA_K = 16;

__global__ void toHalf(half* out, const float* in, int n) {
  int i = blockDim.x * blockIdx.x + threadIdx.x;
  if (i < n) out[i] = __float2half(in[i]);
}

// A is row-major M x K, B is column-major K x N, and C is row-major M x N.
__global__ void gemmRelu(const half* a, const half* b, float* c, int M, int N, int K) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize * WMMA_M;
  int col = (blockIdx.y * blockDim.y + threadIdx.y) * WMMA_N;
  if (row >= M || col >= N) return;

  wmma::fragment<wmma::matrix_a, WMMA_M, WMMA_N, WMMA_K, half, wmma::row_major> aFrag;
  wmma::fragment<wmma::matrix_b, WMMA_M, WMMA_N, WMMA_K, half, wmma::col_major> bFrag;
  wmma::fragment<wmma::accumulator, WMMA_M, WMMA_N, WMMA_K, float> acc;
  wmma::fill_fragment(acc, 0.0f);

  for (int k = 0; k < K; k += WMMA_K) {
    wmma::load_matrix_sync(aFrag, a + row * K + k, K);
    wmma::load_matrix_sync(bFrag, b + col * K + k, K);
    wmma::mma_sync(acc, aFrag, bFrag, acc);
  }
  for (int i = 0; i < acc.num_elements; i++) acc.x[i] = fmaxf(acc.x[i], 0.0f);
  wmma::store_matrix_sync(c + row * N + col, acc, N, wmma::mem_row_major);
}

int main() {
  const int M = 80, N = 48, K = 64, INPUTS = (M + N) * K;
  float *inputs = new float[INPUTS], *c = new float[M * N];
  unsigned state = 7;
  for (int i = 0; i < INPUTS; i++) {
    state = state * 1103515245u + 12345u;
    inputs[i] = ((int)((state >> 16) % 9) - 4) * 0.5f;
  }
  const float *a = inputs, *b = inputs + M * K;

  float *d_inputs, *d_c;
  half* d_halves;
  cudaMalloc((void**)&d_inputs, INPUTS * sizeof(float));
  cudaMalloc((void**)&d_halves, INPUTS * sizeof(half));
  cudaMalloc((void**)&d_c, M * N * sizeof(float));
  cudaMemcpy(d_inputs, inputs, INPUTS * sizeof(float), cudaMemcpyHostToDevice);
  toHalf<<<(INPUTS + 255) / 256, 256>>>(d_halves, d_inputs, INPUTS);

  dim3 gridDim, blockDim(64, 2);
  gridDim.x = (M + 2 * WMMA_M - 1) / (2 * WMMA_M);
  gridDim.y = (N + 2 * WMMA_N - 1) / (2 * WMMA_N);
  gemmRelu<<<gridDim, blockDim>>>(d_halves, d_halves + M * K, d_c, M, N, K);
  if (cudaMemcpy(c, d_c, M * N * sizeof(float), cudaMemcpyDeviceToHost) != cudaSuccess) return 2;

  int errors = 0, positive = 0;
  double checksum = 0.0;
  for (int i = 0; i < M * N; i++) {
    float ref = 0.0f;
    for (int k = 0; k < K; k++) ref += a[i / N * K + k] * b[i % N * K + k];
    if (c[i] != fmaxf(ref, 0.0f)) errors++;
    if (c[i] > 0.0f) positive++;
    checksum += c[i];
  }
  printf("%d of %d outputs are positive\n", positive, M * N);
  printf("checksum %.2f, %d errors\n", checksum, errors);

  cudaFree(d_inputs);
  cudaFree(d_halves);
  cudaFree(d_c);
  delete[] inputs;
  delete[] c;
  return errors > 0;
}
