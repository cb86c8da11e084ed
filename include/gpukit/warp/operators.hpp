// The operators of sum, minimum and maximum, for any reduction.
#pragma once

#include <gpukit/arch/extremes.hpp>
#include <gpukit/compat/standard.hpp>
#include <gpukit/element/float8.hpp>
#include <gpukit/runtime/numeric.hpp>

namespace gpukit {
namespace detail {
inline namespace GPUKIT_RUNTIME {

/// The type that arithmetic on T is done in.
template <class T>
using widened = std::conditional_t<is_16_bit_float<T> || is_float8<T>, float, T>;

/// The same, but unsigned for integers, whose overflow then wraps round instead of being undefined.
template <class T>
GPUKIT_HOST_DEVICE auto wrapping(const T& value) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<std::make_unsigned_t<decltype(+value)>>(value);
  } else {
    return detail::convert<widened<T>>(value);
  }
}

}  // namespace GPUKIT_RUNTIME
}  // namespace detail

namespace op {
inline namespace GPUKIT_RUNTIME {

/// Integers wrap round.
struct plus {
  template <class T>
  GPUKIT_HOST_DEVICE T operator()(const T& left, const T& right) const {
    return detail::convert<T>(detail::wrapping(left) + detail::wrapping(right));
  }
};

/// Integers wrap round.
struct multiplies {
  template <class T>
  GPUKIT_HOST_DEVICE T operator()(const T& left, const T& right) const {
    return detail::convert<T>(detail::wrapping(left) * detail::wrapping(right));
  }
};

/// NaN if either is, as in NumPy.
struct minimum {
  template <class T>
  GPUKIT_HOST_DEVICE T operator()(const T& left, const T& right) const {
    using wide = detail::widened<T>;
    return detail::convert<T>(detail::least_or_nan(detail::convert<wide>(left), detail::convert<wide>(right)));
  }
};

/// NaN if either is, as in NumPy.
struct maximum {
  template <class T>
  GPUKIT_HOST_DEVICE T operator()(const T& left, const T& right) const {
    using wide = detail::widened<T>;
    return detail::convert<T>(detail::greatest_or_nan(detail::convert<wide>(left), detail::convert<wide>(right)));
  }
};

}  // namespace GPUKIT_RUNTIME
}  // namespace op
}  // namespace gpukit
