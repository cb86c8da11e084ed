// The contestant's file: replace it and run `make TARGETS=hgemm`. docs/hgemm.md has the rules.
#include <gpukit/gemm.hpp>

/// Enqueues C = A·B in the default stream, where a plain <<<grid, block>>> goes.
/// A is M×K, B is K×N and C is M×N, all row-major and in device memory.
void custom_hgemm(const gpukit::half* a, const gpukit::half* b, gpukit::half* c, int m, int n, int k) {
  gpukit::gemm(gpukit::row_major(a, m, k), gpukit::row_major(b, k, n), gpukit::row_major(c, m, n));
}
