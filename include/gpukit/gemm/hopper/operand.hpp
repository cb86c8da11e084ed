// How one step of A or B lies in a stage: the copy engine writes it that way, and wgmma reads it.
// K-major, it is one box with a line for each row of A or column of B. Otherwise it is a row of panels with a line for
// each k, of which the last may be narrower: the copy engine leaves the rest of its lines as they are.
#pragma once

#include <cstdint>
#include <gpukit/arch/hopper/tma.hpp>
#include <gpukit/gemm/hopper/cluster.hpp>
#include <gpukit/gemm/hopper/tiles.hpp>
#include <gpukit/runtime/hopper.hpp>

#if GPUKIT_HOPPER_HOST

namespace gpukit::detail::hopper {

template <bool IsKMajor>
struct operand_source {
  /// If there are panels, the second is for the last of them.
  struct maps {
    tensor_map of_box[IsKMajor ? 1 : 2];
  };

  /// `view` has K along its rows, as A does. `sharers` blocks each load a share of the tile.
  template <class View>
  operand_source(const View& view, operand_extent tile, int sharers)
      : lines((IsKMajor ? tile.extent : panel_width) / sharers),
        whole_panels(tile.panels() - 1),
        batch_step(view.batch_stride != 0 ? 1 : 0),
        bytes(tile.loaded_bytes()) {}

  /// The operand `is_streamed` if each element is loaded once.
  template <class T, layout Layout>
  [[nodiscard]] maps describe(const matrix_view<T, Layout>& view, [[maybe_unused]] bool is_streamed) const {
    if constexpr (IsKMajor) {
      return {make_tensor_map(view, {line_bytes / int{sizeof(T)}, lines, is_streamed})};
    } else {
      const int last_width = bytes / line_bytes - whole_panels * panel_width;
      const tensor_map last = make_tensor_map(view, {last_width, lines});
      const bool is_all = whole_panels == 0 || last_width == panel_width;
      return {is_all ? last : make_tensor_map(view, {panel_width, lines}), last};
    }
  }

  /// In each box that a block loads.
  int lines;
  /// Before the last.
  int whole_panels;
  /// 0 if the batch shares the operand, else 1.
  int batch_step;
  /// What arrives in each stage.
  int bytes;
};

#if GPUKIT_HOPPER_DEVICE

/// Loads this block's share of an operand's tiles, which have up to `Extent` rows of A or columns of B.
template <int Extent, bool IsKMajor>
class operand_loader {
 public:
  using source = operand_source<IsKMajor>;

  GPUKIT_DEVICE static void prefetch_maps(const source& from, const typename source::maps& maps) {
    if (IsKMajor || from.whole_panels > 0) prefetch_map(maps.of_box[0]);
    if constexpr (!IsKMajor) prefetch_map(maps.of_box[1]);
  }

  /// For the tile that starts at this row of A or column of B.
  GPUKIT_DEVICE operand_loader(const source& from, const typename source::maps& maps, load_sharers sharers, int across,
                               int batch)
      : from_(from),
        maps_(maps),
        sharers_(sharers),
        first_line_(sharers.own * from.lines),
        across_(across),
        batch_(batch * from.batch_step) {}

  GPUKIT_DEVICE void load(shared_address to, int k, shared_address barrier) const {
    to += first_line_ * line_bytes;
    if (sharers_.are_several) {
      for_each_box(k, [&](int offset, const tensor_map& map, box_corner corner) {
        load_box_for(sharers_.ranks, to + offset, map, corner, barrier);
      });
    } else {
      for_each_box(k, [&](int offset, const tensor_map& map, box_corner corner) {
        load_box(to + offset, map, corner, barrier);
      });
    }
  }

 private:
  template <class Load>
  GPUKIT_DEVICE void for_each_box(int k, const Load& load) const {
    if constexpr (IsKMajor) {
      load(0, maps_.of_box[0], {k, across_ + first_line_, batch_});
    } else {
      const auto load_panel = [&](int panel, const tensor_map& map) {
        load(panel * panel_bytes, map, {across_ + panel * panel_width, k + first_line_, batch_});
      };
      GPUKIT_UNROLL
      for (int panel = 0; panel < ceil_div(Extent, panel_width) - 1; ++panel) {
        if (panel < from_.whole_panels) load_panel(panel, maps_.of_box[0]);
      }
      load_panel(from_.whole_panels, maps_.of_box[1]);
    }
  }

  const source& from_;
  const typename source::maps& maps_;
  load_sharers sharers_;
  int first_line_;
  int across_;
  int batch_;
};

#endif

}  // namespace gpukit::detail::hopper

#endif
