// SGEMM (C = alpha A B + beta C) with shared-memory tiles, a register block per thread and float4 loads and stores.
#include <cuda_runtime.h>

#include <cstdio>
#include <vector>

#define CEIL_DIV(a, b) (((a) + (b) - 1) / (b))
#define FLOAT4(x) (reinterpret_cast<float4*>(&(x))[0])

template <const int BM, const int BN, const int BK, const int TM, const int TN>
__global__ void __launch_bounds__((BM * BN) / (TM * TN))
    sgemm(int N, int K, float alpha, float* __restrict__ A, float* __restrict__ B, float beta, float* __restrict__ C) {
  static_assert(BK % 4 == 0 && TN % 4 == 0, "tiles are moved four floats at a time");
  __shared__ float As[BK][BM];
  __shared__ __align__(16) float Bs[BK][BN];
  const uint row = threadIdx.x / (BN / TN) * TM, col = threadIdx.x % (BN / TN) * TN;
  A += blockIdx.y * BM * K;
  B += blockIdx.x * BN;
  C += blockIdx.y * BM * N + blockIdx.x * BN;

  float acc[TM][TN] = {}, regA[TM], regB[TN];
  for (int k0 = 0; k0 < K; k0 += BK) {
    for (int i = threadIdx.x * 4; i < BM * BK; i += blockDim.x * 4) {
      const int m = i / BK, k = i % BK;
      const float4 v = FLOAT4(A[m * K + k0 + k]);
      As[k + 0][m] = v.x;
      As[k + 1][m] = v.y;
      As[k + 2][m] = v.z;
      As[k + 3][m] = v.w;
    }
    for (int i = threadIdx.x * 4; i < BK * BN; i += blockDim.x * 4)
      FLOAT4(Bs[i / BN][i % BN]) = FLOAT4(B[(k0 + i / BN) * N + i % BN]);
    __syncthreads();

#pragma unroll
    for (int k = 0; k < BK; ++k) {
      for (int m = 0; m < TM; ++m) regA[m] = As[k][row + m];
      for (int n = 0; n < TN; ++n) regB[n] = Bs[k][col + n];
      for (int m = 0; m < TM; ++m)
        for (int n = 0; n < TN; ++n) acc[m][n] = __fmaf_rn(regA[m], regB[n], acc[m][n]);
    }
    __syncthreads();
  }

  for (int m = 0; m < TM; ++m)
    for (int n = 0; n < TN; n += 4) {
      float4& c = FLOAT4(C[(row + m) * N + col + n]);
      c = make_float4(alpha * acc[m][n] + beta * c.x, alpha * acc[m][n + 1] + beta * c.y,
                      alpha * acc[m][n + 2] + beta * c.z, alpha * acc[m][n + 3] + beta * c.w);
    }
}

static float* upload(std::vector<float>& v, int period) {
  for (size_t i = 0; i < v.size(); ++i) v[i] = (int(i * 5 % period) - period / 3) * 0.5f;
  float* d;
  cudaMalloc(&d, v.size() * sizeof(float));
  cudaMemcpy(d, v.data(), v.size() * sizeof(float), cudaMemcpyHostToDevice);
  return d;
}

int main() {
  const int M = 128, N = 192, K = 64;
  std::vector<float> A(M * K), B(K * N), C(M * N), out(M * N);
  float *dA = upload(A, 11), *dB = upload(B, 13), *dC = upload(C, 7);

  sgemm<64, 64, 16, 8, 4><<<dim3(CEIL_DIV(N, 64), CEIL_DIV(M, 64)), 128>>>(N, K, 2.0f, dA, dB, -0.5f, dC);
  cudaMemcpy(out.data(), dC, M * N * sizeof(float), cudaMemcpyDeviceToHost);

  int errors = 0;
  double checksum = 0;
  for (int i = 0; i < M * N; ++i) {
    float sum = 0;
    for (int k = 0; k < K; ++k) sum += A[i / N * K + k] * B[k * N + i % N];
    errors += out[i] != 2.0f * sum - 0.5f * C[i];
    checksum += out[i];
  }
  printf("C[0] = %.2f, C[last] = %.2f\nchecksum %.2f, %d errors\n", out[0], out.back(), checksum, errors);
  for (float* p : {dA, dB, dC}) cudaFree(p);
  return errors ? 1 : 0;
}
