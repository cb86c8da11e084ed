#include "versus/gemm/make_subject.hpp"

namespace bench::gemm {

subject bias_gelu_subject(const gemm_case& problem, const operands& on, gpukit::stream_ref stream) {
  const auto epilogue =
      gpukit::op::chain(gpukit::op::bias(static_cast<const gpukit::half*>(on.bias)), gpukit::op::gelu{});
  const auto options = gpukit::gemm_options(stream).epilogue(epilogue);
  return with_vendor([&](auto vendor) {
    return make_subject<decltype(vendor), gpukit::half, gpukit::half, 'r', 'r', 'r'>(problem, on, options);
  });
}

}  // namespace bench::gemm
