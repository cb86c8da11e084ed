// measure and compare launch kernels of their own, so nvcc compiles them.
#pragma once

#include <gpukit/timing/options.hpp>
#include <vector>

namespace gpukit_torch {

gpukit::measurement run_measure(const gpukit::contender& work, const gpukit::measure_options& options);
gpukit::comparison run_compare(const std::vector<gpukit::contender>& contenders,
                               const gpukit::measure_options& options);

}  // namespace gpukit_torch
