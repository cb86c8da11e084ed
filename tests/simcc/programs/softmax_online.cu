// Row-wise online softmax with one warp per row, dispatched on the row length by a launch macro.
#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdio>
#include <vector>

namespace llm::kernels {

constexpr unsigned kFullMask = 0xffffffffu;

struct __align__(8) MaxSum {
  float m, d;
};

__device__ __forceinline__ MaxSum merge(MaxSum a, MaxSum b) {
  const float m = fmaxf(a.m, b.m);
  return {m, a.d * __expf(a.m - m) + b.d * __expf(b.m - m)};
}

template <int kItems>
__global__ void softmax_kernel(float* __restrict__ y, const float* __restrict__ x, int rows, int cols) {
  const int row = blockIdx.x * blockDim.y + threadIdx.y;
  if (row >= rows) return;

  float v[kItems];
  MaxSum s{-FLT_MAX, 0.f};
#pragma unroll
  for (int i = 0; i < kItems; ++i) {
    const int c = i * 32 + threadIdx.x;
    v[i] = c < cols ? __ldg(x + row * cols + c) : -INFINITY;
    s = merge(s, {v[i], 1.f});
  }
  for (int step = 16; step >= 1; step >>= 1)
    s = merge(s, {__shfl_xor_sync(kFullMask, s.m, step), __shfl_xor_sync(kFullMask, s.d, step)});
#pragma unroll
  for (int i = 0; i < kItems; ++i)
    if (const int c = i * 32 + threadIdx.x; c < cols) y[row * cols + c] = __fdividef(__expf(v[i] - s.m), s.d);
}

}  // namespace llm::kernels

#define LAUNCH_SOFTMAX(ITEMS)                                                                            \
  case ITEMS:                                                                                            \
    llm::kernels::softmax_kernel<(ITEMS)><<<(rows + 3) / 4, dim3(32, 4), 0, stream>>>(y, x, rows, cols); \
    return cudaGetLastError();

cudaError_t softmax(float* y, const float* x, int rows, int cols, cudaStream_t stream = nullptr) {
  switch ((cols + 31) / 32) {
    LAUNCH_SOFTMAX(1)
    LAUNCH_SOFTMAX(4)
    LAUNCH_SOFTMAX(8)
  }
  return cudaErrorInvalidValue;
}

int main() {
  const int rows = 101;
  int bad = 0;
  for (int cols : {20, 100, 256}) {
    std::vector<float> x(rows * cols), y(rows * cols);
    for (int i = 0; i < rows * cols; ++i) x[i] = 90.f + (i * 73 % 257) / 16.f;
    const size_t bytes = x.size() * sizeof(float);
    float *d_x, *d_y;
    cudaMalloc(&d_x, bytes);
    cudaMalloc(&d_y, bytes);
    cudaMemcpy(d_x, x.data(), bytes, cudaMemcpyHostToDevice);
    if (softmax(d_y, d_x, rows, cols) != cudaSuccess) return 2;
    cudaMemcpy(y.data(), d_y, bytes, cudaMemcpyDeviceToHost);
    cudaFree(d_x);
    cudaFree(d_y);

    for (int r = 0; r < rows; ++r) {
      double sum = 0;
      for (int c = 0; c < cols; ++c) sum += std::exp(double(x[r * cols + c]));
      for (int i = r * cols; i < (r + 1) * cols; ++i) bad += !(std::abs(y[i] - std::exp(double(x[i])) / sum) < 1e-5);
    }
    const auto top = std::max_element(y.begin(), y.begin() + cols);
    std::printf("%3d columns: row 0 peaks at %d with p = %.3f\n", cols, int(top - y.begin()), *top);
  }
  std::printf("%d mismatches\n", bad);
  return bad != 0;
}
