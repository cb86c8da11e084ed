// The warpgroup's asynchronous matrix instruction, with both operands in shared memory.
#pragma once

#include <cstdint>
#include <gpukit/arch/hopper/shared_memory.hpp>
#include <gpukit/runtime/hopper.hpp>
#include <type_traits>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::detail::hopper {

/// How a tile lies in shared memory, as wgmma is told. Adding n to a descriptor moves it on by 16 n bytes.
GPUKIT_DEVICE std::uint64_t matrix_descriptor(shared_address start, int leading_bytes, int stride_bytes,
                                              int swizzle_bytes) {
  const std::uint32_t low = (start & 0x3ffff) >> 4 | leading_bytes >> 4 << 16;
  const std::uint32_t high = stride_bytes >> 4 | (swizzle_bytes == 128 ? 1U : 2U) << 30;
  return std::uint64_t{high} << 32 | low;
}

/// Must come before a group of wgmma instructions.
GPUKIT_DEVICE void begin_wgmma_group() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
GPUKIT_DEVICE void end_wgmma_group() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

/// Waits for all but the last `Pending` groups.
template <int Pending>
GPUKIT_DEVICE void wait_for_wgmma() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

/// The compiler does not know that wgmma ends late. This keeps it from reading a sum before the wait.
GPUKIT_DEVICE void pin_register(float& sum) { asm volatile("" : "+f"(sum)::"memory"); }
GPUKIT_DEVICE void pin_register(std::int32_t& sum) { asm volatile("" : "+r"(sum)::"memory"); }

// An asm statement has to spell out each of its up to 128 registers.
// clang-format off
#define GPUKIT_NAMES_16 "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15"
#define GPUKIT_NAMES_32 GPUKIT_NAMES_16 ",%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define GPUKIT_NAMES_48 GPUKIT_NAMES_32 ",%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47"
#define GPUKIT_NAMES_64 GPUKIT_NAMES_48 ",%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define GPUKIT_NAMES_80 GPUKIT_NAMES_64 ",%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79"
#define GPUKIT_NAMES_96 GPUKIT_NAMES_80 ",%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95"
#define GPUKIT_NAMES_112 GPUKIT_NAMES_96 ",%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111"
#define GPUKIT_NAMES_128 GPUKIT_NAMES_112 ",%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"
#define GPUKIT_FOUR(as, i) as(sums[i]), as(sums[(i) + 1]), as(sums[(i) + 2]), as(sums[(i) + 3])
#define GPUKIT_SIXTEEN(as, i) GPUKIT_FOUR(as, i), GPUKIT_FOUR(as, (i) + 4), GPUKIT_FOUR(as, (i) + 8), GPUKIT_FOUR(as, (i) + 12)
#define GPUKIT_SUMS_16(as) GPUKIT_SIXTEEN(as, 0)
#define GPUKIT_SUMS_32(as) GPUKIT_SUMS_16(as), GPUKIT_SIXTEEN(as, 16)
#define GPUKIT_SUMS_48(as) GPUKIT_SUMS_32(as), GPUKIT_SIXTEEN(as, 32)
#define GPUKIT_SUMS_64(as) GPUKIT_SUMS_48(as), GPUKIT_SIXTEEN(as, 48)
#define GPUKIT_SUMS_80(as) GPUKIT_SUMS_64(as), GPUKIT_SIXTEEN(as, 64)
#define GPUKIT_SUMS_96(as) GPUKIT_SUMS_80(as), GPUKIT_SIXTEEN(as, 80)
#define GPUKIT_SUMS_112(as) GPUKIT_SUMS_96(as), GPUKIT_SIXTEEN(as, 96)
#define GPUKIT_SUMS_128(as) GPUKIT_SUMS_112(as), GPUKIT_SIXTEEN(as, 112)

#define GPUKIT_WGMMA_ASM(columns, count, descriptors, adds, types, tail, as)                              \
  asm volatile("{ .reg .pred p; setp.ne.b32 p, " adds ", 0; wgmma.mma_async.sync.aligned.m64n" #columns types \
               " {" GPUKIT_NAMES_##count "}, " descriptors ", p" tail "; }"                               \
               : GPUKIT_SUMS_##count(as)                                                                  \
               : "l"(a), "l"(b), "r"(int{keep}), "n"(int{!AIsKMajor}), "n"(int{!BIsKMajor}))

#define GPUKIT_WGMMA(columns, count, descriptors, adds, transposes)                                       \
  template <class Input, bool AIsKMajor, bool BIsKMajor, class Sum>                                       \
  GPUKIT_DEVICE void wgmma(Sum (&sums)[count], std::uint64_t a, std::uint64_t b, bool keep) {             \
    if constexpr (std::is_same_v<Input, half>) {                                                          \
      GPUKIT_WGMMA_ASM(columns, count, descriptors, adds, "k16.f32.f16.f16", ", 1, 1, " transposes, "+f");   \
    } else if constexpr (std::is_same_v<Input, bfloat16>) {                                               \
      GPUKIT_WGMMA_ASM(columns, count, descriptors, adds, "k16.f32.bf16.bf16", ", 1, 1, " transposes, "+f"); \
    } else if constexpr (std::is_same_v<Input, float>) {                                                  \
      GPUKIT_WGMMA_ASM(columns, count, descriptors, adds, "k8.f32.tf32.tf32", ", 1, 1", "+f");            \
    } else {                                                                                              \
      GPUKIT_WGMMA_ASM(columns, count, descriptors, adds, "k32.s32.s8.s8", "", "+r");                     \
    }                                                                                                     \
  }

// wgmma<Input, AIsKMajor, BIsKMajor>(sums, a, b, keep): a warpgroup starts sums = A·B + (keep ? sums : 0), for 64 rows,
// two columns for each sum, and 32 bytes of K. Only 16-bit operands may be other than K-major.
// Sum i of lane l in warp w is at row 16 w + l / 4 + 8 (i / 2 % 2), column 8 (i / 4) + 2 (l % 4) + i % 2.
GPUKIT_WGMMA(32, 16, "%16, %17", "%18", "%19, %20")
GPUKIT_WGMMA(64, 32, "%32, %33", "%34", "%35, %36")
GPUKIT_WGMMA(96, 48, "%48, %49", "%50", "%51, %52")
GPUKIT_WGMMA(128, 64, "%64, %65", "%66", "%67, %68")
GPUKIT_WGMMA(160, 80, "%80, %81", "%82", "%83, %84")
GPUKIT_WGMMA(192, 96, "%96, %97", "%98", "%99, %100")
GPUKIT_WGMMA(224, 112, "%112, %113", "%114", "%115, %116")
GPUKIT_WGMMA(256, 128, "%128, %129", "%130", "%131, %132")
// clang-format on

#undef GPUKIT_WGMMA
#undef GPUKIT_WGMMA_ASM
#undef GPUKIT_FOUR
#undef GPUKIT_SIXTEEN
#undef GPUKIT_NAMES_16
#undef GPUKIT_NAMES_32
#undef GPUKIT_NAMES_48
#undef GPUKIT_NAMES_64
#undef GPUKIT_NAMES_80
#undef GPUKIT_NAMES_96
#undef GPUKIT_NAMES_112
#undef GPUKIT_NAMES_128
#undef GPUKIT_SUMS_16
#undef GPUKIT_SUMS_32
#undef GPUKIT_SUMS_48
#undef GPUKIT_SUMS_64
#undef GPUKIT_SUMS_80
#undef GPUKIT_SUMS_96
#undef GPUKIT_SUMS_112
#undef GPUKIT_SUMS_128

}  // namespace gpukit::detail::hopper

#endif
