// What gpukit is checked against and raced against.
#pragma once

#include <functional>
#include <gpukit/runtime.hpp>
#include <memory>
#include <string>
#include <vector>

#include "versus/gemm/data.hpp"

namespace bench::gemm {

/// Enqueues one GEMM of a case.
using gemm_call = std::function<void(const operands&)>;

/// One entry point of a library, with each of the algorithms that it offers. The fastest of them is raced.
struct peer {
  std::string name;
  std::vector<gemm_call> algorithms;
};

class peer_library {
 public:
  peer_library() = default;
  peer_library(const peer_library&) = delete;
  peer_library& operator=(const peer_library&) = delete;
  virtual ~peer_library() = default;

  virtual void compute_reference(gemm_data& data) = 0;
  virtual std::vector<peer> peers(const gemm_case& problem) = 0;
};

inline constexpr bool has_cublas = GPUKIT_NVIDIA_TOOLKIT != 0;

/// cuBLAS and cuBLASLt, working in `stream`. Defined only where has_cublas.
std::unique_ptr<peer_library> open_cublas(gpukit::stream_ref stream);

/// A reference summed on the host in double, and no peers.
std::unique_ptr<peer_library> open_host_reference();

}  // namespace bench::gemm
