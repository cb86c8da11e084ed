// CUDA's vector types. A GPU faults on a misaligned one where a CPU need not, so each copy checks both addresses.
#pragma once

#include <gpukit/simulator/scheduler.hpp>

namespace gpukit::detail::simulator {

template <class T>
struct alignas(2 * sizeof(T)) components<T, 2> {
  T x, y;
};

template <class T>
struct components<T, 3> {
  T x, y, z;
};

template <class T>
struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) components<T, 4> {
  T x, y, z, w;
};

/// The checking copies are templates, and the deleted ones stand aside for them. So the type is still trivially
/// copyable, as on a GPU.
template <class T, int Count>
struct checked_vector : components<T, Count> {
  using plain = components<T, Count>;

  checked_vector() = default;
  constexpr checked_vector(T x, T y) : plain{x, y} {}
  constexpr checked_vector(T x, T y, T z) : plain{x, y, z} {}
  constexpr checked_vector(T x, T y, T z, T w) : plain{x, y, z, w} {}

  checked_vector(checked_vector&&) noexcept = default;
  checked_vector(const volatile checked_vector&) = delete;
  checked_vector& operator=(const volatile checked_vector&) = delete;

  template <class = void>
  checked_vector(const checked_vector& other) {
    *this = other;
  }

  template <class = void>
  checked_vector& operator=(const checked_vector& other) {
    require_aligned(&other, alignof(plain), "vector load");
    require_aligned(this, alignof(plain), "vector store");
    plain::operator=(other);
    return *this;
  }
};

#ifdef GPUKIT_SIMCC  // it checks every access, so the types can be aggregates, as the toolkit's are
template <class T, int Count>
using vector_type = components<T, Count>;
#else
template <class T, int Count>
using vector_type = checked_vector<T, Count>;
#endif

namespace cuda_words {

#define GPUKIT_VECTOR_TYPES(name, T)                    \
  using name##2 = vector_type<T, 2>;                    \
  using name##3 = vector_type<T, 3>;                    \
  using name##4 = vector_type<T, 4>;                    \
  template <class Vector = name##2>                     \
  constexpr Vector make_##name##2(T x, T y) {           \
    return {x, y};                                      \
  }                                                     \
  template <class Vector = name##3>                     \
  constexpr Vector make_##name##3(T x, T y, T z) {      \
    return {x, y, z};                                   \
  }                                                     \
  template <class Vector = name##4>                     \
  constexpr Vector make_##name##4(T x, T y, T z, T w) { \
    return {x, y, z, w};                                \
  }

GPUKIT_VECTOR_TYPES(char, signed char)
GPUKIT_VECTOR_TYPES(uchar, unsigned char)
GPUKIT_VECTOR_TYPES(short, short)
GPUKIT_VECTOR_TYPES(ushort, unsigned short)
GPUKIT_VECTOR_TYPES(int, int)
GPUKIT_VECTOR_TYPES(uint, unsigned)
GPUKIT_VECTOR_TYPES(long, long)
GPUKIT_VECTOR_TYPES(ulong, unsigned long)
GPUKIT_VECTOR_TYPES(longlong, long long)
GPUKIT_VECTOR_TYPES(ulonglong, unsigned long long)
GPUKIT_VECTOR_TYPES(float, float)
GPUKIT_VECTOR_TYPES(double, double)

#undef GPUKIT_VECTOR_TYPES

}  // namespace cuda_words
}  // namespace gpukit::detail::simulator
