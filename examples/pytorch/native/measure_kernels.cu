#include <gpukit/measure.hpp>

#include "measure_kernels.hpp"

namespace gpukit_torch {

gpukit::measurement run_measure(const gpukit::contender& work, const gpukit::measure_options& options) {
  return gpukit::measure(work, options);
}

gpukit::comparison run_compare(const std::vector<gpukit::contender>& contenders,
                               const gpukit::measure_options& options) {
  return gpukit::compare(contenders, options);
}

}  // namespace gpukit_torch
