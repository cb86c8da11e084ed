// A B that is two matrices, whose products are combined element by element before anything is stored.
#pragma once

#include <gpukit/gemm/problem/epilogues.hpp>
#include <gpukit/matrix/routed.hpp>
#include <gpukit/matrix/scaled.hpp>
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
template <class View, class Gate = op::swiglu>
struct gated_view {
  using value_type = typename View::value_type;

  View gate;
  View up;
  Gate function;
};

/// The two views, which may be scaled ones, have equal shapes and strides. `function` is a device functor of (gate's
/// sum, up's sum).
template <class View, class Up, class Gate = op::swiglu>
auto gated(const View& gate, const Up& up, Gate function = {}) {
  const auto of_gate = detail::unrouted(gate).as_const();
  const auto of_up = detail::unrouted(up).as_const();
  constexpr bool are_plain = !detail::is_routed<View> && !detail::is_routed<Up>;
  constexpr bool are_alike = std::is_same_v<decltype(of_gate), decltype(of_up)>;
  static_assert(are_plain, "gpukit::gated: gate and up cannot be grouped or gathered; for groups of A, give batches");
  static_assert(!are_plain || are_alike,
                "gpukit::gated: gate and up need the same element type and the same layout, and scales of the same "
                "kind and layout");
  using view = gated_view<std::decay_t<decltype(of_gate)>, Gate>;
  if constexpr (are_alike) {
    return view{of_gate, of_up, function};
  } else {
    return view{of_gate, of_gate, function};
  }
}

template <class View, class Gate, class... CountsAndStrides>
gated_view<View, Gate> batched(const gated_view<View, Gate>& first, CountsAndStrides... levels) {
  return {gpukit::batched(first.gate, levels...), gpukit::batched(first.up, levels...), first.function};
}

namespace detail {

struct no_gate {};

/// Any B as a gated one, so that one piece of code checks both kinds.
template <class View>
auto as_gated(const View& b) {
  return gpukit::gated(b, b, no_gate{});
}

template <class View, class Gate>
gated_view<View, Gate> as_gated(const gated_view<View, Gate>& b) {
  return b;
}

}  // namespace detail
}  // namespace gpukit
