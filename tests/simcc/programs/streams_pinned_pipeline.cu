// Overlaps copies and kernels on pinned memory across four streams, and joins them with events for a final sum.
#include <array>
#include <cstdint>
#include <cstdlib>
#include <iostream>

#define CHECK(expr)                                              \
  if (cudaError_t e = (expr); e != cudaSuccess) {                \
    std::cerr << #expr << ": " << cudaGetErrorString(e) << '\n'; \
    std::exit(2);                                                \
  }

struct Affine {
  int scale, shift;
  __host__ __device__ int operator()(int x) const { return scale * x + shift; }
};

template <typename F>
__global__ void transform(int* data, int n, F f) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) data[i] = f(data[i]);
}

static __global__ void total(const int* data, int n, unsigned long long* sum) {
  unsigned long long mine = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) mine += data[i];
  atomicAdd(sum, mine);
}

int main() {
  constexpr int kStreams = 4, kChunk = 10'000, kN = kStreams * kChunk;
  int *host, *device;
  unsigned long long *hostSum, *deviceSum;
  CHECK(cudaMallocHost(&host, kN * sizeof(int)));
  CHECK(cudaHostAlloc(&hostSum, sizeof *hostSum, cudaHostAllocDefault));
  CHECK(cudaMalloc(&device, kN * sizeof(int)));
  CHECK(cudaMalloc(&deviceSum, sizeof *deviceSum));
  for (int i = 0; i < kN; ++i) host[i] = i % 1009;

  std::array<cudaStream_t, kStreams> streams;
  std::array<cudaEvent_t, kStreams> ready;
  cudaStream_t join;
  cudaEvent_t start, stop;
  for (auto& s : streams) CHECK(cudaStreamCreate(&s));
  for (auto& ev : ready) CHECK(cudaEventCreateWithFlags(&ev, cudaEventDisableTiming));
  CHECK(cudaStreamCreateWithFlags(&join, cudaStreamNonBlocking));
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&stop));

  CHECK(cudaEventRecord(start, join));
  CHECK(cudaMemsetAsync(deviceSum, 0, sizeof *deviceSum, join));
  for (int s = 0; s < kStreams; ++s) {
    const int offset = s * kChunk;
    CHECK(cudaMemcpyAsync(&device[offset], &host[offset], kChunk * sizeof(int), cudaMemcpyHostToDevice, streams[s]));
    transform<<<16, 256, 0, streams[s]>>>(device + offset, kChunk, Affine{s + 2, 7});
    CHECK(cudaEventRecord(ready[s], streams[s]));
    CHECK(cudaMemcpyAsync(&host[offset], &device[offset], kChunk * sizeof(int), cudaMemcpyDeviceToHost, streams[s]));
    CHECK(cudaStreamWaitEvent(join, ready[s], 0));
  }
  total<<<8, 128, 0, join>>>(device, kN, deviceSum);
  CHECK(cudaMemcpyAsync(hostSum, deviceSum, sizeof *hostSum, cudaMemcpyDeviceToHost, join));
  CHECK(cudaEventRecord(stop, join));
  CHECK(cudaEventSynchronize(stop));
  for (auto s : streams) CHECK(cudaStreamSynchronize(s));
  float ms = 0;
  CHECK(cudaEventElapsedTime(&ms, start, stop));
  std::cerr << "elapsed: " << ms << " ms\n";

  std::uint64_t expectedSum = 0;
  bool ok = true;
  for (int i = 0; i < kN; ++i) {
    const int expected = (i / kChunk + 2) * (i % 1009) + 7;
    ok = ok && host[i] == expected;
    expectedSum += expected;
  }
  ok = ok && *hostSum == expectedSum;
  std::cout << "last element " << host[kN - 1] << "\nsum " << *hostSum << (ok ? "\nOK\n" : "\nWRONG\n");

  for (auto s : streams) cudaStreamDestroy(s);
  for (auto ev : ready) cudaEventDestroy(ev);
  cudaStreamDestroy(join);
  cudaEventDestroy(start);
  cudaEventDestroy(stop);
  cudaFreeHost(host);
  cudaFreeHost(hostSum);
  cudaFree(device);
  cudaFree(deviceSum);
  return ok ? 0 : 1;
}
