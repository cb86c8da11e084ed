#include "grouped_kernels.hpp"

namespace gpukit_torch {

template struct grouped_kernels<grouping::along_m, fp8_rows, fp8_columns, gpukit::bfloat16, false>;
template struct grouped_kernels<grouping::along_m, fp8_rows, fp8_columns, gpukit::bfloat16, true>;
template struct grouped_kernels<grouping::along_k, fp8_rows, fp8_columns, gpukit::bfloat16, true>;

}  // namespace gpukit_torch
