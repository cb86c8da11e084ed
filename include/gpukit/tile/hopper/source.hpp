// Loads tiles of a matrix by TMA. A tile has a TMA box for each panel. The last panel may be narrower than a swizzle
// row, and TMA then leaves the rest of its swizzle rows as they are.
#pragma once

#include <cstdint>
#include <gpukit/arch/hopper/tma.hpp>
#include <gpukit/element/traits.hpp>
#include <gpukit/matrix/view.hpp>
#include <gpukit/tile/hopper/cluster.hpp>
#include <gpukit/tile/hopper/ring.hpp>

namespace gpukit::tile::hopper {

/// The largest power of two, up to 128, that divides `bytes`.
inline int alignment_of(std::uint64_t bytes) { return static_cast<int>((bytes | 128) & ~((bytes | 128) - 1)); }

/// The alignment of a view, of which TMA needs 16 bytes. It also needs strides under 2^40 bytes, so a view with a
/// longer one counts as unaligned.
template <class T, layout Layout>
int alignment_of(const matrix_view<T, Layout>& view) {
  const auto stride_bytes = [](std::int64_t count, std::int64_t stride) { return count > 1 ? stride * sizeof(T) : 0; };
  const std::uint64_t strides = stride_bytes(view.lines(), view.leading_dimension) |
                                stride_bytes(view.batch_count, view.batch_stride) |
                                stride_bytes(view.outer_batch_count, view.outer_batch_stride);
  return strides >> 40 != 0 ? 1 : alignment_of(reinterpret_cast<std::uintptr_t>(view.data) | strides);
}

#if GPUKIT_HOPPER_HOST
inline namespace GPUKIT_RUNTIME {

/// TMA reads these where they lie among a kernel's __grid_constant__ parameters.
struct source_maps {
  ptx::tensor_map of_last_panel;
  /// This map is unused if a tile has only one panel.
  ptx::tensor_map of_whole_panel;
};

/// What a producer loads from a matrix. It is one type for all matrices, so that producers of different ones can run
/// the same code, which a block then fetches only once.
struct source {
  source() = default;

  /// A tile has `tile_lines` of the view's lines and `line_length` elements of each, and lies at `offset` in a stage.
  template <class T, layout Layout>
  source(const matrix_view<T, Layout>& view, int tile_lines, int line_length, int offset,
         multicast_group multicast = {}, bool leaves_l2_first = false)
      : multicast(multicast),
        offset(offset),
        lines(tile_lines / multicast.count),
        whole_panels((line_length * int{sizeof(T)} - 1) / swizzle_row_bytes),
        bytes(tile_lines * line_length * int{sizeof(T)}),
        has_batches(view.batch_stride != 0),
        has_outer_batches(view.outer_batch_stride != 0),
        leaves_l2_first(leaves_l2_first) {}

  /// Makes the tensor maps for the same view. Floats are rounded to TF32 on their way. If it `reads_ahead`, a load
  /// brings the next 128 bytes of each line into L2 too.
  template <class T, layout Layout>
  [[nodiscard]] source_maps describe(const matrix_view<T, Layout>& view, bool reads_ahead = false) const {
    constexpr int panel_width = swizzle_row_bytes / sizeof(T);
    constexpr bool is_tf32 = element_traits<std::remove_const_t<T>>::kind == element_kind::float32;
    const int last_width = bytes / (lines * multicast.count * int{sizeof(T)}) - whole_panels * panel_width;
    const ptx::tensor_map last = ptx::make_tensor_map(view, {last_width, lines, reads_ahead, is_tf32});
    const bool is_all = whole_panels == 0 || last_width == panel_width;
    return {last, is_all ? last : ptx::make_tensor_map(view, {panel_width, lines, reads_ahead, is_tf32})};
  }

  /// The blocks that need the same tile. Each loads an equal share of it, and multicasts that to all.
  multicast_group multicast;
  int offset = 0;
  /// The lines in each box that a block loads.
  int lines = 0;
  /// The number of panels before the last.
  int whole_panels = 0;
  /// The bytes of a tile, from all blocks together.
  int bytes = 0;
  /// A level of batches that share one matrix is not in the tensor map.
  bool has_batches = false;
  bool has_outer_batches = false;
  bool leaves_l2_first = false;
};

#if GPUKIT_HOPPER_DEVICE

/// Loads this block's share of a source's tiles, which have up to `MaxPanels` panels, each `PanelLines` lines apart.
template <class T, int MaxPanels, int PanelLines>
class loader {
 public:
  GPUKIT_DEVICE loader(const source& from, const source_maps& maps)
      : from_(from),
        maps_(maps),
        ranks_(from.multicast.ranks_through(ptx::rank_in_cluster())),
        first_line_(from.multicast.place_of(ptx::rank_in_cluster()) * from.lines),
        policy_(from.leaves_l2_first ? ptx::cache_policy::evict_first : ptx::cache_policy::none) {}

  GPUKIT_DEVICE void prefetch_maps() const {
    ptx::prefetch_tensor_map(maps_.of_last_panel);
    if (has_whole_panel(0)) ptx::prefetch_tensor_map(maps_.of_whole_panel);
  }

  [[nodiscard]] GPUKIT_DEVICE bool is_multicast() const { return from_.multicast.count > 1; }
  [[nodiscard]] GPUKIT_DEVICE int bytes() const { return from_.bytes; }

  /// Moves to the tile that starts at element `in_line` of that line.
  GPUKIT_DEVICE void seek(int line, int in_line, int batch = 0, int outer_batch = 0) {
    corner_ = {in_line, line + first_line_, from_.has_batches ? batch : 0, from_.has_outer_batches ? outer_batch : 0};
  }

  GPUKIT_DEVICE void move(int lines, int in_line) {
    corner_.line += lines;
    corner_.in_line += in_line;
  }

  /// Starts to load the tile, with zeros where it lies outside the matrix. `IsMulticast` is is_multicast().
  template <bool IsMulticast>
  GPUKIT_DEVICE void load(empty_stage stage) const {
    const auto load_panel = [&](int panel, const ptx::tensor_map& map) {
      const ptx::shared_address to =
          stage.start + from_.offset + (first_line_ + panel * PanelLines) * swizzle_row_bytes;
      ptx::box_corner corner = corner_;
      corner.in_line += panel * (swizzle_row_bytes / int{sizeof(T)});
      if constexpr (IsMulticast) {
        ptx::tma_load_multicast(ranks_, to, map, corner, stage.full, policy_);
      } else {
        ptx::tma_load(to, map, corner, stage.full, policy_);
      }
    };
    load_panel(MaxPanels > 1 ? from_.whole_panels : 0, maps_.of_last_panel);
    GPUKIT_UNROLL
    for (int panel = 0; has_whole_panel(panel); ++panel) load_panel(panel, maps_.of_whole_panel);
  }

  /// The same with a branch, for a loop that has time for it.
  GPUKIT_DEVICE void load_any(empty_stage stage) const { is_multicast() ? load<true>(stage) : load<false>(stage); }

 private:
  [[nodiscard]] GPUKIT_DEVICE bool has_whole_panel(int panel) const {
    return panel < MaxPanels - 1 && panel < from_.whole_panels;
  }

  source from_;
  const source_maps& maps_;
  int ranks_;
  int first_line_;
  ptx::cache_policy policy_;
  ptx::box_corner corner_{};
};

#endif

}  // namespace GPUKIT_RUNTIME
#endif

}  // namespace gpukit::tile::hopper
