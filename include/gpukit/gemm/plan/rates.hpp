// The constants of the cost model. Most are microseconds for one of something; the rest are factors.
//
// They were fitted together to an H100's times, so none is a measurement by itself. docs/planner.md says how to
// measure such times and fit them again. The fit rewrites this file, and needs each as a plain number on its own line.
#pragma once

namespace gpukit::detail::cost::rate {

inline constexpr double launch = 3.21;
inline constexpr double launch_with_multicast = 0.0777;
inline constexpr double launch_of_cluster_block = 0.0156;
inline constexpr double contended_start = 4.90e-3;
inline constexpr double launch_of_two_blocks = 0.25;
inline constexpr double launch_of_more_groups = 0.173;
inline constexpr double launch_of_large_config = 0.0696;
inline constexpr double launch_without_prefetch_blocks = 0.165;
inline constexpr double launch_without_overlap = 0.297;

inline constexpr double tensor_clock = 5.90e-4;
inline constexpr double lone_group_clock = 6.17e-4;
inline constexpr double least_step = 0.0689;

// These three are for FP8, so a fit to the times of half leaves them alone.
inline constexpr double promotion_clocks = 50;
inline constexpr double promoted_column_clocks = 1.5;
inline constexpr double handed_over_result = 1.00e-5;

// TMA's requests are counted in well-aligned lines.
inline constexpr double request = 6.24e-4;
inline constexpr double multicast_request = 0.693;
inline constexpr double box_request = 5.55;
inline constexpr double straddling_request = 2.25;
inline constexpr double half_sector_request = 1.26;
inline constexpr double narrow_request = 0.422;
inline constexpr double request_past_k = 1.13;
inline constexpr double arriving_line = 6.50e-4;
inline constexpr double line_from_l2 = 2.21e-3;
inline constexpr double unmerged_from_l2 = 0.268;
inline constexpr double unmerged_in_cluster = 0.303;
inline constexpr double unmerged_by_split = 2.21e-3;
inline constexpr double placed_share = 0.519;
inline constexpr double placed_share_in_waves = 0.318;
inline constexpr double contended_line = 2.87e-4;
inline constexpr double load_latency = 0.536;
inline constexpr double multicast_latency = 0.337;

// At the chip's power limit, time follows energy.
inline constexpr double products_at_half_power = 1.98e10;
inline constexpr double idle_energy = 0.97;
inline constexpr double product_energy = 2.83e-6;
inline constexpr double operand_energy = 1.50e-4;
inline constexpr double l2_energy = 2.00e-4;

inline constexpr double tile = 0.55;
inline constexpr double large_tile = 0.713;
inline constexpr double two_block_tile = 0.298;
inline constexpr double two_block_result = 8.06e-5;
inline constexpr double hidden_result = 7.82e-5;
inline constexpr double direct_result = 8.94e-6;
inline constexpr double exposed_result = 1.99e-5;
inline constexpr double unaligned_result = 1.39e-4;
inline constexpr double unaligned_column = 0.0307;
inline constexpr double last_result = 2.25e-5;
inline constexpr double last_partial_sum = 1.25e-4;
inline constexpr double straddling_result = 0.529;
inline constexpr double exchange = 0.402;
inline constexpr double late_cluster_barrier = 0.23;
inline constexpr double sent_sum = 2.09e-4;

inline constexpr double ping_pong_step = 0.96;
inline constexpr double ping_pong_tile = 0.1;
inline constexpr double ping_pong_result = 6e-5;
inline constexpr double last_ping_pong_result = 5e-5;
// This one is for a beta, so a fit leaves it alone too.
inline constexpr double ping_pong_read_result = 1e-4;

inline constexpr double byte_read = 3.09e-7;
inline constexpr double byte_written = 3.17e-7;
inline constexpr double read_with_idle_blocks = 0.157;
inline constexpr double read_in_parts = 0.0107;
inline constexpr double repeated_read = 0.506;
inline constexpr double repacked_bytes_in_l2 = 2.01e7;
inline constexpr double unhidden_share = 0.0271;
inline constexpr double steps_to_drift = 550;

inline constexpr double tiled_launch = 3.42;
inline constexpr double tiled_unaligned_clocks = 0.355;

inline constexpr double skinny_launch = 3.29;
inline constexpr double skinny_byte = 3.39e-7;
inline constexpr double skinny_narrow_line = 4.01e-3;
inline constexpr double skinny_round = 0.636;
inline constexpr double skinny_result = 4.96e-4;

// The kernels before and after, which work in scratch.
inline constexpr double repacking = 2.2;
inline constexpr double repacked_byte = 5.38e-7;
inline constexpr double finishing = 2.45;
inline constexpr double finished_part = 0.0308;
inline constexpr double finished_byte = 5.35e-7;

}  // namespace gpukit::detail::cost::rate
