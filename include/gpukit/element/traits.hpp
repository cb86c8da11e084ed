// What the library knows of each type that a product takes or gives. Code asks these traits, and never a type's size.
#pragma once

#include <gpukit/compat/standard.hpp>
#include <gpukit/element/float8.hpp>
#include <gpukit/runtime/numeric.hpp>

namespace gpukit {

enum class element_kind : std::uint8_t { other, int8, int32, float16, bfloat16, float32, float64, e4m3, e5m2 };

namespace detail {

/// The traits that the planner needs, as plain data.
struct element_description {
  int bytes;
  /// The kind in which products of this one are summed; `other` if no product takes it.
  element_kind accumulator;
  /// wgmma takes it, a float as TF32.
  bool has_wgmma;
  /// wgmma takes it in either layout, and else only K-major.
  bool wgmma_transposes;
};

GPUKIT_HOST_DEVICE constexpr element_description description_of(element_kind kind) {
  switch (kind) {
    case element_kind::int8: return {1, element_kind::int32, true, false};
    case element_kind::e4m3:
    case element_kind::e5m2: return {1, element_kind::float32, true, false};
    case element_kind::int32: return {4, element_kind::other, false, false};
    case element_kind::float16:
    case element_kind::bfloat16: return {2, element_kind::float32, true, true};
    case element_kind::float32: return {4, element_kind::float32, true, false};
    case element_kind::float64: return {8, element_kind::float64, false, false};
    case element_kind::other: break;
  }
  return {0, element_kind::other, false, false};
}

}  // namespace detail

inline namespace GPUKIT_RUNTIME {

template <class T>
struct element_traits {
  static constexpr element_kind kind = std::is_same_v<T, std::int8_t>    ? element_kind::int8
                                       : std::is_same_v<T, std::int32_t> ? element_kind::int32
                                       : std::is_same_v<T, half>         ? element_kind::float16
                                       : std::is_same_v<T, bfloat16>     ? element_kind::bfloat16
                                       : std::is_same_v<T, float>        ? element_kind::float32
                                       : std::is_same_v<T, double>       ? element_kind::float64
                                       : std::is_same_v<T, float8_e4m3>  ? element_kind::e4m3
                                       : std::is_same_v<T, float8_e5m2>  ? element_kind::e5m2
                                                                         : element_kind::other;
  static constexpr int bits = 8 * sizeof(T);
  /// Whether a product takes this type.
  static constexpr bool is_input = detail::description_of(kind).accumulator != element_kind::other;

  /// The type in which products of this one are summed.
  using accumulator = std::conditional_t<
      detail::description_of(kind).accumulator == element_kind::int32, std::int32_t,
      std::conditional_t<detail::description_of(kind).accumulator == element_kind::float64, double, float>>;

  /// A static_cast that also knows the 16-bit floats, and rounds to the nearest of them.
  template <class From>
  GPUKIT_HOST_DEVICE static T convert(const From& value) {
    return detail::convert<T>(value);
  }
};

}  // namespace GPUKIT_RUNTIME

namespace detail {

template <class Input>
using accumulator_for = typename element_traits<Input>::accumulator;

template <class Input>
inline constexpr bool has_wgmma_for = detail::description_of(element_traits<Input>::kind).has_wgmma;
template <class Input>
inline constexpr bool wgmma_transposes = detail::description_of(element_traits<Input>::kind).wgmma_transposes;

template <class Vendor, class Input>
inline constexpr bool is_gemm_input =
    element_traits<Input>::is_input && (element_traits<Input>::kind != element_kind::float64 || Vendor::has_fp64);

}  // namespace detail
}  // namespace gpukit
