// What the library does to an epilogue on its way to a kernel.
#pragma once

#include <gpukit/arch/math.hpp>
#include <gpukit/gemm/problem/epilogues.hpp>
#include <type_traits>

namespace gpukit::detail {

template <class Epilogue>
inline constexpr bool is_chain = false;
template <class First, class Second>
inline constexpr bool is_chain<chained<First, Second>> = true;

template <class Epilogue>
inline constexpr bool is_bias = false;
template <class Bias>
inline constexpr bool is_bias<op::bias<Bias>> = true;

/// A column-major C is computed as its transpose. This gives the epilogue the caller's coordinates back.
template <class Epilogue>
struct transposed_epilogue {
  template <class T>
  GPUKIT_DEVICE auto operator()(T value, position at) {
    return epilogue(value, position{at.column, at.row, at.batch});
  }

  Epilogue epilogue;
};

template <class Epilogue>
auto transpose_epilogue(const Epilogue& epilogue) {
  if constexpr (std::is_same_v<Epilogue, op::unchanged>) {
    return epilogue;  // so that both layouts of C share their kernels
  } else {
    return transposed_epilogue<Epilogue>{epilogue};
  }
}

/// op::gelu with one special function instead of two, which is what bounds it. On an H100 it is off by under 1e-5.
struct coarse_gelu {
  GPUKIT_DEVICE float operator()(float value, position /*at*/) const {
    constexpr auto linear = static_cast<float>(gelu_linear);
    constexpr auto cubic = static_cast<float>(gelu_cubic);
    const float half_value = 0.5F * detail::finite_below(value);
    return half_value + half_value * detail::fast_tanh(value * (linear + cubic * (value * value)));
  }
};

/// op::gelu_erf in a quarter of the instructions, and off by under 1e-6. With t = |x|, it is max(x, 0) - t·Φ(-t). The
/// polynomial is a minimax fit to log2 Φ(-t), and goes on falling where Φ no longer matters.
struct coarse_gelu_erf {
  GPUKIT_DEVICE float operator()(float value, position /*at*/) const {
    const float t = ::fminf(::fabsf(value), 16.0F);
    const float high_terms = 8.4309634e-3F + t * (-9.0532974e-4F + t * (5.759229e-5F + t * -1.5891999e-6F));
    const float exponent = -0.99999615F + t * (-1.1512298F + t * (-0.45854748F + t * (-0.053842463F + t * high_terms)));
    return op::relu{}(value)-t * detail::fast_exp2(exponent);
  }
};

/// The epilogue for a C of 16-bit floats. Only a GELU that comes last is changed: a later step could magnify its error.
template <class Epilogue>
auto coarsened(const Epilogue& epilogue) {
  if constexpr (std::is_same_v<Epilogue, op::gelu>) {
    return coarse_gelu{};
  } else if constexpr (std::is_same_v<Epilogue, op::gelu_erf>) {
    return coarse_gelu_erf{};
  } else if constexpr (is_chain<Epilogue>) {
    return op::chain(epilogue.first, detail::coarsened(epilogue.second));
  } else {
    return epilogue;
  }
}

/// Calls `visit(values)` for each op::bias of the epilogue.
template <class Epilogue, class Visit>
void for_each_bias(const Epilogue& epilogue, [[maybe_unused]] const Visit& visit) {
  if constexpr (is_bias<Epilogue>) {
    visit(epilogue.values);
  } else if constexpr (is_chain<Epilogue>) {
    detail::for_each_bias(epilogue.first, visit);
    detail::for_each_bias(epilogue.second, visit);
  }
}

}  // namespace gpukit::detail
