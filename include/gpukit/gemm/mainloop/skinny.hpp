// The skinny kernel's main loop. Any order of K is right if both operands share it, so a lane loads 16 neighbouring
// bytes of a line and takes them as its fragments. Nothing passes through shared memory.
#pragma once

#include <cstdint>
#include <gpukit/arch/cache_hints.hpp>
#include <gpukit/arch/mma_sync.hpp>
#include <gpukit/arch/rounding.hpp>
#include <gpukit/arch/shuffle.hpp>
#include <gpukit/gemm/mainloop/scale_source.hpp>
#include <gpukit/gemm/problem/skinny_config.hpp>
#include <gpukit/vendor/nvidia.hpp>
#include <type_traits>

namespace gpukit::detail::skinny {
inline namespace GPUKIT_RUNTIME {

inline constexpr int lanes_per_line = 4;
inline constexpr int lane_bytes = 16;
/// What a warp loads of a line with one instruction.
inline constexpr int piece_bytes = lanes_per_line * lane_bytes;

template <class Input>
using multiplied_as = std::conditional_t<is_float8<Input>, half, Input>;

/// A K-major operand. The wide one has a matrix for each product.
template <int Products>
struct operand {
  const unsigned char* data[Products];
  std::uint64_t pitch;
  int lines;
};

GPUKIT_DEVICE int lane_line() { return static_cast<int>(threadIdx.x % 32 / lanes_per_line); }
GPUKIT_DEVICE int lane_place() { return static_cast<int>(threadIdx.x % lanes_per_line); }

/// A lane's line in each of `Groups`, which the products share out. The last line stands in for those past it.
template <class Input, int Groups, int Products, int Steps>
class line_reader {
 public:
  static constexpr int pieces = Steps * step_bytes / piece_bytes;

  /// The lane starts at byte `offset` of each line.
  template <class Source>
  GPUKIT_DEVICE line_reader(const Source& from, int first, int last, unsigned offset) {
    GPUKIT_UNROLL
    for (int group = 0; group < Groups; ++group) {
      const int line = smaller(first + group % (Groups / Products) * group_lines + lane_line(), last);
      lines_[group] = from.data[group / (Groups / Products)] + offset + from.pitch * static_cast<unsigned>(line);
    }
  }

  /// Starts to load the next steps, with zeros past the bytes that are `left`, and moves on by `stride` bytes.
  template <bool IsShared>
  GPUKIT_DEVICE void load(int left, int stride) {
    GPUKIT_UNROLL
    for (int group = 0; group < Groups; ++group) {
      GPUKIT_UNROLL
      for (int piece = 0; piece < pieces; ++piece) {
        const auto* const from = reinterpret_cast<const Input*>(lines_[group] + piece * piece_bytes);
        held_[group][piece] = {};
        if (piece * piece_bytes >= left) continue;
        held_[group][piece] = IsShared ? detail::load_pack<size>(from) : load_pack_past_l1<vendor::nvidia>(from);
      }
      lines_[group] += stride;
    }
  }

  [[nodiscard]] GPUKIT_DEVICE pack<multiplied_as<Input>, lane_bytes / sizeof(Input)> fragments(int group,
                                                                                               int piece) const {
    if constexpr (is_float8<Input>) {
      return detail::widened_pack(held_[group][piece]);
    } else {
      return held_[group][piece];
    }
  }

 private:
  static constexpr int size = lane_bytes / sizeof(Input);

  const unsigned char* lines_[Groups];
  pack<Input, size> held_[Groups][pieces];
};

/// A warp's sums. Of each pair of groups, a lane has the narrow operand's line `lane_line()`, and the wide one's line
/// `2 * lane_place()` and the next.
template <int Narrow, int Wide>
struct warp_sums {
  /// An mma.sync takes two groups of the narrow operand.
  float values[ceil_div(Narrow, 2)][Wide][4] = {};

  GPUKIT_DEVICE float& at(int narrow, int wide, int next) { return values[narrow / 2][wide][narrow % 2 * 2 + next]; }

  template <class Element, class NarrowReader, class WideReader>
  GPUKIT_DEVICE void add_step(const NarrowReader& narrow, const WideReader& wide, int step) {
    constexpr int pieces = step_bytes / piece_bytes;
    GPUKIT_UNROLL
    for (int piece = step * pieces; piece < (step + 1) * pieces; ++piece) {
      GPUKIT_UNROLL
      for (int first = 0; first < Narrow; first += 2) {
        const auto upper = narrow.fragments(first, piece);
        const auto lower = first + 1 < Narrow ? narrow.fragments(first + 1, piece) : decltype(upper){};
        GPUKIT_UNROLL
        for (int group = 0; group < Wide; ++group) {
          const auto b = wide.fragments(group, piece);
          GPUKIT_UNROLL
          for (int word = 0; word < b.word_count; word += 2) {
            const std::uint32_t a[4] = {upper.words[word], lower.words[word], upper.words[word + 1],
                                        lower.words[word + 1]};
            detail::mma_m16n8<Element>(values[first / 2][group], a, b.words + word);
          }
        }
      }
    }
  }
};

/// Scales that change along K. Each lane loads that of one line of each product, and hands it to the lanes
/// that have its sums.
template <int Narrow, int Wide, int Products, int Steps>
class block_scales {
 public:
  /// `sources` are the narrow operand's, and then one for each product.
  GPUKIT_DEVICE block_scales(const scale_source* sources, int first_wide) : sources_(sources) {
    GPUKIT_UNROLL
    for (int index = 0; index < count; ++index) {
      const int line =
          index < Narrow ? index * group_lines + lane_line() : first_wide + static_cast<int>(threadIdx.x % 32);
      first_[index] = source_of(index).first_of(line);
    }
  }

  GPUKIT_DEVICE void load(int first_step, int last_step) {
    GPUKIT_UNROLL
    for (int step = 0; step < Steps; ++step) {
      GPUKIT_UNROLL
      for (int index = 0; index < count; ++index) {
        held_[step][index] = first_[index][source_of(index).offset_of(smaller(first_step + step, last_step))];
      }
    }
  }

  GPUKIT_DEVICE void add_scaled(int step, warp_sums<Narrow, Wide> sums, warp_sums<Narrow, Wide>& totals) const {
    GPUKIT_UNROLL
    for (int index = 0; index < 2 * Wide; ++index) {
      const int wide = index / 2;
      const int first = wide % (Wide / Products) * group_lines + index % 2;
      const float scale = detail::shuffle_words<vendor::nvidia, lane_choice::by_index>(
          held_[step][Narrow + wide / (Wide / Products)], first + 2 * lane_place());
      GPUKIT_UNROLL
      for (int narrow = 0; narrow < Narrow; ++narrow) {
        totals.at(narrow, wide, index % 2) += sums.at(narrow, wide, index % 2) * scale * held_[step][narrow];
      }
    }
  }

 private:
  static_assert(Wide / Products * group_lines <= 32);
  static constexpr int count = Narrow + Products;

  [[nodiscard]] GPUKIT_DEVICE const scale_source& source_of(int index) const {
    return sources_[index < Narrow ? 0 : 1 + index - Narrow];
  }

  const scale_source* sources_;
  const float* first_[count];
  float held_[Steps][count];
};

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail::skinny
