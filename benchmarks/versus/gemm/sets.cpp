#include "versus/gemm/sets.hpp"

namespace bench::gemm {

std::vector<gemm_case> standard_set() {
  return {{768, 768, 768}, {128, 1024, 2048},  {128, 2048, 8192},    {512, 3072, 1024},    {512, 4096, 8192},
          {3136, 576, 64}, {4096, 4096, 4096}, {1024, 16384, 16384}, {4096, 16384, 14336}, {32768, 32768, 32768}};
}

std::vector<gemm_case> small_set() { return {{64, 64, 64}, {128, 96, 32}, {33, 47, 29}, {8, 16, 512}}; }

std::vector<gemm_case> unaligned_set() {
  return {{1001, 1001, 1001},  {1023, 2047, 1535},  {2049, 2049, 2049}, {3001, 1501, 2501}, {4095, 4095, 4095},
          {2048, 32001, 4097}, {1024, 50257, 1601}, {5002, 3002, 1002}, {1500, 1500, 9004}, {8191, 1025, 3071}};
}

std::vector<gemm_case> types_set(std::int64_t side) {
  const std::int64_t middle = side / 8;
  const std::int64_t tiny = side / 64;
  return {{side, side, side},
          {side, side, side, "rrr", element::bfloat16},
          {side, side, side, "rrr", element::half, 1, fusion::bias_gelu},
          {middle, middle, middle, "rrr", element::half, side / 64},
          {tiny, tiny, tiny, "rrr", element::half, side / 4},
          {side, side, side, "rrr", element::fp32},
          {side, side, side, "rrr", element::fp64},
          {side, side, side, "rcr", element::tf32},
          {side, side, side, "rcr", element::int8},
          {side, side, side, "rrr", element::half, 1, fusion::none, "mma-sync"},
          {side, side, side, "rrr", element::half, 1, fusion::none, "wmma"}};
}

}  // namespace bench::gemm
