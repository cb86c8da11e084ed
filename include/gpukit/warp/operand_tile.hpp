// How a tile of A or B lies in shared memory. Both are indexed (outer, k), where `outer` is a row of A or a column
// of B. In a K-major tile the elements along K are neighbours.
#pragma once

#include <gpukit/runtime/numeric.hpp>

namespace gpukit::detail {

/// `Padding` elements after each line move the next one to other banks.
template <class T, int Extent, int Depth, bool KMajor, int Padding>
struct padded_tile {
  using value_type = T;
  static constexpr bool is_k_major = KMajor;
  static constexpr int pitch = (KMajor ? Depth : Extent) + Padding;

  GPUKIT_DEVICE static int offset(int outer, int k) { return KMajor ? outer * pitch + k : k * pitch + outer; }
  GPUKIT_DEVICE T* at(int outer, int k) { return elements + offset(outer, k); }
  [[nodiscard]] GPUKIT_DEVICE const T* at(int outer, int k) const { return elements + offset(outer, k); }

  alignas(32) T elements[(KMajor ? Extent : Depth) * pitch];
};

/// Permutes the 16-byte units of each line so that those of eight lines in a row cover all banks, with no padding.
template <class T, int Extent, int Depth, bool KMajor>
struct swizzled_tile {
  using value_type = T;
  static constexpr bool is_k_major = KMajor;
  static constexpr unsigned pitch = KMajor ? Depth : Extent;
  static constexpr unsigned unit = 16 / sizeof(T);
  /// The units that change places: the largest power of two, up to 8, that divides a line.
  static constexpr unsigned period = smaller(pitch / unit & (0 - pitch / unit), 8);
  static constexpr unsigned span = period * unit;

  GPUKIT_DEVICE static unsigned offset(int outer, int k) {
    const auto line = static_cast<unsigned>(KMajor ? outer : k);
    const auto along = static_cast<unsigned>(KMajor ? k : outer);
    return line * pitch + along / span * span + (along % span ^ line / (8 / period) % period * unit);
  }
  GPUKIT_DEVICE T* at(int outer, int k) { return elements + offset(outer, k); }
  [[nodiscard]] GPUKIT_DEVICE const T* at(int outer, int k) const { return elements + offset(outer, k); }

  /// The same for a sum of two places, which lets the compiler keep one address for many. The second is a multiple of
  /// eight lines, and along a line it has no bit in common with the first.
  [[nodiscard]] GPUKIT_DEVICE const T* at(int outer, int k, int more_outer, int more_k) const {
    const auto lines = static_cast<unsigned>(KMajor ? more_outer : more_k);
    const auto along = static_cast<unsigned>(KMajor ? more_k : more_outer);
    constexpr unsigned bytes = sizeof(T);
    const auto* const start = reinterpret_cast<const unsigned char*>(elements + (lines * pitch + along / span * span));
    return reinterpret_cast<const T*>(start + (offset(outer, k) * bytes ^ along % span * bytes));
  }

  alignas(128) T elements[Extent * Depth];
};

}  // namespace gpukit::detail
