// The words of CUDA that only simcc has, and what its rewritten declarations call.
#pragma once

#include <chrono>
#include <cstddef>
#include <gpukit/runtime/backend.hpp>
#include <type_traits>

#define CUDART_VERSION 13000
#define CUDA_VERSION CUDART_VERSION
#define CUDART_CB
#define __managed__ __attribute__((section("gpukit_managed")))
#define __grid_constant__
#define __builtin_align__ __align__
#define __maxnreg__(registers)
#define __builtin_assume(condition) static_cast<void>(0)

namespace gpukit::simcc {

namespace simulator = detail::simulator;
namespace api = detail::api;

inline simulator::block_scheduler& block() { return *simulator::running_block; }

/// Chooses between the two sides of a function that asks for __CUDA_ARCH__.
constexpr bool is_in_kernel() { return !__builtin_is_constant_evaluated() && simulator::running_block != nullptr; }

template <class T>
inline constexpr std::size_t guarded_bytes = sizeof(T) + simulator::shared_guard_bytes;

template <class T>
T& inside_guards(unsigned char* guarded) {
  return *reinterpret_cast<std::remove_reference_t<T>*>(guarded + simulator::page_bytes);
}

template <class T>
T& extern_shared() {
  return *reinterpret_cast<T*>(simulator::the_observer->dynamic_shared(0));
}

/// Its target counts as unwritten until the thread's wait.
inline void start_async_copy(void* to, const void* from, std::size_t bytes, std::size_t zeros = 0) {
  block().async_copies().start(to, from, static_cast<int>(bytes), static_cast<int>(bytes - zeros));
  simulator::the_observer->forget_writes(to, bytes);
}

inline bool refuse_cluster() {
  if (!is_in_kernel() || simulator::running_cluster->size() == 1) return false;
  block().fail("extern __shared__ is not supported in a cluster; call gpukit::dynamic_shared");
}

}  // namespace gpukit::simcc

#define GPUKIT_SINGLE_VECTOR(name, T) \
  struct name##1 { T x; };            \
  constexpr name##1 make_##name##1(T x) { return {x}; }
GPUKIT_SINGLE_VECTOR(char, signed char)
GPUKIT_SINGLE_VECTOR(uchar, unsigned char)
GPUKIT_SINGLE_VECTOR(short, short)
GPUKIT_SINGLE_VECTOR(ushort, unsigned short)
GPUKIT_SINGLE_VECTOR(int, int)
GPUKIT_SINGLE_VECTOR(uint, unsigned)
GPUKIT_SINGLE_VECTOR(float, float)
GPUKIT_SINGLE_VECTOR(double, double)
#undef GPUKIT_SINGLE_VECTOR

#define GPUKIT_CACHED_LOAD(name) \
  template <class T>             \
  T name(const T* address) {     \
    return *address;             \
  }
#define GPUKIT_CACHED_STORE(name)                                     \
  template <class T>                                                  \
  void name(T* address, gpukit::simcc::simulator::operand<T> value) { \
    *address = value;                                                 \
  }
GPUKIT_CACHED_LOAD(__ldca)
GPUKIT_CACHED_LOAD(__ldcg)
GPUKIT_CACHED_LOAD(__ldcs)
GPUKIT_CACHED_LOAD(__ldlu)
GPUKIT_CACHED_LOAD(__ldcv)
GPUKIT_CACHED_STORE(__stwb)
GPUKIT_CACHED_STORE(__stcg)
GPUKIT_CACHED_STORE(__stcs)
GPUKIT_CACHED_STORE(__stwt)
#undef GPUKIT_CACHED_LOAD
#undef GPUKIT_CACHED_STORE

#define GPUKIT_SCOPED_ATOMIC(name)             \
  template <class... Arguments>                \
  auto name##_block(Arguments... arguments) {  \
    return name(arguments...);                 \
  }                                            \
  template <class... Arguments>                \
  auto name##_system(Arguments... arguments) { \
    return name(arguments...);                 \
  }
GPUKIT_SCOPED_ATOMIC(atomicAdd)
GPUKIT_SCOPED_ATOMIC(atomicSub)
GPUKIT_SCOPED_ATOMIC(atomicExch)
GPUKIT_SCOPED_ATOMIC(atomicMin)
GPUKIT_SCOPED_ATOMIC(atomicMax)
GPUKIT_SCOPED_ATOMIC(atomicAnd)
GPUKIT_SCOPED_ATOMIC(atomicOr)
GPUKIT_SCOPED_ATOMIC(atomicXor)
GPUKIT_SCOPED_ATOMIC(atomicCAS)
GPUKIT_SCOPED_ATOMIC(atomicInc)
GPUKIT_SCOPED_ATOMIC(atomicDec)
#undef GPUKIT_SCOPED_ATOMIC

inline void __nanosleep(unsigned /*nanoseconds*/) { gpukit::simcc::block().yield(); }
[[noreturn]] inline void __trap() { gpukit::simcc::block().fail("the thread calls __trap"); }

/// The simulated clock runs at 1 GHz.
inline long long clock64() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}
