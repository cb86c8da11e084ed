// The Hopper kernel's store path for wide tiles that have no spare registers. The consumers put their results into
// their buffers, in rounds if they do not all fit, and a store warp sends them while the next tile is summed.
#pragma once

#include <gpukit/arch/dependent_launch.hpp>
#include <gpukit/gemm/epilogue/box_finisher.hpp>
#include <gpukit/gemm/scheduler/work_tile.hpp>
#include <gpukit/tile/hopper/handover.hpp>

#if GPUKIT_HOPPER_DEVICE

namespace gpukit::detail::hopper {

/// The consumers store a block's last tile themselves, which ends sooner.
template <class Arguments>
GPUKIT_DEVICE bool goes_to_store_warp(const Arguments& given, const work_tile& tile) {
  return given.memory.buffers > 1 && !tile.is_last;
}

/// TMA takes a box only if all of it is the tile's own.
template <class Writer>
GPUKIT_DEVICE bool is_whole_box(const work_tile& tile, int first_row, int index) {
  return tile.rows.has_all(first_row, warp_tile_rows) && tile.columns.has_all(index * Writer::columns, Writer::columns);
}

/// Puts boxes `first` to `end` into the warp's buffers. The usual case has a buffer for each of up to four boxes, and
/// straight code.
template <class Config>
GPUKIT_DEVICE void stage_round(const typename Config::arguments& given, box_finisher<Config>& finisher,
                               const typename Config::sum* sums, const work_tile& tile, int first_row, int first,
                               int end) {
  constexpr int max_boxes = box_finisher<Config>::writer::max_boxes;
  constexpr int sums_per_box = box_finisher<Config>::sums_per_box;
  if (!Config::result::has_epilogue && given.result.alpha == 1 && !given.result.reads_c()) {
    tile::hopper::with_width<0, max_boxes - 4, 4>(first, [&](auto constant) GPUKIT_INLINED {
      GPUKIT_UNROLL
      for (int buffer = 0; buffer < 4; ++buffer) {
        const int index = decltype(constant)::value + buffer;
        if (buffer == 3 && given.memory.buffers == 3) break;
        finisher.choose_buffer(buffer);
        finisher.template stage_sums<beta_is::zero, 1, true>(index, sums + index * sums_per_box, nullptr);
      }
    });
  } else {
    finisher.seek(tile, first_row);
    finisher.template for_each_box<0, max_boxes>(first, end, sums, [&](int index, const auto* chosen) GPUKIT_INLINED {
      finisher.choose_buffer(index - first);
      finisher.template stage_sums<beta_is::unknown, 2>(index, chosen, nullptr);
      finisher.template fetch_c_after<beta_is::unknown>(index, nullptr);
    });
  }
}

/// A consumer warp's half. It sends the boxes that are not whole itself.
template <class Config>
GPUKIT_DEVICE void hand_over_boxes(const typename Config::arguments& given, box_finisher<Config>& finisher,
                                   box_handover& handover, const typename Config::sum* sums, const work_tile& tile,
                                   int first_row, bool has_boxes) {
  using writer = typename box_finisher<Config>::writer;
  GPUKIT_NO_UNROLL
  for (int first = 0, end = 0; first < finisher.boxes(); first = end) {
    end = smaller(first + given.memory.buffers, finisher.boxes());
    handover.wait_for_buffers();
    if (has_boxes) hopper::stage_round<Config>(given, finisher, sums, tile, first_row, first, end);
    handover.hand_over();
    const auto is_whole = [&](int index) { return hopper::is_whole_box<writer>(tile, first_row, index); };
    if (!has_boxes || (is_whole(first) && is_whole(end - 1)) || !tile.rows.has_any(first_row, warp_tile_rows)) continue;
    finisher.seek(tile, first_row);
    GPUKIT_NO_UNROLL
    for (int index = first; index < end; ++index) {
      finisher.choose_buffer(index - first);
      if (!is_whole(index)) finisher.send(index);
    }
  }
  finisher.choose_buffer(0);
}

/// The store warp's half, for one tile.
template <class Config>
GPUKIT_DEVICE void send_boxes(const typename Config::arguments& given, const block_memory& memory,
                              box_sender<typename Config::roles>& sender, const work_tile& tile) {
  using finisher = box_finisher<Config>;
  const int boxes = finisher::count_boxes(given);
  GPUKIT_NO_UNROLL
  for (int first = 0; first < boxes; first += given.memory.buffers) {
    sender.serve_round([&] {
      GPUKIT_NO_UNROLL
      for (int row = 0; row < tile.rows.end; row += warp_tile_rows) {
        const int end = finisher::count_boxed(given, tile, row) > 0 ? smaller(first + given.memory.buffers, boxes) : 0;
        GPUKIT_NO_UNROLL
        for (int index = first; index < end; ++index) {
          if (!hopper::is_whole_box<typename finisher::writer>(tile, row, index)) continue;
          sender.send(given.d_map,
                      {tile.column + index * finisher::writer::columns, tile.row + row,
                       Config::d_has_batches ? tile.batch : 0, tile.outer_batch},
                      memory.buffer(row / warp_tile_rows) + (index - first) * given.memory.buffer_stride,
                      given.output.streams);
        }
      }
    });
  }
}

}  // namespace gpukit::detail::hopper

#endif
