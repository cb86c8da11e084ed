#include "attention_kernels.hpp"

namespace gpukit_torch {

template <class T>
void run_attention(example::heads<const T> q, example::heads<const T> k, example::heads<const T> v,
                   example::heads<T> out, const example::attention_options& options) {
  example::attention(q, k, v, out, options);
}

template decltype(run_attention<gpukit::half>) run_attention<gpukit::half>;
template decltype(run_attention<gpukit::bfloat16>) run_attention<gpukit::bfloat16>;

}  // namespace gpukit_torch
