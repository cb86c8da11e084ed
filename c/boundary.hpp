// What every function of the C interface does at its edge: it checks what C cannot, and turns exceptions into statuses.
#pragma once

#include <gpukit.h>

#include <gpukit/runtime.hpp>

namespace gpukit::c {

using detail::require;
namespace api = detail::api;

/// Called in a handler. Keeps the exception's message for gpukit_last_error.
gpukit_status status_of_exception() noexcept;

template <class Work>
gpukit_status guarded(const Work& work) noexcept {
  try {
    work();
    return GPUKIT_SUCCESS;
  } catch (...) {
    return status_of_exception();
  }
}

template <class T>
T& pointee(const char* call, const char* name, T* pointer) {
  require(pointer != nullptr, call, name, " is null");
  return *pointer;
}

inline stream_ref as_stream(gpukit_stream stream) { return static_cast<api::stream_handle>(stream); }

/// Calls `visit` with a null pointer to the type in which elements of `type` are stored.
template <class Visit>
void with_type(const char* call, const char* name, gpukit_type type, const Visit& visit) {
  switch (type) {
    case GPUKIT_HALF: return visit(static_cast<half*>(nullptr));
    case GPUKIT_BFLOAT16: return visit(static_cast<bfloat16*>(nullptr));
    case GPUKIT_FLOAT:
    case GPUKIT_TF32: return visit(static_cast<float*>(nullptr));
    case GPUKIT_DOUBLE: return visit(static_cast<double*>(nullptr));
    case GPUKIT_INT8: return visit(static_cast<std::int8_t*>(nullptr));
    case GPUKIT_INT32: return visit(static_cast<std::int32_t*>(nullptr));
    default: require(false, call, name, " is ", type, ", which is no gpukit_type");
  }
}

template <class T>
inline constexpr bool can_compute_in = vendor::native::has_fp64 || !std::is_same_v<T, double>;

inline void refuse_double(const char* call) {
  require(false, call, "type is GPUKIT_DOUBLE, but ", vendor::native::name, " has no fp64");
}

}  // namespace gpukit::c
