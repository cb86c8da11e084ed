// Step 3: y = a·x + y, with one thread for each element, and a check of the answer.
#include <cmath>
#include <cstdio>
#include <gpukit/runtime.hpp>
#include <vector>

__global__ void saxpy(int count, float a, const float* x, float* y) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) y[index] = a * x[index] + y[index];  // the last block may reach past the end
}

int main() try {
  constexpr int count = 1'000'000;
  constexpr int threads = 256;
  const gpukit::device_buffer<float> x(std::vector<float>(count, 1));
  gpukit::device_buffer<float> y(std::vector<float>(count, 2));

  gpukit::launch(saxpy, {(count + threads - 1) / threads, threads}, count, 2.0F, x.data(), y.data());

  float max_error = 0;
  for (const float value : y.to_vector()) {
    const float error = std::abs(value - 4);
    if (error > max_error || std::isnan(error)) max_error = error;  // std::max would drop a NaN
  }
  std::printf("Max error: %f\n%s\n", max_error, max_error == 0 ? "SUCCESS" : "FAILURE");
  return max_error == 0 ? 0 : 1;
} catch (const gpukit::error& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
