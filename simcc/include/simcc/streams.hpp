// Streams and events. Work runs when it is enqueued, so nothing ever has to be waited for.
#pragma once

#include <simcc/errors.hpp>

using cudaStream_t = gpukit::detail::api::stream_handle;
using cudaEvent_t = gpukit::detail::api::event_handle;
using cudaHostFn_t = void (*)(void*);
using cudaStreamCallback_t = void (*)(cudaStream_t, cudaError_t, void*);

inline constexpr cudaStream_t cudaStreamLegacy = nullptr;
inline constexpr cudaStream_t cudaStreamPerThread = nullptr;
inline constexpr unsigned cudaStreamDefault = 0;
inline constexpr unsigned cudaStreamNonBlocking = 1;
inline constexpr unsigned cudaEventDefault = 0;
inline constexpr unsigned cudaEventBlockingSync = 1;
inline constexpr unsigned cudaEventDisableTiming = 2;
inline constexpr unsigned cudaEventWaitDefault = 0;

namespace gpukit::simcc {

inline cudaError_t of_handle(api::status status) {
  if (status == api::success) return cudaSuccess;
  return refuse(cudaErrorInvalidResourceHandle, "an event was not created, or not recorded");
}

}  // namespace gpukit::simcc

inline cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return gpukit::simcc::of_handle(gpukit::simcc::api::create_stream(stream));
}
inline cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  return cudaStreamCreate(stream);
}
inline cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned /*flags*/, int /*priority*/) {
  return cudaStreamCreate(stream);
}
inline cudaError_t cudaStreamDestroy(cudaStream_t stream) { return gpukit::simcc::of_handle(destroy_stream(stream)); }
inline cudaError_t cudaStreamSynchronize(cudaStream_t /*stream*/) { return cudaSuccess; }
inline cudaError_t cudaStreamQuery(cudaStream_t /*stream*/) { return cudaSuccess; }
inline cudaError_t cudaStreamWaitEvent(cudaStream_t /*stream*/, cudaEvent_t event, unsigned /*flags*/ = 0) {
  return gpukit::simcc::of_handle(query_event(event));
}
inline cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  *least = *greatest = 0;
  return cudaSuccess;
}

inline cudaError_t cudaLaunchHostFunc(cudaStream_t /*stream*/, cudaHostFn_t function, void* data) {
  function(data);
  return cudaSuccess;
}
inline cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void* data,
                                         unsigned /*flags*/) {
  function(stream, cudaSuccess, data);
  return cudaSuccess;
}

inline cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  return gpukit::simcc::of_handle(create_event(event));
}
inline cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned flags = 0) {
  return cudaEventCreateWithFlags(event, flags);
}
inline cudaError_t cudaEventDestroy(cudaEvent_t event) { return gpukit::simcc::of_handle(destroy_event(event)); }
inline cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream = nullptr) {
  return gpukit::simcc::of_handle(record_event(event, stream));
}
inline cudaError_t cudaEventQuery(cudaEvent_t event) { return gpukit::simcc::of_handle(query_event(event)); }
inline cudaError_t cudaEventSynchronize(cudaEvent_t event) { return cudaEventQuery(event); }
inline cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  return gpukit::simcc::of_handle(get_elapsed(milliseconds, start, stop));
}
