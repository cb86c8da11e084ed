#pragma once

#include <gpukit/vendor.hpp>

namespace test {

/// The vendor as it is under GPUKIT_MATRIX_CORES.
template <class Vendor, gpukit::vendor::matrix_core_kind Kind>
struct with_matrix_cores : Vendor {
  static constexpr gpukit::vendor::matrix_core_kind matrix_cores = Kind;
};

using metax_with_cores = with_matrix_cores<gpukit::vendor::metax, gpukit::vendor::matrix_core_kind::metax>;
using iluvatar_with_cores = with_matrix_cores<gpukit::vendor::iluvatar, gpukit::vendor::matrix_core_kind::iluvatar>;

struct nvidia_without_ptx : gpukit::vendor::nvidia {
  static constexpr bool allows_ptx = false;
};

}  // namespace test
