#pragma once

#include <gpukit/arch/architecture.hpp>
#include <gpukit/arch/wmma.hpp>
#include <gpukit/compat/standard.hpp>
#include <gpukit/warp/atom.hpp>
#include <gpukit/warp/operand_tile.hpp>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

/// WMMA does not say which elements a lane holds. Loading a matrix of its own indices as sums shows it.
/// The table is not const, or clang would put it in constant memory, which WMMA cannot read. It is spelled out by
/// expansion, because nvcc 13.0 leaves one that a constexpr constructor fills as zeros.
template <int Count, int... Indices>
GPUKIT_DEVICE const float* cell_indices() {
  constexpr int known = sizeof...(Indices);
  if constexpr (known < Count) {
    return cell_indices<Count, Indices..., (known + Indices)...>();
  } else {
    alignas(32) static float cells[] = {Indices...};
    return cells;
  }
}

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail

namespace gpukit::warp {
inline namespace GPUKIT_RUNTIME {

/// NVIDIA's tensor cores without PTX: half from sm_70 on, bfloat16 from sm_80.
template <class Vendor, class Input>
struct wmma_atom {
  using accumulator = float;

  static constexpr bool is_supported = Vendor::has_wmma && detail::is_16_bit_float<Input>;
  static constexpr int min_architecture = std::is_same_v<Input, half> ? 70 : 80;
  static constexpr bool is_in_this_pass = detail::pass_has_architecture<min_architecture>;
  static constexpr bool copies_asynchronously = false;

  static constexpr int m = 16;
  static constexpr int n = 16;
  static constexpr int k = 16;

  template <int Extent, int Depth, bool KMajor>
  using operand_tile = detail::padded_tile<Input, Extent, Depth, KMajor, 8>;

  using sums = detail::wmma::fragment<detail::wmma::accumulator, m, n, k, float>;

  // Any element may lie in a row of its own.
  static constexpr int sums_per_lane = 8;
  static constexpr int rows_per_lane = 8;
  static constexpr int lanes_per_row = 0;
  GPUKIT_DEVICE static constexpr int row_number(int index) { return index; }
  GPUKIT_DEVICE static accumulator& sum_at(sums& c, int index) { return c.x[index]; }

  template <class Tile>
  GPUKIT_DEVICE static auto load_a(const Tile& tile, int row, int depth, int /*lane*/) {
    return load<detail::wmma::matrix_a, Tile::is_k_major>(tile.at(row, depth), Tile::pitch);
  }

  template <class Tile>
  GPUKIT_DEVICE static auto load_b(const Tile& tile, int column, int depth, int /*lane*/) {
    return load<detail::wmma::matrix_b, !Tile::is_k_major>(tile.at(column, depth), Tile::pitch);
  }

  template <class A, class B>
  GPUKIT_DEVICE static void multiply_add(sums& c, const A& a, const B& b) {
    detail::wmma::mma_sync(c, a, b, c);
  }

  template <class Sums, class Visit>
  GPUKIT_DEVICE static void for_each(Sums& c, int /*lane*/, const Visit& visit) {
    sums indices{};
    detail::wmma::load_matrix_sync(indices, detail::cell_indices<m * n, 0>(), n, detail::wmma::mem_row_major);
    GPUKIT_UNROLL
    for (int i = 0; i < sums::num_elements; ++i) {
      const auto index = static_cast<unsigned>(indices.x[i]);
      visit(static_cast<int>(index / n), static_cast<int>(index % n), c.x[i]);
    }
  }

 private:
  template <class Use, bool IsRowMajor>
  GPUKIT_DEVICE static auto load(const Input* corner, unsigned pitch) {
    using order = std::conditional_t<IsRowMajor, detail::wmma::row_major, detail::wmma::col_major>;
    detail::wmma::fragment<Use, m, n, k, Input, order> fragment{};
    detail::wmma::load_matrix_sync(fragment, corner, pitch);
    return fragment;
  }
};

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::warp
