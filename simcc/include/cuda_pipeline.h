#pragma once

#include <cuda_runtime.h>

inline void __pipeline_memcpy_async(void* to, const void* from, size_t bytes, size_t zeros = 0) {
  gpukit::simcc::simulator::require_aligned(to, bytes, "asynchronous copy");
  gpukit::simcc::simulator::require_aligned(from, bytes, "asynchronous copy");
  gpukit::simcc::start_async_copy(to, from, bytes, zeros);
}
inline void __pipeline_commit() { gpukit::simcc::block().async_copies().commit(); }
inline void __pipeline_wait_prior(size_t groups) {
  gpukit::simcc::block().async_copies().wait(static_cast<int>(groups));
}
