// The constants of the cost model. Most are microseconds for one of something; the rest are factors.
//
// They were fitted together to an H100's times, so none is a measurement by itself. docs/planner.md says how to
// measure such times and fit them again. The fit rewrites this file, and needs each as a plain number on its own line.
#pragma once

namespace gpukit::detail::cost::rate {

inline constexpr double launch = 2.45;
inline constexpr double launch_of_persistent_config = 0.232;
inline constexpr double launch_with_multicast = 0.241;
inline constexpr double launch_of_cluster_block = 0.0101;
inline constexpr double launch_of_largest_clusters = 0.0433;
inline constexpr double contended_start = 4.48e-3;
inline constexpr double launch_of_two_blocks = 0.536;
inline constexpr double launch_of_more_groups = 0.258;
inline constexpr double launch_of_large_config = 0.098;
inline constexpr double launch_of_scaled_config = 0.991;
inline constexpr double launch_of_wide_scaled_config = 0.763;
inline constexpr double launch_without_prefetch_blocks = 0.0948;
inline constexpr double launch_without_overlap = 0.21;
inline constexpr double launch_in_bands = 0.115;
inline constexpr double tail = 3;

inline constexpr double tensor_clock = 5.90e-4;
inline constexpr double lone_group_clock = 6.17e-4;
inline constexpr double least_step = 0.0787;
inline constexpr double wave_of_large_clusters = 0.0671;
inline constexpr double steps_to_feel_large_clusters = 22.2;
inline constexpr double missing_row = 6.31e-4;

inline constexpr double promotion_clocks = 29.3;
inline constexpr double scaled_group_clocks = 4.36;
inline constexpr double promoted_column_clocks = 0.73;
inline constexpr double promoted_wide_column_clocks = 0.612;
inline constexpr double promoted_with_multicast = 0.0333;
inline constexpr double handed_over_tile = 0.176;
inline constexpr double tile_of_two_parts = 0.309;
inline constexpr double handed_over_result = 1.42e-5;

// TMA's requests are counted in well-aligned lines.
inline constexpr double request = 4.61e-4;
inline constexpr double multicast_request = 0.48;
inline constexpr double box_request = 4.64;
inline constexpr double straddling_request = 3.34;
inline constexpr double half_sector_request = 1.1;
inline constexpr double narrow_request = 0.33;
inline constexpr double request_past_k = 0.792;
inline constexpr double arriving_line = 4.55e-4;
inline constexpr double line_from_l2 = 1.88e-3;
inline constexpr double straddling_from_l2 = 0.325;
inline constexpr double steps_to_merge = 110;
inline constexpr double unmerged_from_l2 = 0.715;
inline constexpr double unmerged_in_decoding = 0.431;
inline constexpr double unmerged_in_gpc = 0.132;
inline constexpr double unmerged_panel_in_gpc = 0.164;
inline constexpr double placed_with_overlap = 0.57;
inline constexpr double placed_without_overlap = 0.542;
inline constexpr double placed_in_waves = 0.256;
inline constexpr double placed_after_repacking = 0.225;
inline constexpr double unmerged_in_cluster = 0.232;
inline constexpr double unmerged_by_split = 1.62e-3;
inline constexpr double contended_line = 1.90e-4;
inline constexpr double load_latency = 0.506;
inline constexpr double memory_latency = 0.126;
inline constexpr double multicast_latency = 0.288;

// At the chip's power limit, time follows energy.
inline constexpr double products_at_half_power = 1.98e10;
inline constexpr double idle_energy = 0.97;
inline constexpr double product_energy = 2.83e-6;
inline constexpr double operand_energy = 1.50e-4;
inline constexpr double l2_energy = 2.00e-4;

inline constexpr double tile = 0.755;
inline constexpr double large_tile = 0.833;
inline constexpr double two_block_tile = 0.497;
inline constexpr double two_block_result = 7.63e-5;
inline constexpr double hidden_result = 7.40e-5;
inline constexpr double direct_result = 8.95e-6;
inline constexpr double half_sector_result = 7.75e-5;
inline constexpr double exposed_result = 1.20e-5;
inline constexpr double unaligned_result = 6.29e-5;
inline constexpr double unaligned_column = 0.0389;
inline constexpr double last_result = 2.37e-5;
inline constexpr double last_column = 2.99e-3;
inline constexpr double read_result = 3.23e-5;
inline constexpr double unheld_read_result = 1.47e-5;
inline constexpr double unheld_result = 1.34e-5;
inline constexpr double held_box = 1.29;
inline constexpr double prefetched_box = 0.993;
inline constexpr double last_partial_sum = 5.73e-5;
inline constexpr double straddling_result = 0.706;
inline constexpr double exchange = 0.636;
inline constexpr double exchange_pair = 6.51e-3;
inline constexpr double late_cluster_barrier = 0.221;
inline constexpr double sent_sum = 1.66e-4;

inline constexpr double ping_pong_step = 0.964;
inline constexpr double narrow_ping_pong_step = 0.986;
inline constexpr double ping_pong_tile = 0.524;
inline constexpr double ping_pong_result = 8.57e-5;
inline constexpr double ping_pong_straddling_result = 2.65e-5;
inline constexpr double last_ping_pong_result = 4.11e-5;
inline constexpr double last_ping_pong_read = 9.29e-5;
inline constexpr double ping_pong_read_result = 8.64e-5;
inline constexpr double ping_pong_added_result = 2.0e-5;
inline constexpr double exposed_ping_pong_read = 5.10e-6;
inline constexpr double exposed_ping_pong_read_of_floats = 2.00e-5;

inline constexpr double byte_read = 3.05e-7;
inline constexpr double byte_written = 2.71e-7;
inline constexpr double byte_of_c = 3.86e-7;
inline constexpr double byte_of_c_in_boxes = 4.73e-7;
inline constexpr double byte_of_c_in_small_tiles = 4.31e-7;
inline constexpr double byte_added = 6.86e-7;
inline constexpr double read_with_idle_blocks = 0.276;
inline constexpr double read_in_parts = 6.74e-3;
inline constexpr double streamed_line = 4.64e-4;
inline constexpr double repeated_read = 0.432;
inline constexpr double repacked_bytes_in_l2 = 1.82e7;
inline constexpr double unhidden_share = 7.41e-3;
inline constexpr double steps_to_drift = 550;
inline constexpr double drift_at_start = 0.166;

inline constexpr double tiled_launch = 3.41;
inline constexpr double tiled_result_clocks = 0.214;
inline constexpr double tiled_read_clocks = 0.241;
inline constexpr double tiled_byte_of_d = 1.19e-7;
inline constexpr double tiled_unaligned_clocks = 0.36;

inline constexpr double skinny_launch = 2.72;
inline constexpr double skinny_byte = 2.92e-7;
inline constexpr double skinny_byte_of_tall_tile = 3.21e-7;
inline constexpr double skinny_narrow_line = 3.31e-3;
inline constexpr double skinny_round = 0.724;
inline constexpr double skinny_latency = 0.744;
inline constexpr double skinny_result = 4.98e-4;

// The kernels before and after, which work in scratch.
inline constexpr double repacking = 2.02;
inline constexpr double repacked_byte = 6.19e-7;
inline constexpr double finishing = 2.4;
inline constexpr double finished_part = 0.0241;
inline constexpr double finished_byte = 3.26e-7;
inline constexpr double finished_byte_of_c = 4.92e-7;

}  // namespace gpukit::detail::cost::rate
