// The compiled configs of the skinny kernel. It is plain arithmetic, since the planner and the kernel both use it.
#pragma once

#include <array>
#include <gpukit/element/traits.hpp>

namespace gpukit::detail::skinny {

/// An mma.sync takes the lines of either operand in groups of this many.
inline constexpr int group_lines = 8;
/// A step along K takes one cache line of each line.
inline constexpr int step_bytes = 128;

/// One kernel, for up to `m` lines of the narrow operand and up to `max_n` of the wide one.
struct tile_config {
  int m;
  int max_n;
  int warps;
  /// How many a warp loads at once.
  int steps;
};

/// The narrower tile reads faster, and the wider one loads the narrow operand less often. Widening FP8 takes registers,
/// so it loads fewer steps at once.
constexpr std::array<tile_config, 2> tile_configs(int input_bytes, int products) {
  return {{{8, group_lines * products, 16, input_bytes}, {16, 16, 8, input_bytes}}};
}

/// FP8 is widened to half, for which older chips have no instruction.
GPUKIT_HOST_DEVICE constexpr int min_architecture(int input_bytes) { return input_bytes == 1 ? 89 : 80; }

}  // namespace gpukit::detail::skinny
