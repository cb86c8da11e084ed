// The parts of the Python module.
#pragma once

#include <pybind11/pybind11.h>

namespace gpukit_torch {

void bind_operators(pybind11::module_& module);
void bind_timing(pybind11::module_& module);

}  // namespace gpukit_torch
