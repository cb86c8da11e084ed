#pragma once

#include <gpukit/arch/architecture.hpp>
#include <gpukit/arch/mma_sync.hpp>
#include <gpukit/compat/standard.hpp>
#include <gpukit/warp/atom.hpp>
#include <gpukit/warp/operand_tile.hpp>

namespace gpukit::warp {
inline namespace GPUKIT_RUNTIME {

/// NVIDIA's tensor cores from sm_80 on, for every type but FP8. Floats are rounded to TF32.
/// Two instructions side by side make 16x16 of C, so that A and B load alike.
template <class Vendor, class Input>
struct mma_sync_atom {
  using accumulator = detail::accumulator_for<Input>;

  static constexpr bool is_supported =
      Vendor::allows_ptx && detail::is_gemm_input<Vendor, Input> && !detail::is_float8<Input>;
  static constexpr int min_architecture = 80;
  static constexpr bool is_in_this_pass = detail::pass_has_architecture<min_architecture>;
  static constexpr bool copies_asynchronously = true;

  static constexpr int m = 16;
  static constexpr int n = 16;
  static constexpr int k = 32 / sizeof(Input);

 private:
  // An operand is cut into pieces of 8 lines by 4 words along K, and lane l holds word l mod 4 of line l/4 of each.
  using word = std::conditional_t<sizeof(Input) == 8, double, std::uint32_t>;
  static constexpr int per_word = sizeof(word) / sizeof(Input);
  static constexpr int piece_depth = 4 * per_word;
  static constexpr int pieces_deep = k / piece_depth;
  static constexpr int pieces = 2 * pieces_deep;

  /// ldmatrix moves 32-bit words, and transposes only 16-bit elements.
  template <bool KMajor>
  static constexpr bool fits_ldmatrix = sizeof(Input) == 2 || (KMajor && sizeof(Input) <= 4);

 public:
  template <int Extent, int Depth, bool KMajor>
  using operand_tile =
      std::conditional_t<fits_ldmatrix<KMajor>, detail::swizzled_tile<Input, Extent, Depth, KMajor>,
                         detail::padded_tile<Input, Extent, Depth, KMajor, sizeof(Input) == 1 ? 16 : k>>;

  struct fragment {
    word words[pieces];
  };
  struct sums {
    accumulator halves[2][4];
  };

  static constexpr int sums_per_lane = 8;
  static constexpr int rows_per_lane = 2;
  static constexpr int lanes_per_row = 4;
  GPUKIT_DEVICE static constexpr int row_number(int index) { return index / 2 % 2; }
  GPUKIT_DEVICE static accumulator& sum_at(sums& c, int index) { return c.halves[index / 4][index % 4]; }

  template <class Tile>
  GPUKIT_DEVICE static fragment load_a(const Tile& tile, int row, int depth, int lane) {
    return load(tile, {row, depth}, lane, [](int piece) { return corner{piece % 2 * 8, piece / 2 * piece_depth}; });
  }

  template <class Tile>
  GPUKIT_DEVICE static fragment load_b(const Tile& tile, int column, int depth, int lane) {
    return load(tile, {column, depth}, lane,
                [](int piece) { return corner{piece / pieces_deep * 8, piece % pieces_deep * piece_depth}; });
  }

  GPUKIT_DEVICE static void multiply_add(sums& c, const fragment& a, const fragment& b) {
    detail::mma_m16n8<Input>(c.halves[0], a.words, b.words);
    detail::mma_m16n8<Input>(c.halves[1], a.words, b.words + pieces_deep);
  }

  template <class Sums, class Visit>
  GPUKIT_DEVICE static void for_each(Sums& c, int lane, const Visit& visit) {
    GPUKIT_UNROLL
    for (int i = 0; i < 8; ++i) {
      visit(lane / 4 + i / 2 % 2 * 8, i / 4 * 8 + lane % 4 * 2 + i % 2, c.halves[i / 4][i % 4]);
    }
  }

 private:
  struct corner {
    int outer;
    int depth;
  };

  template <class Tile, class CornerOf>
  GPUKIT_DEVICE static fragment load(const Tile& tile, corner first, int lane, const CornerOf& corner_of) {
    fragment loaded{};
    if constexpr (fits_ldmatrix<Tile::is_k_major>) {
      const corner piece = corner_of(lane / 8);
      const Input* const line = Tile::is_k_major
                                    ? tile.at(piece.outer + lane % 8, piece.depth, first.outer, first.depth)
                                    : tile.at(piece.outer, piece.depth + lane % 8, first.outer, first.depth);
      detail::ldmatrix<!Tile::is_k_major>(loaded.words, line);
    } else {
      GPUKIT_UNROLL
      for (int index = 0; index < pieces; ++index) {
        const corner piece = corner_of(index);
        loaded.words[index] =
            gather(tile, first.outer + piece.outer + lane / 4, first.depth + piece.depth + lane % 4 * per_word);
      }
    }
    if constexpr (std::is_same_v<Input, float>) {
      GPUKIT_UNROLL
      for (word& bits : loaded.words) bits = detail::round_to_tf32(bits);
    }
    return loaded;
  }

  template <class Tile>
  GPUKIT_DEVICE static word gather(const Tile& tile, int outer, int depth) {
    detail::pack<Input, per_word> elements{};
    GPUKIT_UNROLL
    for (int i = 0; i < per_word; ++i) elements.set(i, *tile.at(outer, depth + i));
    return detail::bit_cast<word>(elements);
  }
};

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::warp
