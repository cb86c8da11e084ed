// The constants of the cost model. Most are microseconds for one of something; the rest are factors.
//
// They were fitted together to an H100's times, so none is a measurement by itself. docs/planner.md says how to
// measure such times and fit them again. The fit rewrites this file, and needs each as a plain number on its own line.
#pragma once

namespace gpukit::detail::cost::rate {

inline constexpr double launch = 2.42;
inline constexpr double launch_of_persistent_config = 0.246;
inline constexpr double launch_with_multicast = 0.187;
inline constexpr double launch_of_cluster_block = 0.0119;
inline constexpr double launch_of_largest_clusters = 0.0537;
inline constexpr double contended_start = 5.21e-3;
inline constexpr double launch_of_two_blocks = 0.454;
inline constexpr double launch_of_more_groups = 0.227;
inline constexpr double launch_of_large_config = 0.0856;
inline constexpr double launch_of_wide_scaled_config = 0.692;
inline constexpr double launch_without_prefetch_blocks = 0.132;
inline constexpr double launch_without_overlap = 0.225;
inline constexpr double launch_in_bands = 0.13;

inline constexpr double tensor_clock = 5.90e-4;
inline constexpr double lone_group_clock = 6.17e-4;
inline constexpr double least_step = 0.0699;
inline constexpr double wave_of_large_clusters = 0.0359;
inline constexpr double missing_row = 7.91e-4;

inline constexpr double promotion_clocks = 34.1;
inline constexpr double scaled_group_clocks = 4.15;
inline constexpr double promoted_column_clocks = 0.832;
inline constexpr double promoted_wide_column_clocks = 0.645;
inline constexpr double promoted_with_multicast = 0.0347;
inline constexpr double handed_over_tile = 0.192;
inline constexpr double tile_of_two_parts = 0.332;
inline constexpr double handed_over_result = 1.68e-5;

// TMA's requests are counted in well-aligned lines.
inline constexpr double request = 5.57e-4;
inline constexpr double multicast_request = 0.501;
inline constexpr double box_request = 5.09;
inline constexpr double straddling_request = 2.61;
inline constexpr double half_sector_request = 1.04;
inline constexpr double narrow_request = 0.388;
inline constexpr double request_past_k = 0.815;
inline constexpr double arriving_line = 5.56e-4;
inline constexpr double line_from_l2 = 1.95e-3;
inline constexpr double straddling_from_l2 = 0.303;
inline constexpr double steps_to_merge = 104;
inline constexpr double unmerged_from_l2 = 0.647;
inline constexpr double unmerged_in_gpc = 0.148;
inline constexpr double unmerged_panel_in_gpc = 0.117;
inline constexpr double placed_with_overlap = 0.795;
inline constexpr double placed_without_overlap = 0.586;
inline constexpr double placed_in_waves = 0.311;
inline constexpr double unmerged_in_cluster = 0.272;
inline constexpr double unmerged_by_split = 2.00e-3;
inline constexpr double contended_line = 2.07e-4;
inline constexpr double load_latency = 0.43;
inline constexpr double memory_latency = 0.166;
inline constexpr double multicast_latency = 0.316;

// At the chip's power limit, time follows energy.
inline constexpr double products_at_half_power = 1.98e10;
inline constexpr double idle_energy = 0.97;
inline constexpr double product_energy = 2.83e-6;
inline constexpr double operand_energy = 1.50e-4;
inline constexpr double l2_energy = 2.00e-4;

inline constexpr double tile = 0.749;
inline constexpr double large_tile = 0.759;
inline constexpr double two_block_tile = 0.527;
inline constexpr double two_block_result = 7.64e-5;
inline constexpr double hidden_result = 7.24e-5;
inline constexpr double direct_result = 8.94e-6;
inline constexpr double exposed_result = 1.22e-5;
inline constexpr double unaligned_result = 7.26e-5;
inline constexpr double unaligned_column = 0.035;
inline constexpr double last_result = 2.59e-5;
inline constexpr double last_column = 2.37e-3;
inline constexpr double read_result = 2.55e-5;
inline constexpr double unheld_read_result = 1.16e-5;
inline constexpr double unheld_result = 1.46e-5;
inline constexpr double held_box = 1.31;
inline constexpr double last_partial_sum = 6.47e-5;
inline constexpr double straddling_result = 0.839;
inline constexpr double exchange = 0.545;
inline constexpr double exchange_pair = 5.52e-3;
inline constexpr double late_cluster_barrier = 0.221;
inline constexpr double sent_sum = 1.75e-4;

inline constexpr double ping_pong_step = 0.968;
inline constexpr double narrow_ping_pong_step = 0.987;
inline constexpr double ping_pong_tile = 0.416;
inline constexpr double ping_pong_result = 7.54e-5;
inline constexpr double ping_pong_straddling_result = 3.66e-5;
inline constexpr double last_ping_pong_result = 3.92e-5;
inline constexpr double last_ping_pong_read = 9.77e-5;
inline constexpr double ping_pong_read_result = 9.75e-5;
inline constexpr double ping_pong_added_result = 2.0e-5;
inline constexpr double exposed_ping_pong_read = 4.83e-6;

inline constexpr double byte_read = 3.06e-7;
inline constexpr double byte_written = 2.93e-7;
inline constexpr double byte_of_c = 3.91e-7;
inline constexpr double byte_of_c_in_boxes = 6.22e-7;
inline constexpr double read_with_idle_blocks = 0.216;
inline constexpr double read_in_parts = 8.44e-3;
inline constexpr double streamed_line = 5.06e-4;
inline constexpr double repeated_read = 0.488;
inline constexpr double repacked_bytes_in_l2 = 1.82e7;
inline constexpr double unhidden_share = 0.0117;
inline constexpr double steps_to_drift = 550;

inline constexpr double tiled_launch = 3.17;
inline constexpr double tiled_unaligned_clocks = 0.358;

inline constexpr double skinny_launch = 2.83;
inline constexpr double skinny_byte = 2.44e-7;
inline constexpr double skinny_byte_of_tall_tile = 3.04e-7;
inline constexpr double skinny_narrow_line = 3.85e-3;
inline constexpr double skinny_round = 0.833;
inline constexpr double skinny_result = 4.92e-4;

// The kernels before and after, which work in scratch.
inline constexpr double repacking = 2.02;
inline constexpr double repacked_byte = 6.19e-7;
inline constexpr double finishing = 2.42;
inline constexpr double finished_part = 0.0215;
inline constexpr double finished_byte = 3.08e-7;

}  // namespace gpukit::detail::cost::rate
