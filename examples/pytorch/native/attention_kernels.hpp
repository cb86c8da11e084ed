// The example's attention, which nvcc compiles for the operator.
#pragma once

#include "../../attention.hpp"

namespace gpukit_torch {

template <class T>
void run_attention(example::heads<const T> q, example::heads<const T> k, example::heads<const T> v,
                   example::heads<T> out, const example::attention_options& options);

}  // namespace gpukit_torch
