#pragma once

#include <gpukit/runtime/error.hpp>
#include <gpukit/runtime/handle.hpp>
#include <gpukit/runtime/stream.hpp>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

#if GPUKIT_NVIDIA_TOOLKIT >= 11040 || (defined(__HIP__) && !defined(GPUKIT_SIMULATE))

/// Work that was captured once and can be launched many times.
class graph {
 public:
  static constexpr bool is_supported = true;

  /// Captures what `enqueue()` puts into `stream`. The capture ends even if that throws.
  template <class Enqueue>
  graph(stream_ref stream, const Enqueue& enqueue) {
    check(GPUKIT_API(StreamBeginCapture)(stream.get(), GPUKIT_API(StreamCaptureModeThreadLocal)), "starting a capture");
    GPUKIT_API(Graph_t) captured = nullptr;
    try {
      enqueue();
    } catch (...) {
      discard(GPUKIT_API(StreamEndCapture)(stream.get(), &captured));
      source_.reset(captured);
      throw;
    }
    check(GPUKIT_API(StreamEndCapture)(stream.get(), &captured), "capturing the work into a graph");
    source_.reset(captured);

    GPUKIT_API(GraphExec_t) executable = nullptr;
    check(GPUKIT_API(GraphInstantiateWithFlags)(&executable, captured, 0), "instantiating a graph");
    executable_.reset(executable);
  }

  void launch(stream_ref stream) const {
    check(GPUKIT_API(GraphLaunch)(executable_.get(), stream.get()), "launching a graph");
  }

 private:
  unique_handle<GPUKIT_API(Graph_t), GPUKIT_API(GraphDestroy)> source_;
  unique_handle<GPUKIT_API(GraphExec_t), GPUKIT_API(GraphExecDestroy)> executable_;
};

#else

class graph {
 public:
  static constexpr bool is_supported = false;

  template <class Enqueue>
  graph(stream_ref /*stream*/, const Enqueue& /*enqueue*/) {
    require(is_supported, "graph", "this runtime has no graphs");
  }

  void launch(stream_ref /*stream*/) const {}
};

#endif

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
