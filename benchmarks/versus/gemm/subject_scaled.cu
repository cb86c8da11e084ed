// FP8 and int8 with scales. The simulator's program has them for NVIDIA alone.
#include <string>

#include "versus/gemm/make_subject.hpp"

namespace bench::gemm {
namespace {

template <class A, class B, bool HasBlocks>
subject with_scales(const gemm_case& problem, const operands& example, const gpukit::gemm_options& options) {
  const auto views = [problem](const operands& on) {
    const auto joined = [](auto values, const float* data, const scale_shape& shape) {
      const auto scales = gpukit::col_major(data, shape.rows, shape.columns, shape.leading_dimension);
      if constexpr (HasBlocks) {
        return gpukit::scaled(values, scales, {shape.block_rows, shape.block_columns});
      } else {
        return gpukit::scaled(values, scales);
      }
    };
    const auto a = gpukit::row_major(static_cast<const A*>(on.a), problem.m, problem.k);
    const auto b = gpukit::col_major(static_cast<const B*>(on.b), problem.k, problem.n);
    const auto d = gpukit::row_major(static_cast<gpukit::bfloat16*>(on.c), problem.m, problem.n);
    return std::tuple(joined(a, on.a_scales, problem.a_scales()), joined(b, on.b_scales, problem.b_scales()),
                      d.as_const(), d);
  };
  return subject_of<gpukit::vendor::native>(problem, example, options, views);
}

}  // namespace

subject scaled_subject(const gemm_case& problem, const operands& on, gpukit::stream_ref stream) {
  using gpukit::float8_e4m3;
  using gpukit::vendor::native;
  if (chosen_vendor != native::name) throw unsupported(std::string("this program has it only for ") + native::name);
  const auto options = gpukit::gemm_options(stream).fast_accumulation(problem.accumulates_fast);
  if (problem.scales == scaling::block) return with_scales<float8_e4m3, float8_e4m3, true>(problem, on, options);
  if (problem.type == element::e4m3) return with_scales<float8_e4m3, float8_e4m3, false>(problem, on, options);
#ifdef GPUKIT_SIMULATE
  throw unsupported("the simulator's program has scales only for e4m3");
#else
  if (problem.type == element::int8) return with_scales<std::int8_t, std::int8_t, false>(problem, on, options);
  return with_scales<gpukit::float8_e5m2, float8_e4m3, false>(problem, on, options);
#endif
}

}  // namespace bench::gemm
