#include <cublas_v2.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <memory>
#include <stdexcept>
#include <string>

#include "versus/memory/peers.hpp"

namespace bench::memory {
namespace {

using gpukit::detail::check;

/// `call(scratch, bytes, in, out, stream)` follows CUB's convention: null scratch asks for its size.
template <class Call>
peer_call with_scratch(Call call) {
  std::size_t bytes = 0;
  check(call(nullptr, bytes, nullptr, nullptr, nullptr), "asking CUB for its scratch");
  auto scratch = std::make_shared<gpukit::device_buffer<char>>(static_cast<std::int64_t>(bytes) + 1);
  return [=](const float* in, float* out, gpukit::stream_ref stream) {
    std::size_t size = bytes;
    check(call(scratch->data(), size, in, out, stream.get()), "reducing with CUB");
  };
}

struct row_start {
  std::int64_t columns;
  __host__ __device__ std::int64_t operator()(std::int64_t row) const { return row * columns; }
};

void check_blas(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error("cuBLAS failed with status " + std::to_string(status));
}

}  // namespace

peer_call cub_sum(std::int64_t count) {
  // CUB counts in the type that it is given, and 32 bits suit it best.
  return with_scratch([=](void* scratch, std::size_t& bytes, const float* in, float* out, cudaStream_t stream) {
    return count <= INT32_MAX ? cub::DeviceReduce::Sum(scratch, bytes, in, out, static_cast<int>(count), stream)
                              : cub::DeviceReduce::Sum(scratch, bytes, in, out, count, stream);
  });
}

peer_call cub_row_sums(std::int64_t rows, std::int64_t columns) {
  const auto starts = thrust::make_transform_iterator(thrust::counting_iterator<std::int64_t>(0), row_start{columns});
  return with_scratch([=](void* scratch, std::size_t& bytes, const float* in, float* out, cudaStream_t stream) {
    return cub::DeviceSegmentedReduce::Sum(scratch, bytes, in, out, rows, starts, starts + 1, stream);
  });
}

peer_call cublas_transpose(std::int64_t rows, std::int64_t columns) {
  cublasHandle_t created = nullptr;
  check_blas(cublasCreate(&created));
  const std::shared_ptr<cublasContext> handle(created, cublasDestroy);
  return [=](const float* in, float* out, gpukit::stream_ref stream) {
    const float one = 1;
    const float zero = 0;
    check_blas(cublasSetStream(handle.get(), stream.get()));
    check_blas(cublasSgeam_64(handle.get(), CUBLAS_OP_T, CUBLAS_OP_N, rows, columns, &one, in, columns, &zero, out,
                              rows, out, rows));
  };
}

void runtime_copy_2d(rows_of<const std::uint8_t> from, rows_of<std::uint8_t> to, gpukit::stream_ref stream) {
  check(cudaMemcpy2DAsync(to.data, to.leading_dimension, from.data, from.leading_dimension, from.columns, from.rows,
                          cudaMemcpyDeviceToDevice, stream.get()),
        "copying with cudaMemcpy2DAsync");
}

}  // namespace bench::memory
