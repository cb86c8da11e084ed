// PyTorch's extensions are built with the conversions and operators of half and bfloat16 switched off.
// Every call that handles such an element has to compile all the same. Nothing here is run.
#include <cstdint>
#include <gpukit/block/gemm_tile.hpp>
#include <gpukit/gpukit.hpp>

template <class T>
__global__ void use_in_kernel(T* data) {
  *data = gpukit::block::all_reduce(gpukit::warp::reduce(*data), gpukit::op::maximum{});
  *data = gpukit::block::reduce(gpukit::warp::all_reduce(*data, gpukit::op::minimum{}), gpukit::op::multiplies{});

  using tile = gpukit::block::gemm_tile<gpukit::vendor::native, T, 64, 64, 32, 128>;
  __shared__ typename tile::template pipeline<> pipeline;
  const auto matrix = gpukit::row_major(data, 64, 64);
  tile sums;
  sums.multiply_add(matrix.as_const(), matrix.as_const(), pipeline);
  sums.store(matrix);
}

template <class T>
void use_every_call(T* data, float* floats, std::int64_t* index) {
  namespace op = gpukit::op;
  const auto matrix = gpukit::row_major(data, 8, 8);
  gpukit::gemm(*data, matrix, matrix, *data, matrix,
               gpukit::gemm_options().epilogue(op::chain(op::bias(data), op::relu{}, op::gelu{})));

  gpukit::minimum(data, 8, data);
  gpukit::argmax(data, 8, index);
  gpukit::reduce(data, 8, data, op::multiplies{}, *data);
  gpukit::dot(data, data, 8, data);
  gpukit::relative_error(data, floats, 8, floats);
  gpukit::sum(gpukit::each_column(matrix), data);
  gpukit::argmin(gpukit::each_row(matrix), index);

  gpukit::fill(data, 8, *data);
  gpukit::copy(data, 8, floats);
  gpukit::copy(gpukit::col_major(floats, 8, 8), matrix);
  const auto narrow = gpukit::scaled(gpukit::row_major(reinterpret_cast<gpukit::float8_e4m3*>(index), 8, 8),
                                     gpukit::row_major(floats, 1, 1));
  gpukit::quantize(matrix, narrow);
  gpukit::copy(narrow, matrix);
  gpukit::copy(matrix, narrow.values);
  gpukit::copy(narrow.values, matrix);
  gpukit::launch(use_in_kernel<T>, {1, 128}, data);
}

template void use_every_call(gpukit::half*, float*, std::int64_t*);
template void use_every_call(gpukit::bfloat16*, float*, std::int64_t*);
