#include "grouped_kernels.hpp"

namespace gpukit_torch {

template struct grouped_kernels<grouping::along_m, by_rows<gpukit::bfloat16>, by_columns<gpukit::bfloat16>,
                                gpukit::bfloat16>;
template struct grouped_kernels<grouping::along_m, by_rows<gpukit::bfloat16>, by_rows<gpukit::bfloat16>,
                                gpukit::bfloat16>;
template struct grouped_kernels<grouping::gathered_along_m, by_rows<gpukit::bfloat16>, by_columns<gpukit::bfloat16>,
                                gpukit::bfloat16>;
template struct grouped_kernels<grouping::along_k, by_columns<gpukit::bfloat16>, by_rows<gpukit::bfloat16>,
                                gpukit::bfloat16>;

}  // namespace gpukit_torch
