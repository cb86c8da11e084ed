// All that a case's file needs. docs/cases.md shows how to write one.
#pragma once

#include <cmath>
#include <cstdint>
#include <gpukit/runtime.hpp>
#include <type_traits>

#include "cases/support/parameters.hpp"
#include "cases/support/trial.hpp"
#include "harness/vendors.hpp"

namespace bench::cases {

using gpukit::stream_ref;
using gpukit::detail::ceil_div;
using gpukit::detail::convert;
using gpukit::detail::round_up;

/// Within every vendor's limit, and whole warps on all.
inline constexpr int block_size = 256;

GPUKIT_DEVICE std::int64_t thread_index() { return std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x; }

/// Enough blocks for `threads`.
inline gpukit::launch_config cover(std::int64_t threads, stream_ref stream, std::size_t shared_bytes = 0) {
  return {ceil_div(threads, block_size), block_size, shared_bytes, stream};
}

/// The elements that the vendor's widest worthwhile access moves.
template <class Vendor, class T = float>
struct alignas(Vendor::vector_bytes) wide {
  static constexpr int size = Vendor::vector_bytes / sizeof(T);
  T items[size];

  /// How many fit into `bytes`.
  static std::int64_t count_in(std::int64_t bytes) { return bytes / Vendor::vector_bytes; }
  static wide* over(const array<T>& elements) { return reinterpret_cast<wide*>(elements.data); }
};

template <class Vendor>
struct ptx_forbidden : Vendor {
  static constexpr bool allows_ptx = false;
};

/// The traits with which gpukit's calls take the paths that every vendor has.
template <class Vendor>
using without_ptx = std::conditional_t<Vendor::allows_ptx, ptx_forbidden<Vendor>, Vendor>;

/// Adds `Case` to the program, under the stem and the folder of `file`.
template <class Case>
struct registration {
  explicit registration(const char* file) noexcept { define_case(file, Case::summary, Case::parameters(), run); }

  static void run(trial& here) {
    for_each_vendor([&](auto vendor) {
      if (chosen_vendor == vendor.name) Case::template run<decltype(vendor)>(here);
    });
  }
};

}  // namespace bench::cases
