// Step 2: the same sum of two vectors by one thread, by one block and by a grid of blocks, each timed.
#include <cstdio>
#include <gpukit/timer.hpp>
#include <numeric>
#include <vector>

// Each thread starts at its own element and strides by the number of threads, so any launch covers the vectors.
__global__ void add(const float* x, const float* y, float* sum, int count) {
  const int threads = gridDim.x * blockDim.x;
  for (int index = blockIdx.x * blockDim.x + threadIdx.x; index < count; index += threads) {
    sum[index] = x[index] + y[index];
  }
}

constexpr int count = 1 << 18;

bool add_with(const char* who, int blocks, int threads) {
  std::vector<float> values(count);
  std::iota(values.begin(), values.end(), 0.0F);
  const gpukit::device_buffer<float> x(values);
  const gpukit::device_buffer<float> y(std::vector<float>(count, 1));
  gpukit::device_buffer<float> sum(std::vector<float>(count, 0));

  // A kernel's first launch also loads it, which should not be timed.
  gpukit::launch(add, {1, 1}, x.data(), y.data(), sum.data(), 0);
  gpukit::milliseconds elapsed;
  {
    const gpukit::scoped_timer timer(elapsed);
    gpukit::launch(add, {blocks, threads}, x.data(), y.data(), sum.data(), count);
  }

  std::iota(values.begin(), values.end(), 1.0F);
  const bool is_right = sum.to_vector() == values;
  std::printf("%-10s %9.3f ms  %s\n", who, elapsed.count(), is_right ? "right" : "WRONG");
  return is_right;
}

int main() try {
  std::printf("%d elements on %s\n", count, gpukit::current_device_properties().name.c_str());
  return add_with("one thread", 1, 1) && add_with("one block", 1, 256) && add_with("a grid", count / 256, 256) ? 0 : 1;
} catch (const gpukit::error& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
