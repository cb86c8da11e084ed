#include <cstdio>
#include <gpukit/gemm.hpp>
#include <vector>

int main() try {
  const gpukit::device_buffer<float> a(std::vector<float>{1, 2, 3, 4, 5, 6});
  const gpukit::device_buffer<float> b(std::vector<float>{7, 8, 9});
  gpukit::device_buffer<float> c(2);
  gpukit::gemm(gpukit::row_major(a.data(), 2, 3), gpukit::row_major(b.data(), 3, 1), gpukit::row_major(c.data(), 2, 1));

  const std::vector<float> product = c.to_vector();
  std::printf("%s: %g %g\n", gpukit::vendor::native::name, product[0], product[1]);
  return product == std::vector<float>{50, 122} ? 0 : 1;
} catch (const gpukit::error& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
