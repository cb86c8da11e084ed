// From the arguments of BLAS to the kernels of one type.
#include <type_traits>

#include "gemm_call.hpp"

namespace gpukit::c {
namespace {

bool is_transposing(const char* name, gpukit_transpose value) {
  require(value == GPUKIT_NO_TRANSPOSE || value == GPUKIT_TRANSPOSE, "gemm", name, " is ", value,
          ", not GPUKIT_NO_TRANSPOSE or GPUKIT_TRANSPOSE");
  return value == GPUKIT_TRANSPOSE;
}

template <class Input>
void run_as(Input* /*typed*/, const gemm_call& call) {
  if constexpr (std::is_same_v<Input, std::int32_t>) {
    require(false, "gemm", "type is GPUKIT_INT32, but an integer GEMM takes GPUKIT_INT8");
  } else {
    run_gemm<Input>(call);
  }
}

}  // namespace
}  // namespace gpukit::c

using namespace gpukit::c;

gpukit_status gpukit_gemm(gpukit_type type, gpukit_order order, gpukit_transpose transpose_a,
                          gpukit_transpose transpose_b, int64_t m, int64_t n, int64_t k, double alpha, const void* a,
                          int64_t lda, const void* b, int64_t ldb, double beta, void* c, int64_t ldc,
                          gpukit_stream stream) {
  return guarded([&] {
    require(order == GPUKIT_ROW_MAJOR || order == GPUKIT_COL_MAJOR, "gemm", "order is ", order,
            ", not GPUKIT_ROW_MAJOR or GPUKIT_COL_MAJOR");
    // A transposed matrix is the same memory in the other order.
    const bool is_row_major = order == GPUKIT_ROW_MAJOR;
    const gemm_call call{alpha,
                         {a, m, k, lda, is_row_major != is_transposing("transpose_a", transpose_a)},
                         {b, k, n, ldb, is_row_major != is_transposing("transpose_b", transpose_b)},
                         beta,
                         {c, m, n, ldc, is_row_major},
                         type == GPUKIT_TF32,
                         as_stream(stream)};
    with_type("gemm", "type", type, [&](auto* input) { run_as(input, call); });
  });
}
