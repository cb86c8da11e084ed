// nvcuda::wmma. NVIDIA does not say which lane holds which element, and chips differ, so this layout is on purpose none
// of theirs: code that assumes one goes wrong here.
#pragma once

#include <algorithm>
#include <cstdint>
#include <gpukit/simulator/float16.hpp>
#include <gpukit/simulator/matrix_unit.hpp>
#include <type_traits>

namespace gpukit::detail::simulator {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t : std::uint8_t { mem_row_major, mem_col_major };  // NOLINT(cppcoreguidelines-use-enum-class): NVIDIA's

namespace precision {
struct tf32;
}

}  // namespace wmma

template <int M, int N, int K>
struct scrambled_layout {
  static constexpr int m = M;
  static constexpr int n = N;
  static constexpr int k = K;
  static constexpr int lane_count = 32;

  /// Any odd multiplier permutes the cells.
  static cell scramble(int lane, int i, int rows, int columns, int multiplier) {
    const int index = (lane * (rows * columns / lane_count) + i) * multiplier % (rows * columns);
    return {index / columns, index % columns};
  }
  static cell a(int lane, int i) { return scramble(lane, i, M, K, 3); }
  static cell b(int lane, int i) { return scramble(lane, i, K, N, 21); }
  static cell c(int lane, int i) { return scramble(lane, i, M, N, 77); }

  /// Calls `move(index in the fragment, index in memory)` for this lane's elements, with all lanes in step.
  template <class Use, int Count, class T, class Move>
  static void transfer(const T* memory, unsigned pitch, wmma::layout_t order, const Move& move) {
    if (reinterpret_cast<std::uintptr_t>(memory) % (sizeof(T) == 1 ? 16 : 32) != 0 || pitch * sizeof(T) % 16 != 0) {
      running_block->fail("misaligned WMMA access: it needs an address aligned to 32 bytes and a pitch that is a ",
                          "multiple of 16");
    }
    const auto place = std::is_same_v<Use, wmma::matrix_a> ? a : std::is_same_v<Use, wmma::matrix_b> ? b : c;
    synchronize_warp();
    for (int i = 0; i < Count; ++i) {
      const auto [row, column] = place(running_block->lane(), i);
      move(i, order == wmma::mem_row_major ? row * pitch + column : column * pitch + row);
    }
    synchronize_warp();
  }
};

namespace wmma {

template <class Use, int M, int N, int K, class T, class Order = void>
struct fragment {
  static_assert(M * N == 256 || (M == 8 && N == 8 && K == 4), "gpukit: the simulator lacks WMMA for this shape");
  using element_type = T;
  using storage_element_type = std::conditional_t<std::is_same_v<T, precision::tf32>, float, T>;
  static constexpr int num_elements = (std::is_same_v<Use, matrix_a>   ? M * K
                                       : std::is_same_v<Use, matrix_b> ? K * N
                                                                       : M * N) /
                                      32;
  static constexpr int num_storage_elements = num_elements;

  storage_element_type x[num_elements];
};

template <class Fragment>
void fill_fragment(Fragment& to, typename Fragment::storage_element_type value) {
  for (auto& element : to.x) element = value;
}

template <class Use, int M, int N, int K, class T, class Order>
void load_matrix_sync(fragment<Use, M, N, K, T, Order>& to,
                      const typename fragment<Use, M, N, K, T, Order>::storage_element_type* from, unsigned pitch,
                      layout_t order = std::is_same_v<Order, row_major> ? mem_row_major : mem_col_major) {
  scrambled_layout<M, N, K>::template transfer<Use, fragment<Use, M, N, K, T, Order>::num_elements>(
      from, pitch, order, [&](int i, unsigned index) { to.x[i] = from[index]; });
}

template <int M, int N, int K, class T>
void store_matrix_sync(T* to, const fragment<accumulator, M, N, K, T>& from, unsigned pitch, layout_t order) {
  scrambled_layout<M, N, K>::template transfer<accumulator, M * N / 32>(
      to, pitch, order, [&](int i, unsigned index) { to[index] = from.x[i]; });
}

template <int M, int N, int K, class Result, class T, class OrderA, class OrderB, class Addend>
void mma_sync(fragment<accumulator, M, N, K, Result>& result, fragment<matrix_a, M, N, K, T, OrderA> a,
              fragment<matrix_b, M, N, K, T, OrderB> b, const fragment<accumulator, M, N, K, Addend>& addend) {
  if constexpr (std::is_same_v<T, precision::tf32>) {
    for (float& element : a.x) element = float_from(bits_of(element) & 0xffffe000);
    for (float& element : b.x) element = float_from(bits_of(element) & 0xffffe000);
  }
  using sum = std::conditional_t<std::is_arithmetic_v<Result>, Result, float>;
  sum sums[M * N / 32];
  std::copy_n(addend.x, M * N / 32, sums);
  matrix_unit<scrambled_layout<M, N, K>, typename decltype(a)::storage_element_type, sum>::multiply_add(sums, a.x, b.x);
  std::copy_n(sums, M * N / 32, result.x);
}

}  // namespace wmma
}  // namespace gpukit::detail::simulator
