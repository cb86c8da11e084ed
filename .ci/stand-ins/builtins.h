// The vendors' matrix builtins by name and shape alone, so that the code around them is compiled.
#ifdef __CUDA__
#define STAND_IN(name)                                             \
  template <class Operand, class Sums>                             \
  __attribute__((device)) Sums name(Operand, Operand, Sums sums) { \
    static_assert(sizeof(Operand) == 8 && sizeof(Sums) == 16);     \
    return sums;                                                   \
  }
STAND_IN(__builtin_mxc_mma_16x16x16f16)
STAND_IN(__builtin_mxc_mma_16x16x16bf16)
STAND_IN(__ivcorex_matrix_mad_f32x4_f16x4)
STAND_IN(__ivcorex_matrix_mad_f32x4_bf16x4)
#undef STAND_IN
#endif
