// RMS norm over packed pairs of half and bfloat16 values, accumulating in float with one block per token.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cmath>
#include <iomanip>
#include <iostream>
#include <type_traits>
#include <vector>

namespace {

constexpr int kTokens = 48, kHidden = 768, kThreads = 128;
constexpr float kEps = 1e-5f;

__device__ inline float2 unpack(half2 v) { return __half22float2(v); }
__device__ inline float2 unpack(__nv_bfloat162 v) { return __bfloat1622float2(v); }

template <typename T2>
__device__ inline T2 pack(float x, float y) {
  if constexpr (std::is_same_v<T2, half2>)
    return __floats2half2_rn(x, y);
  else
    return __floats2bfloat162_rn(x, y);
}

template <typename T2>
__global__ void rms_norm_kernel(T2* out, const T2* in, const T2* weight, int pairs) {
  __shared__ float warp_sums[kThreads / 32];
  __shared__ float inv_rms;
  const int64_t offset = int64_t{blockIdx.x} * pairs;

  float ss = 0.0f;
  for (int i = threadIdx.x; i < pairs; i += blockDim.x) {
    const auto [x, y] = unpack(in[offset + i]);
    ss += x * x + y * y;
  }
  for (int m = 16; m; m >>= 1) ss += __shfl_xor_sync(~0u, ss, m, 32);
  if ((threadIdx.x & 31) == 0) warp_sums[threadIdx.x >> 5] = ss;
  __syncthreads();
  if (threadIdx.x == 0) {
    float total = 0.0f;
    for (float s : warp_sums) total += s;
    inv_rms = rsqrtf(total / (2 * pairs) + kEps);
  }
  __syncthreads();
  for (int i = threadIdx.x; i < pairs; i += blockDim.x) {
    const float2 v = unpack(in[offset + i]);
    out[offset + i] = __hmul2(pack<T2>(v.x * inv_rms, v.y * inv_rms), weight[i]);
  }
}

template <typename T, typename T2>
bool test(const char* name, float tolerance) {
  std::vector<T> x(kTokens * kHidden), w(kHidden), y(x.size());
  for (size_t i = 0; i < x.size(); ++i) x[i] = T((int(i * 29 % 61) - 30) / 8.0f);
  for (int i = 0; i < kHidden; ++i) w[i] = T(0.5f + (i % 9) / 8.0f);

  T2 *d_x, *d_w, *d_y;
  cudaMalloc(&d_x, x.size() * sizeof(T));
  cudaMalloc(&d_w, w.size() * sizeof(T));
  cudaMalloc(&d_y, y.size() * sizeof(T));
  cudaMemcpy(d_x, x.data(), x.size() * sizeof(T), cudaMemcpyHostToDevice);
  cudaMemcpy(d_w, w.data(), w.size() * sizeof(T), cudaMemcpyHostToDevice);
  rms_norm_kernel<T2><<<kTokens, kThreads>>>(d_y, d_x, d_w, kHidden / 2);
  bool ok = cudaMemcpy(y.data(), d_y, y.size() * sizeof(T), cudaMemcpyDeviceToHost) == cudaSuccess;
  for (auto* p : {d_x, d_w, d_y}) cudaFree(p);

  for (int row = 0; row < kTokens * kHidden; row += kHidden) {
    double ss = 0;
    for (int i = 0; i < kHidden; ++i) ss += float(x[row + i]) * float(x[row + i]);
    for (int i = 0; i < kHidden; ++i) {
      const double ref = float(x[row + i]) / std::sqrt(ss / kHidden + kEps) * float(w[i]);
      ok &= std::abs(float(y[row + i]) - ref) <= tolerance * std::abs(ref);
    }
  }
  std::cout << name << std::fixed << std::setprecision(2) << ": y[0] = " << float(y[0])
            << ", y[last] = " << float(y.back()) << (ok ? ", ok\n" : ", MISMATCH\n");
  return ok;
}

}  // namespace

int main() {
  const bool fp16 = test<half, half2>("fp16", 2e-3f);
  const bool bf16 = test<__nv_bfloat16, __nv_bfloat162>("bf16", 1.6e-2f);
  return fp16 && bf16 ? 0 : 1;
}
