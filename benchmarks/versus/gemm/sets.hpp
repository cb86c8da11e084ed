// The lists of cases that --set names.
#pragma once

#include <cstdint>
#include <vector>

#include "versus/gemm/case.hpp"

namespace bench::gemm {

/// Ten shapes from 5 µs to 0.1 s: square, skinny, short-K and large.
std::vector<gemm_case> standard_set();

/// What the simulator runs in a moment: whole tiles, ragged tiles and a deep K.
std::vector<gemm_case> small_set();

/// Every side is over 1000, and no row is a multiple of 16 bytes.
std::vector<gemm_case> unaligned_set();

/// The other types, the epilogue, batches and the older kernels. `side` is that of the large cases.
std::vector<gemm_case> types_set(std::int64_t side);

/// 102 aligned shapes in half: a quarter each from decoding, prefill, convolutions and chance, in every layout.
/// A third each take under 20 µs, 20 to 200 µs and 200 µs to 3 ms by an H100's roofline. A seed gives one set anywhere.
std::vector<gemm_case> mixed_set(std::uint64_t seed);

/// With beta = 1: six fixed shapes and ten drawn weight gradients, first with a C of half and then with one of float.
std::vector<gemm_case> beta_set(std::uint64_t seed);

/// SwiGLU of a drawn model, twice for each doubling of M from 16 to 8192.
std::vector<gemm_case> swiglu_set(std::uint64_t seed);

/// x·Wᵀ for eight weights of language models at five values of M, and for sixteen drawn layers with an M of up to 64.
std::vector<gemm_case> weights_set(std::uint64_t seed);

/// In e4m3: nine fixed shapes, eight weights of language models at three values of M, and twelve drawn layers.
std::vector<gemm_case> fp8_set(std::uint64_t seed);

}  // namespace bench::gemm
