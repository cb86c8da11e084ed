// The scales in a stage, as a consumer's lane applies them to its sums. In each kind, `apply<First, Width>(sums, use)`
// calls `use(index in the tile, the scaled sum)` for the sums of `Width` columns from `First` on. `reads_late` says
// that this still needs the stage.
#pragma once

#include <gpukit/arch/hopper/shared_memory.hpp>
#include <gpukit/arch/hopper/threads.hpp>
#include <gpukit/gemm/problem/tile_config.hpp>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::detail::hopper {

/// Where a lane finds its scales. That of the lower of its two rows lies eight entries on.
struct scale_places {
  [[nodiscard]] GPUKIT_DEVICE float of_row(int lower) const { return shared_at<float>(of_upper_row + 32 * lower); }

  shared_address of_upper_row;
  shared_address of_b;
};

struct no_scales {
  static constexpr bool reads_late = false;

  GPUKIT_DEVICE explicit no_scales(scale_places /*places*/) {}

  template <int First, int Width, class Sum, class Use>
  GPUKIT_DEVICE static void apply(const Sum* sums, const Use& use) {
    GPUKIT_UNROLL
    for (int index = 0; index < Width / 2; ++index) use(First / 2 + index, static_cast<float>(sums[index]));
  }
};

/// B has an entry for each `Group` of the tile's `Columns`.
template <int Columns, int Group>
class group_scales {
 public:
  static constexpr bool reads_late = false;

  GPUKIT_DEVICE explicit group_scales(scale_places places) : of_rows_{places.of_row(0), places.of_row(1)} {
    GPUKIT_UNROLL
    for (int first = 0; first < groups; first += size) {
      of_groups_[first / size] = detail::load_pack<size>(&shared_at<float>(places.of_b + first * 4));
    }
  }

  template <int First, int Width, class Sum, class Use>
  GPUKIT_DEVICE void apply(const Sum* sums, const Use& use) const {
    GPUKIT_UNROLL
    for (int index = 0; index < Width / 2; ++index) {
      const int group = (First + 2 * index) / Group;
      const float scale = of_rows_[index / 2 % 2] * of_groups_[group / size][group % size];
      use(First / 2 + index, static_cast<float>(sums[index]) * scale);
    }
  }

 private:
  static constexpr int groups = Columns / Group;
  static constexpr int size = groups > 2 ? 4 : groups;

  float of_rows_[2];  // NOLINT(modernize-use-default-member-init): it depends on an argument
  pack<float, size> of_groups_[ceil_div(groups, size)];
};

/// B has an entry for each column. There are no registers to hold those, so they are read as they are needed.
class column_scales {
 public:
  static constexpr bool reads_late = true;

  GPUKIT_DEVICE explicit column_scales(scale_places places)
      : of_rows_{places.of_row(0), places.of_row(1)}, first_(places.of_b + lane() % 4 * 8) {}

  template <int First, int Width, class Sum, class Use>
  GPUKIT_DEVICE void apply(const Sum* sums, const Use& use) const {
    GPUKIT_UNROLL
    for (int column = 0; column < Width; column += 8) {
      pack<float, 2> of_columns;
      ld_shared_v2(first_ + (First + column) * 4, of_columns.words);
      GPUKIT_UNROLL
      for (int index = column / 2; index < column / 2 + 4; ++index) {
        use(First / 2 + index, static_cast<float>(sums[index]) * of_columns[index % 2] * of_rows_[index / 2 % 2]);
      }
    }
  }

 private:
  float of_rows_[2];  // NOLINT(modernize-use-default-member-init): it depends on an argument
  shared_address first_;
};

}  // namespace gpukit::detail::hopper

#endif
