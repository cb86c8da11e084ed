#pragma once

#include <gpukit/runtime/error.hpp>
#include <utility>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

/// Sole owner of one of the runtime's handles. Not a std::unique_ptr, because nvcc parses <memory> four times a file.
template <class Handle, auto Release>
class unique_handle {
 public:
  unique_handle() = default;
  unique_handle(unique_handle&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  unique_handle& operator=(unique_handle&& other) noexcept {
    reset(std::exchange(other.handle_, nullptr));
    return *this;
  }
  ~unique_handle() { reset(nullptr); }

  [[nodiscard]] Handle get() const { return handle_; }

  void reset(Handle handle) noexcept {
    if (const Handle old = std::exchange(handle_, handle)) discard(Release(old));
  }

 private:
  Handle handle_ = nullptr;
};

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
