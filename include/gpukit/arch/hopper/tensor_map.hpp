// Tensor maps, in which the host describes a matrix to TMA.
#pragma once

#include <gpukit/runtime/hopper.hpp>

#if GPUKIT_HOPPER_HOST

#if GPUKIT_HOPPER_SIMULATED
#include <gpukit/simulator/hopper/tensor_map.hpp>
#else
#include <cuda.h>
#endif

#include <array>
#include <cstdint>
#include <gpukit/matrix/view.hpp>
#include <gpukit/runtime/hopper_types.hpp>
#include <type_traits>

namespace gpukit::detail::hopper {
inline namespace GPUKIT_RUNTIME {

#if GPUKIT_HOPPER_SIMULATED

using simulator::tensor_map;

inline api::explained_status encode(tensor_map& map, const tensor_description& tensor) {
  map = {tensor, true};
  return {simulator::broken_limit(tensor), api::invalid_value};
}

#else

using tensor_map = CUtensorMap;

inline auto* find_tensor_map_encoder() {
  constexpr const char* name = "cuTensorMapEncodeTiled";
  void* found = nullptr;
  check(api::find_driver_function(name, &found), "looking up ", name);
  return reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(found);
}

inline cudaError_t encode(tensor_map& map, const tensor_description& tensor) {
  static auto* const encode_tiled = find_tensor_map_encoder();
  const CUtensorMapDataType type = tensor.element_bytes == 1   ? CU_TENSOR_MAP_DATA_TYPE_UINT8
                                   : tensor.element_bytes == 2 ? CU_TENSOR_MAP_DATA_TYPE_UINT16
                                   : tensor.is_tf32            ? CU_TENSOR_MAP_DATA_TYPE_TFLOAT32
                                   : tensor.is_float           ? CU_TENSOR_MAP_DATA_TYPE_FLOAT32
                                                               : CU_TENSOR_MAP_DATA_TYPE_UINT32;
  const std::array<cuuint32_t, 4> steps{1, 1, 1, 1};
  const auto promotion = tensor.reads_ahead ? CU_TENSOR_MAP_L2_PROMOTION_L2_256B : CU_TENSOR_MAP_L2_PROMOTION_L2_128B;
  const auto try_encoding = [&] {
    return encode_tiled(&map, type, 4, tensor.data, tensor.sizes.data(), tensor.strides.data(), tensor.box.data(),
                        steps.data(), CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B, promotion,
                        CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  };
  CUresult result = try_encoding();
  if (result == CUDA_ERROR_INVALID_CONTEXT || result == CUDA_ERROR_CONTEXT_IS_DESTROYED) {
    // The runtime gives a thread its context only when one of its own calls needs it.
    const int device = current_device();
    check(cudaSetDevice(device), "starting device ", device);
    result = try_encoding();
  }
  return static_cast<cudaError_t>(result);
}

#endif

/// The piece that one TMA instruction moves. In shared memory each of its lines takes a swizzle row of 128 bytes, even
/// if it is shorter.
struct tensor_box {
  int line_length;
  int lines;
  /// As in tensor_description.
  bool reads_ahead = false;
  bool is_tf32 = false;
};

/// Describes `view` with the coordinates of box_corner. Its pointer and strides are multiples of 16 bytes. Loads give
/// zeros outside it; stores are clipped, but only to 16 bytes.
template <class T, layout Layout>
tensor_map make_tensor_map(const matrix_view<T, Layout>& view, tensor_box box) {
  static_assert(sizeof(T) <= 4);
  const auto wide = [](std::int64_t value) { return static_cast<std::uint64_t>(value); };
  // The stride of a dimension with one entry is never used, but is checked.
  const auto stride = [&](std::int64_t entries, std::int64_t elements) {
    return entries > 1 ? wide(elements) * sizeof(T) : 16;
  };
  const std::int64_t batches = view.batch_stride == 0 ? 1 : view.batch_count;
  const std::int64_t outer_batches = view.outer_batch_stride == 0 ? 1 : view.outer_batch_count;
  const tensor_description tensor{
      const_cast<std::remove_const_t<T>*>(view.data),
      sizeof(T),
      box.is_tf32,
      {wide(view.line_length()), wide(view.lines()), wide(batches), wide(outer_batches)},
      {stride(view.lines(), view.leading_dimension), stride(batches, view.batch_stride),
       stride(outer_batches, view.outer_batch_stride)},
      {static_cast<std::uint32_t>(box.line_length), static_cast<std::uint32_t>(box.lines), 1, 1},
      box.reads_ahead,
      std::is_same_v<std::remove_const_t<T>, float>};
  tensor_map map;
  check(encode(map, tensor), "describing a ", view.rows, "x", view.columns, " matrix to TMA");
  return map;
}

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail::hopper

#endif
