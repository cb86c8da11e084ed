// The warpgroup's asynchronous matrix instruction. B lies in shared memory, and A there or in registers.
#pragma once

#include <cstdint>
#include <gpukit/arch/hopper/shared_memory.hpp>
#include <gpukit/arch/hopper/wgmma_registers.hpp>
#include <gpukit/element/traits.hpp>
#include <gpukit/runtime/hopper.hpp>
#include <type_traits>

#if GPUKIT_HOPPER_SIMULATED
#include <gpukit/simulator/hopper/wgmma.hpp>
#endif

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::detail::hopper {

/// A place in the block's own shared memory, in units of 16 bytes.
using descriptor_address = std::uint32_t;

GPUKIT_DEVICE constexpr int in_descriptor_units(int bytes) { return bytes >> 4; }
GPUKIT_DEVICE descriptor_address as_descriptor_address(shared_address address) { return (address & 0x3ffff) >> 4; }

/// wgmma learns how a tile lies from a 64-bit descriptor. Its high word asks for the 128-byte swizzle, with 1024 bytes
/// from one group of eight swizzle rows to the next.
#define GPUKIT_WGMMA_HIGH_WORD 0x40000040

/// The low word has the tile's address and, for a tile that is not K-major, the distance between its panels.
template <bool IsKMajor, int Depth>
GPUKIT_DEVICE std::uint32_t low_descriptor_word(descriptor_address start) {
  return start + (in_descriptor_units(IsKMajor ? 16 : Depth * 128) << 16);
}

/// Up to 12.8, CUDA serialises wgmma unless its sums have a first value. Giving one costs a move for each sum and tile.
#if GPUKIT_NVIDIA_TOOLKIT >= 12090 && defined(__NVCC__)
inline constexpr bool wgmma_needs_first_value = false;
#else
inline constexpr bool wgmma_needs_first_value = true;
#endif

/// With `wgmma<Columns>::start<Input, AIsKMajor, BIsKMajor, Depth>(sums, a, b, keep)`, a warpgroup starts
/// sums = A·B + (keep ? sums : 0) for 64 rows and 128 bytes of K. Only 16-bit operands may be other than K-major, and
/// the panels of those have `Depth` swizzle rows. A fifth parameter gives B the other FP8 type.
/// Sum i of lane l in warp w is at row 16 w + l / 4 + 8 (i / 2 % 2), column 8 (i / 4) + 2 (l % 4) + i % 2.
///
/// An instruction takes 32 bytes of K, so there are four. From one to the next, a descriptor moves on by 32 bytes if
/// the tile is K-major, and else by 16 swizzle rows.
///
/// `start_from_registers<Input, BIsKMajor, Depth>(sums, a, b, keep)` is one instruction for 16-bit operands. Its four
/// words of A lie as the sums of 16 columns do, in pairs, and must not change until the wait.
template <int Columns>
struct wgmma;

#if GPUKIT_HOPPER_SIMULATED

template <int Columns>
struct wgmma {
  static_assert(Columns >= 32 && Columns <= 256 && Columns % (Columns > 128 ? 8 : 16) == 0);

  template <class Input, bool AIsKMajor, bool BIsKMajor, int Depth = 64, class BInput = Input>
  static void start(accumulator_for<Input>* sums, descriptor_address a, descriptor_address b, bool keep,
                    simulator::source_location where = simulator::source_location::current()) {
    for (int quarter = 0; quarter < 4; ++quarter, a += AIsKMajor ? 2 : 128, b += BIsKMajor ? 2 : 128) {
      wgmma_mma_async<Input, !AIsKMajor, !BIsKMajor, BInput>(
          Columns, sums, high | low_descriptor_word<AIsKMajor, Depth>(a),
          high | low_descriptor_word<BIsKMajor, Depth>(b), keep || quarter > 0, where);
    }
  }

  template <class Input, bool BIsKMajor, int Depth>
  static void start_from_registers(float* sums, const std::uint32_t* a, descriptor_address b, bool keep,
                                   simulator::source_location where = simulator::source_location::current()) {
    wgmma_mma_async<Input, !BIsKMajor>(Columns, sums, a, high | low_descriptor_word<BIsKMajor, Depth>(b), keep, where);
  }

 private:
  static constexpr std::uint64_t high = std::uint64_t{GPUKIT_WGMMA_HIGH_WORD} << 32;
};

#else

/// The fence must come before a group of wgmma instructions.
GPUKIT_DEVICE void wgmma_fence() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
GPUKIT_DEVICE void wgmma_commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

/// Waits for all but the last `Pending` groups.
template <int Pending>
GPUKIT_DEVICE void wgmma_wait() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

/// The compiler does not know that wgmma ends late. These keep it from moving a use of a register past a fence or a
/// wait.
GPUKIT_DEVICE void pin_register(float& sum) { asm volatile("" : "+f"(sum)::"memory"); }
GPUKIT_DEVICE void pin_register(std::uint32_t& word) { asm volatile("" : "+r"(word)::"memory"); }
GPUKIT_DEVICE void pin_register(std::int32_t& sum) { asm volatile("" : "+r"(sum)::"memory"); }

// The four instructions are in one statement, which compiles much faster.
// clang-format off
#define GPUKIT_WGMMA_QUOTED(word) #word
#define GPUKIT_WGMMA_TEXT(macro) GPUKIT_WGMMA_QUOTED(macro)

#define GPUKIT_WGMMA_QUARTER(shape, count, adds, tail)                \
  "mov.b64 of_a, {a, " GPUKIT_WGMMA_TEXT(GPUKIT_WGMMA_HIGH_WORD) "};" \
  "mov.b64 of_b, {b, " GPUKIT_WGMMA_TEXT(GPUKIT_WGMMA_HIGH_WORD) "};" \
  "wgmma.mma_async.sync.aligned.m64n" shape " {" GPUKIT_WGMMA_NAMES_##count "}, of_a, of_b, " adds tail ";"

#define GPUKIT_WGMMA_NEXT(shape, count, across_a, across_b, tail)                   \
  "add.u32 a, a, 2 + 126 * %" #across_a "; add.u32 b, b, 2 + 126 * %" #across_b ";" \
  GPUKIT_WGMMA_QUARTER(shape, count, "1", tail)

#define GPUKIT_WGMMA_STEP(shape, constraint, tail, count, second, adds, across_a, across_b)                    \
  asm volatile("{ .reg .pred p; .reg .b32 a, b; .reg .b64 of_a, of_b;"                                         \
               "mov.b32 a, %" #count "; mov.b32 b, %" #second "; setp.ne.b32 p, %" #adds ", 0;"                \
               GPUKIT_WGMMA_QUARTER(shape, count, "p", tail)                                                   \
               GPUKIT_WGMMA_NEXT(shape, count, across_a, across_b, tail)                                       \
               GPUKIT_WGMMA_NEXT(shape, count, across_a, across_b, tail)                                       \
               GPUKIT_WGMMA_NEXT(shape, count, across_a, across_b, tail) "}"                                   \
               : GPUKIT_WGMMA_SUMS_##count(constraint)                                                         \
               : "r"(low_descriptor_word<AIsKMajor, Depth>(a)), "r"(low_descriptor_word<BIsKMajor, Depth>(b)), \
                 "r"(int{keep}), "n"(int{!AIsKMajor}), "n"(int{!BIsKMajor}))

#define GPUKIT_WGMMA_FROM_REGISTERS(shape, count, a1, a2, a3, of_b, adds, across_b)                        \
  asm volatile("{ .reg .pred p; .reg .b64 of_b; setp.ne.b32 p, %" #adds ", 0;"                             \
               "mov.b64 of_b, {%" #of_b ", " GPUKIT_WGMMA_TEXT(GPUKIT_WGMMA_HIGH_WORD) "};"                \
               "wgmma.mma_async.sync.aligned.m64n" shape " {" GPUKIT_WGMMA_NAMES_##count "}, "             \
               "{%" #count ", %" #a1 ", %" #a2 ", %" #a3 "}, of_b, p, 1, 1, %" #across_b "; }"             \
               : GPUKIT_WGMMA_SUMS_##count("+f")                                                           \
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(low_descriptor_word<BIsKMajor, Depth>(b)), \
                 "r"(int{keep}), "n"(int{!BIsKMajor}))

// After `columns` come the numbers of up to seven inputs, which follow the sums.
#define GPUKIT_WGMMA(columns, i, j, k, l, m, n, o)                                                            \
  template <>                                                                                                 \
  struct wgmma<columns> {                                                                                     \
    template <class Input, bool AIsKMajor, bool BIsKMajor, int Depth = 64, class BInput = Input>              \
    GPUKIT_DEVICE static void start(accumulator_for<Input>* sums, descriptor_address a, descriptor_address b, \
                                    bool keep) {                                                              \
      constexpr element_kind kind = element_traits<Input>::kind;                                              \
      [[maybe_unused]] constexpr element_kind b_kind = element_traits<BInput>::kind;                          \
      if constexpr (kind == element_kind::float16) {                                                          \
        GPUKIT_WGMMA_STEP(#columns "k16.f32.f16.f16", "+f", ", 1, 1, %" #l ", %" #m, i, j, k, l, m);          \
      } else if constexpr (kind == element_kind::bfloat16) {                                                  \
        GPUKIT_WGMMA_STEP(#columns "k16.f32.bf16.bf16", "+f", ", 1, 1, %" #l ", %" #m, i, j, k, l, m);        \
      } else if constexpr (kind == element_kind::float32) {                                                   \
        GPUKIT_WGMMA_STEP(#columns "k8.f32.tf32.tf32", "+f", ", 1, 1", i, j, k, l, m);                        \
      } else if constexpr (kind == element_kind::e4m3 && b_kind == element_kind::e4m3) {                      \
        GPUKIT_WGMMA_STEP(#columns "k32.f32.e4m3.e4m3", "+f", ", 1, 1", i, j, k, l, m);                       \
      } else if constexpr (kind == element_kind::e4m3 && b_kind == element_kind::e5m2) {                      \
        GPUKIT_WGMMA_STEP(#columns "k32.f32.e4m3.e5m2", "+f", ", 1, 1", i, j, k, l, m);                       \
      } else if constexpr (kind == element_kind::e5m2 && b_kind == element_kind::e4m3) {                      \
        GPUKIT_WGMMA_STEP(#columns "k32.f32.e5m2.e4m3", "+f", ", 1, 1", i, j, k, l, m);                       \
      } else if constexpr (kind == element_kind::e5m2 && b_kind == element_kind::e5m2) {                      \
        GPUKIT_WGMMA_STEP(#columns "k32.f32.e5m2.e5m2", "+f", ", 1, 1", i, j, k, l, m);                       \
      } else {                                                                                                \
        static_assert(kind == element_kind::int8, "gpukit: wgmma does not take this type");                   \
        GPUKIT_WGMMA_STEP(#columns "k32.s32.s8.s8", "+r", "", i, j, k, l, m);                                 \
      }                                                                                                       \
    }                                                                                                         \
    template <class Input, bool BIsKMajor, int Depth>                                                         \
    GPUKIT_DEVICE static void start_from_registers(float* sums, const std::uint32_t* a, descriptor_address b, \
                                                   bool keep) {                                               \
      if constexpr (element_traits<Input>::kind == element_kind::float16) {                                   \
        GPUKIT_WGMMA_FROM_REGISTERS(#columns "k16.f32.f16.f16", i, j, k, l, m, n, o);                         \
      } else {                                                                                                \
        static_assert(element_traits<Input>::kind == element_kind::bfloat16);                                 \
        GPUKIT_WGMMA_FROM_REGISTERS(#columns "k16.f32.bf16.bf16", i, j, k, l, m, n, o);                       \
      }                                                                                                       \
    }                                                                                                         \
  };

GPUKIT_WGMMA(32, 16, 17, 18, 19, 20, 21, 22)
GPUKIT_WGMMA(48, 24, 25, 26, 27, 28, 29, 30)
GPUKIT_WGMMA(64, 32, 33, 34, 35, 36, 37, 38)
GPUKIT_WGMMA(80, 40, 41, 42, 43, 44, 45, 46)
GPUKIT_WGMMA(96, 48, 49, 50, 51, 52, 53, 54)
GPUKIT_WGMMA(112, 56, 57, 58, 59, 60, 61, 62)
GPUKIT_WGMMA(128, 64, 65, 66, 67, 68, 69, 70)
GPUKIT_WGMMA(136, 68, 69, 70, 71, 72, 73, 74)
GPUKIT_WGMMA(144, 72, 73, 74, 75, 76, 77, 78)
GPUKIT_WGMMA(152, 76, 77, 78, 79, 80, 81, 82)
GPUKIT_WGMMA(160, 80, 81, 82, 83, 84, 85, 86)
GPUKIT_WGMMA(168, 84, 85, 86, 87, 88, 89, 90)
GPUKIT_WGMMA(176, 88, 89, 90, 91, 92, 93, 94)
GPUKIT_WGMMA(184, 92, 93, 94, 95, 96, 97, 98)
GPUKIT_WGMMA(192, 96, 97, 98, 99, 100, 101, 102)
GPUKIT_WGMMA(200, 100, 101, 102, 103, 104, 105, 106)
GPUKIT_WGMMA(208, 104, 105, 106, 107, 108, 109, 110)
GPUKIT_WGMMA(216, 108, 109, 110, 111, 112, 113, 114)
GPUKIT_WGMMA(224, 112, 113, 114, 115, 116, 117, 118)
GPUKIT_WGMMA(232, 116, 117, 118, 119, 120, 121, 122)
GPUKIT_WGMMA(240, 120, 121, 122, 123, 124, 125, 126)
GPUKIT_WGMMA(248, 124, 125, 126, 127, 128, 129, 130)
GPUKIT_WGMMA(256, 128, 129, 130, 131, 132, 133, 134)
// clang-format on

#undef GPUKIT_WGMMA
#undef GPUKIT_WGMMA_STEP
#undef GPUKIT_WGMMA_NEXT
#undef GPUKIT_WGMMA_QUARTER
#undef GPUKIT_WGMMA_FROM_REGISTERS
#undef GPUKIT_WGMMA_TEXT
#undef GPUKIT_WGMMA_QUOTED

#endif

#undef GPUKIT_WGMMA_HIGH_WORD

}  // namespace gpukit::detail::hopper

#endif
