// mma.sync and ldmatrix. The layouts are spelled case by case, as the PTX manual has them, and share no arithmetic
// with the atom that they check.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <gpukit/simulator/matrix_unit.hpp>

namespace gpukit::detail::simulator {

template <int K>
struct m16n8_layout {
  static constexpr int m = 16;
  static constexpr int n = 8;
  static constexpr int k = K;
  static constexpr int lane_count = 32;

  static cell c(int lane, int i) { return {(lane >> 2) + (i < 2 ? 0 : 8), (lane & 3) * 2 + (i & 1)}; }
};

template <int ElementBytes>
struct mma_sync_layout;

/// int8: m16n8k32.
template <>
struct mma_sync_layout<1> : m16n8_layout<32> {
  static cell a(int lane, int i) {
    const bool is_upper = i < 4 || (i >= 8 && i < 12);
    return {(lane >> 2) + (is_upper ? 0 : 8), (lane & 3) * 4 + (i & 3) + (i < 8 ? 0 : 16)};
  }
  static cell b(int lane, int i) { return {(lane & 3) * 4 + (i & 3) + (i < 4 ? 0 : 16), lane >> 2}; }
};

/// half and bfloat16: m16n8k16.
template <>
struct mma_sync_layout<2> : m16n8_layout<16> {
  static cell a(int lane, int i) {
    const bool is_upper = i < 2 || (i >= 4 && i < 6);
    return {(lane >> 2) + (is_upper ? 0 : 8), (lane & 3) * 2 + (i & 1) + (i < 4 ? 0 : 8)};
  }
  static cell b(int lane, int i) { return {(lane & 3) * 2 + (i & 1) + (i < 2 ? 0 : 8), lane >> 2}; }
};

/// TF32: m16n8k8.
template <>
struct mma_sync_layout<4> : m16n8_layout<8> {
  static cell a(int lane, int i) { return {(lane >> 2) + (i == 0 || i == 2 ? 0 : 8), (lane & 3) + (i < 2 ? 0 : 4)}; }
  static cell b(int lane, int i) { return {(lane & 3) + (i == 0 ? 0 : 4), lane >> 2}; }
};

/// double: m16n8k4.
template <>
struct mma_sync_layout<8> : m16n8_layout<4> {
  static cell a(int lane, int i) { return {(lane >> 2) + (i == 0 ? 0 : 8), lane & 3}; }
  static cell b(int lane, int /*i*/) { return {lane & 3, lane >> 2}; }
};

/// cvt.rna.tf32.f32: ten bits of mantissa, ties away from zero.
inline std::uint32_t round_to_tf32(std::uint32_t bits) {
  const bool is_nan = (bits & 0x7fffffff) > 0x7f800000;
  return is_nan ? 0x7fffe000 : (bits + 0x1000) & 0xffffe000;
}

/// ldmatrix.x4: lanes 8i to 8i+7 name the rows of matrix i, which is 8x8 and of 16-bit elements.
template <bool Transposes>
struct matrix_load {
  const void* row;
  std::uint32_t* registers;

  static void run(std::uint32_t* registers, const void* row) {
    if (reinterpret_cast<std::uintptr_t>(row) % 16 != 0) running_block->fail("misaligned row address in ldmatrix");
    matrix_load mine{row, registers};
    converge(mine);
  }

  static void combine(lanes<matrix_load> warp) {
    for (int lane = 0; lane < 32; ++lane) {
      if (!warp.has(lane)) running_block->fail("ldmatrix needs every lane of the warp");
    }
    for (int index = 0; index < 4; ++index) {
      std::array<std::array<std::uint16_t, 8>, 8> matrix{};
      for (int row = 0; row < 8; ++row) std::memcpy(matrix[row].data(), warp[index * 8 + row].row, 16);
      for (int lane = 0; lane < 32; ++lane) {
        const auto element = [&](int column) -> std::uint32_t {
          return Transposes ? matrix[column][lane / 4] : matrix[lane / 4][column];
        };
        warp[lane].registers[index] = element(lane % 4 * 2) | element(lane % 4 * 2 + 1) << 16;
      }
    }
    observe<&observer::synchronize_lanes>(lane_mask{0xffffffff}, warp_ordering::reads);
  }
};

}  // namespace gpukit::detail::simulator
