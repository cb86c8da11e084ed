// What a plan for the Hopper kernel costs, in microseconds.
#pragma once

#include <cmath>
#include <cstdint>
#include <gpukit/gemm/plan/cost_model.hpp>
#include <gpukit/gemm/plan/division.hpp>
#include <gpukit/gemm/problem/tile_config.hpp>
#include <utility>

namespace gpukit::detail::cost {

class hopper_cost {
 public:
  hopper_cost(const gemm_description& gemm, const gemm_device& device, const gemm_plan& plan,
              hopper::tile_config config)
      : gemm_(gemm),
        plan_(plan),
        work_(gemm, device, plan),
        config_(work_.launched(config)),
        waves_(ceil_div(work_.tiles, work_.wave_size)),
        busy_share_(real(work_.tiles * work_.cluster_size) / real(waves_ * device.multiprocessors)),
        neighbours_(work_.neighbours(work_.band_height)),
        a_(traffic_of(gemm.a, plan.repacks_a, gemm.m, plan.tile_m, plan.cluster_n, work_.columns, neighbours_.second)),
        b_(traffic_of(gemm.b, plan.repacks_b, gemm.n, plan.tile_n, plan.cluster_m, work_.rows, neighbours_.first)),
        memory_(work_.plan_memory(config_, a_.tile, hopper::b_extent(gemm, plan.tile_n))) {}

  [[nodiscard]] double total() const {
    const double work = real(waves_) * (of_tile() + of_waiting_for_c()) * (1 + loss_to_large_clusters());
    const double lines = real(gemm_.a.batches * gemm_.m) * a_.reads + real(gemm_.b.batches * gemm_.n) * b_.reads;
    const double reading = rate::byte_read * (1 + rate::read_with_idle_blocks * (1 - busy_share_));
    const double memory = lines * real(gemm_.k * gemm_.input_bytes()) * reading +
                          real(gemm_.d_bytes()) * (rate::byte_written + of_byte_of_c());
    return of_launch() + overlapped(work, memory) + rate::unhidden_share * smaller(work, memory) + of_ending();
  }

 private:
  /// One operand's part in one block's step.
  struct traffic {
    hopper::operand_extent tile;
    /// The lines of 128 bytes that this block asks for.
    double lines;
    double requests;
    double from_l2;
    /// The requests of the whole chip that meet at one line of L2.
    double contenders;
    /// How often the operand comes from device memory.
    double reads;
  };

  /// The share of lines that lie across two of the cache's, if they start at multiples of `alignment` bytes.
  static double straddling(int alignment) { return 1 - alignment / real(hopper::swizzle_row_bytes); }

  /// `multicast` blocks split each load, and `readers` clusters need it, `in_gpc` of them in one GPC.
  [[nodiscard]] traffic traffic_of(const operand_description& operand, bool is_repacked, std::int64_t side, int extent,
                                   int multicast, std::int64_t readers, double in_gpc) const {
    const bool is_k_major = is_k_major_for_hopper(operand, gemm_.input);
    const auto tile = hopper::operand_extent::of(side, extent, is_k_major);
    const std::int64_t padded = padded_line_length(is_k_major ? gemm_.k : side, gemm_.input_bytes());
    const int of_lines = is_repacked ? alignment_of(padded * gemm_.input_bytes()) : operand.alignment;
    const int alignment =
        is_k_major || side <= extent ? of_lines : smaller(of_lines, alignment_of(extent * gemm_.input_bytes()));

    const double unused = is_k_major ? 0 : tile.panels() * hopper::panel_width - tile.extent;
    const double lines = (tile.extent + rate::narrow_request * unused) / multicast;
    const double per_line =
        (1 + rate::straddling_request * straddling(alignment) + (alignment < 32 ? rate::half_sector_request : 0)) *
        (multicast > 1 ? rate::multicast_request : 1);
    // Plain requests for one line that meet on their way to L2 are merged. Clusters that split K soon fall out of step.
    const double out_of_step =
        plan_.cluster_split > 1 ? rate::unmerged_in_cluster + rate::unmerged_by_split * real(work_.steps) : 0;
    const double unmerged_from_l2 = config_.is_for_decoding ? rate::unmerged_in_decoding : rate::unmerged_from_l2;
    const double meeting = (1 - unmerged_from_l2) / (1 + out_of_step) * (1 - 1 / real(readers));
    // Plain blocks share a GPC with their neighbours, until later waves or a kernel before them mix them up.
    const double placed = work_.cluster_size > 1               ? 0
                          : waves_ > 1                         ? rate::placed_in_waves
                          : plan_.repacks_a || plan_.repacks_b ? rate::placed_after_repacking
                          : work_.overlaps_next                ? rate::placed_with_overlap
                                                               : rate::placed_without_overlap;
    // Neighbours that ask for the same lines fall into step, the more so the longer K is.
    const double settling = rate::steps_to_merge / (rate::steps_to_merge + real(work_.steps) / work_.parts);
    const double unmerged = (is_k_major ? rate::unmerged_in_gpc : rate::unmerged_panel_in_gpc) * settling;
    const double merged = multicast > 1 ? 0 : (1 - placed) * meeting + placed * (1 - unmerged) * (1 - 1 / in_gpc);
    const double lines_in_one = is_k_major ? 1 : larger(hopper::panel_width / real(side), 1.0);
    const double in_parts = is_k_major ? rate::read_in_parts * (plan_.cluster_split - 1) : 0;
    // The more lines a block streams, the less of each is in flight, and device memory opens its pages more often.
    const double shallow = is_k_major && readers == 1 ? rate::streamed_line * tile.extent : 0;
    const int width = extent * (work_.cluster_size / plan_.cluster_split / multicast);
    const double twice = is_k_major || readers > 1 ? 0 : share_read_twice(side, width, of_lines);
    // What has just been repacked is still in L2, as far as it fits.
    const double bytes = real(operand.batches * side) * real(gemm_.k * gemm_.input_bytes());
    const double missing = is_repacked ? bytes / (bytes + rate::repacked_bytes_in_l2) : 1;
    return {tile,
            lines,
            lines * per_line + rate::box_request * (is_k_major ? 1 : tile.panels()),
            lines * (1 - merged) * (1 + rate::straddling_from_l2 * straddling(alignment)),
            real(smaller(readers, work_.wave_size)) * lines_in_one,
            missing * (1 + rate::repeated_read * (1 - 1 / real(readers)) + in_parts + shallow + twice)};
  }

  /// The share that is read twice of an operand that is loaded once, in pieces of `width` elements across K. Two
  /// neighbours both need the cache line in which their pieces meet, and L2 no longer has it for the second once they
  /// have drifted apart.
  [[nodiscard]] double share_read_twice(std::int64_t side, int width, int alignment) const {
    if (side <= width) return 0;
    const int bytes = width * gemm_.input_bytes();
    const double steps = real(waves_) * real(gemm_.k) / (hopper::panel_width * work_.parts);
    const double drift = steps * steps / (steps * steps + rate::steps_to_drift * rate::steps_to_drift);
    return larger(drift, rate::drift_at_start) * (hopper::swizzle_row_bytes - smaller(alignment, alignment_of(bytes))) /
           bytes;
  }

  /// Over several waves of large tiles, clusters of more than two lose this share, and the more the longer K is.
  [[nodiscard]] double loss_to_large_clusters() const {
    if (waves_ == 1 || plan_.cluster_m * plan_.cluster_n <= 2 || !config_.borrows_registers()) return 0;
    return rate::wave_of_large_clusters * real(work_.steps) / (real(work_.steps) + rate::steps_to_feel_large_clusters);
  }

  /// Over several waves, device memory is slower for a C that comes box by box, or that L2 adds to, than for one that
  /// registers take in.
  [[nodiscard]] double of_byte_of_c() const {
    if (!gemm_.reads_c) return 0;
    if (waves_ == 1) return rate::byte_of_c;
    if (plan_.ping_pong && gemm_.adds_to_d) return rate::byte_added;
    if (!config_.borrows_registers()) return rate::byte_of_c_in_small_tiles;
    return !config_.holds_results() && gemm_.output_bytes() > 2 ? rate::byte_of_c_in_boxes : rate::byte_of_c;
  }

  /// The blocks on each SM.
  [[nodiscard]] int blocks() const { return work_.has_two_blocks_per_sm ? 2 : 1; }
  [[nodiscard]] bool has_multicast() const { return plan_.cluster_m * plan_.cluster_n > 1; }

  [[nodiscard]] double of_launch() const {
    return rate::launch + rate::contended_start * larger(a_.contenders, b_.contenders) +
           (has_multicast() ? rate::launch_with_multicast : 0) +
           rate::launch_of_cluster_block * (work_.cluster_size - 1) +
           (work_.cluster_size > 6 ? rate::launch_of_largest_clusters : 0) +
           (work_.has_two_blocks_per_sm ? rate::launch_of_two_blocks : 0) +
           (config_.consumer_groups() > 1 ? rate::launch_of_more_groups : 0) +
           (config_.borrows_registers() ? rate::launch_of_large_config : 0) +
           (config_.is_scaled ? rate::launch_of_scaled_config : 0) +
           (config_.is_wide() && config_.is_scaled ? rate::launch_of_wide_scaled_config : 0) +
           (config_.is_for_decoding ? 0 : rate::launch_of_persistent_config) +
           (work_.has_prefetch_blocks || config_.is_for_decoding ? 0 : rate::launch_without_prefetch_blocks) +
           (work_.overlaps_next ? 0 : rate::launch_without_overlap) +
           (work_.band_height < work_.rows ? rate::launch_in_bands : 0);
  }

  [[nodiscard]] double of_loading_step() const {
    // SMs reach L2 through their GPC, and clusters fill some GPCs while they leave others empty.
    const double filled_share = real(work_.tiles) / real(waves_ * work_.wave_size);
    const double first_read = larger(1 / real(work_.rows), 1 / real(work_.columns));
    const double latency =
        rate::load_latency + rate::memory_latency * first_read + (has_multicast() ? rate::multicast_latency : 0);
    return overlapped(rate::request * (a_.requests + b_.requests),
                      rate::arriving_line * (a_.tile.extent + b_.tile.extent),
                      rate::line_from_l2 * filled_share * (a_.from_l2 + b_.from_l2),
                      rate::contended_line * larger(a_.contenders, b_.contenders),
                      latency / ((memory_.stages * blocks() - 1) * config_.stage_steps()), rate::least_step / blocks());
  }

  /// The clocks of a step in which a warpgroup gives the tensor cores nothing to do.
  [[nodiscard]] double of_promoting(int width) const {
    const int groups = gemm_.sums == summing::by_groups ? width / group_of_blocks(width) : 0;
    return rate::promotion_clocks + rate::scaled_group_clocks * groups +
           width * (config_.is_wide() ? rate::promoted_wide_column_clocks : rate::promoted_column_clocks);
  }

  /// A step takes as long as the tensor cores, its loads or the chip's power limit allow.
  [[nodiscard]] double of_step() const {
    constexpr int rows = hopper::group_rows;
    const int groups = config_.consumer_groups();
    const int width = round_up(plan_.tile_n, hopper::product_grain(gemm_, config_));
    const double own_clocks = larger(2 * width, rows + width);  // a narrow wgmma waits for A
    const double clocks =
        gemm_.promotes() ? well_overlapped(groups * own_clocks, own_clocks + of_promoting(width)) : groups * own_clocks;
    const double in_cluster = gemm_.promotes() && has_multicast() ? 1 + rate::promoted_with_multicast : 1;
    const double multiplying =
        in_cluster * clocks * (groups * blocks() > 1 ? rate::tensor_clock : rate::lone_group_clock);
    const double at_full_clock =
        well_overlapped(multiplying, of_loading_step()) * (1 + rate::missing_row * real(config_.m - plan_.tile_m));

    // A warpgroup whose rows all belong to other tiles does not multiply.
    const std::int64_t working = gemm_.m / plan_.tile_m * groups + ceil_div(gemm_.m % plan_.tile_m, rows);
    const double group_energy = rate::product_energy * rows * width + rate::operand_energy * (rows + width);
    const double energy = real(working) / real(work_.rows * plan_.cluster_m) * group_energy +
                          rate::l2_energy * (waves_ == 1 ? a_.from_l2 + b_.from_l2 : a_.lines + b_.lines);
    const double limited = larger(busy_share_ * energy + rate::idle_energy * at_full_clock, at_full_clock);
    // A short call is mostly start and end, which take little power.
    const double products = real(gemm_.m * gemm_.batches) * real(gemm_.n) * real(gemm_.k);
    return at_full_clock + (limited - at_full_clock) * products / (products + rate::products_at_half_power);
  }

  /// The bytes in each row of a tile of D.
  [[nodiscard]] int row_bytes() const { return plan_.tile_n / gemm_.products * gemm_.output_bytes(); }

  /// The cost of storing a tile, counted in well-aligned 16-bit results. A gate costs about what it saves in stores.
  [[nodiscard]] double results() const {
    const int alignment = smaller(gemm_.c_alignment, alignment_of(row_bytes()));
    return a_.tile.extent * b_.tile.extent * gemm_.output_bytes() / 2.0 *
           (1 + rate::straddling_result * straddling(alignment));
  }

  /// An epilogue gets only whole boxes. The columns past them take a second path, which has its own inputs to wait for.
  [[nodiscard]] double of_subtiles() const {
    if (gemm_.c_alignment < 16) {  // each warp goes along its own rows, however few warps have any
      return rate::unaligned_result * results() + rate::unaligned_column * b_.tile.extent / plan_.cluster_split;
    }
    const int rest = gemm_.has_epilogue && work_.parts == 1 ? row_bytes() % hopper::swizzle_row_bytes : 0;
    return rest > 0 ? rate::load_latency + rate::unaligned_result * results() * rest / row_bytes() : 0;
  }

  [[nodiscard]] double of_ping_pong_c() const {
    return gemm_.adds_to_d ? rate::ping_pong_added_result : gemm_.reads_c ? rate::ping_pong_read_result : 0;
  }

  [[nodiscard]] double of_tile() const {
    const double past_k = real(work_.steps) - real(gemm_.k * gemm_.input_bytes()) / hopper::swizzle_row_bytes;
    if (plan_.ping_pong) {
      const double storing = (rate::ping_pong_result + of_ping_pong_c() +
                              rate::ping_pong_straddling_result * straddling(gemm_.c_alignment)) *
                             results();
      const double step = of_step() * (plan_.tile_n > 128 ? rate::ping_pong_step : rate::narrow_ping_pong_step);
      const double exposed =
          gemm_.output_bytes() > 2 ? rate::exposed_ping_pong_read_of_floats : rate::exposed_ping_pong_read;
      const double reading = gemm_.reads_c && !gemm_.adds_to_d ? exposed * results() : 0;
      return overlapped(real(work_.steps) * step + rate::ping_pong_tile + reading, storing);
    }
    const double set_up =
        (work_.hands_over_tiles(config_) ? rate::handed_over_tile
         : config_.borrows_registers()   ? rate::large_tile
                                         : rate::tile) +
        (config_.borrows_registers() && config_.is_scaled ? rate::handed_over_result * results() : 0) +
        (gemm_.sums == summing::by_groups && plan_.tile_n > hopper::widest_overlapped_tile ? rate::tile_of_two_parts
                                                                                           : 0) +
        (config_.holds_results() && gemm_.output_bytes() > 2 && waves_ > 1 ? rate::unheld_result * results() : 0) +
        (gemm_.reads_c ? (config_.holds_results() ? rate::read_result : rate::unheld_read_result) * results() : 0);
    const double summing = real(ceil_div(work_.steps, work_.parts)) * of_step() +
                           (work_.has_two_blocks_per_sm ? rate::two_block_tile : set_up) +
                           past_k * rate::request_past_k * rate::request * (a_.requests + b_.requests);
    // Boxes leave during the next tile's steps, if they are held or another block takes those. Subtiles do not.
    const double subtiles = of_subtiles();
    if (waves_ == 1) return summing + subtiles;
    if (work_.has_two_blocks_per_sm) return overlapped(summing + subtiles, rate::two_block_result * results());
    if (!work_.stores_by_tma(config_)) {
      const double of_result = gemm_.c_alignment == 16 ? rate::half_sector_result : rate::direct_result;
      return overlapped(summing + larger(subtiles, rate::exposed_result * results()), of_result * results());
    }
    return overlapped(summing, rate::hidden_result * results()) + subtiles;
  }

  /// For each tile, a warp waits for the pieces of C that it could not load during the steps, one after another.
  [[nodiscard]] double of_waiting_for_c() const {
    if (!gemm_.reads_c || plan_.scratch_split > 1 || plan_.ping_pong) return 0;
    const double boxes = real(row_bytes()) / hopper::swizzle_row_bytes;
    const bool is_boxed = work_.reads_boxes && (!gemm_.has_epilogue || row_bytes() % hopper::swizzle_row_bytes == 0);
    if (!is_boxed) return 2 * boxes / plan_.cluster_split * rate::load_latency;
    if (!config_.holds_results()) return (std::ceil(boxes) - 1) * rate::load_latency / blocks();
    const double of_box = work_.keeps_c_in_l2() ? rate::prefetched_box : rate::held_box;
    const double past_steps = larger(std::ceil(boxes) * of_box - real(work_.steps) * of_step(), 0.0);
    return past_steps +
           larger(std::ceil(boxes) - 5, 0.0) * rate::load_latency / real(waves_);  // in the last tile alone
  }

  [[nodiscard]] double of_ending() const {
    const int parts = plan_.cluster_split;
    if (plan_.ping_pong)
      return (rate::last_ping_pong_result + (gemm_.reads_c ? rate::last_ping_pong_read : 0)) * results();
    if (parts == 1)
      return (plan_.scratch_split > 1 ? rate::last_partial_sum : rate::last_result) * results() +
             rate::last_column * b_.tile.extent;
    const double sums =
        round_up(a_.tile.extent, hopper::warp_tile_rows) * round_up(b_.tile.extent, hopper::subtile_columns);
    return real(waves_) * (rate::exchange + rate::exchange_pair * parts * parts +
                           (memory_.buffer_reuses_stages ? rate::late_cluster_barrier : 0) +
                           sums * rate::sent_sum * (parts - 1) / parts);
  }

  const gemm_description& gemm_;
  const gemm_plan& plan_;
  hopper::work_division work_;
  hopper::tile_config config_;
  /// The tiles for each SM.
  std::int64_t waves_;
  double busy_share_;
  std::pair<double, double> neighbours_;
  traffic a_;
  traffic b_;
  hopper::shared_memory_plan memory_;
};

}  // namespace gpukit::detail::cost
