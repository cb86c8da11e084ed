// The constants of the cost model. Most are microseconds for one of something; the rest are factors.
//
// They were fitted together, so none is a measurement by itself: to the stream-mode times on an H100 of the cheapest
// plans of some 500 aligned shapes, for the least regret. What such a race cannot show was held at what other runs do:
// launch_with_multicast, the idle, operand and L2 energies, unaligned_result, steps_to_drift and the two for repacking.
#pragma once

namespace gpukit::detail::cost {

struct hopper_rates {
  double launch = 1.39;
  double launch_with_multicast = 0.12;
  double launch_of_large_form = 0.0589;
  double launch_without_scouts = 0.176;

  double tensor_clock = 5.89e-4;
  double lone_group_clock = 6.39e-4;
  double least_step = 0.125;

  // The copy engine's requests are counted in well-aligned lines.
  double request = 8.20e-4;
  double multicast_request = 0.359;
  double box_request = 8.31;
  double straddling_request = 1.07;
  double half_sector_request = 0.841;
  double narrow_request = 0.924;
  double request_past_k = 1.28;
  double arriving_line = 7.50e-4;
  double line_from_l2 = 2.34e-3;
  double unmerged_from_l2 = 0.403;
  double contended_line = 5.53e-4;
  double load_latency = 0.24;
  double multicast_latency = 0.0904;

  // At the chip's power limit, time follows energy.
  double products_at_half_power = 1.98e10;
  double idle_energy = 0.95;
  double product_energy = 2.83e-6;
  double operand_energy = 1.50e-4;
  double l2_energy = 2.00e-4;

  double tile = 0.805;
  double hidden_result = 9.91e-5;
  double direct_result = 1.12e-5;
  double exposed_result = 1.18e-5;
  double unaligned_result = 8e-5;
  double last_result = 1.88e-5;
  double last_partial_sum = 1.46e-4;
  double straddling_result = 0.204;
  double exchange = 0.323;
  double late_meeting = 0.329;
  double sent_sum = 1.80e-4;

  double byte_read = 3.16e-7;
  double byte_written = 3.07e-7;
  double read_with_idle_blocks = 0.241;
  double read_in_parts = 0.0134;
  double repeated_read = 0.72;
  double steps_to_drift = 550;
};

struct scratch_rates {
  double repacking = 0.987;
  double repacked_byte = 9.85e-7;
  double finishing = 2.3;
  double finished_part = 0.0399;
  double finished_byte = 6.85e-7;
};

}  // namespace gpukit::detail::cost
