// Attention, a GEMM, a sum, a timer and FP8's conversions, for the toolkits that CI only compiles with.
#include <gpukit/gpukit.hpp>

#ifdef WITH_ATTENTION
#include "../../examples/attention.hpp"

void attend(example::heads<gpukit::half> all) {
  example::attention(all.as_const(), all.as_const(), all.as_const(), all);
}
#endif

double multiply_and_sum(gpukit::matrix_view<gpukit::half, gpukit::layout::row_major> square, float* total) {
  gpukit::event_timer timer;
  timer.start();
  gpukit::gemm(square, square, square);
  timer.stop();
  const auto sum = [&](gpukit::stream_ref stream) { gpukit::sum(square.data, square.rows, total, stream); };
  return (timer.elapsed() + gpukit::measure(sum).median).count();
}

/// These are instructions or plain code, by the toolkit and the architecture.
__global__ void convert_float8(gpukit::float8_e4m3* e4m3, gpukit::float8_e5m2* e5m2) {
  e4m3[1] = static_cast<float>(e5m2[0]);
  e5m2[1] = static_cast<float>(e4m3[0]);
}

#ifdef EVERY_STORE_PATH
/// A gate, scales, an epilogue and a 32-bit C each change what the Hopper kernel holds in its registers.
void multiply_with_epilogue(gpukit::matrix_view<gpukit::half, gpukit::layout::col_major> a,
                            gpukit::matrix_view<float, gpukit::layout::row_major> c) {
  gpukit::gemm(a, a, c,
               gpukit::gemm_options().epilogue(gpukit::op::chain(gpukit::op::bias(c.data), gpukit::op::gelu{})));
}

void multiply_with_scales(gpukit::matrix_view<gpukit::float8_e4m3, gpukit::layout::row_major> x,
                          gpukit::matrix_view<float, gpukit::layout::row_major> scales,
                          gpukit::matrix_view<gpukit::bfloat16, gpukit::layout::row_major> d) {
  gpukit::gemm(gpukit::scaled(x, scales, {1, 128}), gpukit::scaled(gpukit::transposed(x), scales, {128, 128}), d);
}

void multiply_with_gate(gpukit::matrix_view<gpukit::half, gpukit::layout::col_major> weights,
                        gpukit::matrix_view<gpukit::half, gpukit::layout::row_major> x) {
  gpukit::gemm(x, gpukit::gated(weights, weights), x);
}
#endif
