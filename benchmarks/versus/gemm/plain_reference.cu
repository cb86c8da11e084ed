// The right answer where there is no cuBLAS: one thread for each element of C, and no code shared with the library.
#include <cmath>
#include <gpukit/runtime.hpp>
#include <type_traits>

#include "versus/gemm/peer.hpp"

namespace bench::gemm {
namespace {

constexpr int block_size = 256;

struct packed_matrix {
  char layout;
  std::int64_t rows;
  std::int64_t columns;

  [[nodiscard]] __device__ std::int64_t offset(std::int64_t batch, std::int64_t row, std::int64_t column) const {
    return batch * rows * columns + (layout == 'r' ? row * columns + column : column * rows + row);
  }
};

__device__ float gelu(float x) { return x / 2 * (1 + tanhf(0.7978846F * (x + 0.044715F * x * x * x))); }

template <class Input, class Output>
__global__ void multiply(operands on, packed_matrix a, packed_matrix b, packed_matrix c, std::int64_t count,
                         bool has_bias_gelu) {
  using gpukit::detail::convert;
  using real = std::conditional_t<gpukit::vendor::native::has_fp64, double, float>;
  using exact = std::conditional_t<std::is_integral_v<Input>, std::int64_t, real>;
  const std::int64_t element = std::int64_t{blockIdx.x} * block_size + threadIdx.x;
  if (element >= count) return;
  const std::int64_t column = element % c.columns;
  const std::int64_t row = element / c.columns % c.rows;
  const std::int64_t batch = element / c.columns / c.rows;
  exact sum = 0;
  for (std::int64_t k = 0; k < a.columns; ++k) {
    sum += convert<exact>(static_cast<const Input*>(on.a)[a.offset(batch, row, k)]) *
           convert<exact>(static_cast<const Input*>(on.b)[b.offset(batch, k, column)]);
  }
  if (has_bias_gelu) sum = gelu(sum + convert<float>(static_cast<const gpukit::half*>(on.bias)[column]));
  static_cast<Output*>(on.c)[c.offset(batch, row, column)] = convert<Output>(sum);
}

class plain_reference : public peer_library {
  void compute_reference(gemm_data& data) override {
    const gemm_case& problem = data.problem();
    const std::int64_t count = problem.batch * problem.m * problem.n;
    with_types(problem.type, [&](auto types) {
      using chosen = decltype(types);
      gpukit::launch(multiply<typename chosen::input, typename chosen::output>,
                     {count / block_size + 1, block_size, 0, data.stream()}, data.for_reference(),
                     {problem.layout[0], problem.m, problem.k}, {problem.layout[1], problem.k, problem.n},
                     {problem.layout[2], problem.m, problem.n}, count, problem.has_bias_gelu);
    });
  }

  std::vector<peer> peers(const gemm_case& /*problem*/) override { return {}; }
};

}  // namespace

std::unique_ptr<peer_library> open_plain_reference() { return std::make_unique<plain_reference>(); }

}  // namespace bench::gemm
