// Runs naive, tiled and padded matrix transposes from a table of kernel pointers.
#include <cstdio>
#include <vector>

constexpr int TILE_DIM = 32;
constexpr int BLOCK_ROWS = 8;

__global__ void transposeNaive(float* out, const float* in, int width, int height) {
  int x = blockIdx.x * TILE_DIM + threadIdx.x;
  int y = blockIdx.y * TILE_DIM + threadIdx.y;
  for (int j = 0; j < TILE_DIM; j += BLOCK_ROWS)
    if (x < width && y + j < height) out[x * height + y + j] = in[(y + j) * width + x];
}

template <int Padding>
__global__ void transposeTiled(float* out, const float* in, int width, int height) {
  __shared__ float tile[TILE_DIM][TILE_DIM + Padding];
  const int col0 = blockIdx.x * TILE_DIM, row0 = blockIdx.y * TILE_DIM;
  const int tx = threadIdx.x;

  for (int r = threadIdx.y; r < TILE_DIM; r += BLOCK_ROWS)
    if (row0 + r < height && col0 + tx < width) tile[r][tx] = in[(row0 + r) * width + col0 + tx];
  __syncthreads();
  for (int c = threadIdx.y; c < TILE_DIM; c += BLOCK_ROWS)
    if (col0 + c < width && row0 + tx < height) out[(col0 + c) * height + row0 + tx] = tile[tx][c];
}

typedef void (*TransposeKernel)(float*, const float*, int, int);

struct Variant {
  const char* name;
  TransposeKernel kernel;
};

int main() {
  const int width = 200, height = 139;
  const size_t bytes = width * height * sizeof(float);
  const Variant variants[] = {{"naive", transposeNaive}, {"tiled", transposeTiled<0>}, {"padded", &transposeTiled<1>}};

  std::vector<float> in(width * height), out(width * height);
  for (size_t i = 0; i < in.size(); ++i) in[i] = static_cast<float>(i + 1);

  float *d_in = nullptr, *d_out = nullptr;
  cudaMalloc(&d_in, bytes);
  cudaMalloc(&d_out, bytes);
  cudaMemcpy(d_in, in.data(), bytes, cudaMemcpyHostToDevice);

  dim3 grid((width + TILE_DIM - 1) / TILE_DIM, (height + TILE_DIM - 1) / TILE_DIM);
  int totalErrors = 0;
  for (const Variant& v : variants) {
    cudaMemset(d_out, 0, bytes);
    v.kernel<<<grid, dim3(TILE_DIM, BLOCK_ROWS)>>>(d_out, d_in, width, height);
    cudaMemcpy(out.data(), d_out, bytes, cudaMemcpyDeviceToHost);

    int errors = 0;
    for (int y = 0; y < height; ++y)
      for (int x = 0; x < width; ++x) errors += out[x * height + y] != in[y * width + x];
    std::printf("%-6s out[1] = %.0f, out[5000] = %.0f, %d errors\n", v.name, out[1], out[5000], errors);
    totalErrors += errors;
  }
  cudaFree(d_in);
  cudaFree(d_out);
  return totalErrors != 0;
}
