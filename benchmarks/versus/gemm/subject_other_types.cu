// Every type but half and those with scales, each in its usual_layout.
#include <string>

#include "versus/gemm/make_subject.hpp"

namespace bench::gemm {
namespace {

template <class Vendor>
subject of_type(const gemm_case& problem, const operands& on, const gpukit::gemm_options& options) {
  switch (problem.type) {
    case element::bfloat16:
      return make_subject<Vendor, gpukit::bfloat16, gpukit::bfloat16, 'r', 'r', 'r'>(problem, on, options);
    case element::fp32: return make_subject<Vendor, float, float, 'r', 'r', 'r'>(problem, on, options);
    case element::tf32: return make_subject<Vendor, float, float, 'r', 'c', 'r'>(problem, on, options.allow_tf32());
    case element::int8: return make_subject<Vendor, std::int8_t, std::int32_t, 'r', 'c', 'r'>(problem, on, options);
    case element::fp64:
      if constexpr (Vendor::has_fp64) return make_subject<Vendor, double, double, 'r', 'r', 'r'>(problem, on, options);
      break;
    default: break;
  }
  throw unsupported(std::string(Vendor::name) + " has no " + name_of(problem.type));
}

}  // namespace

subject other_type_subject(const gemm_case& problem, const operands& on, gpukit::stream_ref stream) {
  return with_vendor([&](auto vendor) { return of_type<decltype(vendor)>(problem, on, stream); });
}

}  // namespace bench::gemm
