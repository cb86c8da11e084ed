// Copies from global to shared memory that pass by the registers (cp.async), and plain ones where the chip has none.
#pragma once

#include <gpukit/compat/standard.hpp>
#include <gpukit/runtime/backend.hpp>
#include <gpukit/runtime/numeric.hpp>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

/// Whether the copies below run in the background. It depends on the architecture, so only device code may ask.
template <class Vendor>
GPUKIT_DEVICE constexpr bool has_async_copy() {
  return Vendor::allows_ptx && (api::is_simulated || GPUKIT_PTX_ARCH >= 800);
}

template <int Bytes>
GPUKIT_DEVICE void copy_at_once(void* to, const void* from, int source_bytes) {
  if (source_bytes == Bytes) {
    struct alignas(Bytes) chunk {
      std::uint32_t words[Bytes / 4];
    };
    if constexpr (api::is_simulated) {
      __builtin_memcpy(to, from, Bytes);  // a host compiler holds us to the aliasing rules
    } else {
      *static_cast<chunk*>(to) = *static_cast<const chunk*>(from);
    }
    return;
  }
  GPUKIT_NO_UNROLL
  for (int byte = 0; byte < Bytes; ++byte) {
    static_cast<unsigned char*>(to)[byte] = byte < source_bytes ? static_cast<const unsigned char*>(from)[byte] : 0;
  }
}

/// Starts to fill `Bytes` of shared memory: `source_bytes` of them (0 to `Bytes`) from global memory, the rest with
/// zeros. Both addresses are aligned to `Bytes`. Nothing past `source_bytes` is read.
template <class Vendor, int Bytes>
GPUKIT_DEVICE void start_async_copy(void* shared, const void* global, int source_bytes = Bytes) {
  static_assert(Bytes == 4 || Bytes == 8 || Bytes == 16, "gpukit: an asynchronous copy moves 4, 8 or 16 bytes");
#if defined(GPUKIT_SIMULATE)
  if (!detail::is_aligned(shared, Bytes) || (source_bytes > 0 && !detail::is_aligned(global, Bytes))) {
    simulator::running_block->fail("misaligned address in an asynchronous copy");
  }
  if (source_bytes < 0 || source_bytes > Bytes) {
    simulator::running_block->fail("an asynchronous copy's source size is out of range");
  }
  simulator::running_cluster->require_prior_grid_ended("an asynchronous copy starts");
#endif
  if constexpr (!detail::has_async_copy<Vendor>()) {
    detail::copy_at_once<Bytes>(shared, global, source_bytes);
  } else {
#if defined(GPUKIT_SIMULATE)
    simulator::running_block->async_copies().start(shared, global, Bytes, source_bytes);
#elif GPUKIT_PTX_ARCH >= 800
    const auto to = static_cast<std::uint32_t>(__cvta_generic_to_shared(shared));
    if constexpr (Bytes == 16) {  // the only size that may bypass L1
#if GPUKIT_NVIDIA_TOOLKIT >= 11040
      asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;" ::"r"(to), "l"(global), "r"(source_bytes)
                   : "memory");
#else  // the prefetch size came with PTX 7.4
      asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(global), "r"(source_bytes)
                   : "memory");
#endif
    } else {
      asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(to), "l"(global), "n"(Bytes), "r"(source_bytes)
                   : "memory");
    }
#endif
  }
}

/// Closes a group of the copies that this thread has started since its last commit. A group may be empty.
template <class Vendor>
GPUKIT_DEVICE void commit_async_copies() {
  if constexpr (detail::has_async_copy<Vendor>()) {
#if defined(GPUKIT_SIMULATE)
    simulator::running_block->async_copies().commit();
#elif GPUKIT_PTX_ARCH >= 800
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
  }
}

/// Returns once all but this thread's newest `GroupsLeft` groups have landed. Other threads see them after a barrier.
template <class Vendor, int GroupsLeft = 0>
GPUKIT_DEVICE void wait_for_async_copies() {
  if constexpr (detail::has_async_copy<Vendor>()) {
#if defined(GPUKIT_SIMULATE)
    simulator::running_block->async_copies().wait(GroupsLeft);
#elif GPUKIT_PTX_ARCH >= 800
    asm volatile("cp.async.wait_group %0;" ::"n"(GroupsLeft) : "memory");
#endif
  }
}

/// The same for all copies, committed or not.
template <class Vendor>
GPUKIT_DEVICE void wait_for_all_async_copies() {
  detail::commit_async_copies<Vendor>();
  detail::wait_for_async_copies<Vendor>();
}

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
