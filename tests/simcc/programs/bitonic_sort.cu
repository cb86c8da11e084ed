// Bitonic sort that handles short strides in shared memory and long strides in global memory.
#include <algorithm>
#include <iostream>
#include <vector>

using namespace std;

#define LAUNCH(kernel, grid, block, shared, ...) kernel<<<grid, block, shared>>>(__VA_ARGS__)

template <class T>
__device__ void compareExchange(T* keys, unsigned t, unsigned stride, unsigned size, unsigned base) {
  unsigned lo = 2 * t - (t & (stride - 1)), hi = lo + stride;
  bool ascending = ((base + lo) & size) == 0;
  T a = keys[lo], b = keys[hi];
  if ((a > b) == ascending) {
    keys[lo] = b;
    keys[hi] = a;
  }
}

template <class T>
__global__ void mergeGlobal(T* keys, unsigned size, unsigned stride) {
  compareExchange(keys, blockIdx.x * blockDim.x + threadIdx.x, stride, size, 0);
}

__global__ void mergeShared(unsigned* keys, unsigned firstSize, unsigned lastSize) {
  extern __shared__ unsigned chunk[];
  unsigned t = threadIdx.x, base = 2 * blockIdx.x * blockDim.x;
  chunk[t] = keys[base + t];
  chunk[t + blockDim.x] = keys[base + t + blockDim.x];

  for (unsigned size = firstSize; size <= lastSize; size <<= 1) {
    for (unsigned stride = min(size / 2, blockDim.x); stride > 0; stride >>= 1) {
      __syncthreads();
      compareExchange(chunk, t, stride, size, base);
    }
  }
  __syncthreads();
  keys[base + t] = chunk[t];
  keys[base + t + blockDim.x] = chunk[t + blockDim.x];
}

int main() {
  const unsigned N = 4096, THREADS = 128, CHUNK = 2 * THREADS, BLOCKS = N / CHUNK;
  vector<unsigned> keys(N), sorted(N);
  generate(keys.begin(), keys.end(), [x = 88172645u]() mutable {
    x ^= x << 13;
    x ^= x >> 17;
    x ^= x << 5;
    return x % 100000;
  });

  unsigned* dKeys;
  cudaMalloc(&dKeys, N * sizeof(unsigned));
  cudaMemcpy(dKeys, keys.data(), N * sizeof(unsigned), cudaMemcpyDefault);

  LAUNCH(mergeShared, BLOCKS, THREADS, CHUNK * sizeof(unsigned), dKeys, 2, CHUNK);
  for (unsigned size = 2 * CHUNK; size <= N; size *= 2) {
    for (unsigned stride = size / 2; stride >= CHUNK; stride /= 2)
      LAUNCH(mergeGlobal, BLOCKS, THREADS, 0, dKeys, size, stride);
    LAUNCH(mergeShared, BLOCKS, THREADS, CHUNK * sizeof(unsigned), dKeys, size, size);
  }
  cudaMemcpy(sorted.data(), dKeys, N * sizeof(unsigned), cudaMemcpyDefault);
  cudaFree(dKeys);

  sort(keys.begin(), keys.end());
  unsigned misplaced = 0;
  for (unsigned i = 0; i < N; i++) misplaced += sorted[i] != keys[i];
  cout << "min " << sorted.front() << ", median " << sorted[N / 2] << ", max " << sorted.back() << endl;
  cout << misplaced << " keys misplaced" << endl;
  return misplaced != 0;
}
