#include <stdexcept>
#include <type_traits>

#include "kernels.hpp"

namespace gpukit_torch {

template <class T, class Total>
void run_sum(const T* values, std::int64_t count, Total* total, const gpukit::reduce_options& options) {
  if constexpr (std::is_same_v<T, double> && !gpukit::vendor::native::has_fp64) {
    throw std::runtime_error("gpukit_torch.sum: values is Double, but this vendor's cards have no fp64");
  } else {
    gpukit::sum(values, count, total, options);
  }
}

template void run_sum(const gpukit::half*, std::int64_t, gpukit::half*, const gpukit::reduce_options&);
template void run_sum(const gpukit::bfloat16*, std::int64_t, gpukit::bfloat16*, const gpukit::reduce_options&);
template void run_sum(const float*, std::int64_t, float*, const gpukit::reduce_options&);
template void run_sum(const double*, std::int64_t, double*, const gpukit::reduce_options&);
template void run_sum(const std::int32_t*, std::int64_t, std::int64_t*, const gpukit::reduce_options&);
template void run_sum(const std::int64_t*, std::int64_t, std::int64_t*, const gpukit::reduce_options&);

}  // namespace gpukit_torch
