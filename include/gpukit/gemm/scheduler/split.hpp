// How split-K shares out the steps along K.
#pragma once

#include <gpukit/runtime/numeric.hpp>

namespace gpukit::detail {

/// A range of K, counted in the kernel's steps.
struct step_range {
  int first;
  int count;
};

/// Shares the steps along K out as evenly as they go. There must be at least as many steps as parts.
class step_partition {
 public:
  constexpr step_partition(int steps, int parts) : each_(steps / parts), longer_(steps % parts) {}

  GPUKIT_HOST_DEVICE constexpr step_range operator[](int part) const {
    return {part * each_ + smaller(part, longer_), each_ + (part < longer_ ? 1 : 0)};
  }

 private:
  int each_;
  int longer_;
};

}  // namespace gpukit::detail
