#include "scaled_kernels.hpp"

namespace gpukit_torch {

using gpukit::layout;

template <class From, class To>
void run_quantize(gpukit::matrix_view<const From, layout::row_major> from,
                  gpukit::matrix_view<To, layout::row_major> values, const either_layout<float>& scales,
                  gpukit::scale_block block, gpukit::stream_ref stream) {
  std::visit([&](auto view) { gpukit::quantize(from, gpukit::scaled(values, view, block), stream); }, scales);
}

#define GPUKIT_TORCH_QUANTIZE(From, To)                                                               \
  template void run_quantize(gpukit::matrix_view<const From, layout::row_major>,                      \
                             gpukit::matrix_view<To, layout::row_major>, const either_layout<float>&, \
                             gpukit::scale_block, gpukit::stream_ref);
#define GPUKIT_TORCH_QUANTIZE_FROM(From)           \
  GPUKIT_TORCH_QUANTIZE(From, gpukit::float8_e4m3) \
  GPUKIT_TORCH_QUANTIZE(From, gpukit::float8_e5m2) \
  GPUKIT_TORCH_QUANTIZE(From, std::int8_t)

GPUKIT_TORCH_QUANTIZE_FROM(gpukit::half)
GPUKIT_TORCH_QUANTIZE_FROM(gpukit::bfloat16)
GPUKIT_TORCH_QUANTIZE_FROM(float)

}  // namespace gpukit_torch
