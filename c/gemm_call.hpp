#pragma once

#include <cstdint>

#include "boundary.hpp"

namespace gpukit::c {

/// The shape and layout are those after any transposition.
template <class Void>
struct untyped_matrix {
  Void* data;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t leading_dimension;
  bool is_row_major;
};

struct gemm_call {
  double alpha;
  untyped_matrix<const void> a;
  untyped_matrix<const void> b;
  double beta;
  untyped_matrix<void> c;
  bool allows_tf32;
  stream_ref stream;
};

/// Each input type takes many seconds to compile, so each has a file, and they build in parallel.
template <class Input>
void run_gemm(const gemm_call& call);

}  // namespace gpukit::c
