// The constants of the cost model. Most are microseconds for one of something; the rest are factors.
//
// They were fitted together to an H100's times, so none is a measurement by itself. docs/planner.md says how to
// measure such times and fit them again. The fit rewrites this file, and needs each as a plain number on its own line.
#pragma once

namespace gpukit::detail::cost::rate {

inline constexpr double launch = 2.47;
inline constexpr double launch_of_persistent_config = 0.227;
inline constexpr double launch_with_multicast = 0.172;
inline constexpr double launch_of_cluster_block = 0.0128;
inline constexpr double launch_of_largest_clusters = 0.0584;
inline constexpr double contended_start = 5.19e-3;
inline constexpr double launch_of_two_blocks = 0.411;
inline constexpr double launch_of_more_groups = 0.219;
inline constexpr double launch_of_large_config = 0.0864;
inline constexpr double launch_of_wide_scaled_config = 0.684;
inline constexpr double launch_without_prefetch_blocks = 0.151;
inline constexpr double launch_without_overlap = 0.238;
inline constexpr double launch_in_bands = 0.139;

inline constexpr double tensor_clock = 5.90e-4;
inline constexpr double lone_group_clock = 6.17e-4;
inline constexpr double least_step = 0.0697;
inline constexpr double missing_row = 8.32e-4;

inline constexpr double promotion_clocks = 37.3;
inline constexpr double scaled_group_clocks = 4.09;
inline constexpr double promoted_column_clocks = 0.875;
inline constexpr double promoted_wide_column_clocks = 0.656;
inline constexpr double promoted_with_multicast = 0.0319;
inline constexpr double handed_over_tile = 0.199;
inline constexpr double tile_of_two_parts = 0.354;
inline constexpr double handed_over_result = 1.81e-5;

// TMA's requests are counted in well-aligned lines.
inline constexpr double request = 5.36e-4;
inline constexpr double multicast_request = 0.57;
inline constexpr double box_request = 5.14;
inline constexpr double straddling_request = 2.97;
inline constexpr double half_sector_request = 1.04;
inline constexpr double narrow_request = 0.399;
inline constexpr double request_past_k = 0.811;
inline constexpr double arriving_line = 5.17e-4;
inline constexpr double line_from_l2 = 2.12e-3;
inline constexpr double unmerged_from_l2 = 0.653;
inline constexpr double unmerged_in_gpc = 0.158;
inline constexpr double unmerged_panel_in_gpc = 0.101;
inline constexpr double placed_with_overlap = 0.91;
inline constexpr double placed_without_overlap = 0.694;
inline constexpr double placed_in_waves = 0.347;
inline constexpr double unmerged_in_cluster = 0.292;
inline constexpr double unmerged_by_split = 2.17e-3;
inline constexpr double contended_line = 2.16e-4;
inline constexpr double load_latency = 0.483;
inline constexpr double memory_latency = 0.187;
inline constexpr double multicast_latency = 0.338;

// At the chip's power limit, time follows energy.
inline constexpr double products_at_half_power = 4.89e10;
inline constexpr double idle_energy = 0.97;
inline constexpr double product_energy = 2.83e-6;
inline constexpr double operand_energy = 1.50e-4;
inline constexpr double l2_energy = 2.00e-4;

inline constexpr double tile = 0.711;
inline constexpr double large_tile = 0.817;
inline constexpr double two_block_tile = 0.489;
inline constexpr double two_block_result = 7.60e-5;
inline constexpr double hidden_result = 7.60e-5;
inline constexpr double direct_result = 8.94e-6;
inline constexpr double exposed_result = 1.47e-5;
inline constexpr double unaligned_result = 7.52e-5;
inline constexpr double unaligned_column = 0.0354;
inline constexpr double last_result = 2.86e-5;
inline constexpr double last_column = 2.06e-3;
inline constexpr double read_result = 1.35e-5;
inline constexpr double unheld_read_result = 1.39e-5;
inline constexpr double unheld_result = 1.61e-5;
inline constexpr double held_box = 1.24;
inline constexpr double last_partial_sum = 7.21e-5;
inline constexpr double straddling_result = 0.756;
inline constexpr double exchange = 0.541;
inline constexpr double exchange_pair = 5.04e-3;
inline constexpr double late_cluster_barrier = 0.227;
inline constexpr double sent_sum = 1.77e-4;

inline constexpr double ping_pong_step = 0.974;
inline constexpr double narrow_ping_pong_step = 0.989;
inline constexpr double ping_pong_tile = 0.389;
inline constexpr double ping_pong_result = 7.68e-5;
inline constexpr double ping_pong_straddling_result = 3.91e-5;
inline constexpr double last_ping_pong_result = 4.41e-5;
inline constexpr double last_ping_pong_read = 1.31e-4;
inline constexpr double ping_pong_read_result = 1.67e-4;
inline constexpr double ping_pong_added_result = 2.02e-5;
inline constexpr double exposed_ping_pong_read = 5.35e-6;

inline constexpr double byte_read = 3.07e-7;
inline constexpr double byte_written = 2.87e-7;
inline constexpr double byte_of_c = 4.37e-7;
inline constexpr double byte_of_c_in_boxes = 6.07e-7;
inline constexpr double read_with_idle_blocks = 0.182;
inline constexpr double read_in_parts = 9.37e-3;
inline constexpr double streamed_line = 4.77e-4;
inline constexpr double repeated_read = 0.474;
inline constexpr double repacked_bytes_in_l2 = 1.87e7;
inline constexpr double unhidden_share = 0.0144;
inline constexpr double steps_to_drift = 550;

inline constexpr double tiled_launch = 3.15;
inline constexpr double tiled_unaligned_clocks = 0.362;

inline constexpr double skinny_launch = 3.1;
inline constexpr double skinny_byte = 2.57e-7;
inline constexpr double skinny_byte_of_tall_tile = 3.22e-7;
inline constexpr double skinny_narrow_line = 3.99e-3;
inline constexpr double skinny_round = 0.721;
inline constexpr double skinny_result = 4.93e-4;

// The kernels before and after, which work in scratch.
inline constexpr double repacking = 2.02;
inline constexpr double repacked_byte = 6.23e-7;
inline constexpr double finishing = 2.43;
inline constexpr double finished_part = 0.0215;
inline constexpr double finished_byte = 3.40e-7;

}  // namespace gpukit::detail::cost::rate
