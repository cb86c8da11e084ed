// Diffuses heat over a plate with a five-point Jacobi stencil on two pitched buffers.
#include <cstdio>
#include <stdexcept>
#include <utility>
#include <vector>

static void check(cudaError_t e) {
  if (e != cudaSuccess) throw std::runtime_error(cudaGetErrorString(e));
}

template <class T>
class PitchedView {
 public:
  PitchedView(int nx, int ny) { check(cudaMallocPitch(&base_, &pitch_, nx * sizeof(T), ny)); }
  __device__ T& operator()(int x, int y) const { return ((T*)((char*)base_ + y * pitch_))[x]; }
  T* data() const { return base_; }
  size_t pitch() const { return pitch_; }

 private:
  T* base_;
  size_t pitch_;
};

__global__ void jacobi_step(PitchedView<double> next, PitchedView<double> cur, int2 size) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= size.x || y >= size.y) return;
  const bool edge = x == 0 || y == 0 || x == size.x - 1 || y == size.y - 1;
  next(x, y) = edge ? cur(x, y) : 0.25 * (cur(x - 1, y) + cur(x + 1, y) + cur(x, y - 1) + cur(x, y + 1));
}

int main() try {
  const int nx = 90, ny = 61, steps = 12;
  const size_t row_bytes = nx * sizeof(double);
  std::vector<double> plate(nx * ny), result(nx * ny);
  for (int i = 0; i < nx * ny; ++i) plate[i] = i < nx ? 100 : i * 17 % 23;

  PitchedView<double> a(nx, ny), b(nx, ny);
  check(cudaMemcpy2D(a.data(), a.pitch(), plate.data(), row_bytes, row_bytes, ny, cudaMemcpyHostToDevice));
  const dim3 threads{16, 8}, blocks{(nx + 15) / 16, (ny + 7) / 8};
  for (int s = 0; s < steps; ++s) {
    jacobi_step<<<blocks, threads>>>(b, a, make_int2(nx, ny));
    check(cudaGetLastError());
    std::swap(a, b);
  }
  check(cudaMemcpy2D(result.data(), row_bytes, a.data(), a.pitch(), row_bytes, ny, cudaMemcpyDeviceToHost));
  check(cudaFree(a.data()));
  check(cudaFree(b.data()));

  for (int s = 0; s < steps; ++s) {
    const auto old = plate;
    for (int y = 1; y < ny - 1; ++y)
      for (int i = y * nx + 1; i < (y + 1) * nx - 1; ++i)
        plate[i] = 0.25 * (old[i - 1] + old[i + 1] + old[i - nx] + old[i + nx]);
  }
  for (int y : {1, 3, 30}) std::printf("T(45, %d) = %.4f\n", y, result[y * nx + 45]);
  // Every value is a small multiple of a power of two, so the comparison is exact.
  const bool same = result == plate;
  std::puts(same ? "matches the CPU" : "differs from the CPU");
  return same ? 0 : 1;
} catch (const std::exception& e) {
  std::fprintf(stderr, "error: %s\n", e.what());
  return 2;
}
