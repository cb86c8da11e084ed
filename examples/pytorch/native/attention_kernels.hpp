// The example's attention, which nvcc compiles for the operator.
#pragma once

// The path starts at gpukit's include folder, so that it also holds in the source archive.
#include <../examples/attention.hpp>

namespace gpukit_torch {

template <class T>
void run_attention(example::heads<const T> q, example::heads<const T> k, example::heads<const T> v,
                   example::heads<T> out, const example::attention_options& options);

}  // namespace gpukit_torch
