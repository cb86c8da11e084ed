// CUDA's atomics. They are atomic on the host too, since several host threads may run kernels on the same memory.
#pragma once

#include <algorithm>
#include <gpukit/simulator/scheduler.hpp>
#include <type_traits>

namespace gpukit::detail::simulator {

/// Only the address decides an atomic's type.
template <class T>
using operand = std::enable_if_t<true, T>;

/// Replaces the value at `address` by `change` of it, and returns the old one.
template <class T, class Change>
T update_atomically(T* address, const Change& change) {
  require_aligned(address, sizeof(T), "atomic");
  T old;
  T changed;
  __atomic_load(address, &old, __ATOMIC_RELAXED);
  do {
    changed = change(old);
  } while (!__atomic_compare_exchange(address, &old, &changed, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  return old;
}

template <class T, class Change>
T update_conditionally(T* address, const Change& change) {
  if (running_block != nullptr) observe<&observer::start_conditional_atomic>(address);
  return simulator::update_atomically(address, change);
}

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): CUDA's spelling
namespace cuda_words {

template <class T>
T atomicAdd(T* address, operand<T> value) {
  return update_atomically(address, [&](T old) { return old + value; });
}
template <class T>
T atomicSub(T* address, operand<T> value) {
  return update_atomically(address, [&](T old) { return old - value; });
}
template <class T>
T atomicExch(T* address, operand<T> value) {
  require_aligned(address, sizeof(T), "atomic");
  T old;
  __atomic_exchange(address, &value, &old, __ATOMIC_RELAXED);
  return old;
}
template <class T>
T atomicMin(T* address, operand<T> value) {
  return update_conditionally(address, [&](T old) { return std::min(old, value); });
}
template <class T>
T atomicMax(T* address, operand<T> value) {
  return update_conditionally(address, [&](T old) { return std::max(old, value); });
}
template <class T>
T atomicAnd(T* address, operand<T> value) {
  return update_conditionally(address, [&](T old) { return old & value; });
}
template <class T>
T atomicOr(T* address, operand<T> value) {
  return update_conditionally(address, [&](T old) { return old | value; });
}
template <class T>
T atomicXor(T* address, operand<T> value) {
  return update_atomically(address, [&](T old) { return old ^ value; });
}
template <class T>
T atomicCAS(T* address, operand<T> expected, operand<T> value) {
  return update_conditionally(address, [&](T old) { return old == expected ? value : old; });
}
inline unsigned atomicInc(unsigned* address, unsigned last) {
  return update_atomically(address, [&](unsigned old) { return old >= last ? 0 : old + 1; });
}
inline unsigned atomicDec(unsigned* address, unsigned last) {
  return update_atomically(address, [&](unsigned old) { return old == 0 || old > last ? last : old - 1; });
}

inline void __threadfence() {
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  observe<&observer::fence>(fence_scope::device);
}
inline void __threadfence_block() { observe<&observer::fence>(fence_scope::block); }
inline void __threadfence_system() { __threadfence(); }

}  // namespace cuda_words
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

}  // namespace gpukit::detail::simulator
