// The constants of the cost model. Most are microseconds for one of something; the rest are factors.
//
// They were fitted together to an H100's times, so none is a measurement by itself. docs/planner.md says how to
// measure such times and fit them again. The fit rewrites this file, and needs each as a plain number on its own line.
#pragma once

namespace gpukit::detail::cost::rate {

inline constexpr double launch = 2.91;
inline constexpr double launch_with_multicast = 0.111;
inline constexpr double launch_of_cluster_block = 0.0169;
inline constexpr double launch_of_largest_clusters = 0.0873;
inline constexpr double contended_start = 5.56e-3;
inline constexpr double launch_of_two_blocks = 0.293;
inline constexpr double launch_of_more_groups = 0.234;
inline constexpr double launch_of_large_config = 0.0777;
inline constexpr double launch_of_wide_scaled_config = 0.577;
inline constexpr double launch_without_prefetch_blocks = 0.195;
inline constexpr double launch_without_overlap = 0.266;

inline constexpr double tensor_clock = 5.90e-4;
inline constexpr double lone_group_clock = 6.17e-4;
inline constexpr double least_step = 0.068;
inline constexpr double missing_row = 8.45e-4;

inline constexpr double promotion_clocks = 45.9;
inline constexpr double promoted_column_clocks = 1.06;
inline constexpr double promoted_wide_column_clocks = 0.694;
inline constexpr double handed_over_result = 1.64e-5;

// TMA's requests are counted in well-aligned lines.
inline constexpr double request = 5.76e-4;
inline constexpr double multicast_request = 0.474;
inline constexpr double box_request = 5.38;
inline constexpr double straddling_request = 2.51;
inline constexpr double half_sector_request = 1.11;
inline constexpr double narrow_request = 0.444;
inline constexpr double request_past_k = 0.871;
inline constexpr double arriving_line = 6.76e-4;
inline constexpr double line_from_l2 = 2.06e-3;
inline constexpr double unmerged_from_l2 = 0.622;
inline constexpr double unmerged_in_gpc = 0.167;
inline constexpr double placed_with_overlap = 0.803;
inline constexpr double placed_without_overlap = 0.69;
inline constexpr double placed_in_waves = 0.326;
inline constexpr double unmerged_in_cluster = 0.319;
inline constexpr double unmerged_by_split = 2.33e-3;
inline constexpr double contended_line = 2.52e-4;
inline constexpr double load_latency = 0.363;
inline constexpr double memory_latency = 0.252;
inline constexpr double multicast_latency = 0.304;

// At the chip's power limit, time follows energy.
inline constexpr double products_at_half_power = 1.98e10;
inline constexpr double idle_energy = 0.97;
inline constexpr double product_energy = 2.83e-6;
inline constexpr double operand_energy = 1.50e-4;
inline constexpr double l2_energy = 2.00e-4;

inline constexpr double tile = 0.572;
inline constexpr double large_tile = 0.72;
inline constexpr double two_block_tile = 0.289;
inline constexpr double two_block_result = 7.22e-5;
inline constexpr double hidden_result = 8.26e-5;
inline constexpr double direct_result = 8.94e-6;
inline constexpr double exposed_result = 2.19e-5;
inline constexpr double unaligned_result = 1.05e-4;
inline constexpr double unaligned_column = 0.0379;
inline constexpr double last_result = 2.39e-5;
inline constexpr double last_column = 1.53e-3;
inline constexpr double read_result = 1.01e-5;
inline constexpr double last_partial_sum = 9.29e-5;
inline constexpr double straddling_result = 0.579;
inline constexpr double exchange = 0.476;
inline constexpr double exchange_pair = 4.35e-3;
inline constexpr double late_cluster_barrier = 0.231;
inline constexpr double sent_sum = 1.93e-4;

inline constexpr double ping_pong_step = 0.976;
inline constexpr double ping_pong_tile = 0.184;
inline constexpr double ping_pong_result = 5.56e-5;
inline constexpr double ping_pong_straddling_result = 5e-5;
inline constexpr double last_ping_pong_result = 5.67e-5;
inline constexpr double ping_pong_read_result = 1.03e-4;

inline constexpr double byte_read = 3.21e-7;
inline constexpr double byte_written = 3.09e-7;
inline constexpr double read_with_idle_blocks = 0.144;
inline constexpr double read_in_parts = 0.0102;
inline constexpr double repeated_read = 0.396;
inline constexpr double repacked_bytes_in_l2 = 1.96e7;
inline constexpr double unhidden_share = 0.0216;
inline constexpr double steps_to_drift = 550;

inline constexpr double tiled_launch = 3.53;
inline constexpr double tiled_unaligned_clocks = 0.307;

inline constexpr double skinny_launch = 3.33;
inline constexpr double skinny_byte = 3.08e-7;
inline constexpr double skinny_byte_of_tall_tile = 3.59e-7;
inline constexpr double skinny_narrow_line = 4.04e-3;
inline constexpr double skinny_round = 0.658;
inline constexpr double skinny_result = 4.97e-4;

// The kernels before and after, which work in scratch.
inline constexpr double repacking = 1.93;
inline constexpr double repacked_byte = 5.70e-7;
inline constexpr double finishing = 2.12;
inline constexpr double finished_part = 0.0237;
inline constexpr double finished_byte = 4.19e-7;

}  // namespace gpukit::detail::cost::rate
