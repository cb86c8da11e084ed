// What can be applied to each element of C before it is stored: any device functor of (value, position).
#pragma once

#include <cmath>
#include <cstdint>
#include <gpukit/arch/math.hpp>
#include <gpukit/runtime/numeric.hpp>
#include <gpukit/warp/operators.hpp>
#include <type_traits>

namespace gpukit {

/// Where an element lies in C, in the caller's coordinates.
struct position {
  std::int64_t row;
  std::int64_t column;
  std::int64_t batch;
};

namespace detail {

inline constexpr double log2_e = 1.4426950408889634;
inline constexpr double gelu_linear = 0.7978845608028654;
inline constexpr double gelu_cubic = 0.044715 * gelu_linear;

template <class First, class Second>
struct chained;

/// A step's result, as the next step gets it. In a floating-point GEMM that is the type of the sums. In an integer one,
/// a floating-point result stays as it is, so that only the last step's is rounded.
template <class Sum, class T>
GPUKIT_DEVICE auto passed_on(T result) {
  constexpr bool stays = std::is_integral_v<Sum> && std::is_floating_point_v<widened<T>>;
  return detail::convert<std::conditional_t<stays, widened<T>, Sum>>(result);
}

/// The step is called on a copy, so its call operator need not be const.
template <class Sum, class Step, class T>
GPUKIT_DEVICE auto apply_step(const Step& step, T value, position at) {
  return detail::passed_on<Sum>(Step(step)(value, at));
}

template <class Sum, class First, class Second, class T>
GPUKIT_DEVICE auto apply_step(const chained<First, Second>& both, T value, position at) {
  return both.template apply<Sum>(value, at);
}

/// `First`, and then `Second` on its result.
template <class First, class Second>
struct chained {
  template <class Sum, class T>
  GPUKIT_DEVICE auto apply(T value, position at) const {
    return detail::apply_step<Sum>(second, detail::apply_step<Sum>(first, value, at), at);
  }

  template <class T>
  GPUKIT_DEVICE auto operator()(T value, position at) const {
    return apply<T>(value, at);
  }

  First first;
  Second second;
};

/// The last step's result. A floating-point one becomes the nearest integer that a sum can hold, and NaN becomes 0.
template <class Sum, class T>
GPUKIT_DEVICE Sum as_sum(T result) {
  if constexpr (std::is_same_v<Sum, T>) {
    return result;
  } else {
    constexpr T bound = 0x1p31F;
    const T whole = detail::nearest_whole(result);
    if (whole >= bound) return INT32_MAX;
    return whole >= -bound ? static_cast<Sum>(whole) : (whole < 0 ? INT32_MIN : 0);
  }
}

/// GELU and SiLU multiply their argument by a factor that is 0 at minus infinity, where the product would be NaN.
template <class T>
GPUKIT_DEVICE T finite_below(T value) {
  if constexpr (std::is_same_v<T, float>) {
    return ::fmaxf(value, -0x1p100F);
  } else {
    return ::fmax(value, -0x1p100);
  }
}

}  // namespace detail

namespace op {

/// The plain GEMM's epilogue.
struct unchanged {
  template <class T>
  GPUKIT_DEVICE T operator()(T value, position /*at*/ = {}) const {
    return value;
  }
};

/// Adds `values[column]`, from device memory with one element for each column of C.
template <class Bias>
struct bias {
  explicit bias(const Bias* values) : values(values) {}

  template <class T>
  GPUKIT_DEVICE auto operator()(T value, position at) const {
    // Only a double holds both a 32-bit integer and a fraction.
    constexpr bool adds_fraction = std::is_integral_v<T> && std::is_floating_point_v<detail::widened<Bias>>;
    using sum = std::conditional_t<adds_fraction, double, T>;
    return plus{}(detail::convert<sum>(value), detail::convert<sum>(values[at.column]));
  }

  const Bias* values;
};

/// Zero for what is negative. NaN stays NaN.
struct relu {
  template <class T>
  GPUKIT_DEVICE T operator()(T value, position /*at*/ = {}) const {
    return value < T{0} ? T{0} : value;
  }
};

/// GELU in its tanh form: x/2 · (1 + tanh(√(2/π) · (x + 0.044715 x³))).
struct gelu {
  template <class T>
  GPUKIT_DEVICE T operator()(T value, position /*at*/ = {}) const {
    static_assert(std::is_floating_point_v<T>, "gpukit: op::gelu needs a floating-point value");
    // (1 + tanh u) / 2 = 1 / (1 + 2^(-2u log2 e)), which keeps its relative accuracy where x is very negative.
    constexpr double scale = -2 * detail::log2_e;
    constexpr auto first = static_cast<T>(scale * detail::gelu_linear);
    constexpr auto third = static_cast<T>(scale * detail::gelu_cubic);
    return detail::finite_below(value) *
           detail::fast_reciprocal(T{1} + detail::fast_exp2(value * (first + third * value * value)));
  }
};

/// GELU in its exact form, which is PyTorch's default: x/2 · (1 + erf(x/√2)).
struct gelu_erf {
  template <class T>
  GPUKIT_DEVICE T operator()(T value, position /*at*/ = {}) const {
    static_assert(std::is_floating_point_v<T>, "gpukit: op::gelu_erf needs a floating-point value");
    // 1 + erf(u) = erfc(-u), which keeps its relative accuracy where x is very negative.
    return T{0.5} * detail::finite_below(value) * detail::erfc_of(value * static_cast<T>(-0.7071067811865476));
  }
};

/// x / (1 + e^-x).
struct silu {
  template <class T>
  GPUKIT_DEVICE T operator()(T value, position /*at*/ = {}) const {
    static_assert(std::is_floating_point_v<T>, "gpukit: op::silu and op::swiglu need a floating-point value");
    return detail::finite_below(value) *
           detail::fast_reciprocal(T{1} + detail::fast_exp2(value * static_cast<T>(-detail::log2_e)));
  }
};

/// Applies the epilogues from left to right.
template <class First, class... Rest>
auto chain(First first, Rest... rest) {
  if constexpr (sizeof...(Rest) == 0) {
    return first;
  } else {
    return detail::chained<First, decltype(op::chain(rest...))>{first, op::chain(rest...)};
  }
}

}  // namespace op
}  // namespace gpukit
