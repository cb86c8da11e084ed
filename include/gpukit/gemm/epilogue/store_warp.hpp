// The Hopper kernel's store path for large tiles that have no spare registers. The consumers put their results into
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

/// Puts the round that starts with box `First` into the warp's buffers, in straight code that knows nothing of the
/// tile.
template <int First, bool AlphaIsOne, class Finisher, class Sum>
GPUKIT_DEVICE void stage_plain_round(Finisher& finisher, const Sum* sums) {
  GPUKIT_UNROLL
  for (int index = First; index < smaller(First + most_buffers, Finisher::writer::max_boxes) && finisher.has_box(index);
       ++index) {
    finisher.choose_buffer(index - First);
    finisher.template stage_sums<beta_is::zero, 1, AlphaIsOne>(index, sums + index * Finisher::sums_per_box, nullptr);
  }
}

/// A consumer warp's half where `grid_shape::hands_over_tiles`, from box `First` on.
template <int First = 0, class Finisher, class Sum>
GPUKIT_DEVICE void hand_over_tile(Finisher& finisher, box_handover& handover, const Sum* sums, bool alpha_is_one) {
  handover.wait_for_buffers();
  alpha_is_one ? hopper::stage_plain_round<First, true>(finisher, sums)
               : hopper::stage_plain_round<First, false>(finisher, sums);
  handover.hand_over();
  finisher.choose_buffer(0);
  if constexpr (First + most_buffers < Finisher::writer::max_boxes) {
    hopper::hand_over_tile<First + most_buffers>(finisher, handover, sums, alpha_is_one);
  }
}

/// The store warp's half of that. A store takes the rows of a whole warpgroup, and TMA leaves out what lies outside D.
template <class Config>
GPUKIT_DEVICE void send_tile(const typename Config::arguments& given, const block_memory& memory,
                             box_sender<typename Config::roles>& sender, const work_tile& tile) {
  constexpr int columns = box_finisher<Config>::writer::columns;
  const int boxes = box_finisher<Config>::count_boxes(given);
  GPUKIT_NO_UNROLL
  for (int first = 0; first < boxes; first += most_buffers) {
    sender.serve_round([&] {
      GPUKIT_NO_UNROLL
      for (int row = tile.rows.begin; row < tile.rows.end; row += group_rows) {
        GPUKIT_NO_UNROLL
        for (int index = first; index < smaller(first + most_buffers, boxes); ++index) {
          if (!tile.columns.has(index * columns)) continue;
          sender.template send<2>(index == boxes - 1 ? given.last_d_map : given.d_map,
                                  {tile.column + index * columns, tile.row + row, tile.batch, tile.outer_batch},
                                  memory.buffer(row / warp_tile_rows) + (index - first) * given.memory.buffer_stride,
                                  given.output.streams);
        }
      }
    });
  }
}

/// Puts boxes `first` to `end` into the warp's buffers. Only groups come here with plain results, as a rule.
template <class Config>
GPUKIT_DEVICE void stage_round(const typename Config::arguments& given, box_finisher<Config>& finisher,
                               const typename Config::sum* sums, const work_tile& tile, int first_row, int first,
                               int end) {
  constexpr int max_boxes = box_finisher<Config>::writer::max_boxes;
  if (Config::routing::is_grouped && !Config::result::has_epilogue && given.result.alpha == 1 &&
      !given.result.reads_c()) {
    tile::hopper::with_width<0, (max_boxes - 1) / most_buffers * most_buffers, most_buffers>(
        first, [&](auto constant)
                   GPUKIT_INLINED { hopper::stage_plain_round<decltype(constant)::value, true>(finisher, sums); });
  } else {
    finisher.seek(tile, first_row);
    finisher.template for_each_box<0, max_boxes>(first, end, sums, [&](int index, const auto* chosen) GPUKIT_INLINED {
      finisher.choose_buffer(index - first);
      finisher.template stage_sums<beta_is::unknown, 2>(index, chosen, nullptr);
      finisher.template fetch_c_after<beta_is::unknown>(index, nullptr);
    });
  }
}

/// A consumer warp's half for any call. It sends the boxes that are not whole itself.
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

/// The store warp's half of that, for one tile.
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
