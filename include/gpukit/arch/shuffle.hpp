// Values passed between the lanes of a warp. Every lane that the warp has must take part; what comes from a lane that
// it lacks is undefined. Blocks of any shape are fine.
#pragma once

#include <gpukit/compat/standard.hpp>
#include <gpukit/runtime/backend.hpp>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

#if !defined(GPUKIT_SIMULATE) && !defined(GPUKIT_HOST_ONLY) && !defined(__HIP__)
// MetaX picks an overload by the mask's type, and the 32-bit one covers half of its warp.
#if defined(__MACACC__) || defined(__MACA__)
inline constexpr std::uint64_t whole_warp = ~std::uint64_t{0};
#else
inline constexpr unsigned whole_warp = ~0U;
#endif
#endif

/// Orders the warp's accesses to shared memory, as __syncthreads does the block's.
GPUKIT_DEVICE void synchronize_warp() {
#if defined(GPUKIT_SIMULATE)
  simulator::synchronize_warp();
#elif defined(GPUKIT_HOST_ONLY)
#elif defined(__HIP__)
  __threadfence_block();  // the lanes run in step, so only the accesses need ordering
  __builtin_amdgcn_wave_barrier();
#else
  __syncwarp(whole_warp);
#endif
}

/// On NVIDIA, whether the condition holds in any lane: a branch on that keeps the warp together. Elsewhere, itself.
template <class Vendor>
GPUKIT_DEVICE bool in_any_lane_or_this(bool condition) {
#if GPUKIT_PTX_ARCH || defined(GPUKIT_SIMULATE)
  if constexpr (Vendor::allows_ptx) condition = __any_sync(~0U, condition) != 0;
#endif
  return condition;
}

enum class lane_choice : std::uint8_t { by_index, by_xor };

template <class Vendor, lane_choice Choice>
GPUKIT_DEVICE int shuffle_word(int word, [[maybe_unused]] int lane) {
#if defined(GPUKIT_SIMULATE) || defined(GPUKIT_HOST_ONLY)
  return word;
#elif defined(__HIP__)
  return Choice == lane_choice::by_xor ? __shfl_xor(word, lane, Vendor::warp_size)
                                       : __shfl(word, lane, Vendor::warp_size);
#else
  return Choice == lane_choice::by_xor ? __shfl_xor_sync(whole_warp, word, lane, Vendor::warp_size)
                                       : __shfl_sync(whole_warp, word, lane, Vendor::warp_size);
#endif
}

/// Word by word: wider shuffles are not known to work everywhere.
template <class Vendor, lane_choice Choice, class T>
GPUKIT_DEVICE T shuffle_words(T value, int lane) {
  static_assert(Vendor::has_shuffles, "gpukit: this vendor's lanes talk through shared memory, not shuffles");
  static_assert(std::is_trivially_destructible_v<T>, "gpukit: lanes can exchange only trivially copyable types");
#if defined(GPUKIT_SIMULATE)
  return simulator::shuffle(value, Choice == lane_choice::by_xor ? simulator::running_block->lane() ^ lane : lane);
#else
  int words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
  GPUKIT_UNROLL
  for (int& word : words) word = detail::shuffle_word<Vendor, Choice>(word, lane);
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
#endif
}

/// The value of lane `source`, from 0 to the warp size less one.
template <class Vendor, class T>
GPUKIT_DEVICE T shuffle(const T& value, int source) {
  return detail::shuffle_words<Vendor, lane_choice::by_index>(value, source);
}

/// The value of the lane whose number differs from this one's in `bits`.
template <class Vendor, class T>
GPUKIT_DEVICE T shuffle_xor(const T& value, int bits) {
  return detail::shuffle_words<Vendor, lane_choice::by_xor>(value, bits);
}

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
