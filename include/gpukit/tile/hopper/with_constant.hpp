// Turns a value that is known at run time into a constant, as registers and the width of a wgmma need.
#pragma once

#include <gpukit/runtime/backend.hpp>
#include <type_traits>

namespace gpukit::tile::hopper {

/// Calls `use(constant)` for the constant below `Count` that equals `index`. Registers can be named only by
/// constants; this lets a loop over them stay a loop, so that the code around `use` exists once.
template <int Count, class Use>
GPUKIT_DEVICE void with_constant(int index, const Use& use) {
  GPUKIT_UNROLL
  for (int constant = 0; constant < Count; ++constant) {
    if (constant == index) use(constant);
  }
}

/// Calls `use(std::integral_constant<int, columns rounded up to a multiple of Grain>)`, which lies from `Least` to
/// `Most`. The width of a wgmma is part of the instruction, so one kernel serves many widths by holding just its
/// innermost loop for each.
template <int Least, int Most, int Grain = 16, class Use>
GPUKIT_DEVICE void with_width(int columns, const Use& use) {
  constexpr int middle = (Least + Most) / 2 / Grain * Grain;
  if constexpr (Most - Least < Grain) {
    use(std::integral_constant<int, Most>{});
  } else if (columns <= middle) {
    hopper::with_width<Least, middle, Grain>(columns, use);
  } else {
    hopper::with_width<middle + Grain, Most, Grain>(columns, use);
  }
}

}  // namespace gpukit::tile::hopper
