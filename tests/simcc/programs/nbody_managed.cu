// Advances an all-pairs gravitational n-body system that lives in managed memory.
#include <cmath>
#include <cstdio>
#include <vector>

constexpr int N = 384, TILE = 64, STEPS = 3;
constexpr float DT = 0.05f, SOFTENING = 0.1f;

__managed__ int interactions;

inline __host__ __device__ float3 operator*(float3 a, float s) { return make_float3(a.x * s, a.y * s, a.z * s); }
inline __host__ __device__ void operator+=(float3& a, float3 b) { a = make_float3(a.x + b.x, a.y + b.y, a.z + b.z); }

__host__ __device__ float3 pull(const float4& self, const float4& other) {
  float3 r = {other.x - self.x, other.y - self.y, other.z - self.z};
  float distSqr = r.x * r.x + r.y * r.y + r.z * r.z + SOFTENING;
#ifdef __CUDA_ARCH__
  float inv = rsqrtf(distSqr);
#else
  float inv = 1.0f / std::sqrt(distSqr);
#endif
  return r * (other.w * inv * inv * inv);
}

__host__ __device__ float4 moved(float4 p, float3 v) { return {p.x + v.x * DT, p.y + v.y * DT, p.z + v.z * DT, p.w}; }

__global__ void kick(const float4* pos, float3* vel) {
  __shared__ float4 tile[TILE];
  const int i = threadIdx.x + blockIdx.x * TILE;
  const float4 self = pos[i];
  float3 acc = {0.0f, 0.0f, 0.0f};
  for (int start = 0; start < N; start += TILE) {
    tile[threadIdx.x] = pos[start + threadIdx.x];
    __syncthreads();
#pragma unroll 8
    for (int j = 0; j < TILE; j++) acc += pull(self, tile[j]);
    __syncthreads();
  }
  vel[i] += acc * DT;
  atomicAdd(&interactions, N);
}

__global__ void drift(float4* pos, const float3* vel) {
  const int i = threadIdx.x + blockIdx.x * blockDim.x;
  if (i < N) pos[i] = moved(pos[i], vel[i]);
}

int main() {
  float4* pos;
  float3* vel;
  if (cudaMallocManaged(&pos, N * sizeof(float4)) || cudaMallocManaged(&vel, N * sizeof(float3))) return 2;
  for (int i = 0; i < N; i++) {
    pos[i] = make_float4(i * 7 % 31 / 16.f - 1, i * 11 % 37 / 16.f - 1, i * 13 % 41 / 16.f - 1, (1 + i % 4) / 128.f);
    vel[i] = make_float3(-pos[i].y, pos[i].x, 0.0f);
  }
  std::vector<float4> refPos(pos, pos + N);
  std::vector<float3> refVel(vel, vel + N);
  interactions = 0;

  for (int step = 0; step < STEPS; step++) {
    kick<<<N / TILE, TILE>>>(pos, vel);
    drift<<<(N + 255) / 256, 256>>>(pos, vel);
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++) refVel[i] += pull(refPos[i], refPos[j]) * DT;
    for (int i = 0; i < N; i++) refPos[i] = moved(refPos[i], refVel[i]);
  }
  if (cudaDeviceSynchronize() != cudaSuccess) return 2;

  int off = 0;
  for (int i = 0; i < N; i++)
    off += !(std::hypot(pos[i].x - refPos[i].x, pos[i].y - refPos[i].y, pos[i].z - refPos[i].z) < 1e-4f);
  for (int i : {0, 200}) printf("body %d: (%.2f, %.2f, %.2f)\n", i, pos[i].x, pos[i].y, pos[i].z);
  printf("%d interactions, %d bodies off course\n", interactions, off);
  cudaFree(pos);
  cudaFree(vel);
  return off != 0 || interactions != STEPS * N * N;
}
