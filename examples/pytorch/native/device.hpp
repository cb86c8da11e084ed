// PyTorch's device, stream and memory in gpukit's terms.
#pragma once

#include <ATen/core/Tensor.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAStream.h>

#include <cstddef>
#include <gpukit/runtime.hpp>

namespace gpukit_torch {

inline void check_is_on_gpu(const char* call, const char* name, const at::Tensor& tensor) {
  TORCH_CHECK_VALUE(tensor.is_cuda(), call, ": ", name, " is on ", tensor.device(), ", not on a CUDA device");
  TORCH_CHECK_VALUE(tensor.layout() == at::kStrided, call, ": ", name, " is ", tensor.layout(), ", not dense");
}

/// That of the current device.
inline gpukit::stream_ref current_stream() { return c10::cuda::getCurrentCUDAStream().stream(); }

/// Memory from PyTorch's allocator, which may hold all of the device's and knows of its graphs.
/// It is handed out again only to later work in the current stream, so it need not outlive the call that enqueues.
class scratch {
 public:
  explicit scratch(std::size_t bytes)
      : memory_(c10::cuda::CUDACachingAllocator::get()->allocate(bytes)), bytes_(bytes) {}

  [[nodiscard]] gpukit::scratch_span span() const { return {memory_.get(), bytes_}; }

 private:
  c10::DataPtr memory_;
  std::size_t bytes_;
};

}  // namespace gpukit_torch
