// The constants of the cost model. Most are microseconds for one of something; the rest are factors.
//
// They were fitted together to an H100's times, so none is a measurement by itself. docs/planner.md says how to
// measure such times and fit them again. The fit rewrites this file, and needs each as a plain number on its own line.
#pragma once

namespace gpukit::detail::cost::rate {

inline constexpr double launch = 1.28;
inline constexpr double launch_with_multicast = 0.12;
inline constexpr double contended_start = 2.85e-3;
inline constexpr double launch_of_two_blocks = 0.206;
inline constexpr double launch_of_more_groups = 0.183;
inline constexpr double launch_of_large_config = 0.0621;
inline constexpr double launch_without_prefetch_blocks = 0.186;

inline constexpr double tensor_clock = 5.90e-4;
inline constexpr double lone_group_clock = 6.17e-4;
inline constexpr double least_step = 0.081;

// These three are for FP8, so a fit to the times of half leaves them alone.
inline constexpr double promotion_clocks = 50;
inline constexpr double promoted_column_clocks = 1.5;
inline constexpr double handed_over_result = 1.00e-5;

// TMA's requests are counted in well-aligned lines.
inline constexpr double request = 6.24e-4;
inline constexpr double multicast_request = 0.412;
inline constexpr double box_request = 6.25;
inline constexpr double straddling_request = 1.79;
inline constexpr double half_sector_request = 1.07;
inline constexpr double narrow_request = 0.805;
inline constexpr double request_past_k = 0.862;
inline constexpr double arriving_line = 8.03e-4;
inline constexpr double line_from_l2 = 2.29e-3;
inline constexpr double unmerged_from_l2 = 0.445;
inline constexpr double unmerged_by_split = 2.56e-3;
inline constexpr double contended_line = 3.15e-4;
inline constexpr double load_latency = 0.475;
inline constexpr double multicast_latency = 0.255;

// At the chip's power limit, time follows energy.
inline constexpr double products_at_half_power = 1.98e10;
inline constexpr double idle_energy = 0.97;
inline constexpr double product_energy = 2.83e-6;
inline constexpr double operand_energy = 1.50e-4;
inline constexpr double l2_energy = 2.00e-4;

inline constexpr double tile = 0.395;
inline constexpr double large_tile = 0.708;
inline constexpr double two_block_tile = 0.238;
inline constexpr double two_block_result = 6.99e-5;
inline constexpr double hidden_result = 5.46e-5;
inline constexpr double direct_result = 8.94e-6;
inline constexpr double exposed_result = 2.11e-5;
inline constexpr double unaligned_result = 8.00e-5;
inline constexpr double last_result = 1.59e-5;
inline constexpr double last_partial_sum = 1.09e-4;
inline constexpr double straddling_result = 0.577;
inline constexpr double exchange = 0.399;
inline constexpr double late_cluster_barrier = 0.222;
inline constexpr double sent_sum = 1.57e-4;

inline constexpr double byte_read = 3.01e-7;
inline constexpr double byte_written = 2.86e-7;
inline constexpr double read_with_idle_blocks = 0.415;
inline constexpr double read_in_parts = 0.0158;
inline constexpr double repeated_read = 0.717;
inline constexpr double steps_to_drift = 550;

// The kernels before and after, which work in scratch.
inline constexpr double repacking = 0.987;
inline constexpr double repacked_byte = 9.85e-7;
inline constexpr double finishing = 3;
inline constexpr double finished_part = 0.0537;
inline constexpr double finished_byte = 3.20e-7;

}  // namespace gpukit::detail::cost::rate
