// A generic reduction built on warp shuffles, used with several element types and operators.
#include <cuda_runtime.h>

#include <iostream>
#include <numeric>
#include <vector>

struct Plus {
  template <typename T>
  __host__ __device__ T operator()(T a, T b) const {
    return a + b;
  }
};

struct Max {
  template <typename T>
  __host__ __device__ T operator()(T a, T b) const {
    return a < b ? b : a;
  }
};

template <typename T, typename Op>
__inline__ __device__ T warpReduce(T val, Op op) {
  for (int offset = warpSize / 2; offset > 0; offset /= 2) val = op(val, __shfl_down_sync(0xffffffff, val, offset));
  return val;
}

template <typename T, typename Op>
__global__ void deviceReduce(const T* in, T* out, int n, T identity, Op op) {
  static __shared__ T partial[32];
  const int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;

  T val = identity;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) val = op(val, in[i]);
  val = warpReduce(val, op);
  if (lane == 0) partial[warp] = val;
  __syncthreads();

  if (warp == 0) {
    val = warpReduce(lane < blockDim.x / warpSize ? partial[lane] : identity, op);
    if (lane == 0) out[blockIdx.x] = val;
  }
}

template <typename T, typename Op, typename Gen>
bool run(const char* name, T identity, Op op, Gen gen) {
  constexpr int n = 50000, blocks = 24;
  std::vector<T> host(n);
  for (int i = 0; i < n; ++i) host[i] = gen(i);

  T *in, *partials, *out;
  cudaMalloc(&in, n * sizeof(T));
  cudaMalloc(&partials, blocks * sizeof(T));
  cudaMalloc(&out, sizeof(T));
  cudaMemcpy(in, host.data(), n * sizeof(T), cudaMemcpyHostToDevice);
  deviceReduce<<<blocks, 256>>>(in, partials, n, identity, op);
  deviceReduce<<<1, 64>>>(partials, out, blocks, identity, op);

  T result{};
  const bool copied = cudaMemcpy(&result, out, sizeof(T), cudaMemcpyDeviceToHost) == cudaSuccess;
  for (T* p : {in, partials, out}) cudaFree(p);
  std::cout << name << ": " << result << '\n';
  return copied && result == std::accumulate(host.begin(), host.end(), identity, op);
}

int main() {
  std::cout.precision(12);
  bool ok = run("sum of squares", 0LL, Plus{}, [](int i) { return 1LL * i * i; });
  ok &= run("sum of eighths", 0.0, Plus{}, [](int i) { return (i % 29) / 8.0; });
  ok &= run("largest float", -1e30f, Max{}, [](int i) { return float(i * 7919 % 100003) - 0.5f; });
  std::cout << (ok ? "PASSED" : "FAILED") << std::endl;
  return ok ? 0 : 1;
}
