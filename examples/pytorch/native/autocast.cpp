// Under torch.autocast, the products cast their arguments as their namesakes do: always, except with out=.
#include <ATen/autocast_mode.h>
#include <torch/library.h>

#include <algorithm>

namespace gpukit_torch {
namespace {

void cast_and_call(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  const c10::impl::ExcludeDispatchKeyGuard below_autocast(c10::DispatchKey::AutocastCUDA);
  const at::ScalarType type = at::autocast::get_autocast_dtype(at::kCUDA);
  std::for_each(stack->end() - op.schema().arguments().size(), stack->end(), [&](c10::IValue& argument) {
    if (argument.isTensor()) argument = at::autocast::cached_cast(type, argument.toTensor(), at::kCUDA);
  });
  op.callBoxed(stack);
}

}  // namespace

TORCH_LIBRARY_IMPL(gpukit, AutocastCUDA, library) {
  for (const char* name : {"linear", "matmul", "addmm", "swiglu"}) {
    library.impl(name, torch::CppFunction::makeFromBoxedFunction<cast_and_call>());
  }
}

}  // namespace gpukit_torch
