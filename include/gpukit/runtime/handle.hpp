#pragma once

#include <gpukit/runtime/error.hpp>
#include <memory>
#include <type_traits>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

template <auto Release>
struct release_with {
  template <class Handle>
  void operator()(Handle handle) const noexcept {
    discard(Release(handle));
  }
};

/// Sole owner of one of the runtime's handles.
template <class Handle, auto Release>
using unique_handle = std::unique_ptr<std::remove_pointer_t<Handle>, release_with<Release>>;

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
