// The runtime's error codes. A call that fails also says why on stderr, since few programs check every call.
#pragma once

#include <cstdio>
#include <simcc/language.hpp>
#include <utility>

#define GPUKIT_CUDA_ERRORS(each)                                                                                       \
  each(cudaSuccess, 0, "no error") each(cudaErrorInvalidValue, 1, "invalid argument") each(                            \
      cudaErrorMemoryAllocation, 2, "out of memory") each(cudaErrorInitializationError, 3, "initialization error")     \
      each(cudaErrorInvalidConfiguration, 9, "invalid configuration argument")                                         \
          each(cudaErrorInvalidPitchValue, 12, "invalid pitch argument")                                               \
              each(cudaErrorInvalidSymbol, 13, "invalid device symbol") each(cudaErrorInvalidDevicePointer, 17,        \
                                                                             "invalid device pointer")                 \
                  each(cudaErrorInvalidMemcpyDirection, 21, "invalid copy direction for memcpy") each(                 \
                      cudaErrorInsufficientDriver, 35, "CUDA driver version is insufficient for CUDA runtime version") \
                      each(cudaErrorNoDevice, 100, "no CUDA-capable device is detected")                               \
                          each(cudaErrorInvalidDevice, 101, "invalid device ordinal")                                  \
                              each(cudaErrorInvalidResourceHandle, 400, "invalid resource handle") each(               \
                                  cudaErrorNotReady, 600, "device not ready")                                          \
                                  each(cudaErrorIllegalAddress, 700, "an illegal memory access was encountered") each( \
                                      cudaErrorLaunchOutOfResources, 701, "too many resources requested for launch")   \
                                      each(cudaErrorPeerAccessAlreadyEnabled, 704, "peer access is already enabled")   \
                                          each(cudaErrorAssert, 710, "device-side assert triggered")                   \
                                              each(cudaErrorLaunchFailure, 719, "unspecified launch failure")          \
                                                  each(cudaErrorNotSupported, 801, "operation not supported")          \
                                                      each(cudaErrorUnknown, 999, "unknown error")

#define GPUKIT_ENUMERATOR(name, number, text) name = (number),
enum cudaError { GPUKIT_CUDA_ERRORS(GPUKIT_ENUMERATOR) };
#undef GPUKIT_ENUMERATOR
using cudaError_t = cudaError;

namespace gpukit::simcc {

inline std::pair<const char*, const char*> name_and_text_of(cudaError_t code) {
#define GPUKIT_CASE(name, number, text) \
  if (code == name) return {#name, text};
  GPUKIT_CUDA_ERRORS(GPUKIT_CASE)
#undef GPUKIT_CASE
  return {"unrecognized error code", "unrecognized error code"};
}

inline thread_local cudaError_t last_error = cudaSuccess;

template <class... Parts>
cudaError_t refuse(cudaError_t code, const Parts&... reason) {
  std::fprintf(stderr, "simcc: %s: %s\n", name_and_text_of(code).first, simulator::text_of(reason...).c_str());
  return last_error = code;
}

}  // namespace gpukit::simcc
#undef GPUKIT_CUDA_ERRORS

inline const char* cudaGetErrorName(cudaError_t code) { return gpukit::simcc::name_and_text_of(code).first; }
inline const char* cudaGetErrorString(cudaError_t code) { return gpukit::simcc::name_and_text_of(code).second; }
inline cudaError_t cudaPeekAtLastError() { return gpukit::simcc::last_error; }
inline cudaError_t cudaGetLastError() { return std::exchange(gpukit::simcc::last_error, cudaSuccess); }
