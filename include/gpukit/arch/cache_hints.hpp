// Accesses that tell the caches what will happen next. On other chips than NVIDIA's: plain ones, or nothing.
#pragma once

#include <gpukit/arch/pack.hpp>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

/// load_pack for global memory that is read once, and so should be the first to leave the caches.
template <class Vendor, int Size, class T>
GPUKIT_DEVICE pack<T, Size> load_pack_once(const T* first) {
#if GPUKIT_PTX_ARCH
  if constexpr (Vendor::allows_ptx && Size > 1 && Size * sizeof(T) == 16) {
    pack<T, Size> loaded;
    asm volatile("ld.global.cs.v4.b32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(loaded.words[0]), "=r"(loaded.words[1]), "=r"(loaded.words[2]), "=r"(loaded.words[3])
                 : "l"(first));
    return loaded;
  } else
#endif
    return detail::load_pack<Size>(first);
}

/// load_pack for 16 bytes that no other thread of the block needs. It brings all of their cache line into L2.
template <class Vendor, class T>
GPUKIT_DEVICE pack<T, 16 / sizeof(T)> load_pack_past_l1(const T* first) {
#if GPUKIT_PTX_ARCH >= 800 && GPUKIT_NVIDIA_TOOLKIT >= 11040
  if constexpr (Vendor::allows_ptx) {
    pack<T, 16 / sizeof(T)> loaded;
    asm volatile("ld.global.L1::no_allocate.L2::128B.v4.b32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(loaded.words[0]), "=r"(loaded.words[1]), "=r"(loaded.words[2]), "=r"(loaded.words[3])
                 : "l"(first));
    return loaded;
  } else
#endif
    return detail::load_pack<16 / sizeof(T)>(first);
}

/// How much of its input a kernel asks for while the one before it ends. More gets in that one's way.
inline constexpr int early_bytes = 4 << 20;

/// This may come before the PDL wait, since whatever the prior kernel still writes goes through the same L2.
template <class Vendor>
GPUKIT_DEVICE void prefetch_into_l2([[maybe_unused]] const void* global) {
#if GPUKIT_PTX_ARCH
  if constexpr (Vendor::allows_ptx) asm volatile("prefetch.global.L2 [%0];" ::"l"(global));
#endif
}

/// Reads a byte and drops it. Unlike a prefetch, this is not overtaken by the thread's next store.
template <class Vendor>
GPUKIT_DEVICE void touch([[maybe_unused]] const void* global) {
#if GPUKIT_PTX_ARCH
  if constexpr (Vendor::allows_ptx) {
    [[maybe_unused]] const unsigned char dropped = *static_cast<const volatile unsigned char*>(global);
  }
#endif
}

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
