// The Python module. Importing it also registers the operators.
#include <gpukit/version.hpp>

#include "bindings.hpp"

PYBIND11_MODULE(_native, module) {
  module.attr("version") = gpukit::version_string;
  gpukit_torch::bind_operators(module);
  gpukit_torch::bind_timing(module);
}
