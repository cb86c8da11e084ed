// Lets Python enter the dispatcher with typed arguments, as PyTorch's own functions do. torch.ops boxes each argument
// and matches it against the schema, which costs a call microseconds.
#include <torch/csrc/Exceptions.h>
#include <torch/csrc/utils/pybind.h>

#include <optional>
#include <string>

#include "bindings.hpp"
#include "layer.hpp"
#include "operators.hpp"

namespace gpukit_torch {
namespace {

template <class Result, class... Parameters>
void bind(pybind11::module_& module, const std::string& name) {
  const auto op =
      c10::Dispatcher::singleton().findSchemaOrThrow(("gpukit::" + name).c_str(), "").typed<Result(Parameters...)>();
  module.def(name.c_str(),
             torch::wrap_pybind_function_no_gil([op](Parameters... arguments) { return op.call(arguments...); }));
}

template <class... Parameters>
void bind_with_out(pybind11::module_& module, const std::string& name) {
  bind<at::Tensor, Parameters...>(module, name);
  bind<void, const at::Tensor&, Parameters...>(module, name + "_out");
}

}  // namespace

void bind_operators(pybind11::module_& module) {
  using tensor = const at::Tensor&;
  bind_with_out<tensor, tensor, const std::optional<at::Tensor>&, std::optional<string_view>>(module, "linear");
  bind_with_out<tensor, tensor, std::optional<bool>>(module, "matmul");
  bind_with_out<tensor, tensor, tensor, double, double>(module, "addmm");
  bind_with_out<tensor, tensor, tensor>(module, "swiglu");
  bind<at::Tensor, tensor, tensor, bool>(module, "gemm");
  bind<at::Tensor, tensor>(module, "sum");
  module.def("linear_layer", torch::wrap_pybind_function_no_gil(linear_layer));
  module.def("swiglu_layer", torch::wrap_pybind_function_no_gil(swiglu_layer));
}

}  // namespace gpukit_torch
