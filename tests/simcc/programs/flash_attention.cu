// Causal flash attention that streams key and value tiles through shared memory, with one query row per thread.
#include <cuda_runtime.h>
#include <math.h>
#include <stdio.h>

#include <vector>

struct AttentionParams {
  const float *q, *k, *v;
  float* o;
  int seq_len, tile_len;
  float scale;
};

template <int HEAD_DIM, bool CAUSAL = true>
__global__ void flash_fwd(const AttentionParams p) {
  extern __shared__ __align__(16) unsigned char smem[];
  float* k_tile = reinterpret_cast<float*>(smem);
  float* v_tile = k_tile + p.tile_len * HEAD_DIM;
  const int head = blockIdx.y * p.seq_len * HEAD_DIM, row = blockIdx.x * blockDim.x + threadIdx.x;
  const int kv_end = CAUSAL ? (blockIdx.x + 1) * blockDim.x : p.seq_len;

  float q[HEAD_DIM], acc[HEAD_DIM] = {0.f}, m = -INFINITY, l = 0.f;
  for (int d = 0; d < HEAD_DIM; d++) q[d] = p.q[head + row * HEAD_DIM + d] * p.scale;

  for (int start = 0; start < kv_end; start += p.tile_len) {
    for (int i = threadIdx.x; i < p.tile_len * HEAD_DIM; i += blockDim.x) {
      k_tile[i] = p.k[head + start * HEAD_DIM + i];
      v_tile[i] = p.v[head + start * HEAD_DIM + i];
    }
    __syncthreads();
    for (int j = 0; j < p.tile_len; j++) {
      if (CAUSAL && start + j > row) break;
      float s = 0.f;
      for (int d = 0; d < HEAD_DIM; d++) s += q[d] * k_tile[j * HEAD_DIM + d];
      const float m_new = max(m, s), rescale = __expf(m - m_new), weight = __expf(s - m_new);
      for (int d = 0; d < HEAD_DIM; d++) acc[d] = acc[d] * rescale + weight * v_tile[j * HEAD_DIM + d];
      l = l * rescale + weight;
      m = m_new;
    }
    __syncthreads();
  }
  for (int d = 0; d < HEAD_DIM; d++) p.o[head + row * HEAD_DIM + d] = acc[d] * __frcp_rn(l);
}

int main() {
  constexpr int H = 2, N = 128, D = 32, BR = 64, BC = 16, SIZE = H * N * D;
  std::vector<float> qkv(3 * SIZE), out(SIZE);
  unsigned seed = 42;
  for (float& x : qkv) x = ((seed = seed * 1664525u + 1013904223u) >> 24) / 64.f - 2.f;
  const float *Q = qkv.data(), *K = Q + SIZE, *V = K + SIZE;

  float* buf;
  cudaMalloc(&buf, 4 * SIZE * sizeof(float));
  cudaMemcpy(buf, Q, 3 * SIZE * sizeof(float), cudaMemcpyHostToDevice);
  AttentionParams params{buf, buf + SIZE, buf + 2 * SIZE, buf + 3 * SIZE, N, BC, 1.f / sqrtf(D)};
  const int smem_bytes = 2 * BC * D * sizeof(float);
  auto kernel = flash_fwd<D>;
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, smem_bytes);
  kernel<<<dim3(N / BR, H), BR, smem_bytes>>>(params);
  cudaMemcpy(out.data(), params.o, SIZE * sizeof(float), cudaMemcpyDeviceToHost);
  cudaFree(buf);

  int mismatches = 0;
  for (int i = 0; i < H * N; i++) {
    double ref[D] = {}, total = 0;
    for (int j = i / N * N; j <= i; j++) {
      double s = 0;
      for (int d = 0; d < D; d++) s += Q[i * D + d] * K[j * D + d];
      const double w = exp(s * params.scale);
      for (int d = 0; d < D; d++) ref[d] += w * V[j * D + d];
      total += w;
    }
    for (int d = 0; d < D; d++) mismatches += !(fabs(out[i * D + d] - ref[d] / total) < 1e-4);
  }
  for (int h = 0; h < H; h++)
    printf("head %d: O[5][0] = %.2f, O[100][7] = %.2f\n", h, out[(h * N + 5) * D], out[(h * N + 100) * D + 7]);
  printf("%d mismatches\n", mismatches);
  return mismatches != 0;
}
