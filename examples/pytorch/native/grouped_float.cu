#include "grouped_kernels.hpp"

namespace gpukit_torch {

template struct grouped_kernels<grouping::along_m, by_rows<float>, by_columns<float>, float>;
template struct grouped_kernels<grouping::along_m, by_rows<float>, by_rows<float>, float>;
template struct grouped_kernels<grouping::gathered_along_m, by_rows<float>, by_columns<float>, float>;
template struct grouped_kernels<grouping::along_k, by_columns<float>, by_rows<float>, float>;

}  // namespace gpukit_torch
