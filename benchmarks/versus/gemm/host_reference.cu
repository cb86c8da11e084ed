#include <cmath>
#include <gpukit/runtime.hpp>
#include <vector>

#include "versus/gemm/peer.hpp"

namespace bench::gemm {
namespace {

void copy_and_wait(void* to, const void* from, std::size_t bytes, gpukit::stream_ref stream) {
  gpukit::detail::check(gpukit::detail::api::copy_bytes(to, from, bytes, stream.get()), "copying for the reference");
  stream.synchronize();
}

template <class T>
std::vector<double> download(const void* memory, std::size_t count, gpukit::stream_ref stream) {
  std::vector<T> values(count);
  if (count > 0) copy_and_wait(values.data(), memory, values.size() * sizeof(T), stream);
  std::vector<double> widened;
  widened.reserve(values.size());
  for (const T value : values) widened.push_back(gpukit::detail::convert<double>(value));
  return widened;
}

struct packed_matrix {
  char layout;
  std::int64_t rows;
  std::int64_t columns;

  [[nodiscard]] std::int64_t offset(std::int64_t batch, std::int64_t row, std::int64_t column) const {
    return batch * rows * columns + (layout == 'r' ? row * columns + column : column * rows + row);
  }
};

void apply_scales(std::vector<double>& values, const packed_matrix& form, const float* memory, const scale_shape& shape,
                  gpukit::stream_ref stream) {
  const std::vector<double> scales = download<float>(memory, shape.size(), stream);
  for (std::int64_t row = 0; row < form.rows; ++row) {
    for (std::int64_t column = 0; column < form.columns; ++column) {
      values[form.offset(0, row, column)] *= scales[shape.offset(row, column)];
    }
  }
}

double gelu(double x) { return x / 2 * (1 + std::tanh(0.7978845608028654 * (x + 0.044715 * x * x * x))); }

template <class Input, class BInput, class Output>
void multiply(const gemm_case& problem, const operands& on, gpukit::stream_ref stream) {
  const packed_matrix a_form{problem.layout[0], problem.m, problem.k};
  const packed_matrix b_form{problem.layout[1], problem.k, problem.b_columns()};
  const packed_matrix c_form{problem.layout[2], problem.m, problem.n};
  std::vector<double> a = download<Input>(on.a, problem.batch * problem.m * problem.k, stream);
  std::vector<double> b = download<BInput>(on.b, problem.batch * problem.k * problem.b_columns(), stream);
  if (problem.scales != scaling::none) {
    apply_scales(a, a_form, on.a_scales, problem.a_scales(), stream);
    apply_scales(b, b_form, on.b_scales, problem.b_scales(), stream);
  }
  const std::vector<double> bias =
      download<gpukit::half>(on.bias, problem.epilogue == fusion::bias_gelu ? problem.n : 0, stream);

  std::vector<Output> c(problem.batch * problem.m * problem.n);
  const std::vector<double> added = download<Output>(on.added, problem.adds != addend::none ? c.size() : 0, stream);
  for (std::int64_t batch = 0; batch < problem.batch; ++batch) {
    for (std::int64_t row = 0; row < problem.m; ++row) {
      for (std::int64_t column = 0; column < problem.n; ++column) {
        const auto product = [&](std::int64_t of_b) {
          double sum = 0;
          for (std::int64_t k = 0; k < problem.k; ++k)
            sum += a[a_form.offset(batch, row, k)] * b[b_form.offset(batch, k, of_b)];
          return sum;
        };
        double sum = product(column);
        if (problem.epilogue == fusion::swiglu) sum *= product(problem.n + column) / (1 + std::exp(-sum));
        if (!added.empty()) sum += added[c_form.offset(batch, row, column)];
        if (problem.epilogue == fusion::bias_gelu) sum = gelu(sum + bias[column]);
        c[c_form.offset(batch, row, column)] = gpukit::detail::convert<Output>(sum);
      }
    }
  }
  copy_and_wait(on.c, c.data(), c.size() * sizeof(Output), stream);
}

class host_reference : public peer_library {
  /// It copies in the default stream, which waits for the others.
  gemm_call reference(const gemm_case& problem) override {
    return [problem](const operands& on) {
      with_types(problem, [&](auto types) {
        using chosen = decltype(types);
        multiply<typename chosen::input, typename chosen::b_input, typename chosen::output>(problem, on, {});
      });
    };
  }

  std::vector<peer> peers(const gemm_case& /*problem*/) override { return {}; }
};

}  // namespace

std::unique_ptr<peer_library> open_host_reference() { return std::make_unique<host_reference>(); }

}  // namespace bench::gemm
