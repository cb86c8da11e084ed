// One step of heat flow on a square grid: five points, with the edge cells standing in for those beyond them.
#include "cases/case.hpp"

namespace bench::cases::stencil {
namespace {

constexpr int rows_per_thread = 8;
constexpr float rate = 0.125F;

GPUKIT_HOST_DEVICE int clamped(int index, int n) { return index < 0 ? 0 : index < n ? index : n - 1; }

/// A thread takes a short run of one column, so that it loads each cell of that once.
__global__ void __launch_bounds__(block_size)
    stencil_kernel(const float* __restrict__ in, float* __restrict__ out, int n) {
  const int column = static_cast<int>(thread_index());
  const int top = static_cast<int>(blockIdx.y) * rows_per_thread;
  if (column >= n) return;
  const auto at = [&](int row, int across) { return in[std::int64_t{clamped(row, n)} * n + clamped(across, n)]; };
  float run[rows_per_thread + 2];
  GPUKIT_UNROLL
  for (int i = 0; i < rows_per_thread + 2; ++i) run[i] = at(top + i - 1, column);
  float sides[rows_per_thread];
  GPUKIT_UNROLL
  for (int i = 0; i < rows_per_thread; ++i) sides[i] = at(top + i, column - 1) + at(top + i, column + 1);
  GPUKIT_UNROLL
  for (int i = 0; i < rows_per_thread; ++i) {
    const float heat = (1 - 4 * rate) * run[i + 1] + rate * (run[i] + run[i + 2] + sides[i]);
    if (top + i < n) out[std::int64_t{top + i} * n + column] = heat;
  }
}

struct benchmark {
  static constexpr const char* summary = "A five-point stencil on a square grid of floats";
  static parameter_list parameters() { return {count("n", {1, 1 << 18}, {16'384}, powers(512, 32'768), {3, 60})}; }

  template <class Vendor>
  static void run(trial& here) {
    const int n = static_cast<int>(here.number("n"));
    const auto in = here.input<float>(std::int64_t{n} * n);
    const auto out = here.output<float>(in.size);
    const auto heat_at = [&](std::int64_t i) {
      const auto beside = [&](int down, int right) {
        return in[std::int64_t{clamped(i / n + down, n)} * n + clamped(i % n + right, n)];
      };
      return in[i] + rate * (beside(-1, 0) + beside(1, 0) + beside(0, -1) + beside(0, 1) - 4 * in[i]);
    };
    here.expect(out, heat_at, {0, 1e-6});
    const gpukit::launch_extent grid(ceil_div(n, block_size), ceil_div(n, rows_per_thread));
    here.measure(bandwidth(2 * in.bytes()).computing(6.0 * in.size), [&](stream_ref stream) {
      gpukit::launch<Vendor>(stencil_kernel, {grid, block_size, 0, stream}, in.data, out.data, n);
    });
  }
};

const registration<benchmark> registered(__FILE__);

}  // namespace
}  // namespace bench::cases::stencil
