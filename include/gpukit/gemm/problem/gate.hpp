// A B that is two matrices, whose products are combined element by element before anything is stored.
#pragma once

#include <cstdint>
#include <gpukit/gemm/problem/epilogues.hpp>
#include <gpukit/matrix/view.hpp>
#include <type_traits>

namespace gpukit {
namespace op {

/// silu(gate) · up.
struct swiglu {
  template <class T>
  GPUKIT_DEVICE T operator()(T gate, T up) const {
    return silu{}(gate)*up;
  }
};

}  // namespace op

/// As the B of a GEMM, this makes function(A·gate, A·up) take the place of A·B.
template <class T, layout Layout, class Gate = op::swiglu>
struct gated_view {
  using value_type = T;

  matrix_view<const T, Layout> gate;
  matrix_view<const T, Layout> up;
  Gate function;
};

/// The two views have equal shapes and strides. `function` is a device functor of (gate's sum, up's sum).
template <class T, layout Layout, class Up, layout UpLayout, class Gate = op::swiglu>
gated_view<std::remove_const_t<T>, Layout, Gate> gated(matrix_view<T, Layout> gate, matrix_view<Up, UpLayout> up,
                                                       Gate function = {}) {
  constexpr bool are_alike = std::is_same_v<const T, const Up> && Layout == UpLayout;
  static_assert(are_alike, "gpukit::gated: gate and up need the same element type and the same layout");
  if constexpr (are_alike) {
    return {gate, up, function};
  } else {
    return {gate, gate, function};
  }
}

template <class T, layout Layout, class Gate, class... CountsAndStrides>
gated_view<T, Layout, Gate> batched(const gated_view<T, Layout, Gate>& first, CountsAndStrides... levels) {
  return {gpukit::batched(first.gate, levels...), gpukit::batched(first.up, levels...), first.function};
}

namespace detail {

struct no_gate {};

/// Any B as a gated one, so that one piece of code checks both kinds.
template <class T, layout Layout>
gated_view<std::remove_const_t<T>, Layout, no_gate> as_gated(const matrix_view<T, Layout>& b) {
  return {b, b, {}};
}

template <class T, layout Layout, class Gate>
gated_view<T, Layout, Gate> as_gated(const gated_view<T, Layout, Gate>& b) {
  return b;
}

}  // namespace detail
}  // namespace gpukit
