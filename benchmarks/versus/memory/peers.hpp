// NVIDIA's own ways to do the same. They are defined only where has_peers.
#pragma once

#include <cstdint>
#include <functional>
#include <gpukit/matrix.hpp>
#include <gpukit/runtime.hpp>

namespace bench::memory {

inline constexpr bool has_peers = GPUKIT_NVIDIA_TOOLKIT != 0;

template <class T>
using rows_of = gpukit::matrix_view<T, gpukit::layout::row_major>;

/// Each owns the scratch or the handle that it needs, so that a timed call allocates nothing.
using peer_call = std::function<void(const float* in, float* out, gpukit::stream_ref stream)>;

peer_call cub_sum(std::int64_t count);
peer_call cub_row_sums(std::int64_t rows, std::int64_t columns);
peer_call cublas_transpose(std::int64_t rows, std::int64_t columns);
void runtime_copy_2d(rows_of<const std::uint8_t> from, rows_of<std::uint8_t> to, gpukit::stream_ref stream);

}  // namespace bench::memory
