// Shared memory by its own 32-bit addresses, which also reach the other blocks of a cluster.
#pragma once

#include <cstdint>
#include <gpukit/arch/pack.hpp>
#include <gpukit/runtime/hopper.hpp>
#include <gpukit/runtime/hopper_types.hpp>

#if GPUKIT_HOPPER_SIMULATED
#include <gpukit/simulator/hopper/memory_access.hpp>
#elif GPUKIT_HOPPER_PTX

namespace gpukit::detail::hopper {

GPUKIT_DEVICE shared_address address_of(const void* shared) {
  return static_cast<shared_address>(__cvta_generic_to_shared(shared));
}

template <class T>
GPUKIT_DEVICE T& shared_at(shared_address address) {
  return *static_cast<T*>(__cvta_shared_to_generic(address));
}

/// The address of the same place in the block of the given rank.
GPUKIT_DEVICE shared_address mapa(int rank, shared_address local) {
  shared_address remote = 0;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(remote) : "r"(local), "r"(rank));
  return remote;
}

template <class T>
GPUKIT_DEVICE std::uint32_t bits_of(T value) {
  return detail::bit_cast<std::uint32_t>(value);
}

GPUKIT_DEVICE uint4 ld_shared_v4(shared_address from) {
  uint4 words;
  asm volatile("ld.shared.v4.b32 {%0, %1, %2, %3}, [%4];"
               : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)
               : "r"(from)
               : "memory");
  return words;
}

GPUKIT_DEVICE void ld_shared_v2(shared_address from, std::uint32_t* words) {
  asm volatile("ld.shared.v2.b32 {%0, %1}, [%2];" : "=r"(words[0]), "=r"(words[1]) : "r"(from) : "memory");
}

GPUKIT_DEVICE void st_shared_v2(shared_address to, const std::uint32_t* words) {
  asm volatile("st.shared.v2.b32 [%0], {%1, %2};" ::"r"(to), "r"(words[0]), "r"(words[1]) : "memory");
}

template <class T>
GPUKIT_DEVICE void st_shared_v4(shared_address to, const T* values) {
  asm volatile("st.shared.v4.b32 [%0], {%1, %2, %3, %4};" ::"r"(to), "r"(bits_of(values[0])), "r"(bits_of(values[1])),
               "r"(bits_of(values[2])), "r"(bits_of(values[3]))
               : "memory");
}

/// Stores 16 bytes into any block of the cluster, and counts them on an mbarrier in that block.
template <class T>
GPUKIT_DEVICE void st_async(shared_address to, const T* values, shared_address barrier) {
  asm volatile(
      "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32 [%0], {%1, %2, %3, %4}, [%5];" ::"r"(to),
      "r"(bits_of(values[0])), "r"(bits_of(values[1])), "r"(bits_of(values[2])), "r"(bits_of(values[3])), "r"(barrier)
      : "memory");
}

/// Stores four 8x8 matrices of 16-bit values, held as accumulators are. Lane l says where row l % 8 of matrix l / 8
/// goes.
GPUKIT_DEVICE void stmatrix(shared_address row, const std::uint32_t* pairs) {
  asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(row), "r"(pairs[0]),
               "r"(pairs[1]), "r"(pairs[2]), "r"(pairs[3])
               : "memory");
}

}  // namespace gpukit::detail::hopper

#endif
