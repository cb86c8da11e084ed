// The type in which the dispatcher passes a string: PyTorch's own in older versions, and the standard one in newer.
#pragma once

#include <ATen/core/ivalue.h>

#include <utility>

namespace gpukit_torch {

using string_view = decltype(std::declval<c10::IValue>().toStringView());

}  // namespace gpukit_torch
