// The kernel of examples/tile_gemm.cu, for programs that have a main of their own.
#pragma once

#define main tile_gemm_main                // NOLINT(readability-identifier-naming)
#include "../../../examples/tile_gemm.cu"  // NOLINT(bugprone-suspicious-include)
#undef main
