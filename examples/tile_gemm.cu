// A GEMM for any shape, written on gpukit's public tiles. On an H100 it becomes TMA and wgmma with a producer warp; on
// Ampere, cp.async and mma.sync; and elsewhere WMMA, matrix cores or plain multiply-adds.
#include <cstdio>
#include <gpukit/tile.hpp>
#include <vector>

namespace tile = gpukit::tile;
using gpukit::half;
using gpukit::layout;

/// C = A·B, all row-major. A work item is one tile of C, and each of its steps takes `k` of A's columns.
template <class Backend>
struct tile_gemm {
  static constexpr int m = 128;
  static constexpr int n = Backend::is_hopper ? 256 : 128;
  static constexpr int k = Backend::loads_asynchronously ? 64 : 32;
  using block = tile::block_shape<Backend, m, 32>;

  tile::global<block, m, k> a;
  tile::global<block, k, n> b;
  gpukit::matrix_view<half, layout::row_major> c;

  // Two tiles above one another make a cluster, which reads its tiles of B only once.
  tile::order order{tile::count(c.rows, 2 * m) * 2, tile::count(c.columns, n)};
  tile::pipeline<block> pipeline{order.count(), tile::schedule::in_clusters(2), a, tile::multicast(b)};

  struct work {
    int row;
    int column;
    int steps;
  };

  __device__ work find(int number) const {
    const tile::index place = order[number];
    return {place.row * m, place.column * n, tile::count(a.columns(), k)};
  }

  template <class Stage>
  __device__ void load(const work& item, int step, Stage& stage) const {
    stage.load(a, {item.row, step * k});
    stage.load(b, {step * k, item.column});
  }

  template <class Stages>
  __device__ void compute(const work& item, Stages& stages) const {
    tile::accumulator<block, n> sums;
    stages.for_each([&](auto stage) { sums.multiply_add(stage[a], stage[b]); });
    tile::store(c, {item.row, item.column}, sums.wait());
  }
};

/// Returns how many elements are wrong. The inputs are small integers, so the result is exact.
int count_wrong(int rows, int columns, int depth) {
  const auto a_at = [](int row, int along) { return (row + 2 * along) % 5 - 2; };
  const auto b_at = [](int along, int column) { return (3 * along + column) % 7 - 3; };
  const auto as_half = [](int value) { return gpukit::element_traits<half>::convert(value); };
  std::vector<half> a_values(static_cast<std::size_t>(rows) * depth);
  std::vector<half> b_values(static_cast<std::size_t>(depth) * columns);
  for (int index = 0; index < rows * depth; ++index) a_values[index] = as_half(a_at(index / depth, index % depth));
  for (int index = 0; index < depth * columns; ++index)
    b_values[index] = as_half(b_at(index / columns, index % columns));

  const gpukit::device_buffer<half> a(a_values);
  const gpukit::device_buffer<half> b(b_values);
  gpukit::device_buffer<half> c(std::int64_t{rows} * columns);
  tile::launch<tile_gemm>({}, gpukit::row_major(a.data(), rows, depth), gpukit::row_major(b.data(), depth, columns),
                          gpukit::row_major(c.data(), rows, columns));

  const std::vector<half> results = c.to_vector();
  int wrong = 0;
  for (int index = 0; index < rows * columns; ++index) {
    int sum = 0;
    for (int along = 0; along < depth; ++along) sum += a_at(index / columns, along) * b_at(along, index % columns);
    if (gpukit::element_traits<int>::convert(results[index]) != sum) ++wrong;
  }
  std::printf("%dx%dx%d: %d wrong\n", rows, columns, depth, wrong);
  return wrong;
}

int main() {
  // TMA can load the first shape. The second has rows of odd lengths, so it runs on the other backend.
  const int wrong = count_wrong(300, 264, 200) + count_wrong(131, 77, 45);
  return wrong == 0 ? 0 : 1;
}
