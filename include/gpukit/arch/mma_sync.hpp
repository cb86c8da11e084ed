// The warp-wide matrix instructions of sm_80 and later. Every lane of the warp calls each of them.
#pragma once

#include <gpukit/compat/standard.hpp>
#include <gpukit/runtime/backend.hpp>

#if defined(GPUKIT_SIMULATE)
#include <gpukit/simulator/mma_sync.hpp>
#endif

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

/// Loads four 8x8 matrices of 16-bit elements from shared memory. Lane 8i + r passes row r of matrix i, and lane l gets
/// elements 2(l mod 4) and the next of row l/4 of each; of column l/4 if it `Transposes`.
template <bool Transposes>
GPUKIT_DEVICE void ldmatrix([[maybe_unused]] std::uint32_t (&to)[4], [[maybe_unused]] const void* row) {
#if defined(GPUKIT_SIMULATE)
  simulator::matrix_load<Transposes>::run(to, row);
#elif GPUKIT_PTX_ARCH >= 800
  const auto address = static_cast<std::uint32_t>(__cvta_generic_to_shared(row));
  if constexpr (Transposes) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(address)
                 : "memory");
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(address)
                 : "memory");
  }
#endif
}

/// Takes and gives the bits of a float.
GPUKIT_DEVICE std::uint32_t round_to_tf32(std::uint32_t bits) {
#if defined(GPUKIT_SIMULATE)
  bits = simulator::round_to_tf32(bits);
#elif GPUKIT_PTX_ARCH >= 800
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(__uint_as_float(bits)));
#endif
  return bits;
}

#define GPUKIT_MMA_SYNC(shape_and_types, sum)                                                                         \
  asm volatile("mma.sync.aligned." shape_and_types " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
               : sum(c[0]), sum(c[1]), sum(c[2]), sum(c[3])                                                           \
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))

/// C += A·B for a C of 16x8, over 32 bytes of K. `Word` is a double, or 32 bits that pack the narrower inputs.
/// Floats must have been rounded to TF32.
template <class Input, class Sum, class Word>
GPUKIT_DEVICE void mma_m16n8([[maybe_unused]] Sum (&c)[4], [[maybe_unused]] const Word* a,
                             [[maybe_unused]] const Word* b) {
#if defined(GPUKIT_SIMULATE)
  simulator::matrix_unit<simulator::mma_sync_layout<sizeof(Input)>, Input, Sum>::multiply_add(c, a, b);
#elif GPUKIT_PTX_ARCH >= 800
  if constexpr (std::is_same_v<Input, half>) {
    GPUKIT_MMA_SYNC("m16n8k16.row.col.f32.f16.f16.f32", "+f");
  } else if constexpr (std::is_same_v<Input, bfloat16>) {
    GPUKIT_MMA_SYNC("m16n8k16.row.col.f32.bf16.bf16.f32", "+f");
  } else if constexpr (std::is_same_v<Input, float>) {
    GPUKIT_MMA_SYNC("m16n8k8.row.col.f32.tf32.tf32.f32", "+f");
  } else if constexpr (std::is_same_v<Input, std::int8_t>) {
    GPUKIT_MMA_SYNC("m16n8k32.row.col.s32.s8.s8.s32", "+r");
  } else if constexpr (!std::is_same_v<Input, double>) {
    static_assert(sizeof(Input) == 0, "gpukit: mma.sync does not take this type");
  } else if constexpr (GPUKIT_PTX_ARCH >= 900) {  // where m8n8k4 runs at half the rate
    asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                 : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
                 : "d"(a[0]), "d"(a[1]), "d"(b[0]));
  } else {
    asm volatile(
        "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%4}, {%6}, {%0, %1};\n"
        "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2, %3}, {%5}, {%6}, {%2, %3};"
        : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
        : "d"(a[0]), "d"(a[1]), "d"(b[0]));
  }
#endif
}

#undef GPUKIT_MMA_SYNC

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
