// A matrix in global memory, from which a pipeline loads tiles.
#pragma once

#include <algorithm>
#include <gpukit/matrix/checks.hpp>
#include <gpukit/tile/hopper/source.hpp>
#include <gpukit/tile/shared.hpp>

namespace gpukit {
namespace tile {

/// A tile's first element. It may lie past a matrix's rows or columns, but not before them, and its batch must exist.
struct corner {
  int row = 0;
  int column = 0;
  int batch = 0;
  int outer_batch = 0;
};

}  // namespace tile

namespace detail {
inline namespace GPUKIT_RUNTIME {

/// On the simulator, refuses a corner that would reach outside the view.
template <class View>
GPUKIT_DEVICE void check_corner([[maybe_unused]] const View& view, [[maybe_unused]] tile::corner at) {
#if defined(GPUKIT_SIMULATE)
  const auto has = [](int index, std::int64_t count, std::int64_t stride) {
    return index >= 0 && (stride == 0 || index < count);
  };
  if (at.row < 0 || at.column < 0 || !has(at.batch, view.batch_count, view.batch_stride) ||
      !has(at.outer_batch, view.outer_batch_count, view.outer_batch_stride)) {
    simulator::running_block->fail("a tile's corner is row ", at.row, ", column ", at.column, " of batch ", at.batch,
                                   " and outer batch ", at.outer_batch,
                                   ", but it must not be negative, and its batch must exist");
  }
#endif
}

/// What the backend's loads need besides the view. `describe` returns whether they can load it.
template <bool IsHopper>
struct load_plan {
  template <class Shared, class View>
  bool describe(const View& view, int /*offset*/, int /*multicast*/) {
    const auto starts = [](std::int64_t length, int side) {
      return static_cast<unsigned>(larger(length - side + 1, 0));
    };
    const bool is_aligned = tile::hopper::alignment_of(view) >= 16;
    whole_lines = is_aligned ? starts(view.lines(), Shared::lines) : 0;
    whole_in_line = starts(view.line_length(), Shared::line_length);
    return true;
  }

  /// A tile that starts before these two needs no checks.
  unsigned whole_lines = 0;
  unsigned whole_in_line = 0;
};

#if GPUKIT_HOPPER_HOST
template <>
struct load_plan<true> {
  template <class Shared, class View>
  bool describe(const View& view, int offset, int multicast) {
    if (tile::hopper::alignment_of(view) < 16 || view.empty()) return false;
    source = {view, Shared::lines, Shared::line_length, offset, multicast};
    maps = source.describe(view);
    return true;
  }

  tile::hopper::source_maps maps{};
  tile::hopper::source source;
};
#endif

}  // namespace GPUKIT_RUNTIME
}  // namespace detail

namespace tile {
inline namespace GPUKIT_RUNTIME {

template <class Block>
class pipeline;

/// The host makes it from a view, as a member of the kernel, and hands it to the kernel's pipeline.
template <class Block, int Rows, int Columns, layout Layout = layout::row_major>
class global {
 public:
  using view_type = matrix_view<const typename Block::input, Layout>;
  using shared_tile = shared<Block, Rows, Columns, Layout>;
  static_assert(Rows > 0 && Columns > 0 && Rows % 16 == 0 && Columns % 16 == 0 && Rows <= 256 && Columns <= 256,
                "gpukit::tile: the sides of a loaded tile are multiples of 16, up to 256");

  template <class T, layout From>
  global(const matrix_view<T, From>& from) {
    constexpr bool fits = std::is_same_v<const T, const typename Block::input> && From == Layout;
    static_assert(fits, "gpukit::tile: a global needs a view of the backend's input type, in its own layout");
    if constexpr (fits) view_ = from;
    detail::check_two_level_view("tile::global", "the view", from);
    const std::int64_t longest = std::max({from.rows, from.columns, from.batch_count, from.outer_batch_count});
    detail::require(longest <= longest_side, "tile::global", "the view has a side or batch count of ", longest,
                    ", past the limit of ", longest_side);
  }

  [[nodiscard]] GPUKIT_HOST_DEVICE int rows() const { return static_cast<int>(view_.rows); }
  [[nodiscard]] GPUKIT_HOST_DEVICE int columns() const { return static_cast<int>(view_.columns); }
  [[nodiscard]] GPUKIT_HOST_DEVICE const view_type& view() const { return view_; }

  // The rest is for the pipeline's stages.

  /// On the simulator, refuses a corner that some backend could not load.
  GPUKIT_DEVICE void check([[maybe_unused]] corner at) const {
#if defined(GPUKIT_SIMULATE)
    if (!is_placed_)
      detail::simulator::running_block->fail("a step loads from a global that the pipeline was not given");
    detail::check_corner(view_, at);
    const int in_line = view_.is_row_major ? at.column : at.row;
    if (in_line * sizeof *view_.data % 16 != 0) {
      detail::simulator::running_block->fail("a step loads the tile at row ", at.row, ", column ", at.column,
                                             ", but a corner must lie a multiple of 16 bytes into its line");
    }
#endif
  }

  [[nodiscard]] GPUKIT_DEVICE int offset_in_stage() const { return offset_; }
  [[nodiscard]] GPUKIT_DEVICE const detail::load_plan<Block::is_hopper>& plan() const { return plan_; }

 private:
  friend pipeline<Block>;
  /// A kernel can round a side up to whole tiles without leaving an int.
  static constexpr std::int64_t longest_side = INT32_MAX - 1023;

  static constexpr int tile_bytes = detail::round_up<int>(sizeof(typename shared_tile::storage), 128);

  /// Returns whether the backend can load the matrix.
  bool place_at(int offset, int multicast) {
    offset_ = offset;
    is_placed_ = true;
    return plan_.template describe<shared_tile>(view_, offset, multicast);
  }

  detail::load_plan<Block::is_hopper> plan_;
  view_type view_;
  int offset_ = 0;
  bool is_placed_ = false;
};

}  // namespace GPUKIT_RUNTIME
}  // namespace tile
}  // namespace gpukit
