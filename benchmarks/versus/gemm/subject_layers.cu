// A weight gradient in float, and SwiGLU. The simulator's program has them for NVIDIA alone.
#include "versus/gemm/make_subject.hpp"

namespace bench::gemm {

subject layer_subject(const gemm_case& problem, const operands& on, gpukit::stream_ref stream) {
  using gpukit::half;
  using gpukit::vendor::native;
  if (chosen_vendor != native::name) throw unsupported(std::string("this program has it only for ") + native::name);
  const gpukit::gemm_options options(stream);
  if (problem.has_float_output) return make_subject<native, half, float, 'c', 'r', 'r'>(problem, on, options);
  return make_subject<native, half, half, 'r', 'c', 'r'>(problem, on, options, [n = problem.n](auto both) {
    return gpukit::gated(gpukit::submatrix(both, 0, 0, both.rows, n), gpukit::submatrix(both, 0, n, both.rows, n));
  });
}

}  // namespace bench::gemm
