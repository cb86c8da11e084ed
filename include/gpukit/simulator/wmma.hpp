// The part of nvcuda::wmma that gpukit uses, for 16x16x16. NVIDIA does not say which lane holds which element, and
// chips differ, so this layout is on purpose none of theirs: code that assumes one goes wrong here.
#pragma once

#include <cstdint>
#include <gpukit/simulator/matrix_unit.hpp>
#include <type_traits>

namespace gpukit::detail::simulator::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t : std::uint8_t { mem_row_major, mem_col_major };  // NOLINT(cppcoreguidelines-use-enum-class): NVIDIA's

struct scrambled_layout {
  static constexpr int m = 16;
  static constexpr int n = 16;
  static constexpr int k = 16;
  static constexpr int lane_count = 32;

  /// Any odd multiplier permutes the 256 cells.
  static cell scramble(int lane, int i, int multiplier) {
    const int index = (lane * 8 + i) * multiplier % 256;
    return {index / 16, index % 16};
  }
  static cell a(int lane, int i) { return scramble(lane, i, 3); }
  static cell b(int lane, int i) { return scramble(lane, i, 21); }
  static cell c(int lane, int i) { return scramble(lane, i, 77); }
};

template <class Use, int M, int N, int K, class T, class Order = void>
struct fragment {
  static_assert(M == 16 && N == 16 && K == 16);
  static constexpr int num_elements = 8;
  T x[num_elements];
};

template <class Use, class T, class Order>
void load_matrix_sync(fragment<Use, 16, 16, 16, T, Order>& to, const T* from, unsigned pitch,
                      layout_t order = std::is_same_v<Order, row_major> ? mem_row_major : mem_col_major) {
  if (reinterpret_cast<std::uintptr_t>(from) % 32 != 0 || pitch * sizeof(T) % 16 != 0) {
    running_block->fail("a WMMA load needs an address aligned to 32 bytes and a pitch that is a multiple of 16");
  }
  const auto place = std::is_same_v<Use, matrix_a>   ? scrambled_layout::a
                     : std::is_same_v<Use, matrix_b> ? scrambled_layout::b
                                                     : scrambled_layout::c;
  for (int i = 0; i < to.num_elements; ++i) {
    const auto [row, column] = place(running_block->lane(), i);
    to.x[i] = from[order == mem_row_major ? row * pitch + column : column * pitch + row];
  }
}

template <class Sums, class T, class OrderA, class OrderB>
void mma_sync(Sums& result, const fragment<matrix_a, 16, 16, 16, T, OrderA>& a,
              const fragment<matrix_b, 16, 16, 16, T, OrderB>& b, const Sums& addend) {
  result = addend;
  matrix_unit<scrambled_layout, T, float>::multiply_add(result.x, a.x, b.x);
}

}  // namespace gpukit::detail::simulator::wmma
