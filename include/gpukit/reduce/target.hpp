#pragma once

#include <cstdint>
#include <gpukit/runtime/numeric.hpp>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

/// Where a kernel's states go: as they are into `states`, if a second pass follows, else as results into `out`.
template <class State, class Out>
struct reduce_target {
  State* states;
  Out* out;

  template <class Reduction>
  GPUKIT_DEVICE void write(std::int64_t index, const Reduction& reduction, const State& state) const {
    if (states != nullptr) {
      states[index] = state;
    } else {
      out[index] = detail::convert<Out>(reduction.result(state));
    }
  }
};

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
