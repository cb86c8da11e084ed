#include "grouped_kernels.hpp"

namespace gpukit_torch {

template struct grouped_kernels<grouping::along_m, by_rows<gpukit::half>, by_columns<gpukit::half>, gpukit::half>;
template struct grouped_kernels<grouping::along_m, by_rows<gpukit::half>, by_rows<gpukit::half>, gpukit::half>;
template struct grouped_kernels<grouping::gathered_along_m, by_rows<gpukit::half>, by_columns<gpukit::half>,
                                gpukit::half>;
template struct grouped_kernels<grouping::along_k, by_columns<gpukit::half>, by_rows<gpukit::half>, gpukit::half>;

}  // namespace gpukit_torch
