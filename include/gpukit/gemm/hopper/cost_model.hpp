// What a plan for the Hopper kernel costs, in microseconds. The constants were fitted together, to the times of the
// plans of some 200 shapes on an H100, so none of them is a measurement by itself.
#pragma once

#include <cstdint>
#include <gpukit/gemm/cost_model.hpp>
#include <gpukit/gemm/hopper/tiles.hpp>

namespace gpukit::detail::cost {

/// The share of pieces that lie across two cache lines, if a matrix's lines start at multiples of `alignment` bytes.
inline double straddling(int alignment, double piece_bytes = 128) { return larger(1 - alignment / piece_bytes, 0); }

/// One operand's part in one block's step. Requests are counted in well-aligned lines of 128 bytes.
struct operand_traffic {
  /// `extent` is the matrix's side and `tile` the plan's; `sharers` blocks split each load, and `readers` need it.
  operand_traffic(bool is_k_major, int alignment, std::int64_t extent, int tile, int sharers, double readers) {
    const int width = hopper::panel_width(tile);
    const auto present = static_cast<int>(smaller(extent, tile));
    const int lines = is_k_major ? (sharers > 1 ? tile : present) : tile / width * 64;
    const int inside = is_k_major ? present : present / width * 64;
    const bool is_narrow = !is_k_major && width == 32;
    const double per_line =
        (1 + 1.3 * straddling(alignment, is_narrow ? 64 : 128) + (alignment < 32 ? 0.75 : 0)) * (is_narrow ? 0.91 : 1);
    const double loads = inside * per_line / sharers;
    requests = loads + 2.64 * (lines - inside) / sharers;
    // Requests for one line that meet on their way to L2 are merged.
    in_l2 = loads * (sharers > 1 ? 0.5 : 0.77 + 0.23 / readers);
    // Blocks that do not share a load do not quite share its read from memory either.
    memory_reads = 1 + 0.61 * (1 - sharers / readers);
  }

  double requests;
  double in_l2;
  double memory_reads;
};

inline operand_traffic traffic_of(const gemm_description& gemm, const operand_description& operand, std::int64_t extent,
                                  int tile, int sharers, std::int64_t readers) {
  const bool is_k_major = is_k_major_for_hopper(operand, gemm.input_bytes);
  const int alignment =
      needs_repacking(operand, gemm.input_bytes)
          ? alignment_of(padded_line_length(is_k_major ? gemm.k : extent, gemm.input_bytes) * gemm.input_bytes)
          : operand.alignment;
  return {is_k_major, alignment, extent, tile, sharers, real(readers)};
}

inline double of_hopper(const gemm_description& gemm, const gemm_device& device, const gemm_plan& plan) {
  const auto form = hopper::tile_shape::holding(plan.tile_m, plan.tile_n);
  const bool is_pair = plan.cluster_m * plan.cluster_n > 1;
  const int cluster = plan.cluster_m * plan.cluster_n * plan.cluster_split;
  const std::int64_t tile_rows = ceil_div(gemm.m, plan.tile_m * plan.cluster_m);
  const std::int64_t tile_columns = ceil_div(gemm.n, plan.tile_n * plan.cluster_n);
  const std::int64_t tiles = tile_rows * tile_columns * gemm.batches * plan.scratch_split;
  const double waves = real(ceil_div(tiles, device.clusters.at(cluster)));
  const double busy_share = real(tiles) / waves * cluster / device.multiprocessors;
  const double rows = real(smaller(gemm.m, plan.tile_m));
  const double columns = real(smaller(gemm.n, plan.tile_n));

  // A step takes as long as the tensor cores, the chip's power limit or its loads allow.
  const auto a = traffic_of(gemm, gemm.a, gemm.m, plan.tile_m, plan.cluster_n, tile_columns * plan.cluster_n);
  const auto b = traffic_of(gemm, gemm.b, gemm.n, plan.tile_n, plan.cluster_m, tile_rows * plan.cluster_m);
  const double multiplying = form.m * form.n / 32.0 * per_clock;
  const double operand_lines = form.consumer_groups() * (64 + form.n);
  const double power = busy_share * (9.0e-6 * rows * columns + 2.2e-4 * operand_lines + 3.4e-4 * (a.in_l2 + b.in_l2));
  const double latency = (is_pair ? 1.08 : 0.37) / (form.stages(plan.cluster_split) - 1);
  const double loading =
      overlapped(7.8e-4 * (a.requests + b.requests), 9.3e-4 * busy_share * (a.in_l2 + b.in_l2), latency, 0.1);
  const double step = well_overlapped(multiplying, power, loading);
  const double steps =
      real(ceil_div(ceil_div(gemm.k * gemm.input_bytes, hopper::step_bytes), plan.cluster_split * plan.scratch_split));

  // Boxes leave during the next tile's steps. Patches do not.
  const double results = rows * columns * gemm.output_bytes / 2 * (1 + 0.85 * straddling(gemm.c_alignment));
  const bool leaves_in_boxes = gemm.c_alignment >= 16;
  const double tile =
      overlapped(steps * step + 0.42, waves > 1 ? 6.7e-5 * results : 0) + (leaves_in_boxes ? 0 : 8e-5 * results);
  const double exchange = 0.31 + 1.74e-4 * real(round_up(static_cast<std::int64_t>(rows), 16)) * form.n;
  const double ending = plan.cluster_split > 1 ? waves * exchange + (waves - 1) * 1.0 : 2.35e-5 * results;

  const double work = waves * tile;
  const double memory = of_memory(gemm, a.memory_reads, b.memory_reads);
  return 1.63 + (is_pair ? 0.24 : 0) + overlapped(work, memory) + 0.38 * smaller(work, memory) + ending;
}

}  // namespace gpukit::detail::cost
