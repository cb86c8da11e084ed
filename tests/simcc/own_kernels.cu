// gpukit's kernels raise no alarm. With an argument, a kernel on the tiles lets all its blocks store the same tile.
#include <cstdio>
#include <gpukit/gpukit.hpp>
#include <gpukit/tile.hpp>
#include <vector>

using gpukit::half;
namespace tile = gpukit::tile;

template <class Backend>
struct same_tile {
  using block = tile::block_shape<Backend, 64, 16>;
  struct work {
    int column;
    int steps;
  };

  tile::global<block, 64, 64> a;
  gpukit::matrix_view<half, gpukit::layout::row_major> c;
  tile::pipeline<block> pipeline{2, a};

  __device__ work find(int number) const { return {0, 1 + number}; }

  template <class Stage>
  __device__ void load(const work& /*item*/, int /*step*/, Stage& stage) const {
    stage.load(a, {0, 0});
  }

  template <class Stages>
  __device__ void compute(const work& item, Stages& stages) const {
    tile::accumulator<block, 64> sums;
    stages.for_each([&](auto stage) { sums.multiply_add(stage[a], stage[a]); });
    tile::store(c, {0, item.column}, sums.wait());  // at same_tile
  }
};

int main(int count, char** /*arguments*/) {
  constexpr int m = 136, n = 264, k = 200, padding = 8;
  const gpukit::device_buffer<half> ones(std::vector<half>(n * k, 1));
  gpukit::device_buffer<half> product(m * (n + padding)), transposed(m * n);
  gpukit::device_buffer<float> total(1);
  const auto a = gpukit::row_major(ones.data(), m, k);
  const auto b = gpukit::col_major(ones.data(), k, n);
  const auto c = gpukit::row_major(product.data(), m, n, n + padding);

  if (count > 1) tile::launch<same_tile>({}, a, c);

  using gpukit::gemm_kernel;
  gpukit::gemm(a, b, c, gpukit::gemm_options().plan({gemm_kernel::hopper, 128, 256, 2}));
  gpukit::gemm(1, a, b, 1, c, gpukit::gemm_options().plan({gemm_kernel::hopper, 64, 64, 1, 1, 2}));
  gpukit::gemm(1, a, b, 1, c, gpukit::gemm_options().plan({gemm_kernel::mma_sync, 128, 128}));

  // These ends and indices make no sense.
  const gpukit::device_buffer<int> ends(std::vector{-5, 70, 30, 9999});
  const gpukit::device_buffer<int> rows(std::vector<int>(m, 1 << 30));
  gpukit::device_buffer<half> routed(m * 64);
  gpukit::gemm(gpukit::grouped(gpukit::gathered(a, rows.data(), m), ends.data(), 4),
               gpukit::batched(gpukit::col_major(ones.data(), k, 64), 4, 64 * k),
               gpukit::row_major(routed.data(), m, 64));

  gpukit::copy(c, gpukit::col_major(transposed.data(), m, n));
  gpukit::sum(transposed.data() + 1, m * n - 1, total.data());
  std::printf("%g\n", total.to_vector()[0] / (m * n - 1));
}
