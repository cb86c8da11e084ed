#include <cstdint>
#include <gpukit/reduce.hpp>

#include "grouped_kernels.hpp"

namespace gpukit_torch {
namespace {

/// It counts in 16 bits, of which every type of result has a whole number.
__global__ void clear_kernel(std::uint16_t* d, std::int64_t rows, std::int64_t row_length, routes given) {
  gpukit::pdl_launch_dependents();
  gpukit::pdl_wait();
  std::int32_t end = 0;
  for (std::int64_t group = threadIdx.x % 32; group < given.groups; group += 32) end = max(end, given.ends[group]);
  end = gpukit::warp::all_reduce(end, gpukit::op::maximum{});
  const std::int64_t threads = std::int64_t{gridDim.x} * blockDim.x;
  const std::int64_t first = end * row_length + std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  for (std::int64_t index = first; index < rows * row_length; index += threads) d[index] = 0;
}

}  // namespace

void clear_rows_past_groups(void* d, std::int64_t rows, std::int64_t row_bytes, routes given,
                            gpukit::stream_ref stream) {
  gpukit::launch(clear_kernel, gpukit::launch_config{256, 256, 0, stream}.dependent(), static_cast<std::uint16_t*>(d),
                 rows, row_bytes / 2, given);
}

}  // namespace gpukit_torch
