// y = A·x for a square matrix in compressed rows. A row's length is uniform round `row_length`, and its columns are
// random within a band round the diagonal. The bandwidth counts A, x and y once each.
#include <gpukit/warp/reduce.hpp>
#include <vector>

#include "cases/case.hpp"

namespace bench::cases::spmv {
namespace {

constexpr int band = 4096;

struct sparse_matrix {
  int rows;
  const unsigned* starts;
  const unsigned* columns;
  const float* values;
};

/// A group of `width` lanes takes a row.
template <class Vendor>
__global__ void __launch_bounds__(block_size) spmv_kernel(sparse_matrix a, const float* x, float* y, int width) {
  const std::int64_t row = std::int64_t{blockIdx.x} * (block_size / width) + threadIdx.x / width;
  const unsigned lane = threadIdx.x % width;
  float sum = 0;
  if (row < a.rows) {
    for (unsigned i = a.starts[row] + lane; i < a.starts[row + 1]; i += width) sum += a.values[i] * x[a.columns[i]];
  }
  gpukit::op::plus add;
  sum = gpukit::detail::reduce_lane_groups<Vendor>(sum, add, width);
  if (row < a.rows && lane == 0) y[row] = sum;
}

std::vector<unsigned> make_starts(int rows, std::int64_t row_length, std::uint64_t seed) {
  std::vector<unsigned> starts{0};
  for (int row = 0; row < rows; ++row) {
    const std::int64_t end =
        starts.back() + 1 + static_cast<std::int64_t>(uniform_at(seed, row) * (2.0 * row_length - 1));
    if (end > INT32_MAX) trial::skip("more elements than 32-bit indices reach");
    starts.push_back(end);
  }
  return starts;
}

/// A row's columns lie one in each of equal parts of its band, which wraps round at the matrix's edges.
std::vector<unsigned> make_columns(const std::vector<unsigned>& starts, std::uint64_t seed) {
  const std::size_t rows = starts.size() - 1;
  std::vector<unsigned> columns(starts.back());
  for (std::size_t row = 0; row < rows; ++row) {
    const double part = double{band} / (starts[row + 1] - starts[row]);
    for (unsigned i = starts[row]; i < starts[row + 1]; ++i) {
      const auto within = static_cast<std::size_t>((i - starts[row] + double{uniform_at(seed, i)}) * part);
      columns[i] = (rows * band + row - band / 2 + within) % rows;
    }
  }
  return columns;
}

struct benchmark {
  static constexpr const char* summary = "A sparse matrix in compressed rows times a vector";
  static parameter_list parameters() {
    return {count("rows", {1, 1 << 28}, {1 << 21}, {1 << 18, 1 << 21}, {70}),
            count("row_length", {1, band / 2}, {8, 32}, powers(4, 128), {3, 300})};
  }

  template <class Vendor>
  static void run(trial& here) {
    const int rows = static_cast<int>(here.number("rows"));
    const std::int64_t row_length = here.number("row_length");
    const std::vector<unsigned> starts = make_starts(rows, row_length, here.next_seed());
    const auto values = here.input<float>(starts.back());
    const std::vector<unsigned> columns = make_columns(starts, here.next_seed());
    const sparse_matrix a{rows, here.upload(starts).data, here.upload(columns).data, values.data};
    const auto x = here.input<float>(rows);
    const auto y = here.output<float>(rows);
    const auto product_at = [&](std::int64_t row) {
      double sum = 0;
      for (unsigned i = starts[row]; i < starts[row + 1]; ++i) sum += values[i] * x[columns[i]];
      return sum;
    };
    here.expect(y, product_at, {0, 1e-6 * row_length});

    int width = 1;
    while (width < Vendor::warp_size && width * 4 < row_length) width *= 2;
    here.measure(bandwidth(2 * values.bytes() + 3 * y.bytes()).computing(2.0 * values.size), [&](stream_ref stream) {
      gpukit::launch<Vendor>(spmv_kernel<Vendor>, cover(std::int64_t{rows} * width, stream), a, x.data, y.data, width);
    });
  }
};

const registration<benchmark> registered(__FILE__);

}  // namespace
}  // namespace bench::cases::spmv
