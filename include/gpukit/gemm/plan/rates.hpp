// The constants of the cost model. Most are microseconds for one of something; the rest are factors.
//
// They were fitted together to an H100's times, so none is a measurement by itself. docs/planner.md says how to
// measure such times and fit them again. The fit rewrites this file, and needs each as a plain number on its own line.
#pragma once

namespace gpukit::detail::cost::rate {

inline constexpr double launch = 2.91;
inline constexpr double launch_with_multicast = 0.123;
inline constexpr double launch_of_cluster_block = 0.016;
inline constexpr double launch_of_largest_clusters = 0.0789;
inline constexpr double contended_start = 5.64e-3;
inline constexpr double launch_of_two_blocks = 0.292;
inline constexpr double launch_of_more_groups = 0.26;
inline constexpr double launch_of_large_config = 0.0806;
inline constexpr double launch_of_wide_scaled_config = 0.615;
inline constexpr double launch_without_prefetch_blocks = 0.179;
inline constexpr double launch_without_overlap = 0.259;
inline constexpr double launch_in_bands = 0.148;

inline constexpr double tensor_clock = 5.90e-4;
inline constexpr double lone_group_clock = 6.17e-4;
inline constexpr double least_step = 0.0675;
inline constexpr double missing_row = 8.89e-4;

inline constexpr double promotion_clocks = 44;
inline constexpr double promoted_column_clocks = 0.956;
inline constexpr double promoted_wide_column_clocks = 0.688;
inline constexpr double handed_over_tile = 0.2;
inline constexpr double handed_over_result = 1.74e-5;

// TMA's requests are counted in well-aligned lines.
inline constexpr double request = 5.68e-4;
inline constexpr double multicast_request = 0.455;
inline constexpr double box_request = 5.31;
inline constexpr double straddling_request = 2.5;
inline constexpr double half_sector_request = 1.13;
inline constexpr double narrow_request = 0.459;
inline constexpr double request_past_k = 0.804;
inline constexpr double arriving_line = 6.98e-4;
inline constexpr double line_from_l2 = 2.06e-3;
inline constexpr double unmerged_from_l2 = 0.634;
inline constexpr double unmerged_in_gpc = 0.159;
inline constexpr double placed_with_overlap = 0.947;
inline constexpr double placed_without_overlap = 0.645;
inline constexpr double placed_in_waves = 0.348;
inline constexpr double unmerged_in_cluster = 0.316;
inline constexpr double unmerged_by_split = 2.31e-3;
inline constexpr double contended_line = 2.43e-4;
inline constexpr double load_latency = 0.348;
inline constexpr double memory_latency = 0.238;
inline constexpr double multicast_latency = 0.299;

// At the chip's power limit, time follows energy.
inline constexpr double products_at_half_power = 1.98e10;
inline constexpr double idle_energy = 0.97;
inline constexpr double product_energy = 2.83e-6;
inline constexpr double operand_energy = 1.50e-4;
inline constexpr double l2_energy = 2.00e-4;

inline constexpr double tile = 0.565;
inline constexpr double large_tile = 0.721;
inline constexpr double two_block_tile = 0.278;
inline constexpr double two_block_result = 6.54e-5;
inline constexpr double hidden_result = 8.11e-5;
inline constexpr double direct_result = 8.94e-6;
inline constexpr double exposed_result = 2.25e-5;
inline constexpr double unaligned_result = 9.64e-5;
inline constexpr double unaligned_column = 0.0396;
inline constexpr double last_result = 2.55e-5;
inline constexpr double last_column = 1.61e-3;
inline constexpr double read_result = 1.04e-5;
inline constexpr double last_partial_sum = 8.80e-5;
inline constexpr double straddling_result = 0.585;
inline constexpr double exchange = 0.491;
inline constexpr double exchange_pair = 4.47e-3;
inline constexpr double late_cluster_barrier = 0.232;
inline constexpr double sent_sum = 1.90e-4;

inline constexpr double ping_pong_step = 0.972;
inline constexpr double ping_pong_tile = 0.234;
inline constexpr double ping_pong_result = 5.58e-5;
inline constexpr double ping_pong_straddling_result = 4.80e-5;
inline constexpr double last_ping_pong_result = 5.56e-5;
inline constexpr double ping_pong_read_result = 1.02e-4;

inline constexpr double byte_read = 3.22e-7;
inline constexpr double byte_written = 3.03e-7;
inline constexpr double read_with_idle_blocks = 0.142;
inline constexpr double read_in_parts = 0.0101;
inline constexpr double repeated_read = 0.378;
inline constexpr double repacked_bytes_in_l2 = 1.94e7;
inline constexpr double unhidden_share = 0.02;
inline constexpr double steps_to_drift = 550;

inline constexpr double tiled_launch = 3.54;
inline constexpr double tiled_unaligned_clocks = 0.307;

inline constexpr double skinny_launch = 3.34;
inline constexpr double skinny_byte = 3.08e-7;
inline constexpr double skinny_byte_of_tall_tile = 3.60e-7;
inline constexpr double skinny_narrow_line = 4.05e-3;
inline constexpr double skinny_round = 0.66;
inline constexpr double skinny_result = 4.98e-4;

// The kernels before and after, which work in scratch.
inline constexpr double repacking = 1.92;
inline constexpr double repacked_byte = 5.71e-7;
inline constexpr double finishing = 2.14;
inline constexpr double finished_part = 0.0227;
inline constexpr double finished_byte = 4.09e-7;

}  // namespace gpukit::detail::cost::rate
