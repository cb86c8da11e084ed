// The constants of the cost model. Most are microseconds for one of something; the rest are factors.
//
// They were fitted together to an H100's times, so none is a measurement by itself. docs/planner.md says how to
// measure such times and fit them again. The fit rewrites this file, and needs each as a plain number on its own line.
#pragma once

namespace gpukit::detail::cost::rate {

inline constexpr double launch = 2.98;
inline constexpr double launch_with_multicast = 0.102;
inline constexpr double launch_of_cluster_block = 0.018;
inline constexpr double contended_start = 3.94e-3;
inline constexpr double launch_of_two_blocks = 0.244;
inline constexpr double launch_of_more_groups = 0.163;
inline constexpr double launch_of_large_config = 0.0671;
inline constexpr double launch_without_prefetch_blocks = 0.143;

inline constexpr double tensor_clock = 5.90e-4;
inline constexpr double lone_group_clock = 6.17e-4;
inline constexpr double least_step = 0.0676;

// These three are for FP8, so a fit to the times of half leaves them alone.
inline constexpr double promotion_clocks = 50;
inline constexpr double promoted_column_clocks = 1.5;
inline constexpr double handed_over_result = 1.00e-5;

// TMA's requests are counted in well-aligned lines.
inline constexpr double request = 6.35e-4;
inline constexpr double multicast_request = 0.619;
inline constexpr double box_request = 5.64;
inline constexpr double straddling_request = 2.31;
inline constexpr double half_sector_request = 1.3;
inline constexpr double narrow_request = 0.398;
inline constexpr double request_past_k = 1.09;
inline constexpr double arriving_line = 7.07e-4;
inline constexpr double line_from_l2 = 2.18e-3;
inline constexpr double unmerged_from_l2 = 0.2;
inline constexpr double unmerged_in_cluster = 0.302;
inline constexpr double unmerged_by_split = 2.31e-3;
inline constexpr double placed_share = 0.6;
inline constexpr double placed_share_in_waves = 0.3;
inline constexpr double contended_line = 2.97e-4;
inline constexpr double load_latency = 0.614;
inline constexpr double multicast_latency = 0.366;

// At the chip's power limit, time follows energy.
inline constexpr double products_at_half_power = 1.98e10;
inline constexpr double idle_energy = 0.97;
inline constexpr double product_energy = 2.83e-6;
inline constexpr double operand_energy = 1.50e-4;
inline constexpr double l2_energy = 2.00e-4;

inline constexpr double tile = 0.624;
inline constexpr double large_tile = 0.522;
inline constexpr double two_block_tile = 0.278;
inline constexpr double two_block_result = 8.49e-5;
inline constexpr double hidden_result = 8.56e-5;
inline constexpr double direct_result = 8.94e-6;
inline constexpr double exposed_result = 1.50e-5;
inline constexpr double unaligned_result = 1.61e-4;
inline constexpr double unaligned_column = 0.0292;
inline constexpr double last_result = 2.30e-5;
inline constexpr double last_partial_sum = 1.24e-4;
inline constexpr double straddling_result = 0.544;
inline constexpr double exchange = 0.375;
inline constexpr double late_cluster_barrier = 0.231;
inline constexpr double sent_sum = 2.16e-4;

inline constexpr double byte_read = 3.12e-7;
inline constexpr double byte_written = 3.05e-7;
inline constexpr double read_with_idle_blocks = 0.202;
inline constexpr double read_in_parts = 0.0113;
inline constexpr double repeated_read = 0.576;
inline constexpr double repacked_bytes_in_l2 = 2.01e7;
inline constexpr double unhidden_share = 0.0306;
inline constexpr double steps_to_drift = 550;

inline constexpr double tiled_launch = 3.31;
inline constexpr double tiled_unaligned_clocks = 0.3;

inline constexpr double skinny_launch = 3.03;
inline constexpr double skinny_byte = 3.17e-7;
inline constexpr double skinny_narrow_line = 4.09e-3;
inline constexpr double skinny_round = 0.586;
inline constexpr double skinny_result = 4.94e-4;

// The kernels before and after, which work in scratch.
inline constexpr double repacking = 2.31;
inline constexpr double repacked_byte = 5.17e-7;
inline constexpr double finishing = 2.83;
inline constexpr double finished_part = 0.0331;
inline constexpr double finished_byte = 4.88e-7;

}  // namespace gpukit::detail::cost::rate
