// Y = relu(X·W1)·W2 in one kernel. The hidden layer goes from registers to shared memory, and never to global memory.
#include <algorithm>
#include <cstdio>
#include <gpukit/block/gemm_tile.hpp>
#include <vector>

using gpukit::half;
using input = gpukit::matrix_view<const half, gpukit::layout::row_major>;
using output = gpukit::matrix_view<float, gpukit::layout::row_major>;

// 64x32 of the hidden layer is the first tile's result, and one step along K for the second.
using hidden_tile = gpukit::block::gemm_tile<gpukit::vendor::native, half, 64, 32, 32, 128>;
using output_tile = gpukit::block::gemm_tile<gpukit::vendor::native, half, 64, 64, 32, 128>;

/// Each block makes 64 rows of Y, which is at most 64 wide.
__global__ void __launch_bounds__(output_tile::threads) two_layers(input x, input w1, input w2, output y) {
  __shared__ hidden_tile::pipeline<> pipeline;
  __shared__ output_tile::a_tile<> activations;
  __shared__ output_tile::b_tile<> weights;
  const int top = blockIdx.x * output_tile::m;

  output_tile result;
  for (int first = 0; first < w2.rows; first += hidden_tile::n) {
    hidden_tile hidden;
    hidden.multiply_add(gpukit::submatrix(x, top, 0, x.rows - top, x.columns),
                        gpukit::submatrix(w1, 0, first, w1.rows, w1.columns - first), pipeline);
    hidden.for_each([&](int row, int column, float sum) { activations.set(row, column, half(sum > 0 ? sum : 0)); });
    weights.load(gpukit::submatrix(w2, first, 0, w2.rows - first, w2.columns));
    __syncthreads();
    result.multiply_add(activations, weights);
    __syncthreads();
  }
  result.store(gpukit::submatrix(y, top, 0, y.rows - top, y.columns));
}

/// Small whole numbers, so that the answer is exact.
std::vector<half> numbers(int count, unsigned state) {
  std::vector<half> values(count);
  for (half& value : values) value = half(static_cast<float>((state = state * 69069 + 1) >> 29) - 4);
  return values;
}

int main() try {
  constexpr int rows = 200;
  constexpr int inputs = 72;
  constexpr int hidden = 150;
  constexpr int outputs = 50;
  const auto x = numbers(rows * inputs, 1);
  const auto w1 = numbers(inputs * hidden, 2);
  const auto w2 = numbers(hidden * outputs, 3);

  const gpukit::device_buffer<half> device_x(x);
  const gpukit::device_buffer<half> device_w1(w1);
  const gpukit::device_buffer<half> device_w2(w2);
  gpukit::device_buffer<float> y(rows * outputs);
  gpukit::launch(two_layers, {(rows + output_tile::m - 1) / output_tile::m, output_tile::threads},
                 gpukit::row_major(device_x.data(), rows, inputs), gpukit::row_major(device_w1.data(), inputs, hidden),
                 gpukit::row_major(device_w2.data(), hidden, outputs), gpukit::row_major(y.data(), rows, outputs));

  std::vector<float> expected(y.size());
  for (int i = 0; i < rows; ++i) {
    for (int h = 0; h < hidden; ++h) {
      float sum = 0;
      for (int k = 0; k < inputs; ++k) sum += float{x[i * inputs + k]} * float{w1[k * hidden + h]};
      for (int j = 0; j < outputs; ++j) expected[i * outputs + j] += std::max(sum, 0.0F) * float{w2[h * outputs + j]};
    }
  }
  const bool is_right = y.to_vector() == expected;
  std::printf("%s with warps of %d\n", is_right ? "SUCCESS" : "FAILURE", gpukit::vendor::native::warp_size);
  return is_right ? 0 : 1;
} catch (const gpukit::error& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
