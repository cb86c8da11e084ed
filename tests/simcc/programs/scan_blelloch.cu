// Work-efficient exclusive prefix sum that recurses on the block totals to handle arrays of any length.
#include <iostream>
#include <vector>
using namespace std;

const int THREADS = 64;
const int SECTION = 2 * THREADS;
#define PAD(i) ((i) + ((i) >> 5))

__global__ void scanSections(int* data, int* totals, int n) {
  __shared__ int temp[PAD(SECTION)];
  int t = threadIdx.x, base = blockIdx.x * SECTION;
  for (int i = t; i < SECTION; i += THREADS) temp[PAD(i)] = base + i < n ? data[base + i] : 0;

  for (int stride = 1; stride < SECTION; stride *= 2) {
    __syncthreads();
    int right = (t + 1) * 2 * stride - 1;
    if (right < SECTION) temp[PAD(right)] += temp[PAD(right - stride)];
  }
  if (t == 0) {
    totals[blockIdx.x] = temp[PAD(SECTION - 1)];
    temp[PAD(SECTION - 1)] = 0;
  }
  for (int stride = SECTION / 2; stride > 0; stride /= 2) {
    int right = (t + 1) * 2 * stride - 1;
    if (right < SECTION) {
      int left = temp[PAD(right - stride)];
      temp[PAD(right - stride)] = temp[PAD(right)];
      temp[PAD(right)] += left;
    }
    __syncthreads();
  }
  for (int i = t; i < SECTION && base + i < n; i += THREADS) data[base + i] = temp[PAD(i)];
}

__global__ void addOffsets(int* data, const int* offsets, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] += offsets[blockIdx.x];
}

void exclusiveScan(int* data, int n) {
  int blocks = (n + SECTION - 1) / SECTION;
  int* totals;
  cudaMalloc(&totals, blocks * sizeof(int));
  scanSections<<<blocks, THREADS>>>(data, totals, n);
  if (blocks > 1) {
    exclusiveScan(totals, blocks);
    addOffsets<<<blocks, SECTION>>>(data, totals, n);
  }
  cudaDeviceSynchronize();
  cudaFree(totals);
}

int main() {
  const int n = 20011;
  vector<int> input(n), output(n);
  for (int i = 0; i < n; i++) input[i] = (i * 31 + i / 7) % 10;

  int* d_data;
  cudaMalloc(&d_data, n * sizeof(int));
  cudaMemcpy(d_data, &input[0], n * sizeof(int), cudaMemcpyHostToDevice);
  exclusiveScan(d_data, n);
  cudaMemcpy(&output[0], d_data, n * sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(d_data);

  int running = 0;
  for (int i = 0; i < n; i++) {
    if (output[i] != running) {
      cout << "Mismatch at " << i << ": " << output[i] << " instead of " << running << endl;
      return 1;
    }
    running += input[i];
  }
  for (int i : {1, SECTION, n / 2, n - 1}) cout << "scan[" << i << "] = " << output[i] << endl;
  return 0;
}
