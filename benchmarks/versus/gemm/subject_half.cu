// Half, in every layout. One file, because a column-major C shares the kernels of a row-major one.
#define GPUKIT_EVERY_KERNEL  // for --kernel

#include "versus/gemm/make_subject.hpp"

namespace bench::gemm {
namespace {

/// Turns the letters of the layout into template arguments, one by one.
template <class Vendor, char... Known>
subject in_layout(const gemm_case& problem, const operands& on, const gpukit::gemm_options& options) {
  if constexpr (sizeof...(Known) == 3) {
    return make_subject<Vendor, gpukit::half, gpukit::half, Known...>(problem, on, options);
  } else {
    return problem.layout[sizeof...(Known)] == 'r' ? in_layout<Vendor, Known..., 'r'>(problem, on, options)
                                                   : in_layout<Vendor, Known..., 'c'>(problem, on, options);
  }
}

}  // namespace

subject half_subject(const gemm_case& problem, const operands& on, gpukit::stream_ref stream) {
  return with_vendor([&](auto vendor) { return in_layout<decltype(vendor)>(problem, on, stream); });
}

}  // namespace bench::gemm
