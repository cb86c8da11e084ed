// The constants of the cost model. Most are microseconds for one of something; the rest are factors.
//
// They were fitted together to an H100's times, so none is a measurement by itself. docs/planner.md says how to
// measure such times and fit them again. The fit rewrites this file, and needs each as a plain number on its own line.
#pragma once

namespace gpukit::detail::cost::rate {

inline constexpr double launch = 2.72;
inline constexpr double launch_of_persistent_config = 0.2;
inline constexpr double launch_with_multicast = 0.149;
inline constexpr double launch_of_cluster_block = 0.0148;
inline constexpr double launch_of_largest_clusters = 0.0683;
inline constexpr double contended_start = 5.51e-3;
inline constexpr double launch_of_two_blocks = 0.313;
inline constexpr double launch_of_more_groups = 0.252;
inline constexpr double launch_of_large_config = 0.0821;
inline constexpr double launch_of_wide_scaled_config = 0.673;
inline constexpr double launch_without_prefetch_blocks = 0.172;
inline constexpr double launch_without_overlap = 0.27;
inline constexpr double launch_in_bands = 0.153;

inline constexpr double tensor_clock = 5.90e-4;
inline constexpr double lone_group_clock = 6.17e-4;
inline constexpr double least_step = 0.0699;
inline constexpr double missing_row = 8.90e-4;

inline constexpr double promotion_clocks = 42.6;
inline constexpr double scaled_group_clocks = 4;
inline constexpr double promoted_column_clocks = 0.912;
inline constexpr double promoted_wide_column_clocks = 0.683;
inline constexpr double promoted_with_multicast = 0.0317;
inline constexpr double handed_over_tile = 0.2;
inline constexpr double tile_of_two_parts = 0.4;
inline constexpr double handed_over_result = 1.83e-5;

// TMA's requests are counted in well-aligned lines.
inline constexpr double request = 5.86e-4;
inline constexpr double multicast_request = 0.491;
inline constexpr double box_request = 5.36;
inline constexpr double straddling_request = 2.24;
inline constexpr double half_sector_request = 1.23;
inline constexpr double narrow_request = 0.428;
inline constexpr double request_past_k = 0.815;
inline constexpr double arriving_line = 6.70e-4;
inline constexpr double line_from_l2 = 2.13e-3;
inline constexpr double unmerged_from_l2 = 0.625;
inline constexpr double unmerged_in_gpc = 0.16;
inline constexpr double placed_with_overlap = 0.911;
inline constexpr double placed_without_overlap = 0.62;
inline constexpr double placed_in_waves = 0.376;
inline constexpr double unmerged_in_cluster = 0.313;
inline constexpr double unmerged_by_split = 2.31e-3;
inline constexpr double contended_line = 2.38e-4;
inline constexpr double load_latency = 0.371;
inline constexpr double memory_latency = 0.228;
inline constexpr double multicast_latency = 0.294;

// At the chip's power limit, time follows energy.
inline constexpr double products_at_half_power = 1.98e10;
inline constexpr double idle_energy = 0.97;
inline constexpr double product_energy = 2.83e-6;
inline constexpr double operand_energy = 1.50e-4;
inline constexpr double l2_energy = 2.00e-4;

inline constexpr double tile = 0.586;
inline constexpr double large_tile = 0.714;
inline constexpr double two_block_tile = 0.318;
inline constexpr double two_block_result = 6.95e-5;
inline constexpr double hidden_result = 7.43e-5;
inline constexpr double direct_result = 8.94e-6;
inline constexpr double exposed_result = 1.86e-5;
inline constexpr double unaligned_result = 8.24e-5;
inline constexpr double unaligned_column = 0.0381;
inline constexpr double last_result = 3.08e-5;
inline constexpr double last_column = 1.75e-3;
inline constexpr double read_result = 1.12e-5;
inline constexpr double unheld_read_result = 1.5e-5;
inline constexpr double unheld_result = 1.5e-5;
inline constexpr double held_box = 1.27;
inline constexpr double last_partial_sum = 8.58e-5;
inline constexpr double straddling_result = 0.574;
inline constexpr double exchange = 0.513;
inline constexpr double exchange_pair = 4.38e-3;
inline constexpr double late_cluster_barrier = 0.226;
inline constexpr double sent_sum = 1.60e-4;

inline constexpr double ping_pong_step = 0.977;
inline constexpr double narrow_ping_pong_step = 0.95;
inline constexpr double ping_pong_tile = 0.273;
inline constexpr double ping_pong_result = 6.51e-5;
inline constexpr double ping_pong_straddling_result = 4.44e-5;
inline constexpr double last_ping_pong_result = 5.11e-5;
inline constexpr double ping_pong_read_result = 1.09e-4;
inline constexpr double ping_pong_added_result = 2.0e-5;
inline constexpr double exposed_ping_pong_read = 5.0e-6;

inline constexpr double byte_read = 3.18e-7;
inline constexpr double byte_written = 3.01e-7;
inline constexpr double read_with_idle_blocks = 0.148;
inline constexpr double read_in_parts = 0.0101;
inline constexpr double repeated_read = 0.4;
inline constexpr double repacked_bytes_in_l2 = 1.94e7;
inline constexpr double unhidden_share = 0.0188;
inline constexpr double steps_to_drift = 550;

inline constexpr double tiled_launch = 3.7;
inline constexpr double tiled_unaligned_clocks = 0.332;

inline constexpr double skinny_launch = 3.36;
inline constexpr double skinny_byte = 2.95e-7;
inline constexpr double skinny_byte_of_tall_tile = 3.46e-7;
inline constexpr double skinny_narrow_line = 3.74e-3;
inline constexpr double skinny_round = 0.641;
inline constexpr double skinny_result = 5.01e-4;

// The kernels before and after, which work in scratch.
inline constexpr double repacking = 1.99;
inline constexpr double repacked_byte = 5.45e-7;
inline constexpr double finishing = 2.08;
inline constexpr double finished_part = 0.0224;
inline constexpr double finished_byte = 4.16e-7;

}  // namespace gpukit::detail::cost::rate
